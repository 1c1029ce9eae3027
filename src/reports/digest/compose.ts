import { exposureMoves } from '../../accounts/record.ts';
import { type Workload, workloadOf } from '../../accounts/verdict.ts';
import type { Omitted } from '../../alerts/cards/model.ts';
import { type CaseEntry, describeCase, omittedOf } from '../../alerts/case-entry.ts';
import { backlogs } from '../../alerts/outbox/outbox.ts';
import type { Case, CaseSummary } from '../../cases/case.ts';
import { type CaseFilter, OPEN_HISTORY, stalledAt, TO_DO } from '../../cases/filter.ts';
import { closingsAfter } from '../../cases/history.ts';
import { countCases, worstCases } from '../../cases/list.ts';
import { caseSizes } from '../../cases/members.ts';
import { caseQueue } from '../../cases/queries.ts';
import { type CaseChange, changeOf, isCaseInScope, summaryOf } from '../../cases/summary.ts';
import { getCase } from '../../cases/table.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import type { Severity } from '../../findings/finding.ts';
import { countedTallies, findingTrend, scanTallies, sumTallies } from '../../findings/totals.ts';
import { type Coverage, coverageOf } from '../../health/coverage/current.ts';
import { recentGaps } from '../../health/coverage/recent.ts';
import type { RecentGap } from '../../health/coverage/spans.ts';
import { mayHideSomething } from '../../health/problem.ts';
import { listsKnownTo, problemsKnownTo } from '../../health/status.ts';
import type { PollingContext } from '../../polling/context.ts';
import { type Reader, within } from '../../targets/actor.ts';
import { eachKey } from '../../vendor/keys.ts';
import { asCredits, type Balance, type Credits, knownBalances } from '../../vendor/quotas/credits.ts';

interface DigestCases {
  /** Cases with new findings in the period, by the worst of those. */
  new: Record<Severity, number>;
  /** Acknowledged. */
  inProgress: { total: number; shown: CaseSummary[] };
  /** In the period, each with the event that closed it. Notes are left out, since a client may read this. */
  closed: { total: number; shown: CaseChange[] };
  /** Open, critical or high, and from a baseline. */
  openHistory: number;
  /** The worst cases of `openHistory`, of the overdue medium and low ones, and of those in progress but untouched for days. */
  backlog?: CaseSummary[];
  overdue?: CaseSummary[];
  stalled?: CaseSummary[];
  /** How many medium and low cases are overdue, listed or not. */
  overdueTotal?: number;
}

export interface DigestNotice {
  type: 'digest';
  /** Its readers are a client's people, who cannot run leakbell's commands. */
  forClient?: boolean;
  from: number;
  to: number;
  /** IANA name, for showing dates and times. */
  timezone: string;
  coverage: Coverage;
  /** New findings in the period, without history and ignored ones. */
  counts: Record<Severity, number>;
  /** The new findings above `low`, worst first. For people, only those of open cases that are not to do. */
  groups: CaseEntry[];
  omitted: Omitted;
  cases: DigestCases;
  /** These two are absent in a message that an earlier release made. */
  work?: Workload;
  /** Accounts that became exposed in the period, and that stopped being so. */
  moves?: { exposed: number; ended: number };
  /** Findings of the period that are only counted. `repeats` and `otherLow` add up to `counts.low`. */
  counted: { repeats: number; otherLow: number; ignored: number; history: number };
  /** Cases that are critical or high and still open, new or not. `total` counts those that are not shown too. */
  needAction: { total: number; groups: CaseEntry[] };
  /** Critical or high findings from baselines that are still open. */
  openHistory: number;
  /** New findings on each of the last 30 UTC days, oldest first. */
  trend: { day: string; count: number }[];
  /** Only for unscoped channels. People get only the credits that are low. */
  operations?: { credits: Credits[]; undelivered: number };
}

const NEW_SHOWN = 15;
const SHOWN = 10;
/** A longer backlog is one line, and not a daily list. */
const LONGEST_BACKLOG = 3;
/** Credits are low at this part of their quota, or at the reserve if that is more. */
const LOW_CREDITS = 0.2;

export interface DigestPeriod {
  from: number;
  /** Findings are covered by their order of arrival, not by time, so none falls between two digests. */
  afterSeq: number;
  throughSeq: number;
  afterEvent: number;
}

