import { type Workload, workloadOf } from '../accounts/verdict.ts';
import { backlogs, type ChannelBacklog } from '../alerts/outbox/outbox.ts';
import type { Fault } from '../base/faults.ts';
import { TO_DO } from '../cases/filter.ts';
import { withoutLeft } from '../cases/organisations.ts';
import type { SourceName } from '../findings/finding.ts';
import { countedTallies, sumTallies } from '../findings/totals.ts';
import { type BaselineProgress, baselineProgress } from '../polling/baseline/progress.ts';
import type { PollingContext } from '../polling/context.ts';
import { isOff, type List, withoutOff } from '../polling/tracker/list.ts';
import { watchedLists } from '../polling/watched.ts';
import { type Actor, type Reader, within } from '../targets/actor.ts';
import { type Credits, knownCredits } from '../vendor/quotas/credits.ts';
import { SOURCE_NAMES } from '../vendor/sources/registry.ts';
import { CLIENT_ADVICE, type CurrentProblem, narrowed } from './problem.ts';
import { currentProblems, faultProblems } from './problems.ts';

export interface SourceStatus {
  source: SourceName;
  isOff: boolean;
  /** The last success of the list that has gone longest without; null while any has had none. */
  checkedAt: number | null;
  /** The same, counting a list that has had none from when it was added. */
  blindSince: number;
  unreadableRows: number;
}

export interface WorkerStatus {
  /** False until a poll has succeeded: before that, having no problems means nothing. */
  hasPolled: boolean;
  problems: CurrentProblem[];
  sources: SourceStatus[];
  baseline: BaselineProgress | null;
  credits: Credits[];
  findings: { total: number; needingAction: number };
  work: Workload;
  /** The counts of `work`, by the names that the JSON of `status` and the API give them. */
  cases: { needingAction: number; inProgress: number; overdue: number };
  outbox: ChannelBacklog[];
}

/** The lists that watch a reader's domains, with no word of anybody else's. */
export function listsKnownTo(context: PollingContext, { scope }: Reader): List[] {
  const lists = watchedLists(context);
  if (scope === null) return lists;
  const own = new Set(scope);
  return lists
    .map((list) => ({ ...list, domains: list.domains.filter((domain) => own.has(domain)) }))
    .filter(({ domains }) => domains.length > 0);
}

/**
 * Credits, the outbox and the baseline's pace depend on every client, so an actor with a scope is given none.
 * @param faults of this process, which it has not stored yet or cannot store
 */
export function statusOf(
  context: PollingContext,
  actor: Actor,
  faults: Fault[] = [],
  lists = listsKnownTo(context, actor),
): WorkerStatus {
  const { db, settings } = context;
  const { scope } = actor;
  const work = workloadOf(context, actor);
  const { toDo, inProgress, overdue } = work;
  const isInUse = (source: SourceName) =>
    scope ? lists.some((list) => list.source === source) : source in settings.sources;
  return {
    hasPolled: lists.some(({ checkedAt }) => checkedAt !== null),
    problems: problemsKnownTo(context, actor, lists, faults),
    sources: SOURCE_NAMES.filter(isInUse).map((source) =>
      sourceStatus(
        source,
        lists.filter((list) => list.source === source),
      ),
    ),
    baseline: scope ? null : baselineProgress(context, lists),
    credits: scope ? [] : knownCredits(context),
    findings: {
      total: sumTallies(countedTallies(db, within(actor, {}))),
      needingAction: sumTallies(countedTallies(db, within(withoutLeft(context, actor), TO_DO))),
    },
    work,
    cases: { needingAction: toDo, inProgress, overdue },
    outbox: scope ? [] : backlogs(context),
  };
}

/** @param lists those of `listsKnownTo` */
export function problemsKnownTo(
  context: PollingContext,
  { scope }: Reader,
  lists: List[],
  faults: Fault[] = [],
): CurrentProblem[] {
  // A reader with a scope is not told when a problem was first announced, since another client may have had it first.
  const stored = currentProblems(context, { lists, scope, since: scope ? new Map() : undefined });
  const unstored = faultProblems(faults).filter((own) => !stored.some(({ key }) => key === own.key));
  const problems = [...unstored, ...stored];
  return scope ? problems.flatMap((problem) => asSeenFrom(context, scope, problem)) : problems;
}

/** A problem as a client may see it. A channel's problem is shown only if the channel hears of that client alone. */
function asSeenFrom(
  { channels }: PollingContext,
  scope: string[],
  problem: CurrentProblem,
): CurrentProblem[] {
  const heard = channels.find(({ name }) => name === problem.channel?.name)?.routing.scope;
  if (problem.channel && !heard?.every((domain) => scope.includes(domain))) return [];
  const own = narrowed(problem, scope);
  return own ? [{ ...own, advice: CLIENT_ADVICE }] : [];
}

export function isHealthy({ hasPolled, problems }: WorkerStatus): boolean {
  return hasPolled && problems.length === 0;
}

/** A source may be outside the plan of some keys only. It is then judged by the others. */
function sourceStatus(source: SourceName, all: List[]): SourceStatus {
  const lists = withoutOff(all);
  const blindSince = Math.min(...lists.map(({ checkedAt, state }) => checkedAt ?? state.createdAt));
  return {
    source,
    isOff: lists.every(isOff),
    checkedAt: lists.some(({ checkedAt }) => checkedAt === null) ? null : blindSince,
    blindSince,
    unreadableRows: lists.reduce((sum, { state }) => sum + state.unreadable, 0),
  };
}
