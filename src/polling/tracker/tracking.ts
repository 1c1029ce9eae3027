import { DAY, happenedWithin } from '../../base/time.ts';
import type { Suspicion } from '../../vendor/failure.ts';
import type { Check } from '../../vendor/sources/source.ts';
import { type CheckRecord, intervalOf, type ListState, recordOf, type Task, wake } from './list.ts';
import type { Stuck } from './reply.ts';
import type { Paging, Request } from './requests.ts';
import type { RowCounts } from './row-counts.ts';
import type { VendorTrust } from './trust.ts';

/** After so many false hits in a row, the vendor is taken to send rows for pages past the end. */
const MOST_FALSE_HITS = 2;
const MOST_DAYS_RULED_OUT = 7;

/** What is known of the vendor, for one source and key. */
export interface VendorFacts {
  now: number;
  /** `api.probe`. Without it a list is only ever read. */
  mayProbe: boolean;
  trust: VendorTrust;
  /** The vendor keeps to a range of dates. */
  takesDates: boolean;
  /** It does, and the source has a recent count, so regular checks ask for ranges. */
  usesDates: boolean;
  pagingOf(check: Check): Paging;
}

/** All that the tracker may know beside a list's state. */
export interface Situation extends VendorFacts {
  counts: RowCounts;
  /** The time that one request takes up. */
  slotMs: number;
  /** How many customers' rows a day the window can afford to be woken by. */
  affordableCustomers: number;
  isInBaseline(): boolean;
  /** Whether a list has lost its rows, and the same operation has sent none for any list since. */
  isVendorEmptied(): boolean;
  /** Whether to pay for the window's first page, which has not been looked at since then. */
  mayRereadWindow(since: number, isInDoubt: boolean): boolean;
}

/** One check of one list, as it works out a request. */
export interface Asking extends Situation {
  list: ListState;
  check: Check;
  paging: Paging;
}

/** One check of one list, as it takes in a reply. It changes `list`, which is a copy, and replaces `counts` and `trust`. */
export interface Tracking extends Asking {
  task: Task;
  record: CheckRecord;
  /** Set once everything that the list held at that time has been read. */
  readAsOf?: number;
  /** Set when a list that has lost its rows is taken to be empty after all. */
  isTakenAsEmpty?: boolean;
}

/** A reply that contradicts what is known. */
export interface Suspect {
  is: 'suspect';
  cause: Suspicion;
  message: string;
  /** The request that would show otherwise. */
  retry: Request;
}

/** What follows a reply. Null ends the task. */
export type Next = Request | Stuck | Suspect | null;

/** The check has shown nothing unseen, which ends its task. */
export function checked({ list, check, record, now }: Tracking): null {
  if (check === list.plan.main) {
    list.lastGaps = record.checkedAt === null ? [] : [...list.lastGaps.slice(-1), now - record.checkedAt];
    list.lastIntervalMs = intervalOf(list);
  }
  record.checkedAt = now;
  return null;
}

/** Gives another of the list's checks a task, which continues this one. */
export function handOver({ list, task, now }: Tracking, check: Check): Task {
  const other = wake(list, check, now);
  other.isRestored ||= task.isRestored;
  return other;
}

/** Notes whether a probe's hit was true. Answers whether the check may go on probing. */
export function judgeHit({ record, now }: Tracking, isFalse: boolean): boolean {
  record.falseHits = isFalse ? record.falseHits + 1 : 0;
  record.ruledOutAt = record.falseHits >= MOST_FALSE_HITS ? now : null;
  return record.ruledOutAt === null;
}

/** A probe that is ruled out gets another try after a day, and a day later each time that it fails again. */
export function isRuledOut(list: ListState, check: Check, { isEndless }: Paging, now: number): boolean {
  const { falseHits, ruledOutAt } = recordOf(list, check);
  const days = Math.min(Math.max(falseHits - 1, 1), MOST_DAYS_RULED_OUT);
  return isEndless || happenedWithin(ruledOutAt, days * DAY, now);
}