/** Machines get every case with new findings in the period. People get each case under one heading. */
export function composeDigest(
  context: PollingContext,
  reader: Reader,
  timezone: string,
  isForPeople: boolean,
  { from, afterSeq, throughSeq, afterEvent }: DigestPeriod,
): DigestNotice {
  const { db, clock } = context;
  const now = clock.now();
  const { scope } = reader;
  const period: FindingFilter = within(reader, { afterSeq, throughSeq });
  const news = { ...period, baseline: false, ignored: false };
  const notable: FindingFilter = { ...news, severities: ['medium', 'high', 'critical'] };

  const tallies = scanTallies(db, news);
  const countOf = (severity: Severity) => sumTallies(tallies, (tally) => tally.severity === severity);
  const repeats = sumTallies(scanTallies(db, { ...news, notNews: true }));
  const newCases = caseSizes(db, { ...news, notNews: false });
  const sizes = caseSizes(db, notable).filter(({ caseId }) => !isForPeople || isOnlyNew(getCase(db, caseId)));
  const overdue: CaseFilter = { overdueAt: now, severities: ['medium', 'low'] };
  const describe = (filter: FindingFilter & { caseId: number }, count?: number) =>
    describeCase(context, reader, filter, count, isForPeople ? 'people' : 'machines') ?? [];
  const closings = closingsAfter(db, afterEvent, from).filter(({ event }) =>
    isCaseInScope(context, reader, event.caseId),
  );
  const toDo = caseQueue(context, reader, 'toDo', SHOWN);
  const work = workloadOf(context, reader);
  const { exposed, ended } = exposureMoves(db, reader, {}, from + 1, now + 1);
  const worst = (filter: CaseFilter) =>
    worstCases(db, within(reader, filter), 'ASC', isForPeople ? SHOWN : 0).flatMap(
      (one) => summaryOf(context, reader, one) ?? [],
    );
  return {
    type: 'digest',
    from,
    to: now,
    timezone,
    coverage: coverageSince(context, reader, from),
    counts: bySeverity(countOf),
    groups: sizes.slice(0, NEW_SHOWN).flatMap(({ caseId, count }) => describe({ ...notable, caseId }, count)),
    omitted: omittedOf(sizes.slice(NEW_SHOWN)),
    cases: {
      new: bySeverity((severity) => newCases.filter((size) => size.severity === severity).length),
      inProgress: caseQueue(context, reader, 'inProgress', isForPeople ? SHOWN : 0),
      closed: {
        total: closings.length,
        shown: closings
          .slice(0, isForPeople ? SHOWN : 0)
          .flatMap(
            (change) =>
              changeOf(context, reader, { ...change, event: { ...change.event, note: null } }) ?? [],
          ),
      },
      openHistory: work.backlog,
      backlog: work.backlog <= LONGEST_BACKLOG ? worst(OPEN_HISTORY) : [],
      overdue: worst(overdue),
      overdueTotal: countCases(db, within(reader, overdue)),
      stalled: worst(stalledAt(now)),
    },
    work,
    moves: { exposed, ended: Object.values(ended).reduce((sum, amount) => sum + amount, 0) },
    counted: {
      repeats,
      otherLow: countOf('low') - repeats,
      ignored: sumTallies(scanTallies(db, { ...period, baseline: false, ignored: true })),
      history: sumTallies(scanTallies(db, { ...period, baseline: true })),
    },
    needAction: { total: toDo.total, groups: toDo.shown.flatMap(({ id }) => describe({ caseId: id })) },
    openHistory: sumTallies(countedTallies(db, within(reader, OPEN_HISTORY))),
    trend: findingTrend(db, within(reader, {}), now),
    operations: scope === null ? operationsOf(context, isForPeople) : undefined,
  };
}

/** Whether a case belongs under "New". Any other is listed as to do, in progress or closed. */
function isOnlyNew(one: Case | undefined): boolean {
  return one?.status === 'open' && (one.history || !TO_DO.severities?.includes(one.severity));
}

function coverageSince(context: PollingContext, reader: Reader, from: number): Coverage {
  const domains = reader.scope ?? [...context.settings.domains.keys()];
  const lists = listsKnownTo(context, reader);
  const coverage = coverageOf(context, domains, lists);
  // Most problems would only repeat a gap. With no scope, those of channels are told in `operations`.
  const problems =
    coverage.gaps.length > 0
      ? []
      : problemsKnownTo(context, reader, lists).filter((one) =>
          one.channel ? reader.scope !== null : mayHideSomething(one),
        );
  return {
    ...coverage,
    recent: gapsSince(context, domains, from),
    problems: problems.map(({ title }) => title),
  };
}

/** A gap that has not ended is left out, since the digest lists it as a current problem. A time with no worker is kept. */
function gapsSince(context: PollingContext, domains: string[], from: number): RecentGap[] {
  return recentGaps(context, domains, from).filter(
    ({ isOngoing, cause }) => !isOngoing || cause === 'no-worker',
  );
}

function bySeverity(countOf: (severity: Severity) => number): Record<Severity, number> {
  return {
    critical: countOf('critical'),
    high: countOf('high'),
    medium: countOf('medium'),
    low: countOf('low'),
  };
}

// Only what has failed or is parked: another channel's digest, queued a moment ago, is not undelivered.
function operationsOf(context: PollingContext, isForPeople: boolean): DigestNotice['operations'] {
  const failing = backlogs(context).filter(({ lastError }) => lastError !== null);
  return {
    credits: eachKey(context)
      .flatMap(knownBalances)
      .filter((balance) => !isForPeople || isLow(balance))
      .map(asCredits),
    undelivered: failing.reduce((sum, { pending, parked }) => sum + pending + parked, 0),
  };
}

function isLow({ remaining, size, reserve }: Balance): boolean {
  return remaining <= Math.max(size * LOW_CREDITS, reserve);
}
