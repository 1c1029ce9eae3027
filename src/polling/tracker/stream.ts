import type { SourceName } from '../../findings/finding.ts';
import type { Target } from '../../targets/target.ts';
import { targetKey } from '../../targets/target.ts';
import type { Failure } from '../../vendor/failure.ts';
import type { MethodName } from '../../vendor/sources/source.ts';
import type { Limit } from '../planner/planner.ts';
import type { Measure } from './measure.ts';
import type { Batch } from './methods/window-count.ts';
import type { Filter, PageRead } from './page-read.ts';

export interface WindowProgress {
  batches: Batch[];
  /** When a poll last ended, and when one last showed for certain that nothing was unread. */
  askedAt: number | null;
  sureAt: number | null;
  /** When customers' rows last made it too costly to ask for them. */
  crowdedAt: number | null;
}

export interface CatchUpProgress {
  /** The start of the gap that is being read, and of one that came up meanwhile. */
  since: number | null;
  nextSince: number | null;
  staffOnly: boolean;
}

export interface CountProgress {
  /** When a probe of all that the count covers was last empty. */
  emptyAt: number | null;
  /** While a hit is being traced through the date ranges: the rows that it showed, and those found. */
  search: { wanted: number; found: number } | null;
}

export interface RecentProgress extends CountProgress {
  /** While the whole count reads a dump for it: the range's rows at the vendor, read or not. */
  measured?: { from: number; rows: number };
}

export interface ReadProgress {
  reads: number;
  /** Requests that the last pass over the whole list took. */
  requests: number;
  /** When an empty page last confirmed the list's end. */
  endProvedAt: number | null;
  /** While doubted rows are being read again: when the pass that left them in doubt began. */
  rereadsFrom: number | null;
  /** The key's pages were known to be cut when its last page came. */
  isCut: boolean;
}

export interface ScanProgress {
  /** The start of the last completed scan, and the end of the last one that went back three days. */
  scannedFrom: number | null;
  deepAt: number | null;
  /** Requests that the last scan of each kind took. */
  requests: number;
  deepRequests: number;
}

export type SearchProgress = Record<string, never>;

export interface Probe {
  /** `depth` asks for a row that is known to be there, to learn whether pages go as high as the probe's. */
  stage: 'probe' | 'depth';
  filter: Filter;
  rows: number;
  limit: number;
  page: number;
}

/** Each method of polling, with what it remembers between polls. These are stored. */
export interface Progress {
  window: WindowProgress;
  'catch-up': CatchUpProgress;
  recent: RecentProgress;
  whole: CountProgress;
  read: ReadProgress;
  scan: ScanProgress;
  search: SearchProgress;
}

export type Step = Probe | PageRead | Measure;

/** One list at the vendor. */
export interface ListKey {
  source: SourceName;
  target: Target;
}

export interface StreamKey<Name extends MethodName = MethodName> extends ListKey {
  method: Name;
}

/**
 * - `lead`: the list's delay is this stream's.
 * - `cover`: at full pace where slots allow, for what the lead may not see.
 * - `cross-check`: now and then, in case the lead is wrong.
 * - `background`: on spare credits.
 * - `idle`: only when another stream hands it work.
 */
export type Role = 'lead' | 'cover' | 'cross-check' | 'background' | 'idle';

/** What the planner gave a stream. */
export interface Pace {
  role: Role;
  intervalMs: number;
  limitedBy: Limit;
}

/** One method of following one list: its schedule, and how far it has got. */
export interface Stream<Name extends MethodName = MethodName> extends StreamKey<Name>, Pace {
  createdAt: number;
  /** When it last showed nothing unseen, and the interval that was planned then. */
  checkedAt: number | null;
  intervalAtCheck: number;
  /** While it leads: the real times between its last three checks, whatever was planned. */
  gaps: number[];
  /** Set while it has work in hand, whatever the interval says. */
  waitingSince: number | null;
  pausedUntil: number;
  failure: Failure | null;
  /** It has yet to end its first check since a backup was restored. */
  isRestored?: true;

  /** The request that a poll under way makes next, when it began, and how many of its replies held rows. */
  step: Step | null;
  beganAt: number | null;
  paid: number;
  /** Probes in a row that promised a row which the list did not have, and when probing was ruled out. */
  falseHits: number;
  ruledOutAt: number | null;
  progress: Progress[Name];

  /** Polls that had something to read, fading with age, as of `changedAt`. */
  changes: number;
  changedAt: number;
}

export function listId({ source, target }: ListKey): string {
  return `${source}/${targetKey(target)}`;
}

export function streamId(key: StreamKey): string {
  return `${listId(key)}/${key.method}`;
}
