import type { Kind, Sighting, SourceName } from '../../core/finding.ts';
import type { BaselineNotice, CoverageGap } from '../../core/notice.ts';
import { inScope } from '../../core/routing.ts';
import { isRefused, type PageRead, type StreamKey } from '../../core/stream.ts';
import { DAY } from '../../core/time.ts';
import { SOURCES } from '../../sources/registry.ts';
import type { Baseline } from '../../store/baselines.ts';
import { sumTallies } from '../../store/totals.ts';
import type { Context } from '../context.ts';
import { describeGroups } from '../groups.ts';
import { mergeGaps, REFUSALS } from '../health/coverage.ts';
import { domainsCoveredBy, isWatched, streamAt, streamKeyFor } from '../watched.ts';

/** What is dated this shortly before a baseline began is news, not history. */
const RECENT = 7 * DAY;
const WORST_SHOWN = 10;

export function isHistoryFor(baseline: Baseline | undefined): (sighting: Sighting) => boolean {
  return ({ occurredAt }) =>
    baseline !== undefined && (occurredAt === null || occurredAt < baseline.startedAt - RECENT);
}

/** For one page of `source`, whose rows may be about several domains. */
export function historyTest({ store }: Context, source: SourceName): (sighting: Sighting) => boolean {
  const tests = new Map<string, (sighting: Sighting) => boolean>();
  return (sighting) => {
    let test = tests.get(sighting.domain);
    if (!test) {
      const baseline = store.baselines.get({ source, domain: sighting.domain });
      test = isHistoryFor(baseline?.endedAt === null ? baseline : undefined);
      tests.set(sighting.domain, test);
    }
    return test(sighting);
  };
}

export function baselinesUnderWay({ store, settings }: Context, key: StreamKey): Baseline[] {
  return domainsCoveredBy(settings, key)
    .map((domain) => store.baselines.get({ source: key.source, domain }))
    .filter((baseline): baseline is Baseline => baseline?.endedAt === null);
}

/** Ends the baselines that a finished read has covered. A domain added in mid-read needs another. */
export function endBaselines(
  context: Context,
  key: StreamKey,
  read: PageRead,
): { ended: number; left: number } {
  const now = context.clock.now();
  const underWay = baselinesUnderWay(context, key);
  // A start that lies ahead means that the clock was set back, and would never be covered.
  const covered = underWay.filter(
    ({ startedAt }) => read.full && (startedAt <= read.startedAt || startedAt > now),
  );
  for (const baseline of covered) context.store.baselines.end(baseline, now);
  return { ended: covered.length, left: underWay.length - covered.length };
}

/** Once every baseline has ended or been refused, queues one summary for each channel. Call it inside `write`. */
export function summariseBaselines(context: Context): void {
  const { store, settings, outlets, clock, log } = context;
  const baselines = store.baselines.unsummarised().filter((baseline) => isWatched(settings, baseline));
  const unread: CoverageGap[] = [];
  for (const baseline of baselines.filter(({ endedAt }) => endedAt === null)) {
    const stream = streamAt(context, streamKeyFor(baseline));
    const { failure } = stream;
    if (!failure || !isRefused(stream)) return;
    unread.push({
      source: baseline.source,
      domains: [baseline.domain],
      reason: REFUSALS[failure.cause],
      checkedAt: null,
    });
  }

  const ended = baselines.filter(({ endedAt }) => endedAt !== null);
  for (const { name, routing, channel } of outlets) {
    const read = ended.filter(({ domain }) => inScope(routing, domain));
    const gaps = unread.filter(({ domains }) => domains.every((domain) => inScope(routing, domain)));
    if (read.length === 0 || channel.audience === 'pager') continue;
    store.messages.add(name, summaryOf(context, read, gaps, routing.scope === null), clock.now());
  }
  for (const baseline of baselines) store.baselines.markSummarised(baseline);
  if (ended.length > 0)
    log.info({ domains: new Set(ended.map(({ domain }) => domain)).size }, 'Baseline complete');
}

function summaryOf(
  context: Context,
  read: Baseline[],
  unread: CoverageGap[],
  withLinks: boolean,
): BaselineNotice {
  const { totals, groups } = context.store;
  const counts: Partial<Record<Kind, number>> = {};
  const kinds = [...new Set(read.map(({ source }) => SOURCES[source].kind))];
  for (const kind of kinds) {
    const domains = read.filter(({ source }) => SOURCES[source].kind === kind).map(({ domain }) => domain);
    counts[kind] = sumTallies(totals.current({ domains, kinds: [kind], baseline: true }));
  }
  const domains = [
    ...new Set([...read.map(({ domain }) => domain), ...unread.flatMap((gap) => gap.domains)]),
  ];
  const worstKeys = groups.worstOfHistory({ domains, kinds }, WORST_SHOWN);
  const worst = describeGroups(context, worstKeys, { baseline: true, ignored: false }, withLinks);
  return { type: 'baseline', domains, counts, worst, unread: mergeGaps(unread) };
}
