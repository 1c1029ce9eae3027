import { notAhead } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { type Target, targetKey } from '../../targets/target.ts';
import { type Failure, isRefusal, isSuspicion, type Suspicion } from '../../vendor/failure.ts';
import type { Check } from '../../vendor/sources/source.ts';
import type { Limit } from '../planner/planner.ts';
import type { Request } from './requests.ts';
import type { Range } from './row-counts.ts';
import type { Batch } from './window-rows.ts';

/** One list at the vendor. */
export interface ListKey {
  source: SourceName;
  target: Target;
}

/** How one of a list's checks has gone. */
export interface CheckRecord {
  /** When it last ended with no row left to read. */
  checkedAt: number | null;
  /** When it last proved that, with no removal able to hide a row. What it finds next has arrived since then. */
  sureAt: number | null;
  /** Probes in a row that promised a row which the list did not have, and when probing was ruled out. */
  falseHits: number;
  ruledOutAt: number | null;
}

/** A check that has been begun or brought forward. It stays until it ends, through failures too. */
export interface Task {
  /** What it asks next. Null before its first reply. */
  request: Request | null;
  /** When its first reply came, and how many of its replies have held rows and so cost a credit. */
  beganAt: number | null;
  paid: number;
  /** It waits for its turn from this time, and after a failure rests first. */
  waitingSince: number;
  restMs: number;
  failure: Failure | null;
  /** What a reply seemed to show, which is being asked again. */
  suspicion?: Suspicion;
  /** It is the first since a backup was restored, so it may find again what was dealt with before. */
  isRestored?: boolean;
  /** While the whole count traces a hit through date ranges: the rows that the hit showed, and those found. */
  trace?: { wanted: number; found: number };
  /** For a catch-up: the start of the gap that is being read, and of one that came up meanwhile. */
  gap?: { since: number; nextSince: number | null; staffOnly: boolean };
  /** For a full read: the list's domains have changed, so until it ends known rows may come under new ids. */
  hasNewIds?: boolean;
  /** While a full read goes over doubted rows again: when the pass that left them in doubt began. */
  passBeganAt?: number;
  /** For a baseline, to notice a pause: when its last page came, and the date of that page's last row. */
  lastPage?: { at: number; date: number | null };
  /** For a baseline: the dates at which it went on after a pause, and which are still to be probed. */
  resumedIn?: Range[];
}

/** What the planner gave a list. */
export interface ListPlan {
  /** The list's delay is this check's. */
  main: Check;
  limitedBy: Limit;
  /** The main check has proved itself, so the others are made only hourly. */
  isMainReliedOn: boolean;
  /** The interval of each check that is made regularly, the main one first. */
  everyMs: Partial<Record<Check, number>>;
  /** The interval of a full read or a search that is made on spare credits. */
  backgroundMs: number | null;
}

/** All that is stored of a list, but for its rows by week. */
export interface ListState extends ListKey {
  createdAt: number;
  /** The id of the API key that polled it last. */
  keyId?: string;
  plan: ListPlan;
  /** The checks that it has, the fastest first. The last reads all of it, and so makes its baseline. */
  checks: Partial<Record<Check, CheckRecord>>;
  tasks: Partial<Record<Check, Task>>;
  /** It has been asked to check next, and no check has begun since. */
  cue?: { at: number; readsWindow: boolean };

  rows: number;
  unreadable: number;
  unreadableGrewAt: number;
  /** The new findings that it has brought, ever. */
  found: number;
  /** How many of those a job has had in its result. */
  reported?: number;
  /** For the planner: how many checks had something to read, as of `changedAt`. Older ones count for less. */
  changes: number;
  changedAt: number;
  /** For health: the main check's planned interval when it was last made, and the real times between its last three. */
  lastIntervalMs: number;
  lastGaps: number[];

  /**
   * `isCounted`: a check has ended since it was last crowded. `readAt`: when its first page was last read. `crowdedAt`: when
   * customers' rows last made it too costly to ask for them.
   */
  window: { batches: Batch[]; isCounted: boolean; readAt: number | null; crowdedAt: number | null };
  /** While the whole count reads a dump: the vendor's rows from week `from` on, for the recent count to probe past. */
  dump: { from: number; rows: number } | null;
  /** Full reads or three-day scans: how many, the requests that the last took, and when one last proved its end. */
  fullReads: { count: number; requests: number; provedAt: number | null };
  /** The start of the last scan of a feed, and the requests that the last short one took. */
  lastScan: { startedAt: number | null; requests: number };
  /** A feed's first scan or search ended on an empty reply that no later one has borne out, so history may be unread. */
  isUnconfirmed?: boolean;
}

/** A watched list, as the rest of leakbell sees it. */
export interface List extends ListKey {
  /** The watched domains that its rows may be about. */
  domains: string[];
  /** When any check last showed nothing unseen, and when all of the list was last read. */
  checkedAt: number | null;
  readAt: number | null;
  /** The main check's. */
  intervalMs: number;
  /** What keeps it from being checked, or from being read for the first time. */
  failure: Failure | null;
  state: ListState;
}

const NEVER_MADE: CheckRecord = { checkedAt: null, sureAt: null, falseHits: 0, ruledOutAt: null };

export function listId({ source, target }: ListKey): string {
  return `${source}/${targetKey(target)}`;
}

export function taskId(key: ListKey, check: Check): string {
  return `${listId(key)}/${check}`;
}

