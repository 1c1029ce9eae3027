import { type Cursor, cursorAt, mayBeLimitCap, turnPage } from '../../vendor/client/cursor.ts';
import { addWeeks, type Range, rowsIn, type Weeks } from './row-counts.ts';

/** The part of a list to ask for. */
export type Filter =
  /** By the rows' own dates. No range is the whole list. */
  | { by: 'date'; range: Range | null }
  /** What the vendor indexed in the last days, with or without the logins of the domain's customers. */
  | { by: 'arrival'; days: number; staffOnly: boolean };

/** More than the rows of most infections. */
export const MARKS_KEPT = 50;

/** What is known of one operation's paging and costs, for this key. */
export interface Paging {
  maxPageSize: number;
  /** The most rows, and the highest page number, that have been served. */
  largestPage: number;
  highestPage: number;
  /** A page of `largestPage` rows was not the last although more were asked for, so that is as long as pages get. */
  isCut: boolean;
  /** Probes have had false hits, and no page past the end of any list has been empty. */
  isEndless: boolean;
  emptyReplies: 'free' | 'charged' | 'untested';
}

/** A new finding that a faster stream should be able to show too. */
export interface Witness {
  id: string;
  date: number | null;
}

/** What a reply brought. */
export interface PageResult {
  rawCount: number;
  fingerprint: string;
  unreadable: number;
  served: Weeks;
  /** Raw rows that made a new finding: one login under two paths is two. */
  unseen: number;
  /** Marks of the last of those rows, by which the next page can tell a login's other path from a repeat. */
  lastUnseen: string[];
  /** Rows of people outside the domain who sign in at its sites, and how many of those are at a staff host. */
  customers: number;
  atStaffHosts: number;
  /** Its last finding was seen before this read, so no run of new rows goes on over the page's edge. */
  endsSeen: boolean;
  lastDate: number | null;
  witness: Witness | null;
  holds(findingId: string): boolean;
}

/** A read from page 1. It commits with each page, so it resumes after a crash or an exhausted quota. */
export interface PageRead
  extends Pick<PageResult, 'served' | 'unseen' | 'lastUnseen' | 'unreadable' | 'witness'> {
  stage: 'pages';
  filter: Filter;
  cursor: Cursor;
  startedAt: number;
  /** For a read that follows a probe: the rows that it counted on, and how many more it was shown. */
  hit: { rows: number; more: number } | null;
  /** A finding that another stream made, which this read has yet to come across. */
  expects: string | null;
  /** It only looks at page 1 again, for rows that have been counted already. */
  isRecheck?: boolean;
  requests: number;
  contextCalls: number;
}

export type ReadProgress =
  | { is: 'going'; read: PageRead }
  | { is: 'done'; read: PageRead; total: number }
  | { is: 'stuck'; reason: string };

export function pageSizeOf({ isCut, largestPage, maxPageSize }: Paging): number {
  return isCut ? largestPage : maxPageSize;
}

export function pageCount(rows: number, paging: Paging): number {
  return Math.ceil(rows / pageSizeOf(paging));
}

/**
 * Rows with equal dates have no stated order, so one can fall between two pages. Moving the boundaries
 * from one `turn` to the next keeps that from happening to the same row twice.
 */
export function variedPageSize(rows: number, turn: number, paging: Paging): number {
  const shrink = 0.04 * (turn % 5);
  if (shrink === 0 || pageCount(rows, paging) <= 1) return paging.maxPageSize;
  return Math.max(1, Math.round(pageSizeOf(paging) * (1 - shrink)));
}

export function beginRead(
  filter: Filter,
  pageSize: number,
  now: number,
  hit: PageRead['hit'] = null,
): PageRead {
  return {
    stage: 'pages',
    filter,
    cursor: cursorAt(1, pageSize),
    startedAt: now,
    hit,
    expects: null,
    served: {},
    unseen: 0,
    lastUnseen: [],
    unreadable: 0,
    witness: null,
    requests: 0,
    contextCalls: 0,
  };
}

/** Whether a first page of this length cannot have been cut short. */
export function isWholeList(rawCount: number, { largestPage }: Paging): boolean {
  return rawCount < largestPage && !mayBeLimitCap(rawCount);
}

/** Not the far page that tests a repeat, nor the repeat itself. */
export function isInOrder({ cursor }: PageRead, { fingerprint }: PageResult): boolean {
  return !cursor.isTesting && fingerprint !== cursor.previous;
}

export function advanceRead(before: PageRead, page: PageResult, firstPageIsWhole: boolean): ReadProgress {
  const { cursor, expects } = before;
  const sofar = cursor.page === 1 ? { served: {}, unreadable: 0 } : before;
  const read: PageRead = {
    ...before,
    served: cursor.isTesting ? sofar.served : addWeeks(sofar.served, page.served),
    unreadable: sofar.unreadable + (isInOrder(before, page) ? page.unreadable : 0),
    unseen: before.unseen + page.unseen,
    lastUnseen: [...before.lastUnseen, ...page.lastUnseen].slice(-MARKS_KEPT),
    witness: before.witness ?? page.witness,
    expects: expects !== null && page.holds(expects) ? null : expects,
    requests: before.requests + 1,
  };
  const turn = turnPage(cursor, page, firstPageIsWhole);
  if (turn.to === 'stuck') return { is: 'stuck', reason: turn.reason };
  if (turn.to === 'page') return { is: 'going', read: { ...read, cursor: turn.cursor } };
  // A test that ends the read has shown that the last page was counted twice.
  const served = cursor.isTesting ? addWeeks(read.served, page.served, -1) : read.served;
  return { is: 'done', read: { ...read, served }, total: turn.total };
}

/** Whether a finished read had only one page, so that no row can have shifted. */
export function isExact({ cursor, served }: PageRead): boolean {
  return cursor.page === 1 || (cursor.page === 2 && rowsIn(served) === cursor.size);
}
