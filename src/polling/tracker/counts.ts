import { afterDatedPage, type ReadResult } from './dated-read.ts';
import { isWorking } from './list.ts';
import { advanceMeasure, beginMeasure, type Reply } from './reply.ts';
import {
  afterKnownRow,
  beginProbe,
  beginRead,
  type Probe,
  pageCount,
  pageSizeOf,
  type Read,
  type Request,
  rangeOf,
  readAfter,
  variedPageSize,
  WHOLE_LIST,
} from './requests.ts';
import { type Range, rangesOf, recentRange, rowsIn } from './row-counts.ts';
import { type Asking, checked, handOver, judgeHit, type Next, type Tracking } from './tracking.ts';
import { FOLLOW_UP_REPLIES } from './turns.ts';

// A count probes a range of dates, and reads it after a hit. The recent count's range is the last week or two, so it
// needs no baseline, and removals of old rows do not blind it. The whole count sees a row of any date, unless as many
// were removed.

/** Up to here, reading everything costs no more than tracing a hit through date ranges. */
export const PAGES_READ_WHOLE = 2;

/** @param range by default, the count's own */
export function beginCount(asking: Asking, range = ownRange(asking)): Request {
  const { counts, paging, now } = asking;
  return beginProbe({ by: 'date', range }, rowsIn(counts.read, range) + unreadRows(asking), paging, now);
}

function ownRange({ check, now }: Asking): Range | null {
  return check === 'recent' ? recentRange(now) : null;
}

export function afterCount(t: Tracking, request: Request, reply: Reply): Next {
  switch (request.is) {
    case 'known-row': {
      const next =
        afterKnownRow(request, t.paging, t.now) ?? (rangeOf(request) && readAfterHit(t, request, 0));
      if (!next) t.record.ruledOutAt = t.now;
      return next;
    }
    case 'probe':
      return afterProbe(t, request, reply.rawCount);
    case 'measure': {
      const rows = advanceMeasure(request, reply.rawCount);
      if (typeof rows !== 'number') return rows;
      t.list.dump = { from: rangeOf(request)?.from ?? 0, rows };
      handOver(t, 'whole');
      return checked(t);
    }
    default: {
      const result = afterDatedPage(t, request, reply);
      if (result?.is === 'read' && isLeftToWholeCount(t, reply)) return beginMeasure(result);
      return result?.is === 'result' ? afterRead(t, result) : result;
    }
  }
}

/** A hit on a long list is traced through date ranges, whose probes are free, and only the range that grew is read. */
function afterProbe(t: Tracking, probe: Probe, more: number): Next {
  const range = rangeOf(probe);
  if (more === 0 && range && t.task.trace) return traceOn(t, range);
  if (more === 0) return unreadRows(t) > 0 ? checked(t) : settle(t, t.now);
  if (range || !t.usesDates || pageCount(probe.rows + more, t.paging) <= PAGES_READ_WHOLE)
    return readAfterHit(t, probe, more);
  t.task.trace = { wanted: more, found: 0 };
  return traceOn(t, null);
}

function readAfterHit({ task, paging, now }: Tracking, probe: Probe, more: number): Read {
  return readAfter(probe, more, variedPageSize(probe.rows, task.paid - 1, paging), now);
}

/** The next older range. When none is left, the rows are in no range, and only a read of everything finds them. */
function traceOn(t: Tracking, after: Range | null): Request {
  const { counts, paging, now } = t;
  const range = rangesOf(counts, pageSizeOf(paging)).find(({ from }) => from < (after?.from ?? Infinity));
  if (range) return beginCount(t, after ? { ...range, to: after.from - 1 } : range);
  t.task.trace = undefined;
  return beginRead(WHOLE_LIST, paging.maxPageSize, now);
}

function afterRead(t: Tracking, { read, gained, isEnded, isSettled, isFalseHit }: ReadResult): Next {
  const { list, check, task } = t;
  const range = rangeOf(read);
  const { trace } = task;
  if (range && trace && trace.found + gained < trace.wanted) {
    trace.found += gained;
    return isEnded ? traceOn(t, range) : beginCount(t, range);
  }
  task.trace = undefined;
  if (check === 'recent' && list.dump)
    list.dump = isEnded ? null : { ...list.dump, rows: list.dump.rows + gained };
  const isPart = range !== null && check === 'whole';
  if (isPart || !isSettled || isFalseHit) return judgeHit(t, isFalseHit) ? beginCount(t) : null;
  if (!range) countAsFullRead(t, read);
  return settle(t, read.startedAt);
}

/** A count that has read the whole list saves the next full read. */
function countAsFullRead(t: Tracking, { startedAt }: Read): void {
  const { checks, tasks } = t.list;
  t.readAsOf = startedAt;
  if (!checks.read || tasks.read?.request || tasks.read?.failure) return;
  checks.read.checkedAt = t.now;
  delete tasks.read;
}

/** The count has shown that nothing was unread at `sureAt`. */
function settle(t: Tracking, sureAt: number): null {
  t.record.sureAt = sureAt;
  t.record.falseHits = 0;
  if (t.check === 'recent') t.list.dump = null;
  return checked(t);
}

/**
 * A dump is a change of many pages. Where the vendor cuts pages short, most of it waits for spare credits, and no fresh
 * row would be looked for meanwhile. So the recent count measures it and goes on probing, and the whole count reads it.
 */
function isLeftToWholeCount({ list, check, task, paging }: Tracking, { unseen, rawCount }: Reply): boolean {
  // A new week's range has to be measured again, although the whole count has read the dump's first pages by then.
  const isDump = unseen > rawCount / 2 || (list.dump !== null && 'whole' in list.tasks);
  const wouldWait = paging.isCut && task.paid >= FOLLOW_UP_REPLIES - 1;
  return check === 'recent' && isDump && wouldWait && isWorking(list, 'whole');
}

/** The rows of a dump which the recent count knows of, and the whole count has yet to read. */
function unreadRows(asking: Asking): number {
  const { list, counts } = asking;
  const range = ownRange(asking);
  if (!range || list.dump?.from !== range.from || !list.tasks.whole || !isWorking(list, 'whole')) return 0;
  return Math.max(list.dump.rows - rowsIn(counts.read, range), 0);
}
