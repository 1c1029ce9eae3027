import type { Context } from '../app/context.ts';
import { asStorageError } from '../db/storage-error.ts';

// How a request fails, on a page and in the API alike.

export const STATUS_OF_REFUSAL = {
  invalid: 400,
  forbidden: 403,
  unknown: 404,
  stale: 409,
  conflict: 409,
} as const;

/** The cause goes to the log alone, since it may name a path or another client. */
export function reportFailure({ db, log }: Context, error: Error) {
  const storage = asStorageError(error, db.dataDir);
  log.error({ error: storage?.message ?? error.stack }, 'A request failed');
  return storage
    ? ({ status: 503, reason: 'The database cannot be used. The log says why.' } as const)
    : ({ status: 500, reason: 'The request failed. The log says why.' } as const);
}
