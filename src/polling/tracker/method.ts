import type { MethodName } from '../../vendor/sources/source.ts';
import type { Cost } from '../planner/planner.ts';
import type { Filter, PageResult, Paging, Witness } from './page-read.ts';
import type { Range, RowCounts } from './row-counts.ts';
import type { Progress, Step, Stream } from './stream.ts';

export type { Filter, MethodName, Step };

export const WHOLE_LIST: Filter = { by: 'date', range: null };

/**
 * The order in which due streams get a request, and the credits that they may use.
 * - `urgent` follows up a change, and `routine` polls.
 * - `first` begins a baseline, and `long` is a read that has grown long.
 * - `spare` repeats a full read or a search.
 */
export type Lane = 'urgent' | 'routine' | 'first' | 'long' | 'spare';

/** A poll that has paid for this many replies goes on with spare credits only. */
export const URGENT_REPLIES = 6;

/** What a method may know beside its own stream. */
export interface Situation {
  now: number;
  paging: Paging;
  /** The list's rows, with those of the page in hand already added. */
  counts: RowCounts;
  /** Date ranges may be asked for. */
  usesDates: boolean;
  isInBaseline: boolean;
  /** Whether the list's whole count runs, and has work in hand. */
  wholeCount: 'idle' | 'ready' | 'busy';
  /** How many customers' rows a day the window can afford to be woken by. */
  customersBorne: number;
  /** Whether to pay for a look at a list that probes have left in doubt since then. */
  isLookDue(since: number): boolean;
}

/** The checks that rest on an assumption about the vendor, which another stream can prove wrong. */
export type Assumption = 'window' | 'dates';

/** What a step means beyond its own stream. */
export type Effect =
  | { is: 'recounted'; counts: RowCounts }
  /** Unreadable rows in all of the list, or at least this many. */
  | { is: 'unreadable'; rows: number; ofWholeList: boolean }
  /** Everything that the list held at `asOf` has been read. */
  | { is: 'read-through'; asOf: number }
  /** The window may have missed what was indexed since then. */
  | { is: 'gap'; since: number }
  /** More recent rows came than the recent count can read and still go on checking. */
  | { is: 'dump' }
  /** New rows were found by their dates. `isFresh`: they reached the vendor within the window's length. */
  | { is: 'found'; witness: Witness; rows: number; range: Range | null; isFresh: boolean }
  | { is: 'held'; assumption: Assumption }
  /** Not `isSure` if the row may only have fallen between two pages. */
  | { is: 'failed'; assumption: Assumption; isSure: boolean }
  | { is: 'stuck'; reason: string };

export interface Advance<Name extends MethodName> {
  /** Null ends the poll. */
  step: Step | null;
  changes?: Partial<Pick<Stream<Name>, 'progress' | 'checkedAt' | 'falseHits' | 'ruledOutAt'>>;
  effects?: Effect[];
}

export interface ListSize extends Pick<Situation, 'paging' | 'usesDates'> {
  rows: number;
}

/** One way of following a list. Every function is pure. */
export interface Method<Name extends MethodName> {
  initial: Progress[Name];
  /** It asks last leaks, not the source's own list. */
  isByArrival?: true;
  /** Other streams cover for it, so its failure is no problem of the list's. */
  isOptional?: true;
  /** The step to make now, at the start of a poll or in the middle of one. */
  next(stream: Stream<Name>, situation: Situation): Step;
  advance(stream: Stream<Name>, step: Step, page: PageResult, situation: Situation): Advance<Name>;
  lane(stream: Stream<Name>): Lane;
  /** A poll that finds nothing, and the extra for one that finds something. */
  cost(stream: Stream<Name>, list: ListSize, now: number): { poll: Cost; change: Cost };
  /** Set where every unseen row is known to have reached the vendor after this time, whatever its date. */
  arrivedAfter?(stream: Stream<Name>): number | null;
  /** Old rows are history even after the baseline has ended. */
  isHistory?(stream: Stream<Name>): boolean;
}

export const FREE: Cost = { credits: 0, requests: 0 };

/** Empty replies count as charged until they are shown to be free. */
export function costOfProbe({ emptyReplies }: Paging): Cost {
  return { credits: emptyReplies === 'free' ? 0 : 1, requests: 1 };
}

/** For a poll that is made on schedule, and reads what it finds. */
export function laneOfPoll({ step, paid }: Stream): Lane {
  if (!step || paid === 0) return 'routine';
  return paid < URGENT_REPLIES ? 'urgent' : 'long';
}

export function stuck(reason: string): Advance<never> {
  return { step: null, effects: [{ is: 'stuck', reason }] };
}