export function newList(
  { source, target }: ListKey,
  checks: Check[],
  floorMs: number,
  now: number,
): ListState {
  return {
    source,
    target,
    createdAt: now,
    plan: {
      main: checks.at(-1) ?? 'read',
      limitedBy: 'interval',
      isMainReliedOn: false,
      everyMs: {},
      backgroundMs: null,
    },
    checks: Object.fromEntries(checks.map((check) => [check, { ...NEVER_MADE }])),
    tasks: {},
    rows: 0,
    unreadable: 0,
    unreadableGrewAt: 0,
    found: 0,
    changes: 0,
    changedAt: now,
    lastIntervalMs: floorMs,
    lastGaps: [],
    window: { batches: [], isCounted: false, readAt: null, crowdedAt: null },
    dump: null,
    fullReads: { count: 0, requests: 1, provedAt: null },
    lastScan: { startedAt: null, requests: 1 },
  };
}

export function listOf(state: ListState, domains: string[]): List {
  const { source, target, tasks, plan } = state;
  const reader = readerOf(state);
  const readAt = recordOf(state, reader).checkedAt;
  const ofReader = tasks[reader]?.failure ?? null;
  const failure =
    (readAt === null || isRefusal(ofReader) ? ofReader : null) ??
    tasks[plan.main]?.failure ??
    suspicionOf(state);
  return {
    source,
    target,
    domains,
    checkedAt: checkedAtOf(state),
    readAt,
    intervalMs: intervalOf(state),
    failure,
    state,
  };
}

export function checksOf({ checks }: ListState): Check[] {
  return Object.keys(checks) as Check[];
}

export function tasksOf(list: ListState): [Check, Task][] {
  return Object.entries(list.tasks) as [Check, Task][];
}

export function recordOf({ checks }: ListState, check: Check): CheckRecord {
  return checks[check] ?? { ...NEVER_MADE };
}

/** The check that reads all of the list. */
export function readerOf({ checks }: ListState): Check {
  return checks.read ? 'read' : checks.scan ? 'scan' : 'search';
}

/** Whether it asks last leaks, and not the source's own list. */
export function isByArrival(check: Check): boolean {
  return check === 'window' || check === 'catch-up';
}

export function isPlanned({ plan }: ListState, check: Check): boolean {
  return check in plan.everyMs;
}

/** It is made regularly, and is not failing. */
export function isWorking(list: ListState, check: Check): boolean {
  return isPlanned(list, check) && !list.tasks[check]?.failure;
}

/** The check that is to answer the list's cue. */
export function cuedCheck(list: ListState): Check | undefined {
  return list.cue && (list.cue.readsWindow && isWorking(list, 'window') ? 'window' : list.plan.main);
}

export function intervalOf({ plan, lastIntervalMs }: ListState, check = plan.main): number {
  return plan.everyMs[check] ?? plan.everyMs[plan.main] ?? lastIntervalMs;
}

export function checkedAtOf(list: ListState): number | null {
  const { main } = list.plan;
  // A window that is not the main check has gaps, so it cannot stand in for one that is failing.
  const standsIn = (check: Check) => check !== 'window' || main === 'window' || !list.tasks[main]?.failure;
  const times = checksOf(list).flatMap((check) =>
    standsIn(check) ? (recordOf(list, check).checkedAt ?? []) : [],
  );
  return times.length > 0 ? Math.max(...times) : null;
}

export function failuresOf(list: ListState): Failure[] {
  return Object.values(list.tasks).flatMap(({ failure }) => failure ?? []);
}

/** No check can cover for replies that contradict what is known, whichever check met them. */
export function suspicionOf(list: ListState): Failure | null {
  return failuresOf(list).find(isSuspicion) ?? null;
}

/** The check's task, which is added to `list` if there is none. So the check is due, whatever its interval. */
export function wake(list: ListState, check: Check, now: number): Task {
  list.tasks[check] ??= {
    request: null,
    beganAt: null,
    paid: 0,
    waitingSince: now,
    restMs: 0,
    failure: null,
  };
  return list.tasks[check];
}

/** Makes each regular check due. */
export function wakeChecks(list: ListState, now: number): void {
  for (const check of checksOf(list)) if (isPlanned(list, check)) wake(list, check, now);
}

/** The task forgets its place, and begins again at its next turn. */
export function restart(task: Task): void {
  Object.assign(task, { request: null, paid: 0, trace: undefined, passBeganAt: undefined });
}

/** Times from a clock that ran ahead would make a check, a failure or unreadable rows look new until that date. */
export function dropTimesAhead(list: ListState, now: number): void {
  list.createdAt = notAhead(list.createdAt, now);
  list.unreadableGrewAt = notAhead(list.unreadableGrewAt, now);
  for (const failure of failuresOf(list)) failure.since = notAhead(failure.since, now);
  for (const record of Object.values(list.checks)) record.checkedAt &&= notAhead(record.checkedAt, now);
}

/** Outside the plan: not read, and not a failure. */
export function isOff({ failure }: List): boolean {
  return failure?.cause === 'plan';
}

/** The lists that ought to work. When every source is off, that is no longer something to be quiet about. */
export function withoutOff(lists: List[]): List[] {
  return lists.every(isOff) ? lists : lists.filter((list) => !isOff(list));
}

/** Its window is read again, but not yet all the days that it missed. */
export function isCatchingUp({ tasks }: ListState): boolean {
  return 'catch-up' in tasks;
}
