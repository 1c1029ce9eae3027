import { isAhead, MINUTE } from '../../base/time.ts';
import type { Check } from '../../vendor/sources/source.ts';
import { checksOf, cuedCheck, isPlanned, type ListState, readerOf, recordOf, type Task } from './list.ts';

// When each of a list's checks wants a request, and why.

/** A task that has paid for this many replies goes on in the background, with spare credits only. */
export const FOLLOW_UP_REPLIES = 6;

/** The reasons for a request, by priority. */
export const REASONS = {
  /** `suspect` asks again what a reply has put in doubt. `baseline-end` is the last page, or the test of it. */
  followUp: ['cue', 'change', 'suspect', 'baseline-end'],
  due: ['due'],
  background: ['baseline-start', 'baseline', 'first-search', 'large-change', 'full-read', 'search'],
} as const;

export type Reason = (typeof REASONS)[keyof typeof REASONS][number];

/** A check wants a request `waitMs` after `since`. */
export interface Turn {
  check: Check;
  reason: Reason;
  since: number;
  waitMs: number;
  /** It is a task's or a cue's, and so does not wait for an interval. */
  isWoken: boolean;
}

export function turnsOf(list: ListState): Turn[] {
  const { plan, tasks, cue } = list;
  return checksOf(list).flatMap((check): Turn | [] => {
    const task = tasks[check];
    const reason = reasonOf(list, check, task);
    if (task) return { check, reason, since: task.waitingSince, waitMs: task.restMs, isWoken: true };
    if (reason === 'cue') return { check, reason, since: cue?.at ?? 0, waitMs: 0, isWoken: true };
    const waitMs = plan.everyMs[check] ?? (check === readerOf(list) ? plan.backgroundMs : null);
    if (waitMs === null) return [];
    // A first whole count would only repeat the read before it, so it waits for its interval where credits are short.
    const readAt =
      check === 'whole' && plan.limitedBy === 'credits' ? recordOf(list, 'read').checkedAt : null;
    return { check, reason, since: recordOf(list, check).checkedAt ?? readAt ?? 0, waitMs, isWoken: false };
  });
}

/** A task that is not resting is always ready. Any other turn is if it came by `dueBy`, so that a sweep ends. */
export function isReady({ since, waitMs }: Turn, now: number, dueBy = now): boolean {
  return waitMs === 0 || since + waitMs <= dueBy || isAhead(since, now);
}

/** How late a turn is, in its own intervals, so that hourly checks which come due together hold up no frequent one. */
export function latenessOf({ since, waitMs, isWoken }: Turn, now: number): number {
  return Math.abs(now - since - waitMs) / (isWoken ? MINUTE : waitMs);
}

export function reasonOf(list: ListState, check: Check, task = list.tasks[check]): Reason {
  const { request = null, paid = 0, suspicion, trace } = task ?? {};
  const isFirst = recordOf(list, check).checkedAt === null;
  const isLong = paid >= FOLLOW_UP_REPLIES;
  if (check === 'read' && isFirst) return baselineReason(task);
  if (check === cuedCheck(list) && !request) return 'cue';
  if (suspicion && paid === 0) return 'suspect';
  switch (check) {
    case 'window':
      return request ? 'change' : 'due';
    case 'catch-up':
      return isLong ? 'large-change' : 'change';
    case 'scan':
      return request && !isLong ? 'change' : 'due';
    case 'search':
      return isFirst && list.target.is !== 'supplier' ? 'first-search' : 'search';
    case 'read':
      if (request?.is === 'known-row') return 'suspect';
      if (!isPlanned(list, check)) return 'full-read';
  }
  if (request?.is === 'measure') return 'change';
  // The many free probes of a trace take their turn with the checks.
  if (paid === 0 || (trace && request?.is !== 'read')) return 'due';
  return isLong ? 'large-change' : 'change';
}

function baselineReason(task: Task | undefined): Reason {
  const request = task?.request;
  if (!request) return 'baseline-start';
  const isEnd = request.is === 'confirm' || (request.is === 'read' && request.isNearEnd);
  return isEnd ? 'baseline-end' : 'baseline';
}

export function isBackground(reason: Reason): boolean {
  return REASONS.background.some((one) => one === reason);
}
