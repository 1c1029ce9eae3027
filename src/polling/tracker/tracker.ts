import { DAY, happenedWithin, SECOND } from '../../base/time.ts';
import { type Failure, isSuspicion } from '../../vendor/failure.ts';
import type { Check } from '../../vendor/sources/source.ts';
import { countChange } from './change-rate.ts';
import { afterCount, beginCount } from './counts.ts';
import { afterScan, afterSearch } from './feed.ts';
import { afterFullRead, beginFullRead } from './full-read.ts';
import {
  checksOf,
  dropTimesAhead,
  isByArrival,
  isPlanned,
  isWorking,
  type ListState,
  recordOf,
  restart,
  wake,
} from './list.ts';
import type { Reply } from './reply.ts';
import { beginRead, type Request, rangeOf, WHOLE_LIST } from './requests.ts';
import { addWeeks, type RowCounts, rowsIn, UNDATED } from './row-counts.ts';
import { lostField } from './suspects.ts';
import type { Asking, Next, Situation, Tracking } from './tracking.ts';
import type { VendorTrust } from './trust.ts';
import { isReady, latenessOf, type Reason, turnsOf } from './turns.ts';
import { afterCatchUp, afterWindow, beginWindow, nextOfCatchUp } from './window.ts';

// The tracker of a list, as two pure functions: what to ask next, and what a reply makes of the list's state.

const JUST_NOW = 30 * SECOND;

export interface NextRequest {
  check: Check;
  reason: Reason;
  request: Request;
  /** The time of the cue that this request answers. */
  cuedAt?: number;
}

export interface Outcome {
  list: ListState;
  counts: RowCounts;
  trust: VendorTrust;
  /** Everything that the list held at this time has now been read. */
  readAsOf?: number;
  isTakenAsEmpty?: boolean;
  /** Why the task cannot go on for now. */
  failure?: Pick<Failure, 'cause' | 'message'>;
}

/** The request of the list's latest turn that has this reason, if one is ready. */
export function nextRequest(list: ListState, reason: Reason, situation: Situation): NextRequest | null {
  const { now } = situation;
  const [turn] = turnsOf(list)
    .filter((one) => one.reason === reason && isReady(one, now))
    .sort((a, b) => latenessOf(b, now) - latenessOf(a, now));
  if (!turn) return null;
  const check = (reason === 'due' && fasterCheck(list, turn.check, situation)) || turn.check;
  const request = requestOf({ ...situation, list, check, paging: situation.pagingOf(check) });
  return { check, reason, request, cuedAt: reason === 'cue' ? list.cue?.at : undefined };
}

// The window reads a change for fewer credits than a count, and the recent count for fewer than the whole one. So when
// a count is due, the cheapest check goes first, unless it has just been made.
function fasterCheck(list: ListState, check: Check, { now, slotMs }: Situation): Check | undefined {
  // Where the whole count is the main check, that would double the list's requests.
  if ((check !== 'recent' && check !== 'whole') || list.plan.main === 'whole' || list.tasks[check]?.request)
    return undefined;
  const checks = checksOf(list);
  const faster = checks.slice(0, checks.indexOf(check)).find((one) => isWorking(list, one));
  if (!faster || list.tasks[faster]?.request) return undefined;
  return happenedWithin(recordOf(list, faster).checkedAt, JUST_NOW + 3 * slotMs, now) ? undefined : faster;
}

function requestOf(asking: Asking): Request {
  const { list, check, paging, takesDates, usesDates, now } = asking;
  const stored = list.tasks[check]?.request ?? undefined;
  // A probe is worked out afresh, since rows leave the window and other checks add to the counts while it waits.
  const underWay = stored?.is === 'probe' || stored?.is === 'known-row' ? undefined : stored;
  const range = stored && stored.is !== 'confirm' ? rangeOf(stored) : null;
  switch (check) {
    case 'window':
      return underWay ?? beginWindow(asking);
    case 'catch-up':
      return nextOfCatchUp(asking, stored?.is === 'read' ? stored : undefined);
    case 'recent':
      return underWay ?? beginCount(asking);
    case 'whole':
      return range && !usesDates ? beginCount(asking) : (underWay ?? beginCount(asking, range));
    case 'read':
      return stored && (!range || takesDates) ? stored : beginFullRead(asking);
    case 'scan':
    case 'search':
      return stored ?? beginRead(WHOLE_LIST, paging.maxPageSize, now);
  }
}

