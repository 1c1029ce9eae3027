import { beginMeasure } from '../measure.ts';
import { type Advance, type Situation, stuck, URGENT_REPLIES } from '../method.ts';
import {
  advanceRead,
  beginRead,
  isExact,
  isWholeList,
  type PageRead,
  type PageResult,
} from '../page-read.ts';
import { afterHit, isFalseAlarm } from '../probe.ts';
import { rowsIn } from '../row-counts.ts';
import { recountWindow, rowsInWindow } from './window-count.ts';
import { along, ended, firstStep, hasGap, readsEachPoll, type Window } from './window-poll.ts';

/** One page of a read of the window. New rows come first, so it can stop at the first that was seen before. */
export function readWindow(
  stream: Window,
  before: PageRead,
  page: PageResult,
  situation: Situation,
): Advance<'window'> {
  const { now, paging } = situation;
  if (before.isRecheck) return ended(stream.progress, 'read', now);
  if (isCrowded(stream, before, page, situation)) {
    const progress = { ...stream.progress, batches: [], askedAt: null, crowdedAt: now };
    return { step: firstStep({ ...stream, progress }, situation), changes: { progress } };
  }

  const result = advanceRead(before, page, isWholeList(page.rawCount, paging));
  if (result.is === 'stuck') return stuck(result.reason);
  const { read } = result;
  const advance =
    result.is === 'done'
      ? afterLastPage(stream, read, result.total, situation)
      : afterPage(stream, read, page, before.expects !== null, situation);
  // What its first read finds was there already, and proves nothing.
  const hasCaught = read.unseen > 0 ? stream.progress.sureAt !== null : before.expects !== read.expects;
  return hasCaught ? along(advance, {}, { is: 'held', assumption: 'window' }) : advance;
}

function isStaffOnlyRead({ filter }: PageRead): boolean {
  return filter.by === 'arrival' && filter.staffOnly;
}

function isCrowded(stream: Window, read: PageRead, page: PageResult, situation: Situation): boolean {
  const { now, paging, customersBorne } = situation;
  // Where each poll pays for one page anyway, customers cost nothing until they fill it.
  const areFree = readsEachPoll(stream, paging, now) && !paging.isCut;
  return !isStaffOnlyRead(read) && !areFree && page.customers - page.atStaffHosts > customersBorne;
}

/** The rows that were counted, and those that are known to have come since. */
function expectedRows({ progress }: Window, read: PageRead, now: number): { counted: number; more: number } {
  return { counted: rowsInWindow(progress.batches, now), more: Math.max(read.unseen, read.hit?.more ?? 0) };
}

function afterLastPage(
  stream: Window,
  read: PageRead,
  total: number,
  { now, paging }: Situation,
): Advance<'window'> {
  const { counted, more } = expectedRows(stream, read, now);
  const found = { total, unseen: read.unseen, isExact: isExact(read) || total <= counted + more };
  const progress = { ...stream.progress, batches: recountWindow(stream.progress, found, now) };
  // A row that arrived in mid-read has been counted, but is on a page that was already passed.
  const recheck = { ...beginRead(read.filter, paging.maxPageSize, now), isRecheck: true };
  const advance = found.isExact ? ended(progress, 'read', now) : { step: recheck, changes: { progress } };

  // Asked for staff only, the vendor may leave out logins at the company's own sites.
  if (read.expects && !isStaffOnlyRead(read))
    return along(advance, {}, { is: 'failed', assumption: 'window', isSure: isExact(read) });
  return read.hit && !read.expects
    ? along(advance, afterHit(stream, isFalseAlarm(read, total), now))
    : advance;
}

function afterPage(
  stream: Window,
  read: PageRead,
  page: PageResult,
  wasExpected: boolean,
  situation: Situation,
): Advance<'window'> {
  const { now, paging } = situation;
  const { counted, more } = expectedRows(stream, read, now);
  // A hit that nothing new explains means that the count is out, and only the last page can put it right.
  const isExplained = read.hit === null || read.unseen > 0 || page.customers > 0 || wasExpected;
  const hasAllNew = stream.progress.askedAt !== null && read.expects === null && page.endsSeen;
  const mayStop = isExplained && hasAllNew && rowsIn(read.served) >= more;
  if (stream.paid >= (mayStop ? 2 * URGENT_REPLIES : URGENT_REPLIES)) return { step: beginMeasure(read) };
  if (!mayStop) return { step: read };

  const found = { total: Math.max(counted + more, rowsIn(read.served)), unseen: read.unseen, isExact: true };
  const progress = { ...stream.progress, batches: recountWindow(stream.progress, found, now) };
  if (read.hit === null && (read.unseen === 0 || readsEachPoll(stream, paging, now)))
    return ended(progress, 'read', now);
  // The rest was not read, so a probe has to show that the count is right.
  const unproved = { ...progress, sureAt: hasGap(progress, now) ? progress.sureAt : now };
  return { step: firstStep({ ...stream, progress: unproved }, situation), changes: { progress: unproved } };
}
