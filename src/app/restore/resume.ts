import { gatherAfterRestore } from '../../alerts/outbox/restored.ts';
import { isoSeconds } from '../../base/time.ts';
import { markSomeOverdue } from '../../cases/deadlines.ts';
import { dropAfterRestore } from '../../directories/containment/restored.ts';
import { beginFirstChecks } from '../../polling/first-checks.ts';
import type { Uses } from '../context.ts';

const ALL = Number.MAX_SAFE_INTEGER;

/**
 * Makes a restored backup safe to work from. What waited in it may have been done in the time that was lost, so
 * actions are dropped, and alerts join one summary. Call it inside `write`, before a worker's first job.
 */
export function resumeIfRestored(context: Uses<'store' | 'settings' | 'channels' | 'clock' | 'log'>): void {
  const { store, log } = context;
  const restore = store.slot('restore').get();
  if (!restore.isDue) return;
  store.slot('restore').set({ ...restore, isDue: false });
  for (const organisation of store.actions.organisationsWithWork())
    dropAfterRestore(context, store.actions.unsettled(organisation, ALL));
  markSomeOverdue(context, ALL);
  gatherAfterRestore(context);
  beginFirstChecks(context);
  log.warn(
    { restoredAt: isoSeconds(restore.at) },
    'The database was restored from a backup. What the first checks find is one summary, and is not contained.',
  );
}
