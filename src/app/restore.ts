import { followCaseEvents } from '../alerts/outbox/case-events.ts';
import { gatherAfterRestore } from '../alerts/outbox/unseal.ts';
import { isoSeconds } from '../base/time.ts';
import { markSomeOverdue } from '../cases/deadlines.ts';
import { lastCaseId } from '../cases/table.ts';
import { needsRenumbering, renumber, restoreSlot } from '../db/restore.ts';
import { organisationsWithActions, unsettledActions } from '../directories/containment/action-table.ts';
import { dropAfterRestore } from '../directories/containment/queue.ts';
import { beginFirstChecks } from '../polling/first-checks.ts';
import { dropTellings } from '../tell/automatic.ts';
import type { Context } from './context.ts';

/** Call it on opening the database, since any command may write an event. It does nothing unless a backup was restored. */
export function renumberIfRestored({ db, clock }: Context): void {
  if (!needsRenumbering(db)) return;
  db.write(() => {
    // Asked again under the write lock: another process may have done it in the meantime.
    if (!needsRenumbering(db)) return;
    restoreSlot(db).set({ isDue: true, at: clock.now(), throughCase: lastCaseId(db) });
    renumber(db, clock.now());
  });
}

const ALL = Number.MAX_SAFE_INTEGER;

/**
 * Makes a restored backup safe to work from. What waited in it may have been done in the time that was lost, so
 * actions and notices to people are dropped, and alerts join one summary. Call it inside `write`, before a worker's first job.
 */
export function resumeIfRestored(context: Context): void {
  const { db, log } = context;
  const restore = restoreSlot(db).get();
  if (!restore.isDue) return;
  restoreSlot(db).set({ ...restore, isDue: false });
  for (const organisation of organisationsWithActions(db))
    dropAfterRestore(context, unsettledActions(db, organisation, ALL));
  dropTellings(context);
  markSomeOverdue(context, ALL);
  followCaseEvents(context);
  gatherAfterRestore(context);
  beginFirstChecks(context);
  log.warn(
    { restoredAt: isoSeconds(restore.at) },
    'The database was restored from a backup. What the first checks find is one summary, and is not contained.',
  );
}
