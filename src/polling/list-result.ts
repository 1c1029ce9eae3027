import type { Failure } from '../vendor/failure.ts';
import { keyFailureOf } from '../vendor/gate.ts';
import type { Quota } from '../vendor/quotas/quota.ts';
import type { Polling } from './polling.ts';
import type { ListKey } from './tracker/list.ts';
import { isBackground, isReady, type Reason, turnsOf } from './tracker/turns.ts';
import { listAt, stateAt, updateList } from './watched.ts';

// For a job that stands for some lists: what it waits for, and what it reports.

export interface ListResult {
  /** New findings since the last result, history aside, whichever run made the requests. */
  found: number;
  /** Of the list that has gone longest without a check. */
  checkedAt: number | null;
  /** What keeps one from being checked: a failure of the key or the list, or a quota that is down to its reserve. */
  failure: Failure | null;
  shortOf: Quota | null;
}

/** Whether a request is a check or its follow-up, with credits to make it. */
export function isCheck({ budget }: Polling, { source }: ListKey, reason: Reason): boolean {
  return !isBackground(reason) && !budget.shortOf(source, reason);
}

export function hasCheckDue(polling: Polling, key: ListKey, dueBy: number): boolean {
  return turnsOf(stateAt(polling, key)).some(
    (turn) => isReady(turn, polling.clock.now(), dueBy) && isCheck(polling, key, turn.reason),
  );
}

export function takeResult(polling: Polling, keys: ListKey[]): ListResult {
  const lists = keys.map((key) => listAt(polling, key));
  let found = 0;
  for (const { state } of lists) {
    if ((state.reported ?? 0) === state.found) continue;
    updateList(polling, state, (list) => {
      found += Math.max(list.found - (list.reported ?? 0), 0);
      list.reported = list.found;
    });
  }
  return {
    found,
    checkedAt: Math.min(...lists.map(({ checkedAt }) => checkedAt ?? 0)) || null,
    failure: keyFailureOf(polling) ?? lists.find(({ failure }) => failure)?.failure ?? null,
    shortOf: lists.flatMap(({ source }) => polling.budget.shortOf(source, 'due') ?? [])[0] ?? null,
  };
}
