import { count, number } from '../../base/text/wording.ts';
import { DAY } from '../../base/time.ts';
import { cursorAt, mayBeLimitCap, mayBePageCap } from '../../vendor/client/cursor.ts';
import type { LostField, Reply } from './reply.ts';
import {
  beginRead,
  type Confirm,
  FIRST_ROW,
  type Probe,
  probeAfter,
  type Read,
  type Request,
  rangeOf,
  WHOLE_LIST,
} from './requests.ts';
import { halvesOf, NO_ROWS, rowsIn, UNDATED } from './row-counts.ts';
import type { Suspect, Tracking } from './tracking.ts';
import { FOLLOW_UP_REPLIES } from './turns.ts';

// A reply that contradicts what is known is not believed. The task asks again, and fails if the answer stays the same.

/** Fewer rows than this may well be withdrawn together. */
export const FEWEST_ROWS_MISSED = 5;
/** A list that has had no rows for this long is taken to be empty. */
export const EMPTY_AFTER = 7 * DAY;
/** A list whose length is a multiple of this may have been cut off, so date ranges are probed for more. */
const ROUND = 1000;
/** One whose length is a multiple of this is taken to be cut off even where that cannot be tested. */
const VERY_ROUND = 10_000;

/** Where a read of a list or a date range has ended. */
export type End = Pick<Confirm, 'ended' | 'total' | 'lastPage'>;

export function lostField({ name, is }: LostField, request: Request): Suspect {
  const message = `The field "${name}" is ${is === 'blank' ? 'empty in' : 'missing from'} every row of a reply, although earlier rows had it.`;
  // Real rows without a value may fill a later page. They are believed if the pages before them still have values.
  const beginsAgain = is === 'blank' && request.is === 'read' && !request.filled;
  const retry = beginsAgain ? { ...request, cursor: cursorAt(1, request.cursor.size), filled: [] } : request;
  return { is: 'suspect', cause: 'field', message, retry };
}

/** For an empty reply to a request for the list's first rows. Null if the list may really be empty. */
export function emptied(t: Tracking, retry: Request): Suspect | null {
  const { list, task, now } = t;
  const isKnown = list.rows >= FEWEST_ROWS_MISSED;
  // A baseline that ended while the vendor serves no rows at all would leave all of history to be found as news.
  if (!isKnown && !(t.isInBaseline() && t.isVendorEmptied())) return null;
  if (task.failure?.cause === 'emptied' && now - task.failure.since >= EMPTY_AFTER) {
    t.counts = NO_ROWS;
    t.isTakenAsEmpty = isKnown;
    return null;
  }
  const message = isKnown
    ? `The vendor sends no rows of a list that had ${count(list.rows, 'row')}.`
    : 'The vendor sends no rows, also of lists that had some.';
  return { is: 'suspect', cause: 'emptied', message, retry };
}

/** What has to be asked before a read's end is believed, if anything. */
export function doubtEnd(t: Tracking, end: End, lastReply: Reply): Confirm | Suspect | null {
  const { ended, total, lastPage } = end;
  const range = rangeOf(ended);
  if (!range && total === 0) {
    const suspect = emptied(t, lastPage);
    if (suspect) return suspect;
  }

  const tests: Probe[] = [];
  const isEmptyPage = lastReply.rawCount === 0;
  // A probe has found a row where this page, twice now, has none.
  if (isEmptyPage && lastPage.endedAt === total)
    return cutOff(t, { ...end, lastPage: { ...lastPage, endedAt: undefined } });
  const isShort = isEmptyPage && total < rowsIn(t.counts.read, range);
  // A short page of rows is good evidence by itself, and is not worth a credit for each list to confirm.
  const isWorthAsking = isEmptyPage || t.paging.emptyReplies !== 'charged';
  if (lastPage.endedAt !== total && (isShort || (!range && isWorthAsking && t.isInBaseline()))) {
    // The probe would also be empty if the vendor now sends no rows at all, so the first row is asked for too.
    const wasFull = !lastPage.isNearEnd || mayBeLimitCap(lastPage.cursor.size);
    if (isEmptyPage && total > 0 && wasFull && !range) tests.push(FIRST_ROW);
    tests.push(probeAfter(ended.filter, total, t.paging));
  }
  const isRound = total % ROUND === 0 || (isEmptyPage && mayBePageCap(lastPage.cursor.page - 1));
  if (!range && total > 0 && isRound) {
    const halves = probesOfHalves(t, ended);
    if (halves.length === 0 && total % VERY_ROUND === 0) return cutOff(t, end);
    tests.push(...halves);
  }
  const [test, ...others] = tests;
  return test ? { is: 'confirm', test, others, ...end } : null;
}

/** The next request, or null once every test has agreed with the end. */
export function afterTest(t: Tracking, confirm: Confirm, { rawCount }: Reply): Request | Suspect | null {
  const { test, others, total, lastPage } = confirm;
  if (test.is === 'known-row' && rawCount === 0)
    return emptied(t, lastPage) ?? beginRead(WHOLE_LIST, t.paging.maxPageSize, t.now);
  if (test.is === 'probe' && rawCount > 0) {
    const isHalf = rangeOf(test) !== null && rangeOf(lastPage) === null;
    // Some vendors send rows for any page, so the last page decides: it ends the read if it ends there again.
    return isHalf ? cutOff(t, confirm) : { ...lastPage, endedAt: total };
  }
  const [next, ...rest] = others;
  return next ? { ...confirm, test: next, others: rest } : null;
}

/** Each half of the dates has fewer rows than the vendor will serve, so a probe of it shows any that were held back. */
function probesOfHalves({ takesDates, paging }: Tracking, { served }: Read): Probe[] {
  return (takesDates ? halvesOf(served) : []).map((range) => {
    const known = rowsIn(served, range) + (served[UNDATED] ?? 0);
    return probeAfter({ by: 'date', range }, known, paging);
  });
}

function cutOff({ task, paging, now }: Tracking, { total, lastPage }: End): Suspect {
  // Where that is cheap, each later try reads all that is served, and so finds new rows among those.
  const isCheap = task.suspicion === 'cut' && !rangeOf(lastPage) && lastPage.requests < FOLLOW_UP_REPLIES;
  const retry = isCheap ? beginRead(WHOLE_LIST, paging.maxPageSize, now) : lastPage;
  const message = `The vendor serves nothing past row ${number(total)} of a list that seems to have more.`;
  return { is: 'suspect', cause: 'cut', message, retry };
}
