import { type Cursor, cursorAt, mayBeLimitCap, mayBePageCap, pageToAsk } from '../../vendor/client/cursor.ts';
import type { Range, Weeks } from './row-counts.ts';

// What is asked of the vendor. A request that a task makes next is stored, so a task resumes after a crash.

/** The part of a list to ask for. */
export type Filter =
  /** By the rows' own dates. No range is the whole list. */
  | { by: 'date'; range: Range | null }
  /** What the vendor indexed in the last days, with or without the logins of the domain's customers. */
  | { by: 'arrival'; days: number; staffOnly: boolean };

export const WHOLE_LIST: Filter = { by: 'date', range: null };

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

/**
 * A `probe` asks for the page that begins just past `rows` known rows. An empty reply is free, and means that none
 * was added. A `known-row` asks for a row that has to be there, to learn whether an empty reply means anything.
 */
export interface Probe {
  is: 'probe' | 'known-row';
  filter: Filter;
  rows: number;
  limit: number;
  page: number;
}

/** Counts what is too long to read at once by finding its last page, so that probes go on while it is read. */
export interface Measure {
  is: 'measure';
  filter: Filter;
  limit: number;
  page: number;
  /** The highest page known to be full, and the lowest known to be empty. */
  full: number;
  empty: number | null;
  unseen: number;
}

/** A new finding that a faster check should be able to show too. */
export interface Sample {
  id: string;
  date: number | null;
}

/** A read from page 1, with what its pages have brought so far. */
export interface Read {
  is: 'read';
  filter: Filter;
  cursor: Cursor;
  startedAt: number;
  /** For a read that follows a probe: the rows that the probe counted on, and how many more it was shown. */
  hit: { rows: number; more: number } | null;
  /** The id of a finding that another check made, which this read has yet to come across. */
  expects: string | null;
  served: Weeks;
  /** Raw rows that made a new finding: one login under two paths is two. */
  unseen: number;
  /** Marks of the last of those rows, by which the next page can tell a login's other path from a repeat. */
  lastUnseen: string[];
  unreadable: number;
  sample: Sample | null;
  requests: number;
  contextCalls: number;
  /** It only looks at page 1 again, for rows that have been counted already. */
  isRecheck?: boolean;
  /** Its first page was short, so the second is probably empty. */
  isNearEnd?: boolean;
  /** The number of rows at which it has ended once before. */
  endedAt?: number;
  /** Once it has begun again for a blank field: the fields that its pages have had values in since. */
  filled?: string[];
}

/** Tests the end of a read before it is believed. */
export interface Confirm {
  is: 'confirm';
  /** The test to make now, and those after it. */
  test: Probe;
  others: Probe[];
  /** The read as it ended, with its rows in all, and as it stood before its last page. */
  ended: Read;
  total: number;
  lastPage: Read;
}

export type Request = Probe | Measure | Read | Confirm;

export interface Query {
  filter: Filter;
  limit: number;
  page: number;
}

export function queryOf(request: Request): Query {
  if (request.is === 'confirm') return request.test;
  if (request.is !== 'read') return request;
  return { filter: request.filter, limit: request.cursor.size, page: pageToAsk(request.cursor) };
}

export function rangeOf({ filter }: { filter: Filter }): Range | null {
  return filter.by === 'date' ? filter.range : null;
}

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
  if (shrink <= 0 || pageCount(rows, paging) <= 1) return paging.maxPageSize;
  return Math.max(1, Math.round(pageSizeOf(paging) * (1 - shrink)));
}

export function beginRead(filter: Filter, pageSize: number, now: number): Read {
  return {
    is: 'read',
    filter,
    cursor: cursorAt(1, pageSize),
    startedAt: now,
    hit: null,
    expects: null,
    served: {},
    unseen: 0,
    lastUnseen: [],
    unreadable: 0,
    sample: null,
    requests: 0,
    contextCalls: 0,
  };
}

/** The read that follows a probe which was shown `more` rows. */
export function readAfter({ filter, rows }: Probe, more: number, pageSize: number, now: number): Read {
  return { ...beginRead(filter, pageSize, now), hit: { rows, more } };
}

export const FIRST_ROW: Probe = { is: 'known-row', filter: WHOLE_LIST, rows: 1, limit: 1, page: 1 };

/** The longest pages that end exactly at the last row keep the page number low. */
export function probeAfter(filter: Filter, rows: number, paging: Paging): Probe {
  const { largestPage } = paging;
  const most = largestPage > 0 && mayBeLimitCap(largestPage) ? largestPage : pageSizeOf(paging);
  let limit = Math.max(Math.min(rows, most), 1);
  while (rows % limit !== 0) limit -= 1;
  return { is: 'probe', filter, rows, limit, page: rows / limit + 1 };
}

/**
 * A probe, or first a known row if no page as high as the probe's has been served. The first page of an empty list
 * is as good as a probe, and needs no second request to read it.
 */
export function beginProbe(filter: Filter, rows: number, paging: Paging, now: number): Probe | Read {
  if (rows === 0) return beginRead(filter, paging.maxPageSize, now);
  const probe = probeAfter(filter, rows, paging);
  const { page } = probe;
  const { highestPage } = paging;
  const isServed = page <= highestPage || (page === highestPage + 1 && !mayBePageCap(highestPage));
  return isServed ? probe : { is: 'known-row', filter, rows, limit: 1, page: Math.min(page, rows) };
}

/** The probe that a known row was asked for. Null if an empty reply to it might only mean that pages stop short. */
export function afterKnownRow({ filter, rows }: Probe, paging: Paging, now: number): Request | null {
  const next = beginProbe(filter, rows, paging, now);
  return next.is === 'known-row' ? null : next;
}
