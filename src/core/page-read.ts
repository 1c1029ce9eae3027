import { cursorAt, mayBeLimitCap, type Turn, turnPage } from './paging.ts';
import { type PageRead, pageCount, type Stream } from './stream.ts';
import { DAY, HOUR } from './time.ts';

const DEEP_SCAN = 3 * DAY;
// The vendor's clock is not ours, and a post takes a while to be listed.
const SCAN_OVERLAP = HOUR / 4;

/** What is known of one operation's paging and costs, for this key. */
export interface Paging {
  maxPageSize: number;
  /** The most rows, and the highest page number, that have been served. */
  largestPage: number;
  highestPage: number;
  emptyReplies: 'free' | 'charged' | 'untested';
}

export interface PageResult {
  rawCount: number;
  fingerprint: string;
  unseen: number;
  unreadable: number;
  reachesBackTo: number | null;
}

/** A read of the whole list. */
export function beginFullRead(stream: Stream, paging: Paging, now: number): PageRead {
  return {
    stage: 'pages',
    cursor: cursorAt(1, variedPageSize(stream, paging)),
    startedAt: now,
    heldBefore: stream.total,
    knownBefore: stream.known,
    firstPageRows: 0,
    wanted: null,
    backTo: null,
    full: true,
    afterHit: false,
    unseen: 0,
    unreadable: 0,
    requests: 0,
    contextCalls: 0,
  };
}

// Rows with equal dates have no stated order, so one can fall between two pages. Moving the
// boundaries from read to read keeps that from happening to the same row twice.
function variedPageSize(stream: Stream, { maxPageSize, largestPage }: Paging): number {
  const turn = stream.fullReads % 5;
  const isUntried = largestPage < stream.pageSize;
  if (turn === 0 || pageCount(stream) <= 1 || isUntried) return maxPageSize;
  return Math.min(maxPageSize, Math.max(1, Math.round(largestPage * (1 - 0.04 * turn))));
}

/** A feed read back to the previous scan, or for three days: first, daily, and for a new domain. */
export function beginScan(stream: Stream, paging: Paging, now: number, forBaseline: boolean): PageRead {
  const full = forBaseline || now - (stream.fullReadAt ?? 0) >= DAY;
  const sinceLastScan = (stream.scannedFrom ?? now) - SCAN_OVERLAP;
  return {
    ...beginFullRead(stream, paging, now),
    cursor: cursorAt(1, paging.maxPageSize),
    backTo: full ? Math.min(sinceLastScan, now - DEEP_SCAN) : sinceLastScan,
    full,
  };
}

export type ReadProgress =
  | { is: 'going'; read: PageRead }
  | { is: 'done'; stream: Stream; read: PageRead }
  | { is: 'stuck'; reason: string };

export function advanceRead(
  stream: Stream,
  before: PageRead,
  page: PageResult,
  paging: Paging,
  now: number,
): ReadProgress {
  const isFirstPage = before.cursor.page === 1;
  const isInOrder = !before.cursor.isTesting && page.fingerprint !== before.cursor.previous;
  const read: PageRead = {
    ...before,
    firstPageRows: isFirstPage ? page.rawCount : before.firstPageRows,
    unseen: before.unseen + page.unseen,
    unreadable: (isFirstPage ? 0 : before.unreadable) + (isInOrder ? page.unreadable : 0),
    requests: before.requests + 1,
  };
  const turn = turnPage(read.cursor, page, isWholeList(stream, page, paging, now));
  if (turn.to === 'end') return finish(atEnd(stream, read, turn, now), read, read.wanted !== null, now);
  if (read.wanted !== null && read.unseen >= read.wanted) {
    return finish({ ...stream, known: read.heldBefore, total: read.heldBefore }, read, false, now);
  }
  if (read.backTo !== null && isInOrder && endsBefore(page, read.backTo))
    return finish(stream, read, false, now);
  if (turn.to === 'stuck') return { is: 'stuck', reason: turn.reason };
  return { is: 'going', read: { ...read, cursor: turn.cursor } };
}

function isWholeList(stream: Stream, { rawCount, unseen }: PageResult, paging: Paging, now: number): boolean {
  if (mayBeLimitCap(rawCount)) return false;
  if (rawCount < paging.largestPage) return true;
  // Where proof costs a credit, one a day is enough for a list that has not changed.
  const unchanged = rawCount === stream.total && unseen === 0;
  return paging.emptyReplies === 'charged' && unchanged && now - stream.endProvedAt < DAY;
}

function endsBefore({ reachesBackTo }: PageResult, backTo: number): boolean {
  if (reachesBackTo === null) return false;
  const isBareDay = reachesBackTo % DAY === 0;
  return reachesBackTo + (isBareDay ? DAY : 0) < backTo;
}

function atEnd(
  stream: Stream,
  read: PageRead,
  { total, size }: Extract<Turn, { to: 'end' }>,
  now: number,
): Stream {
  // Not `total`: a row that arrived mid-read on a page already passed is counted in it, but was not read.
  const surelyRead = Math.max(
    stream.known,
    read.heldBefore,
    read.firstPageRows,
    read.knownBefore + read.unseen,
  );
  return {
    ...stream,
    known: Math.min(total, surelyRead),
    total,
    pageSize: size,
    endProvedAt: read.cursor.page > 1 ? now : stream.endProvedAt,
  };
}

function finish(stream: Stream, partial: PageRead, ranOutOfPages: boolean, now: number): ReadProgress {
  const read = { ...partial, full: partial.full || ranOutOfPages };
  const unreadable = read.full ? read.unreadable : Math.max(stream.unreadable, read.unreadable);
  const counted = {
    ...stream,
    scannedFrom: read.startedAt,
    readRequests: partial.full ? stream.readRequests : read.requests,
    unreadable,
    unreadableGrewAt: unreadable > stream.unreadable ? now : stream.unreadableGrewAt,
  };
  if (!read.full) return { is: 'done', stream: counted, read };
  const fullRead = { fullReadAt: now, fullReads: stream.fullReads + 1, fullReadRequests: read.requests };
  return { is: 'done', stream: { ...counted, ...fullRead }, read };
}
