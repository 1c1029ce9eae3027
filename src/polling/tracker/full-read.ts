import { DAY, happenedWithin } from '../../base/time.ts';
import { mayBeLimitCap } from '../../vendor/client/cursor.ts';
import { afterDatedPage } from './dated-read.ts';
import { isWholeList, type Reply } from './reply.ts';
import {
  beginRead,
  pageSizeOf,
  type Read,
  type Request,
  rangeOf,
  variedPageSize,
  WHOLE_LIST,
} from './requests.ts';
import { doubtedRange, rowsIn, UNDATED } from './row-counts.ts';
import { emptied } from './suspects.ts';
import { type Asking, checked, type Next, type Tracking } from './tracking.ts';

// Reads every page. It makes the baseline, then now and then finds what the counts cannot see, and it is the main
// check where nothing cheaper works.

export function beginFullRead({ list, counts, paging, now }: Asking): Read {
  return beginRead(WHOLE_LIST, variedPageSize(rowsIn(counts.read), list.fullReads.count, paging), now);
}

export function afterFullRead(t: Tracking, request: Request, reply: Reply): Next {
  const { list, task, now } = t;
  if (request.is === 'known-row') return reply.rawCount > 0 ? null : emptied(t, beginFullRead(t));
  if (request.is !== 'read' && request.is !== 'confirm') return null;
  const result = afterDatedPage(t, request, reply, request.is === 'read' && isAllThereIs(t, request, reply));
  // A failed date range leaves the read of everything to do.
  if (!result) return beginFullRead(t);
  if (result.is !== 'result') return result;

  const { read } = result;
  if (task.passBeganAt === undefined) {
    task.passBeganAt = read.startedAt;
    list.fullReads.requests = read.requests;
    if (read.cursor.page > 1) list.fullReads.provedAt = now;
  }
  if (rowsIn(t.counts.doubted) > 0) return readDoubted(t);
  list.fullReads.count += 1;
  t.readAsOf = task.passBeganAt;
  return checked(t);
}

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
