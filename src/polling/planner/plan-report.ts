import { DAY } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { EVERYTHING } from '../../targets/target.ts';
import { slotMs } from '../../vendor/gate.ts';
import { hasSeveralKeys } from '../../vendor/keys.ts';
import { balanceOf } from '../../vendor/quotas/credits.ts';
import { SOURCE_NAMES } from '../../vendor/sources/registry.ts';
import type { Check } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import { isOff } from '../tracker/list.ts';
import { isWindowPartlyBlind, readsEachTime } from '../tracker/window.ts';
import { WINDOW_LENGTH } from '../tracker/window-rows.ts';
import { pagingOf } from '../vendor-facts.ts';
import { longestWait, targetsOf, warnAfterOf } from '../watched.ts';
import { adviceFor } from './advice.ts';
import { createBudget } from './budget.ts';
import { type Capacity, type Cost, type Limit, sumCosts } from './planner.ts';
import type { CurrentPlan, PlannedList } from './planning.ts';
import { type StreamReport, streamReports } from './streams.ts';

/** A full read that is due may have to wait for the quota's next reset. */
const FULL_READ_WAIT = DAY;

export interface SourcePlan {
  source: SourceName;
  /** Its lists; how many of those are probed, and not read or scanned; and how many have each main check. */
  streams: number;
  probed: number;
  leads: Partial<Record<Check, number>>;
  shortestIntervalMs: number;
  longestIntervalMs: number;
  creditsPerDay: number;
  requestsPerDay: number;
  /** The longest interval of a main check, plus the requests that it takes to read a change. */
  delayMs: number;
  /** The same for a row that the main check cannot see, which at worst waits for a full read. */
  worstDelayMs: number;
  warnAfterMs: number;
  limitedBy: Limit;
  advice: string;
}

export interface PlanReport {
  sources: SourcePlan[];
  streams: StreamReport[];
  /** The feed's scan looks for them, and they are searched for in turn. */
  suppliers: number;
  /** Switched on, but outside the vendor's plan. */
  off: SourceName[];
  fullReads: Cost & { everyMs: number };
  /** What all of this asks of the vendor. */
  requestsPerDay: number;
  capacity: Capacity;
  /** Neither the vendor nor the config has given the quota's size, so the smallest plan is assumed. */
  quotaIsAssumed: boolean;
}

/** Of this context's key. */
export function planReport(context: PollingContext): PlanReport {
  const budget = createBudget(context);
  const plan = budget.plan();
  const switchedOn = SOURCE_NAMES.filter((source) =>
    hasSeveralKeys(context.settings)
      ? plan.lists.some(({ list }) => list.source === source)
      : source in context.settings.sources,
  );
  const listsOf = (source: SourceName) =>
    plan.lists.filter(({ list }) => list.source === source && !isOff(list));
  const fullReads = plan.lists.flatMap((one) => one.plan.backgroundMs ?? []);
  const sources = switchedOn
    .filter((source) => listsOf(source).length > 0)
    .map((source) => summarise(context, source, listsOf(source), plan));
  return {
    sources,
    streams: streamReports(context, budget),
    suppliers: (switchedOn.includes('feed')
      ? targetsOf(context.settings, { source: 'feed', target: EVERYTHING }).watched
      : []
    ).filter(({ target }) => target.is === 'supplier').length,
    off: switchedOn.filter((source) => listsOf(source).length === 0),
    fullReads: { everyMs: Math.max(DAY, ...fullReads), ...plan.fullReadsPerDay },
    requestsPerDay: sources.reduce((sum, one) => sum + one.requestsPerDay, plan.fullReadsPerDay.requests),
    capacity: plan.capacity,
    quotaIsAssumed: !balanceOf(context, 'daily').isSized,
  };
}

function summarise(
  context: PollingContext,
  source: SourceName,
  lists: PlannedList[],
  current: CurrentPlan,
): SourcePlan {
  const mains = lists.flatMap(({ checks }) => checks.slice(0, 1));
  const intervals = mains.map(({ intervalMs }) => intervalMs);
  const delays = mains.map(
    ({ intervalMs, demand }) =>
      intervalMs + (demand ? demand.poll.requests + demand.change.requests : 0) * slotMs(context),
  );
  const slowest = lists.reduce((one, other) => (intervalOf(other) > intervalOf(one) ? other : one));
  const leads: SourcePlan['leads'] = {};
  for (const { check } of mains) leads[check] = (leads[check] ?? 0) + 1;
  const { credits, requests } = sumCosts(lists.flatMap(({ checks }) => checks.map(({ perDay }) => perDay)));
  return {
    source,
    streams: lists.length,
    probed: lists.length - (leads.read ?? 0) - (leads.scan ?? 0),
    leads,
    shortestIntervalMs: Math.min(...intervals),
    longestIntervalMs: Math.max(...intervals),
    creditsPerDay: credits,
    requestsPerDay: requests,
    delayMs: Math.round(Math.max(...delays)),
    worstDelayMs: Math.round(
      Math.max(...delays, ...lists.map((one) => hiddenRowDelay(context, one, current))),
    ),
    warnAfterMs: warnAfterOf(context.settings, source),
    limitedBy: slowest.plan.limitedBy,
    advice: adviceFor(context, slowest.list, slowest.plan),
  };
}

function intervalOf({ checks: [main] }: PlannedList): number {
  return main?.intervalMs ?? 0;
}

/** How long a row can wait that a removal hides from the main check. */
function hiddenRowDelay(
  context: PollingContext,
  planned: PlannedList,
  { windowRereadMs }: CurrentPlan,
): number {
  const { list, plan } = planned;
  if (plan.main !== 'window')
    return plan.backgroundMs === null ? (plan.everyMs.read ?? 0) : plan.backgroundMs + FULL_READ_WAIT;
  const now = context.clock.now();
  if (readsEachTime(list.state, pagingOf(context, list.source, 'window'), now)) return 0;
  // Whatever a window misses is caught up on within its length.
  if (isWindowPartlyBlind(list.state, now)) return WINDOW_LENGTH;
  const rereadMs = Math.max(longestWait(context.settings, list.source), windowRereadMs);
  return Math.min(rereadMs + intervalOf(planned), WINDOW_LENGTH);
}
