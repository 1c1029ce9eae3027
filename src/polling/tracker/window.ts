import { DAY, HOUR, happenedWithin, isAhead, MINUTE } from '../../base/time.ts';
import { intervalOf, type ListState, recordOf } from './list.ts';
import { advanceMeasure, advanceRead, beginMeasure, isExact, isFalseHit, type Reply } from './reply.ts';
import {
  afterKnownRow,
  beginProbe,
  beginRead,
  type Filter,
  type Paging,
  type Read,
  type Request,
  readAfter,
} from './requests.ts';
import { rowsIn } from './row-counts.ts';
import {
  type Asking,
  checked,
  handOver,
  isRuledOut,
  judgeHit,
  type Next,
  type Tracking,
} from './tracking.ts';
import { afterHeld, afterMiss } from './trust.ts';
import { FOLLOW_UP_REPLIES } from './turns.ts';
import {
  inWindow,
  isPartlyBlind,
  isSure,
  recountWindow,
  rowsInWindow,
  WINDOW_LENGTH,
} from './window-rows.ts';

// The window counts what the vendor indexed in the last day, newest first. A new row is on its first page, however
// old its date and however long the list. A catch-up reads what the window could not: the days on which no worker
// ran, or more rows than a few pages hold.

/** A window that has shown no sure result for this long may soon lose a row unread. */
const LONGEST_GAP = WINDOW_LENGTH - HOUR;
/** A window that customers' rows have crowded is asked for staff only, and after this long for everybody again. */
const STAFF_ONLY_FOR = 30 * DAY;
/** As far back as the vendor goes. What is older is left to the counts and the full read. */
const MOST_DAYS = 30;
/** A request may wait for the throttle after its days were worked out. */
const MARGIN = 5 * MINUTE;

export function isStaffOnly({ window }: ListState, now: number): boolean {
  return happenedWithin(window.crowdedAt, STAFF_ONLY_FOR, now);
}

export function windowFilter(list: ListState, now: number): Filter {
  return { by: 'arrival', days: 1, staffOnly: isStaffOnly(list, now) };
}

/** Where a probe costs a credit too, or proves nothing, page 1 is the cheaper question. */
export function readsEachTime(list: ListState, paging: Paging, now: number): boolean {
  return paging.emptyReplies === 'charged' || isRuledOut(list, 'window', paging, now);
}

export function isWindowPartlyBlind(list: ListState, now: number): boolean {
  return isPartlyBlind(list.window.batches, intervalOf(list, 'window'), now);
}

/** A row that leaves the window, or that the vendor withdraws, hides a new one from a probe. So page 1 is read now and then. */
export function beginWindow({ list, paging, now, mayRereadWindow }: Asking): Request {
  const { sureAt } = recordOf(list, 'window');
  const { batches, readAt } = list.window;
  const rows = rowsInWindow(batches, now);
  const isReadDue =
    list.cue?.readsWindow ||
    readsEachTime(list, paging, now) ||
    (sureAt !== null && isWindowPartlyBlind(list, now) && mayRereadWindow(sureAt, true)) ||
    (rows > 0 && mayRereadWindow(readAt ?? 0, false));
  const filter = windowFilter(list, now);
  return isReadDue ? beginRead(filter, paging.maxPageSize, now) : beginProbe(filter, rows, paging, now);
}

export function afterWindow(t: Tracking, request: Request, reply: Reply): Next {
  const { paging, now } = t;
  switch (request.is) {
    case 'read':
      return afterPage(t, request, reply);
    case 'measure': {
      const total = advanceMeasure(request, reply.rawCount);
      if (typeof total !== 'number') return total;
      recount(t, { total, unseen: request.unseen, isExact: true });
      catchUp(t, t.record.sureAt ?? now - WINDOW_LENGTH);
      return endCheck(t, 'probe');
    }
    case 'known-row':
      // Rows may have left since they were counted, which only a read can tell.
      return afterKnownRow(request, paging, now) ?? readAfter(request, 0, paging.maxPageSize, now);
    case 'probe':
      if (reply.rawCount > 0) return readAfter(request, reply.rawCount, paging.maxPageSize, now);
      t.record.falseHits = 0;
      return endCheck(t, 'probe');
    case 'confirm':
      return null;
  }
}

