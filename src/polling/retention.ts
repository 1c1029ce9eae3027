import { countFrom, type Retention, type Trace, uncounted } from '../findings/traces.ts';
import { eraseFromFailure } from '../vendor/failure.ts';
import type { PollingContext } from './context.ts';
import { cueErasures } from './cues.ts';
import { allLists, saveList } from './tracker/table.ts';

/** They record how far each domain has been read. */
const DOMAIN_TABLES = ['lists', 'baselines'];

export const pollingRetention: Retention<PollingContext> = {
  traces: ({ db }, { eraser }) =>
    allLists(db).flatMap((list): Trace[] => {
      const before = JSON.stringify(list.tasks);
      for (const task of Object.values(list.tasks)) task.failure = eraseFromFailure(eraser, task.failure);
      return JSON.stringify(list.tasks) === before
        ? []
        : [{ kind: 'records', erase: () => saveList(db, list) }];
    }),

  lastTraces: ({ db }, { forgets }) =>
    forgets
      ? [
          ...cueErasures(db, forgets).map(uncounted),
          ...DOMAIN_TABLES.map(
            (table): Trace => ({
              kind: 'records',
              amount: countFrom(db, `${table} WHERE domain = :forgets`, { forgets }),
              erase: () => db.sql(`DELETE FROM ${table} WHERE domain = ?`).run(forgets),
            }),
          ),
        ]
      : [],
};
