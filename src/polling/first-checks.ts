import { releaseRestoreSummary } from '../alerts/outbox/queue.ts';
import { isRefusal } from '../vendor/failure.ts';
import type { PollingContext } from './context.ts';
import { isRefused, keyFor } from './list-keys.ts';
import { type List, type ListState, restart, wakeChecks } from './tracker/list.ts';
import { saveList } from './tracker/table.ts';
import { watchedLists } from './watched.ts';

// A list's first checks after a restore find again what was found in the time that was lost. So their tasks are
// marked, and what a marked task finds counts as found again.

/** Makes every list due. Call it inside `write`. */
export function beginFirstChecks(context: PollingContext): void {
  for (const { state } of watchedLists(context)) {
    wakeChecks(state, context.clock.now());
    for (const task of Object.values(state.tasks)) {
      // A read that went on from its old place would end without the rows that have been listed since.
      restart(task);
      task.isRestored = true;
    }
    saveList(context.db, state);
  }
}

/** Call it inside the `write` in which a marked task of the list has ended. */
export function endFirstCheck(context: PollingContext, list: ListState): void {
  const isAwaited = (other: List) =>
    hasFirstChecks(other.state) && !isRefused(context, keyFor(context, other));
  if (!hasFirstChecks(list) && !watchedLists(context).some(isAwaited)) releaseRestoreSummary(context);
}

function hasFirstChecks({ tasks }: ListState): boolean {
  return Object.values(tasks).some(({ isRestored, failure }) => isRestored && !isRefusal(failure));
}