/** New rows come first, so a read of the window can stop at the first that was seen before. */
function afterPage(t: Tracking, before: Read, reply: Reply): Next {
  const { list, record, paging, now } = t;
  if (before.cursor.page === 1) list.window.readAt = now;
  if (before.isRecheck) return endCheck(t, 'read');
  if (isCrowded(t, before, reply)) {
    list.window = { ...list.window, batches: [], isCounted: false, crowdedAt: now };
    return beginWindow(t);
  }

  const result = advanceRead(before, reply, paging);
  if (result.is === 'stuck') return result;
  const read = result.is === 'ended' ? result.read : result;
  // A row that the window catches earns it trust, unless this is its first read, when the row was there already.
  const hasCaught = read.unseen > 0 ? record.sureAt !== null : before.expects !== read.expects;
  if (hasCaught) t.trust = afterHeld(t.trust, 'window', now);

  const more = Math.max(read.unseen, read.hit?.more ?? 0);
  const expected = rowsInWindow(list.window.batches, now) + more;
  if (result.is === 'ended') return afterLastPage(t, read, result.total, expected);

  // A hit that nothing new explains means that the count is out, and only the last page can put it right.
  const isExplained = read.hit === null || read.unseen > 0 || reply.customers > 0 || before.expects !== null;
  const hasAllNew = list.window.isCounted && read.expects === null && reply.endsSeen;
  const mayStop = isExplained && hasAllNew && rowsIn(read.served) >= more;
  if (t.task.paid >= (mayStop ? 2 : 1) * FOLLOW_UP_REPLIES) return beginMeasure(read);
  if (!mayStop) return read;

  recount(t, { total: Math.max(expected, rowsIn(read.served)), unseen: read.unseen, isExact: true });
  if (read.hit === null && (read.unseen === 0 || readsEachTime(list, paging, now)))
    return endCheck(t, 'read');
  // The rest was not read, so a probe has to show that the count is right.
  if (!hasGap(t)) record.sureAt = now;
  return beginWindow(t);
}

function afterLastPage(t: Tracking, read: Read, total: number, expected: number): Next {
  const { paging, now } = t;
  const isAllRead = isExact(read) || total <= expected;
  recount(t, { total, unseen: read.unseen, isExact: isAllRead });
  // Asked for staff only, the vendor may leave out logins at the company's own sites.
  if (read.expects && !isStaffOnlyRead(read)) t.trust = afterMiss(t.trust, 'window', isExact(read), now);
  if (read.hit && !read.expects) judgeHit(t, isFalseHit(read, total));
  // A row that arrived in mid-read has been counted, but is on a page that was already passed.
  return isAllRead
    ? endCheck(t, 'read')
    : { ...beginRead(read.filter, paging.maxPageSize, now), isRecheck: true };
}

function isStaffOnlyRead({ filter }: Read): boolean {
  return filter.by === 'arrival' && filter.staffOnly;
}

/** Whether customers' rows would wake the window more often than the credits allow. */
function isCrowded(t: Tracking, read: Read, { customers, atStaffHosts }: Reply): boolean {
  // Where each check pays for one page anyway, customers cost nothing until they fill it.
  const areFree = readsEachTime(t.list, t.paging, t.now) && !t.paging.isCut;
  return !isStaffOnlyRead(read) && !areFree && customers - atStaffHosts > t.affordableCustomers;
}

function recount(
  { list: { window }, record, now }: Tracking,
  found: Parameters<typeof recountWindow>[2],
): void {
  window.batches = recountWindow(window.batches, window.isCounted ? record.sureAt : null, found, now);
}

function hasGap({ record: { sureAt }, now }: Tracking): boolean {
  return sureAt !== null && !happenedWithin(sureAt, LONGEST_GAP, now);
}

/** @param shownBy a read is proof that nothing is unread, and a probe only if no counted row can have left */
function endCheck(t: Tracking, shownBy: 'read' | 'probe'): null {
  const { list, record, now } = t;
  const since = record.sureAt ?? now;
  const isBehind = hasGap(t);
  if (isBehind) catchUp(t, isAhead(since, now) ? now - WINDOW_LENGTH : since);
  record.sureAt = isBehind || shownBy === 'read' || isSure(list.window.batches, now) ? now : since;
  list.window = { ...list.window, batches: inWindow(list.window.batches, now), isCounted: true };
  return checked(t);
}

/** Starts a catch-up on the rows indexed after `since`. If one is under way, another follows it. */
function catchUp(t: Tracking, since: number): void {
  const task = handOver(t, 'catch-up');
  const { gap } = task;
  task.gap =
    gap && task.request
      ? { ...gap, nextSince: Math.min(since, gap.nextSince ?? since) }
      : {
          since: Math.min(since, gap?.since ?? since, gap?.nextSince ?? since),
          nextSince: null,
          staffOnly: isStaffOnly(t.list, t.now),
        };
}

/** The days grow while the read waits for credits. Rows are only ever added at the top, so its place holds. */
export function nextOfCatchUp({ list, paging, now }: Asking, read?: Read): Read {
  const { since = now, staffOnly = false } = list.tasks['catch-up']?.gap ?? {};
  const days = Math.min(Math.max(Math.ceil((now + MARGIN - since) / DAY), 1), MOST_DAYS);
  const filter: Filter = { by: 'arrival', days, staffOnly };
  return read ? { ...read, filter } : beginRead(filter, paging.maxPageSize, now);
}

export function afterCatchUp(t: Tracking, read: Read, reply: Reply): Next {
  const result = advanceRead(read, reply, t.paging);
  if (result.is !== 'ended') return result;
  const { gap } = t.task;
  if (gap?.nextSince == null) return checked(t);
  t.task.gap = { ...gap, since: gap.nextSince, nextSince: null };
  return nextOfCatchUp(t);
}
