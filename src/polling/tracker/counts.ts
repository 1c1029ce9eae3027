import { afterDatedPage } from './dated-read.ts';
import { isPlanned } from './list.ts';
import { advanceMeasure, beginMeasure, type Reply } from './reply.ts';
import {
  afterKnownRow,
  beginProbe,
  beginRead,
  type Confirm,
  type Probe,
  pageCount,
  pageSizeOf,
  type Read,
  type Request,
  rangeOf,
  variedPageSize,
  WHOLE_LIST,
} from './requests.ts';
import { type Range, rangesOf, recentRange, rowsIn } from './row-counts.ts';
import { type Asking, checked, handOver, judgeHit, type Next, type Tracking } from './tracking.ts';
import { FOLLOW_UP_REPLIES } from './turns.ts';

// The recent count probes the rows dated in the last week or two. It needs no baseline, and removals of old rows do
// not blind it. The whole count probes all rows, so it sees a row of any date, unless as many were removed.

/** Up to here, reading everything costs no more than tracing a hit through date ranges. */
export const PAGES_READ_WHOLE = 2;

export function probeRange({ counts, paging, now }: Asking, range: Range | null, unread = 0): Request {
  return beginProbe({ by: 'date', range }, rowsIn(counts.read, range) + unread, paging, now);
}

export function probeRecent(asking: Asking): Request {
  return probeRange(asking, recentRange(asking.now), unreadRows(asking));
}

/** Recent rows of a dump that the whole count is still to read. */
function unreadRows(asking: Asking): number {
  const { list, counts, now } = asking;
  const range = recentRange(now);
  if (list.dump?.from !== range.from || !list.tasks.whole || !hasWholeCount(asking)) return 0;
  return Math.max(list.dump.rows - rowsIn(counts.read, range), 0);
}

function hasWholeCount({ list }: Asking): boolean {
  return isPlanned(list, 'whole') && !list.tasks.whole?.failure;
}

function readAfterHit({ task, paging, now }: Tracking, { filter, rows }: Probe, more: number): Read {
  return beginRead(filter, variedPageSize(rows, task.paid - 1, paging), now, { rows, more });
}

/** The count has shown that nothing was unread at `sureAt`. */
function settle(t: Tracking, sureAt = t.now): null {
  t.record.sureAt = sureAt;
  t.record.falseHits = 0;
  if (t.check === 'recent') t.list.dump = null;
  return checked(t);
}

export function afterRecent(t: Tracking, request: Request, reply: Reply): Next {
  switch (request.is) {
    case 'known-row':
      return afterKnownRow(request, t.paging, t.now) ?? readAfterHit(t, request, 0);
    case 'probe':
      if (reply.rawCount > 0) return readAfterHit(t, request, reply.rawCount);
      return unreadRows(t) > 0 ? checked(t) : settle(t);
    case 'measure': {
      const rows = advanceMeasure(request, reply.rawCount);
      if (typeof rows !== 'number') return rows;
      t.list.dump = { from: rangeOf(request)?.from ?? 0, rows };
      handOver(t, 'whole');
      return checked(t);
    }
    default:
      return afterRecentPage(t, request, reply);
  }
}

function afterRecentPage(t: Tracking, request: Read | Confirm, reply: Reply): Next {
  const { list, task, paging } = t;
  const result = afterDatedPage(t, request, reply);
  // A new week's range has to be measured again, although the whole count has read the dump's first pages by then.
  const isDump = reply.unseen > reply.rawCount / 2 || (list.dump !== null && 'whole' in list.tasks);
  // On cut pages, reading on would wait for spare credits, and no fresh row would be looked for meanwhile.
  const wouldWait = task.paid >= FOLLOW_UP_REPLIES - 1 && paging.isCut;
  if (result?.is === 'read' && isDump && wouldWait && hasWholeCount(t)) return beginMeasure(result);
  if (result?.is !== 'result') return result;
  if (result.isSettled && !result.isFalseHit) return settle(t, result.read.startedAt);
  list.dump = list.dump && !result.isEnded ? { ...list.dump, rows: list.dump.rows + result.gained } : null;
  return judgeHit(t, result.isFalseHit) ? probeRecent(t) : null;
}

export function afterWhole(t: Tracking, request: Request, reply: Reply): Next {
  switch (request.is) {
    case 'known-row': {
      const next =
        afterKnownRow(request, t.paging, t.now) ?? (rangeOf(request) && readAfterHit(t, request, 0));
      if (!next) t.record.ruledOutAt = t.now;
      return next;
    }
    case 'probe':
      return afterWholeProbe(t, request, reply.rawCount);
    case 'measure':
      return null;
    default:
      return afterWholePage(t, request, reply);
  }
}

/** A hit on a long list is traced through date ranges, whose probes are free, and only the range that grew is read. */
function afterWholeProbe(t: Tracking, probe: Probe, more: number): Next {
  const range = rangeOf(probe);
  if (more === 0) return range ? traceOn(t, range) : settle(t);
  if (range || !t.usesDates || pageCount(probe.rows + more, t.paging) <= PAGES_READ_WHOLE)
    return readAfterHit(t, probe, more);
  t.task.trace = { wanted: more, found: 0 };
  return traceOn(t, null);
}

/** The next older range. When none is left, the rows are in no range, and only a read of everything finds them. */
function traceOn(t: Tracking, after: Range | null): Request {
  const { counts, paging, now } = t;
  const range = rangesOf(counts, pageSizeOf(paging)).find(({ from }) => from < (after?.from ?? Infinity));
  if (range) return probeRange(t, after ? { ...range, to: after.from - 1 } : range);
  t.task.trace = undefined;
  return beginRead(WHOLE_LIST, paging.maxPageSize, now);
}

function afterWholePage(t: Tracking, request: Read | Confirm, reply: Reply): Next {
  const result = afterDatedPage(t, request, reply);
  if (result?.is !== 'result') return result;
  const { read, gained, isEnded, isSettled, isFalseHit } = result;
  const range = rangeOf(read);
  const { trace } = t.task;
  if (range && trace && trace.found + gained < trace.wanted) {
    trace.found += gained;
    return isEnded ? traceOn(t, range) : probeRange(t, range);
  }
  t.task.trace = undefined;
  if (range || !isSettled || isFalseHit) return judgeHit(t, isFalseHit) ? probeRange(t, null) : null;

  // It has read everything, which is as good as a full read.
  t.readAsOf = read.startedAt;
  const { checks, tasks } = t.list;
  if (checks.read && !tasks.read?.request && !tasks.read?.failure) {
    checks.read.checkedAt = t.now;
    delete tasks.read;
  }
  return settle(t, read.startedAt);
}
