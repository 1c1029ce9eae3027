import { DAY } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { EVERYTHING } from '../../targets/target.ts';
import { slotMs } from '../../vendor/gate.ts';
import { balanceOf } from '../../vendor/quotas/credits.ts';
import { SOURCE_NAMES } from '../../vendor/sources/registry.ts';
import type { PollingContext } from '../context.ts';
import { isOff, streamOf } from '../tracker/list.ts';
import type { MethodName } from '../tracker/method.ts';
import { isPartlyBlind, WINDOW_LENGTH } from '../tracker/methods/window-count.ts';
import { purviewOf, warnAfterOf } from '../watched.ts';
import { adviceFor } from './advice.ts';
import { createBudget } from './budget.ts';
import { type Capacity, type Cost, type Limit, sumCosts } from './planner.ts';
import type { PlannedStream } from './planning.ts';
import { type StreamReport, streamReports } from './stream-report.ts';

/** A full read that is due may have to wait for the quota's next reset. */
const FULL_READ_WAIT = DAY;

export interface SourcePlan {
  source: SourceName;
  /** Its lists; how many of those are probed, and not read or scanned; and how many each method leads. */
  streams: number;
  probed: number;
  leads: Partial<Record<MethodName, number>>;
  shortestIntervalMs: number;
  longestIntervalMs: number;
  creditsPerDay: number;
  requestsPerDay: number;
  /** The longest interval of a lead, plus the requests that it takes to read a change. */
  delayMs: number;
  /** The same for a row that the lead cannot see, which at worst waits for a full read. */
  worstDelayMs: number;
  warnAfterMs: number;
  limitedBy: Limit;
  advice: string;
}

export interface PlanReport {
  sources: SourcePlan[];
  streams: StreamReport[];
  /** They ride on the feed's scan, and cost nothing more. */
  suppliers: number;
  /** Switched on, but outside the vendor's plan. */
  off: SourceName[];
  fullReads: Cost & { everyMs: number };
  capacity: Capacity;
  /** Neither the vendor nor the config has given the quota's size, so the smallest plan is assumed. */
  quotaIsAssumed: boolean;
}

export function planReport(context: PollingContext): PlanReport {
  const budget = createBudget(context);
  const plan = budget.plan();
  const switchedOn = SOURCE_NAMES.filter((source) => source in context.settings.sources);
  const streamsOf = (source: SourceName) =>
    plan.streams.filter(({ list }) => list.source === source && !isOff(list));
  const fullReads = plan.streams.filter(isFullRead).map(({ intervalMs }) => intervalMs);
  return {
    sources: switchedOn
      .filter((source) => streamsOf(source).length > 0)
      .map((source) => summarise(context, source, streamsOf(source))),
    streams: streamReports(context, budget),
    suppliers: purviewOf(context.settings, { source: 'feed', target: EVERYTHING }).watched.filter(
      ({ target }) => target.is === 'supplier',
    ).length,
    off: switchedOn.filter((source) => streamsOf(source).length === 0),
    fullReads: { everyMs: Math.max(DAY, ...fullReads), ...plan.fullReadsPerDay },
    capacity: plan.capacity,
    quotaIsAssumed: !balanceOf(context, 'daily').isSized,
  };
}

function isFullRead({ stream, role }: PlannedStream): boolean {
  return stream.method === 'read' && role === 'background';
}

function summarise(context: PollingContext, source: SourceName, streams: PlannedStream[]): SourcePlan {
  const slot = slotMs(context);
  const leaders = streams.filter(({ role }) => role === 'lead');
  const intervals = leaders.map(({ intervalMs }) => intervalMs);
  const delays = leaders.map(
    ({ intervalMs, demand }) =>
      intervalMs + (demand ? demand.poll.requests + demand.change.requests : 0) * slot,
  );
  const counted = new Set(leaders.filter(({ stream }) => stream.method !== 'window').map(({ list }) => list));
  const hidden = streams
    .filter(({ stream, list }) => stream.method === 'read' && counted.has(list))
    .map((planned) => planned.intervalMs + (isFullRead(planned) ? FULL_READ_WAIT : 0));
  // What a partly blind window misses is caught up on within its length.
  const now = context.clock.now();
  const blind = leaders.flatMap(({ stream, intervalMs }) => {
    const window = streamOf([stream], 'window');
    return window && isPartlyBlind(window.progress.batches, intervalMs, now) ? WINDOW_LENGTH : [];
  });
  const { stream: slowest, limitedBy } = leaders.reduce((one, other) =>
    other.intervalMs > one.intervalMs ? other : one,
  );
  const leads: SourcePlan['leads'] = {};
  for (const { stream } of leaders) leads[stream.method] = (leads[stream.method] ?? 0) + 1;
  const { credits, requests } = sumCosts(streams.map(({ perDay }) => perDay));
  return {
    source,
    streams: leaders.length,
    probed: leaders.length - (leads.read ?? 0) - (leads.scan ?? 0),
    leads,
    shortestIntervalMs: Math.min(...intervals),
    longestIntervalMs: Math.max(...intervals),
    creditsPerDay: credits,
    requestsPerDay: requests,
    delayMs: Math.round(Math.max(...delays)),
    worstDelayMs: Math.round(Math.max(...delays, ...hidden, ...blind)),
    warnAfterMs: warnAfterOf(context.settings, source),
    limitedBy,
    advice: adviceFor(context, { ...slowest, limitedBy }),
  };
}
