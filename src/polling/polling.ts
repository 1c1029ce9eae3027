import type { DirectoryLookups } from '../directories/lookups.ts';
import type { Client } from '../vendor/client/client.ts';
import { isApiError } from '../vendor/client/errors.ts';
import type { PollingContext } from './context.ts';
import type { Budget } from './planner/budget.ts';

/** The context of everything that calls the vendor. */
export interface Polling extends PollingContext {
  client: Client;
  budget: Budget;
  lookups: DirectoryLookups;
}

/** A request that is no list's, and the commit of what it brought. */
export type Chore = () => Promise<void>;

/** For a call that the polls can do without. Null when the vendor fails it, which the polls will report. */
export async function bestEffort<Result>(
  { log }: PollingContext,
  what: string,
  call: () => Promise<Result>,
): Promise<Result | null> {
  try {
    return await call();
  } catch (error) {
    if (!isApiError(error)) throw error;
    log.warn({ error: error.message }, `${what} failed`);
    return null;
  }
}
