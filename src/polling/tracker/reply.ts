import { mayBeLimitCap, turnPage } from '../../vendor/client/cursor.ts';
import type { Measure, Paging, Read, Sample } from './requests.ts';
import { addWeeks, rowsIn, type Weeks } from './row-counts.ts';

// How a reply moves a read or a measure on, whichever check it is for.

/** How many of a read's `lastUnseen` are kept: more than the rows of most infections. */
export const MARKS_KEPT = 50;
const STRIDE = 8;
const MOST_PAGES_MEASURED = 100_000;

/** What the tracker is told of a reply, once its rows are stored. */
export interface Reply {
  rawCount: number;
  fingerprint: string;
  unreadable: number;
  served: Weeks;
  /** The findings that it made, other than history. */
  found: number;
  /** As in a `Read`. */
  unseen: number;
  unseenByWeek: Weeks;
  lastUnseen: string[];
  sample: Sample | null;
  /** Rows of people outside the domain who sign in at its sites, and how many of those are at a staff host. */
  customers: number;
  atStaffHosts: number;
  /** Its last finding was seen before this read, so no run of new rows goes on over the page's edge. */
  endsSeen: boolean;
  firstDate: number | null;
  lastDate: number | null;
  /** The earliest date among its unseen rows, or else the present. */
  oldestUnseen: number;
  /** The identifying fields that some row has a value in. */
  filled: string[];
  /** With one, the rows are not stored. */
  lostField: LostField | null;
  holds(findingId: string): boolean;
}

/** An identifying field that earlier rows had, and that every row of a reply leaves out or has no value in. */
export interface LostField {
  name: string;
  is: 'missing' | 'blank';
}

/** The list does not end, so the task is given up. */
export interface Stuck {
  is: 'stuck';
  reason: string;
}

/** Whether a first page of this length cannot have been cut short. */
export function isWholeList(rawCount: number, { largestPage }: Paging): boolean {
  return rawCount < largestPage && !mayBeLimitCap(rawCount);
}

/** Whether the reply is the read's next page: no repeat of the one before, and no far page that tests a repeat. */
export function isInOrder({ cursor }: Read, { fingerprint }: Reply): boolean {
  return !cursor.isTesting && fingerprint !== cursor.previous;
}

export function advanceRead(
  before: Read,
  reply: Reply,
  paging: Paging,
  isWhole = isWholeList(reply.rawCount, paging),
): Read | { is: 'ended'; read: Read; total: number } | Stuck {
  const { cursor, expects } = before;
  const sofar = cursor.page === 1 ? { served: {}, unreadable: 0 } : before;
  const read: Read = {
    ...before,
    served: cursor.isTesting ? sofar.served : addWeeks(sofar.served, reply.served),
    unreadable: sofar.unreadable + (isInOrder(before, reply) ? reply.unreadable : 0),
    unseen: before.unseen + reply.unseen,
    lastUnseen: [...before.lastUnseen, ...reply.lastUnseen].slice(-MARKS_KEPT),
    sample: before.sample ?? reply.sample,
    expects: expects !== null && reply.holds(expects) ? null : expects,
    requests: before.requests + 1,
    filled: before.filled && [...new Set([...before.filled, ...reply.filled])],
    isNearEnd: reply.rawCount < cursor.size && !paging.isCut,
  };
  const turn = turnPage(cursor, reply, isWhole);
  if (turn.to === 'stuck') return { is: 'stuck', reason: turn.reason };
  if (turn.to === 'page') return { ...read, cursor: turn.cursor };
  // A test that ends the read has shown that the last page was counted twice.
  const served = cursor.isTesting ? addWeeks(read.served, reply.served, -1) : read.served;
  return { is: 'ended', read: { ...read, served }, total: turn.total };
}

/** Whether a finished read had only one page, so that no row can have shifted. */
export function isExact({ cursor, served }: Read): boolean {
  return cursor.page === 1 || (cursor.page === 2 && rowsIn(served) === cursor.size);
}

/** A probe promised a row which the list does not have, or a known row was missing from a list that has it. */
export function isFalseHit({ hit, unseen }: Read, total: number): boolean {
  return hit !== null && unseen === 0 && (hit.more > 0 ? total <= hit.rows : total === hit.rows);
}

export function beginMeasure({ filter, cursor, unseen }: Read): Measure {
  const full = cursor.page - 1;
  return nextGuess({ is: 'measure', filter, limit: cursor.size, page: 0, full, empty: null, unseen });
}

/** The next request, or the number of rows. */
export function advanceMeasure(measure: Measure, rawCount: number): Measure | number | Stuck {
  const { limit, page } = measure;
  if (rawCount > 0 && rawCount < limit) return (page - 1) * limit + rawCount;
  const next = rawCount === 0 ? { ...measure, empty: page } : { ...measure, full: page };
  if (next.empty === next.full + 1) return next.full * limit;
  return next.full > MOST_PAGES_MEASURED ? { is: 'stuck', reason: 'the rows do not end' } : nextGuess(next);
}

// Guesses lean high, since an empty page is free.
function nextGuess(measure: Measure): Measure {
  const { full, empty } = measure;
  return {
    ...measure,
    page: empty === null ? (full + 1) * STRIDE : empty - Math.ceil((empty - full) / STRIDE),
  };
}
