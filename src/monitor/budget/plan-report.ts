import { SOURCE_NAMES, type SourceName } from '../../core/finding.ts';
import { type Capacity, type Cost, type Limit, sumCosts } from '../../core/planner.ts';
import { SOURCES } from '../../sources/registry.ts';
import type { Context } from '../context.ts';
import { emptyRepliesOf, standingOf } from './credits.ts';
import { slotMs } from './gate.ts';
import { currentPlan, type PlannedStream } from './planning.ts';

export interface SourcePlan {
  source: SourceName;
  streams: number;
  /** How many of `streams` are probed; the others are read or scanned. */
  probed: number;
  shortestIntervalMs: number;
  longestIntervalMs: number;
  creditsPerDay: number;
  requestsPerDay: number;
  /** The longest interval, plus the requests that it takes to read a change. */
  worstDelayMs: number;
  limitedBy: Limit;
  advice: string;
}

export interface PlanReport {
  sources: SourcePlan[];
  /** Switched on, but outside the vendor's plan. */
  off: SourceName[];
  fullReads: Cost & { everyMs: number };
  capacity: Capacity;
  /** Neither the vendor nor the config has given the quota's size, so the smallest plan is assumed. */
  quotaIsAssumed: boolean;
}

export function planReport(context: Context): PlanReport {
  const plan = currentPlan(context);
  const switchedOn = SOURCE_NAMES.filter((source) => source in context.settings.sources);
  const streamsOf = (source: SourceName) => plan.streams.filter(({ stream }) => stream.source === source);
  return {
    sources: switchedOn
      .filter((source) => streamsOf(source).length > 0)
      .map((source) => summarise(context, source, streamsOf(source))),
    off: switchedOn.filter((source) => streamsOf(source).length === 0),
    fullReads: { everyMs: Math.round(plan.fullReadEveryMs), ...plan.fullReadsPerDay },
    capacity: plan.capacity,
    quotaIsAssumed: !standingOf(context, 'daily').isSized,
  };
}

function summarise(context: Context, source: SourceName, streams: PlannedStream[]): SourcePlan {
  const slot = slotMs(context);
  const intervals = streams.map(({ intervalMs }) => intervalMs);
  const delays = streams.map(
    ({ intervalMs, demand }) => intervalMs + (demand.poll.requests + demand.change.requests) * slot,
  );
  const { limitedBy } = streams.reduce((slowest, one) =>
    one.intervalMs > slowest.intervalMs ? one : slowest,
  );
  const { credits, requests } = sumCosts(streams.map(({ perDay }) => perDay));
  const probed = streams.filter(({ method }) => method === 'probe').length;
  return {
    source,
    streams: streams.length,
    probed,
    shortestIntervalMs: Math.min(...intervals),
    longestIntervalMs: Math.max(...intervals),
    creditsPerDay: credits,
    requestsPerDay: requests,
    worstDelayMs: Math.round(Math.max(...delays)),
    limitedBy,
    advice: adviceFor(context, source, limitedBy, probed < streams.length),
  };
}

function adviceFor(context: Context, source: SourceName, limit: Limit, somePlain: boolean): string {
  const { reach, operation } = SOURCES[source];
  if (limit === 'interval') return 'Lower sources.NAME.every to poll more often.';
  if (limit === 'throttle')
    return 'Request slots are full. Move some domains to a second account and instance.';
  if (reach === 'feed') return 'A larger feed quota would help.';
  if (reach === 'organisation') return 'It gets a tenth of the daily credits, so a larger quota would help.';
  if (!context.settings.probe) return 'Set api.probe to true: a probe that finds nothing is free.';
  const emptyReplies = emptyRepliesOf(context, operation);
  if (emptyReplies === 'untested') {
    return 'Empty replies count as charged until the first polls show otherwise. Look again after those.';
  }
  if (emptyReplies === 'charged')
    return 'Empty replies are being charged. A larger quota or fewer domains would help.';
  return somePlain
    ? 'The probe failed a check on some domains, so those are read whole. A larger quota would help.'
    : 'Changes cost more credits than there are. A larger quota or fewer domains would help.';
}
