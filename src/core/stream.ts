import type { SourceName } from './finding.ts';
import type { Cursor } from './paging.ts';
import { DAY } from './time.ts';

/** The `domain` of a stream that is read once for all domains. */
export const ALL_DOMAINS = '';

export interface StreamKey {
  source: SourceName;
  domain: string;
}

/** A read from page 1. It commits with each page, so it resumes after a crash or an exhausted quota. */
export interface PageRead {
  stage: 'pages';
  cursor: Cursor;
  startedAt: number;
  /** Rows that the vendor held before page 1 was read: all of them have been read once the pages run out. */
  heldBefore: number;
  knownBefore: number;
  firstPageRows: number;
  /** Stop at this many unseen rows; null reads to the end. */
  wanted: number | null;
  /** For a feed: stop at rows older than this. */
  backTo: number | null;
  /** Everything that the source is ever asked for: the whole list, or three days of a feed. */
  full: boolean;
  afterHit: boolean;
  unseen: number;
  unreadable: number;
  requests: number;
  contextCalls: number;
}

export type Read =
  | { stage: 'probe' }
  /** Does page N hold a row? If not, a poll goes on as a plain read; a check on its own just ends. */
  | { stage: 'check'; isPoll: boolean }
  | { stage: 'tail'; cursor: Cursor }
  | PageRead;

export interface Failure {
  /** `plan`: the source has never been in the plan. `lapsed`: it was. `endless`: its list never ends. */
  cause: 'key' | 'plan' | 'lapsed' | 'query' | 'unreadable' | 'endless' | 'network';
  message: string;
  since: number;
  count: number;
}

/** One list at the vendor, and how far it has been followed. */
export interface Stream extends StreamKey {
  createdAt: number;
  intervalMs: number;
  /** When it was last known to hold nothing unseen, and the interval that was planned then. */
  checkedAt: number | null;
  intervalAtCheck: number;
  /** Set while it has work in hand, whatever the interval says. */
  waitingSince: number | null;
  pausedUntil: number;
  failure: Failure | null;
  read: Read | null;

  /** N: raw rows that have been read. Too low costs a read; too high would hide a row. */
  known: number;
  /** The vendor's count when last measured. Above `known` when rows may have shifted mid-read. */
  total: number;
  pageSize: number;
  /** A failed run-time check rules the probe out until then. */
  plainUntil: number;

  fullReadAt: number | null;
  fullReadTriedAt: number;
  fullReads: number;
  /** When an empty page last confirmed `total`. */
  endProvedAt: number;
  /** For a feed: the start of the last completed scan. */
  scannedFrom: number | null;
  /** Requests that the last full read took, and the last one that set out to read less. */
  fullReadRequests: number;
  readRequests: number;

  unreadable: number;
  unreadableGrewAt: number;
  /** Reads that found something, fading with age, as of `changedAt`. */
  changes: number;
  changedAt: number;
}

export function newStream(key: StreamKey, intervalMs: number, now: number): Stream {
  return {
    ...key,
    createdAt: now,
    intervalMs,
    checkedAt: null,
    intervalAtCheck: intervalMs,
    waitingSince: now,
    pausedUntil: 0,
    failure: null,
    read: null,
    known: 0,
    total: 0,
    pageSize: 1,
    plainUntil: 0,
    fullReadAt: null,
    fullReadTriedAt: 0,
    fullReads: 0,
    endProvedAt: 0,
    scannedFrom: null,
    fullReadRequests: 1,
    readRequests: 1,
    unreadable: 0,
    unreadableGrewAt: 0,
    changes: 0,
    changedAt: now,
  };
}

export function streamId({ source, domain }: StreamKey): string {
  return `${source}/${domain}`;
}

export function pageCount({ total, pageSize }: Stream): number {
  return Math.ceil(total / pageSize);
}

/** Outside the plan: not read, and not a failure. */
export function isOff({ failure }: Stream): boolean {
  return failure?.cause === 'plan';
}

/** The streams that ought to work. When every source is off, that is no longer something to be quiet about. */
export function withoutOff(streams: Stream[]): Stream[] {
  return streams.every(isOff) ? streams : streams.filter((stream) => !isOff(stream));
}

/** The vendor will not answer for it, so no baseline summary waits for it. */
export function isRefused({ failure }: Stream): boolean {
  return failure !== null && ['plan', 'lapsed', 'query'].includes(failure.cause);
}

/** `urgent` follows up a change, `routine` polls, and `bulk` is a baseline or a read that has grown long. */
export type Lane = 'urgent' | 'routine' | 'bulk';
const URGENT_PAGES = 3;

export function laneOf({ read, fullReadAt, total, pageSize }: Stream): Lane {
  // Page 2 of a first read is usually the empty one that ends it.
  if (fullReadAt === null) return read?.stage === 'pages' && read.cursor.page === 2 ? 'urgent' : 'bulk';
  if (read === null || read.stage === 'probe') return 'routine';
  if (read.stage === 'check') return 'urgent';
  const skipped = read.stage === 'tail' ? Math.floor(total / pageSize) : 0;
  return read.cursor.page - skipped <= URGENT_PAGES ? 'urgent' : 'bulk';
}

const MEMORY = 14 * DAY;

export function withChange(stream: Stream, now: number): Stream {
  return { ...stream, changes: recentChanges(stream, now) + 1, changedAt: now };
}

/** Changes a day over about two weeks: as measured, and as expected of a stream that has been quiet so far. */
export function changeRate(stream: Stream, now: number): { measured: number; expected: number } {
  const changes = recentChanges(stream, now);
  const days = (MEMORY / DAY) * (1 - fade(now - stream.createdAt));
  return { measured: changes / Math.max(days, 0.25), expected: (changes + 0.5) / (days + 0.5) };
}

function recentChanges({ changes, changedAt }: Stream, now: number): number {
  return changes * fade(now - changedAt);
}

function fade(age: number): number {
  return Math.exp(-Math.max(age, 0) / MEMORY);
}
