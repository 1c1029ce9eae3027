import { DAY, happenedWithin, MINUTE } from '../../base/time.ts';
import { mayBeLimitCap } from '../../vendor/client/cursor.ts';
import { afterDatedPage } from './dated-read.ts';
import { isWholeList, type Reply } from './reply.ts';
import {
  beginRead,
  pageSizeOf,
  probeAfter,
  type Read,
  type Request,
  rangeOf,
  readAfter,
  variedPageSize,
  WHOLE_LIST,
} from './requests.ts';
import { addWeeks, doubtedRange, type Range, rowsIn, UNDATED, weekOf } from './row-counts.ts';
import { emptied } from './suspects.ts';
import { type Asking, checked, type Next, type Tracking } from './tracking.ts';

// Reads every page. It makes the baseline, then now and then finds what the counts cannot see, and it is the main
// check where nothing cheaper works.

const PAUSE = 5 * MINUTE;

export function beginFullRead({ list, counts, paging, now }: Asking): Read {
  return beginRead(WHOLE_LIST, variedPageSize(rowsIn(counts.read), list.fullReads.count, paging), now);
}

export function afterFullRead(t: Tracking, request: Request, reply: Reply): Next {
  const { list, task, now } = t;
  if (request.is === 'known-row') {
    const suspect = reply.rawCount === 0 ? emptied(t, beginFullRead(t)) : null;
    // A change of the list's domains may have given the same task a read to do.
    return suspect ?? (task.hasNewIds ? beginFullRead(t) : null);
  }
  if (request.is === 'probe')
    return reply.rawCount > 0 ? readAfter(request, reply.rawCount, t.paging.maxPageSize, now) : afterPass(t);
  if (request.is !== 'read' && request.is !== 'confirm') return null;
  if (request.is === 'read' && !rangeOf(request) && t.isInBaseline()) notePause(t, request, reply);
  const result = afterDatedPage(t, request, reply, request.is === 'read' && isAllThereIs(t, request, reply));
  // A failed date range leaves the read of everything to do.
  if (!result) return beginFullRead(t);
  if (result.is !== 'result') return result;

  const { read } = result;
  // Each row that was skipped in a pause means that another was removed. Left in the count, that would hide a new row.
  if (read.hit) t.counts = { ...t.counts, read: addWeeks(t.counts.read, { [UNDATED]: read.unseen }, -1) };
  if (task.passBeganAt === undefined) {
    task.passBeganAt = read.startedAt;
    list.fullReads.requests = read.requests;
    if (read.cursor.page > 1) list.fullReads.provedAt = now;
  }
  return afterPass(t);
}

// Rows that are removed while a read waits move later ones onto pages that it has passed. No total shows that, but
// a probe of the dates at which it went on does.
function notePause(
  { task, usesDates, now }: Tracking,
  { cursor }: Read,
  { firstDate, lastDate }: Reply,
): void {
  const { lastPage, resumedIn = [] } = task;
  task.lastPage = { at: now, date: lastDate };
  if (!lastPage || cursor.page === 1 || happenedWithin(lastPage.at, PAUSE, now)) return;
  // After an empty page, any older row may have been passed.
  const weeks = [weekOf(lastPage.date, now), weekOf(firstDate ?? 0, now)];
  // Breaches come in no order of date, so there it is the breach on either side.
  const ranges = usesDates
    ? [{ from: Math.min(...weeks), to: Math.max(...weeks) }]
    : [...new Set(weeks)].map((week) => ({ from: week, to: week }));
  const isNew = ({ from, to }: Range) => !resumedIn.some((one) => one.from === from && one.to === to);
  task.resumedIn = [...resumedIn, ...ranges.filter((range) => range.from !== UNDATED && isNew(range))];
}

function afterPass(t: Tracking): Next {
  const { list, task, counts, paging } = t;
  if (rowsIn(counts.doubted) > 0) return readDoubted(t);
  const range = t.takesDates && task.resumedIn?.pop();
  if (range) return probeAfter({ by: 'date', range }, rowsIn(counts.read, range), paging);
  list.fullReads.count += 1;
  t.readAsOf = task.passBeganAt;
  return checked(t);
}

/** Whether a first page is all of the list, so that no second need be asked for. */
function isAllThereIs(
  { list, counts, paging, now }: Tracking,
  read: Read,
  { rawCount, unseen }: Reply,
): boolean {
  if (isWholeList(rawCount, paging)) return true;
  // Where proof costs a credit, one a day is enough for a list that has not changed.
  const isUnchanged =
    !rangeOf(read) && rawCount === rowsIn(counts.read) && unseen === 0 && !mayBeLimitCap(rawCount);
  return (
    paging.emptyReplies === 'charged' && isUnchanged && happenedWithin(list.fullReads.provedAt, DAY, now)
  );
}

/** Doubted weeks are read until their rows are accounted for, or a baseline would leave history to be found as news. */
function readDoubted({ task, counts, usesDates, paging, now }: Tracking): Read {
  const range = usesDates && !(UNDATED in counts.doubted) ? doubtedRange(counts, pageSizeOf(paging)) : null;
  const rows = rowsIn({ ...counts.read, ...counts.doubted }, range);
  return beginRead({ by: 'date', range }, variedPageSize(rows, task.paid, paging), now);
}