export function afterReply(
  before: ListState,
  asked: NextRequest,
  reply: Reply,
  situation: Situation,
): Outcome {
  const { check, request, cuedAt } = asked;
  const { now } = situation;
  const list = structuredClone(before);
  dropTimesAhead(list, now);
  const task = wake(list, check, now);
  const record = recordOf(list, check);
  const t: Tracking = { ...situation, list, check, task, record, paging: situation.pagingOf(check) };

  if (list.cue?.at === cuedAt) delete list.cue;
  const isPaid = reply.rawCount > 0 && request.is !== 'known-row' && request.is !== 'confirm';
  if (record.checkedAt !== null && task.paid === 0 && (request.is === 'probe' ? isPaid : reply.unseen > 0))
    countChange(list, now);
  task.paid += Number(isPaid);
  list.found += reply.found;
  countUnseen(t, before, reply);

  const next = reply.lostField ? lostField(reply.lostField, request) : advance(t, request, reply);
  const failure = moveOn(t, next, reply);
  const { counts, trust, readAsOf, isTakenAsEmpty } = t;
  if (counts !== situation.counts) list.rows = rowsIn({ ...counts.read, ...counts.doubted });
  return { list, counts, trust, readAsOf, isTakenAsEmpty, failure };
}

function advance(t: Tracking, request: Request, reply: Reply): Next {
  switch (t.check) {
    case 'window':
      return afterWindow(t, request, reply);
    case 'recent':
    case 'whole':
      return afterCount(t, request, reply);
    case 'read':
      return afterFullRead(t, request, reply);
    case 'catch-up':
      return request.is === 'read' ? afterCatchUp(t, request, reply) : null;
    case 'scan':
      return request.is === 'read' ? afterScan(t, request, reply) : null;
    case 'search':
      return afterSearch(t, reply);
  }
}

/** Ends the task or sends it to the back of the queue, so that a long read yields between pages. */
function moveOn({ list, check, task, now }: Tracking, next: Next, reply: Reply): Outcome['failure'] {
  if (next === null) {
    delete list.tasks[check];
    return undefined;
  }
  Object.assign(task, { beganAt: (task.request && task.beganAt) ?? now, waitingSince: now, restMs: 0 });
  if (next.is === 'stuck') {
    restart(task);
    return { cause: 'endless', message: `The read was given up: ${next.reason}.` };
  }
  if (next.is === 'suspect') {
    const { cause, message, retry } = next;
    const hasLasted = task.suspicion === cause;
    Object.assign(task, { request: retry, suspicion: cause });
    return hasLasted ? { cause, message } : undefined;
  }
  task.request = next;
  // Rows end a suspicion. But an endless or cut-off read gets rows too, so its failure stays until the task ends.
  if (reply.rawCount > 0 && task.suspicion !== 'cut') task.suspicion = undefined;
  const lasts = task.failure?.cause === 'endless' || (isSuspicion(task.failure) && task.suspicion);
  if (!lasts) task.failure = null;
  return undefined;
}

/**
 * Adds a reply's new rows to the list's counts, whichever check read them, or the next probe would take them for a
 * change. Rows that may have been counted under other ids are left out, since too low a count only costs a read.
 */
function countUnseen(t: Tracking, before: ListState, reply: Reply): void {
  const { list, check, task, record, now } = t;
  if (check === 'scan' || check === 'search') return;
  const isFirstPass = check === 'read' && record.checkedAt === null && task.passBeganAt === undefined;
  const unreadable = isFirstPass ? reply.unreadable : 0;
  const isReadAgain =
    before.tasks.read?.hasNewIds && recordOf(list, 'read').checkedAt !== null && !isPlanned(list, 'read');
  if (reply.unseen + unreadable === 0 || isReadAgain) return;

  if (check === 'window' && !t.trust.hasOwnDates && reply.oldestUnseen < now - 3 * DAY)
    t.trust = { ...t.trust, hasOwnDates: true };
  // Last leaks may date a row by the day that it was indexed. Filed under that day, it would blind the recent count,
  // which matters while that is the main check.
  const isDated = !isByArrival(check) || t.trust.hasOwnDates || list.plan.main === 'window';
  const weeks = isDated ? reply.unseenByWeek : { [UNDATED]: reply.unseen };
  t.counts = { ...t.counts, read: addWeeks(addWeeks(t.counts.read, weeks), { [UNDATED]: unreadable }) };
}

/** The state after the vendor refused a range of dates, which the task then does without. */
export function afterRefusedDates(list: ListState, { check, request }: NextRequest, now: number): void {
  if (request.is === 'confirm' && !rangeOf(request.lastPage))
    wake(list, check, now).request = request.lastPage;
  else delete list.tasks[check];
}
