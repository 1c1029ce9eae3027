import type { Retention, Trace } from '../findings/traces.ts';
import { countFrom } from '../findings/traces.ts';
import { eraseFromFailure } from '../vendor/failure.ts';
import type { PollingContext } from './context.ts';
import { allStreams, saveStream } from './tracker/stream-table.ts';

/** They record how far each domain has been read. */
const DOMAIN_TABLES = ['streams', 'lists', 'baselines'];

export const pollingRetention: Retention<PollingContext> = {
  traces: ({ db }, { eraser }) =>
    allStreams(db).flatMap((stream): Trace[] => {
      const failure = eraseFromFailure(eraser, stream.failure);
      if (failure?.message === stream.failure?.message) return [];
      return [{ kind: 'records', erase: () => saveStream(db, { ...stream, failure }) }];
    }),

  lastTraces: ({ db }, { forgets }) =>
    forgets
      ? DOMAIN_TABLES.map((table) => ({
          kind: 'records',
          amount: countFrom(db, `${table} WHERE domain = :forgets`, { forgets }),
          erase: () => db.sql(`DELETE FROM ${table} WHERE domain = ?`).run(forgets),
        }))
      : [],
};
