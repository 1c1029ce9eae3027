import { groupBy } from '../base/group-by.ts';
import { count, number } from '../base/text/wording.ts';
import type { CaseContext } from '../cases/context.ts';
import { type CaseFilter, stalledAt } from '../cases/filter.ts';
import { type CaseTotal, caseTotals, countCasesByOrganisation } from '../cases/list.ts';
import { withoutLeft } from '../cases/organisations.ts';
import { NOT_CLOSED, SEVERITIES, type Severity } from '../findings/finding.ts';
import { type Kind, traitsOf } from '../findings/kinds/kinds.ts';
import { type Reader, within } from '../targets/actor.ts';
import { type AccountCounts, countsOf } from './account.ts';
import { countAccountsByOrganisation } from './queries.ts';

// The one place that says whether anything is left to do. Every view adds only whether leakbell is watching.

/** What is left to do, in cases and in accounts. Messages store it. */
export interface Workload {
  /** Open, critical or high, and not history. */
  toDo: number;
  /** Open, critical or high, and history. */
  backlog: number;
  /** Open, medium or low, and not history. */
  minor: number;
  inProgress: number;
  /** Those of `inProgress` that are to do again. */
  stalled: number;
  overdue: number;
  /** Those of `toDo` and `backlog` that are critical. */
  critical: number;
  exposed: AccountCounts;
}

export const NO_WORK: Workload = {
  toDo: 0,
  backlog: 0,
  minor: 0,
  inProgress: 0,
  stalled: 0,
  overdue: 0,
  critical: 0,
  exposed: countsOf([]),
};

export interface Verdict {
  state: 'to-do' | 'overdue' | 'backlog' | 'in-progress' | 'exposed' | 'minor' | 'clear';
  /** `good` only when the state is `clear`. */
  tone: 'critical' | 'high' | 'low' | 'good';
  headline: string;
}

export function verdictOn(work: Workload): Verdict {
  const { toDo, stalled, overdue, backlog, inProgress, minor, critical, exposed } = work;
  const urgent = urgentOf(exposed);
  const isCritical = critical + stalled + exposed.bySeverity.critical > 0;
  const tone = isCritical ? 'critical' : toDo + overdue + backlog + urgent > 0 ? 'high' : 'low';
  const verdict = (state: Verdict['state'], headline: string): Verdict => ({ state, tone, headline });

  if (toDo + stalled > 0)
    return verdict('to-do', count(toDo + stalled, 'case needs action', 'cases need action'));
  if (overdue > 0) return verdict('overdue', count(overdue, 'case is overdue', 'cases are overdue'));
  if (backlog > 0)
    return verdict(
      'backlog',
      count(backlog, 'case from history needs action', 'cases from history need action'),
    );
  if (inProgress > 0) return verdict('in-progress', `${count(inProgress, 'case')} in progress`);
  if (urgent > 0) return verdict('exposed', `${count(urgent, 'critical or high account')} still exposed`);
  if (minor + exposed.total > 0) return verdict('minor', 'Nothing urgent');
  return { state: 'clear', tone: 'good', headline: 'Nothing needs action' };
}

/** How many are critical or high. */
export function urgentOf({ bySeverity }: AccountCounts): number {
  return bySeverity.critical + bySeverity.high;
}

/** `50 accounts exposed: 2 critical, 48 high` */
export function exposedPhrase(exposed: AccountCounts): string {
  if (exposed.total === 0) return 'No account is exposed';
  return `${count(exposed.total, 'account')} exposed: ${severitiesPhrase(exposed)}`;
}

/** `2 critical, 48 high` */
export function severitiesPhrase({ bySeverity }: AccountCounts): string {
  return SEVERITIES.toReversed()
    .flatMap((severity) => (bySeverity[severity] > 0 ? `${number(bySeverity[severity])} ${severity}` : []))
    .join(', ');
}

interface Part {
  organisations?: string[];
  /** Accounts count only if one of these is about accounts. */
  kinds?: Kind[];
}

export function workloadOf(context: CaseContext, reader: Reader, part: Part = {}): Workload {
  return [...workloadsOf(context, reader, part).values()].reduce(addWork, NO_WORK);
}

/** By organisation. One with nothing to do may be left out. */
export function workloadsOf(context: CaseContext, asker: Reader, part: Part = {}): Map<string, Workload> {
  const { db, clock } = context;
  const reader = withoutLeft(context, asker);
  const totals = groupBy(
    caseTotals(db, within(reader, { ...part, statuses: NOT_CLOSED })),
    ({ organisation }) => organisation,
  );
  const counted = (filter: CaseFilter) =>
    countCasesByOrganisation(db, within(reader, { ...part, ...filter }));
  const [stalled, overdue] = [counted(stalledAt(clock.now())), counted({ overdueAt: clock.now() })];
  const hasAccounts = part.kinds?.some((kind) => traitsOf(kind).subjectIs === 'account') ?? true;
  const exposed = countAccountsByOrganisation(context, reader, {
    organisations: hasAccounts ? part.organisations : [],
    states: ['exposed'],
  });
  return new Map(
    [...new Set([...totals.keys(), ...exposed.keys()])].map((key) => [
      key,
      {
        ...casesIn(totals.get(key) ?? []),
        stalled: stalled.get(key) ?? 0,
        overdue: overdue.get(key) ?? 0,
        exposed: exposed.get(key) ?? NO_WORK.exposed,
      },
    ]),
  );
}

function casesIn(totals: CaseTotal[]) {
  const sum = (some: CaseTotal[]) => some.reduce((all, total) => all + total.count, 0);
  const open = totals.filter(({ status }) => status === 'open');
  const urgent = open.filter(({ severity }) => severity === 'critical' || severity === 'high');
  const toDo = sum(urgent.filter(({ isHistory }) => !isHistory));
  return {
    toDo,
    backlog: sum(urgent) - toDo,
    minor: sum(open.filter(({ isHistory }) => !isHistory)) - toDo,
    inProgress: sum(totals) - sum(open),
    critical: sum(open.filter(({ severity }) => severity === 'critical')),
  };
}

function addWork(one: Workload, other: Workload): Workload {
  const sum = (name: Exclude<keyof Workload, 'exposed'>) => one[name] + other[name];
  const exposed = (severity: Severity) =>
    one.exposed.bySeverity[severity] + other.exposed.bySeverity[severity];
  return {
    toDo: sum('toDo'),
    backlog: sum('backlog'),
    minor: sum('minor'),
    inProgress: sum('inProgress'),
    stalled: sum('stalled'),
    overdue: sum('overdue'),
    critical: sum('critical'),
    exposed: {
      total: one.exposed.total + other.exposed.total,
      bySeverity: {
        critical: exposed('critical'),
        high: exposed('high'),
        medium: exposed('medium'),
        low: exposed('low'),
      },
    },
  };
}
