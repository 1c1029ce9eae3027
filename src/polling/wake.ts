import { DAY, HOUR, happenedWithin } from '../base/time.ts';
import { keyFailureSlot } from '../vendor/gate.ts';
import { eachKey, slotOfKey } from '../vendor/keys.ts';
import { SOURCE_NAMES } from '../vendor/sources/registry.ts';
import type { PollingContext } from './context.ts';
import { isPlanned, type List, type ListKey, wake, wakeChecks } from './tracker/list.ts';
import { FIRST_ROW } from './tracker/requests.ts';
import { FEWEST_ROWS_MISSED } from './tracker/suspects.ts';
import { allLists, saveList } from './tracker/table.ts';
import { lastServedAt, pagingOf } from './vendor-facts.ts';
import { stateAt, targetsOf, updateList, watchedLists } from './watched.ts';

// The ways in which a list's checks are brought forward.

/** Leaves time to ask again, and to say so, within a day. */
const LONGEST_WITHOUT_ROWS = DAY - 2 * HOUR;

/**
 * Puts the list's main check, or a read of its window, ahead of every check that is merely due. If that check is under
 * way, another follows it. Answers whether the list is watched.
 */
export function checkNext(context: PollingContext, key: ListKey, readsWindow = false): boolean {
  if (targetsOf(context.settings, key).watched.length === 0) return false;
  updateList(context, key, (list) => {
    // Never the same as before, so that a check under way cannot take it for the cue that it answers.
    const at = Math.max(context.clock.now(), (list.cue?.at ?? 0) + 1);
    list.cue = { at, readsWindow: readsWindow || list.cue?.readsWindow === true };
  });
  return true;
}

/** Makes the list's main check due, unless it is failing or would cost a credit. Answers whether it did. */
export function checkIfFree(context: PollingContext, key: ListKey): boolean {
  const { plan, tasks } = stateAt(context, key);
  if (tasks[plan.main]?.failure || pagingOf(context, key.source, plan.main).emptyReplies === 'charged')
    return false;
  updateList(context, key, (list) => void wake(list, plan.main, context.clock.now()));
  return true;
}

/** Makes every regular check due, whatever its interval. */
export function checkEverything(context: PollingContext): void {
  const { db, clock } = context;
  const now = clock.now();
  db.write(() => {
    for (const { state } of watchedLists(context)) {
      wakeChecks(state, now);
      saveList(db, state);
    }
  });
}

/** Whatever was resting after a failure is tried again at once. */
export function unpause(context: PollingContext): void {
  const { db } = context;
  db.write(() => {
    for (const list of allLists(db)) {
      const resting = Object.values(list.tasks).filter(({ restMs }) => restMs > 0);
      for (const task of resting) task.restMs = 0;
      if (resting.length > 0) saveList(db, list);
    }
    for (const own of eachKey(context))
      slotOfKey(keyFailureSlot, own).update((key) => ({ ...key, pausedUntil: 0 }));
  });
}

/**
 * Probes are empty when all is well, and also when the vendor has stopped serving rows. So after most of a day without
 * any, the longest list is asked for its first row. Once a list has lost its rows, the others are asked in turn.
 */
export function askForKnownRow(context: PollingContext, lists: List[]): void {
  const now = context.clock.now();
  const lostAt = Math.max(
    0,
    ...lists.map(({ failure }) => (failure?.cause === 'emptied' ? failure.since : 0)),
  );
  const rank = ({ source }: List) => SOURCE_NAMES.indexOf(source);
  const candidates = lists
    .filter(({ state, readAt, failure }) => state.checks.whole && readAt !== null && !failure)
    .filter(({ state }) => state.rows >= FEWEST_ROWS_MISSED && !state.tasks.read && !isPlanned(state, 'read'))
    .sort((a, b) => rank(a) - rank(b) || b.state.rows - a.state.rows);
  const list = candidates.slice(0, lostAt > 0 ? undefined : 1).find(({ source }) => {
    const servedAt = lastServedAt(context, source);
    return !happenedWithin(servedAt, LONGEST_WITHOUT_ROWS, now) || (servedAt ?? 0) < lostAt;
  });
  if (!list) return;
  updateList(context, list, (state) => {
    wake(state, 'read', now).request ??= FIRST_ROW;
  });
}
