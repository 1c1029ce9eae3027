import { isForClient } from '../../alerts/channels/channel.ts';
import { addMessage } from '../../alerts/outbox/messages.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import { targetAt } from '../../targets/target.ts';
import { isRefusal, REFUSALS } from '../../vendor/failure.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { SourceSighting } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import type { CoverageGap } from '../gaps.ts';
import { methodOf } from '../tracker/methods.ts';
import type { ListKey, Stream, StreamKey } from '../tracker/stream.ts';
import { baselineId, baselineKeyOf, listAt, listKeyFor, purviewOf, watchedBy } from '../watched.ts';
import { summaryFor } from './summary.ts';
import type { Baseline, BaselineKey } from './table.ts';
import {
  endBaseline,
  firstOpenBaseline,
  getBaseline,
  lastBaselineEndedAt,
  markSummarised,
  unsummarisedBaselines,
} from './table.ts';

/** For one page of a stream, whose rows may be about several domains. */
export function historyTest(
  { db, settings, clock }: PollingContext,
  stream: Stream,
): (sighting: SourceSighting) => boolean {
  const method = methodOf(stream);
  const arrivedAfter = method.arrivedAfter?.(stream) ?? -Infinity;
  const { newsWithinMs } = traitsOf(sourceOf(stream.source).kind);
  const cutOffs = new Map<string, number | null>();

  /** Null where nothing is history. */
  function cutOffFor(key: BaselineKey): number | null {
    const baseline = getBaseline(db, key);
    if (!baseline || (baseline.endedAt !== null && !method.isHistory?.(stream))) return null;
    // A start that lies ahead was timed by a wrong clock, and would make history of today's rows.
    const startedAt = Math.min(baseline.startedAt, clock.now());
    return arrivedAfter >= startedAt ? null : startedAt - newsWithinMs;
  }

  function isHistoryBy(key: BaselineKey, occurredAt: number | null): boolean {
    const id = baselineId(key);
    if (!cutOffs.has(id)) cutOffs.set(id, cutOffFor(key));
    const cutOff = cutOffs.get(id) ?? null;
    return cutOff !== null && (occurredAt === null || occurredAt < cutOff);
  }

  return ({ domain, occurredAt, foundFor, alsoIn }) => {
    const own = { source: stream.source, domain, target: domain };
    const other = alsoIn && { ...own, source: alsoIn };
    return (
      isHistoryBy(foundFor ? { ...own, ...foundFor } : own, occurredAt) &&
      (!other || !watchedBy(settings, other) || isHistoryBy(other, occurredAt))
    );
  };
}

export function baselinesUnderWay({ db, settings }: PollingContext, key: ListKey): Baseline[] {
  return purviewOf(settings, key)
    .watched.map((watched) => getBaseline(db, baselineKeyOf(key.source, watched)))
    .filter((baseline): baseline is Baseline => baseline?.endedAt === null);
}

/** Ends the baselines that a read of all that was there at `asOf` has covered. A domain added since needs another. */
export function endBaselines(
  context: PollingContext,
  key: StreamKey,
  asOf: number,
): { ended: number; left: number } {
  const now = context.clock.now();
  const underWay = baselinesUnderWay(context, key);
  // A start that lies ahead means that the clock was set back, and would never be covered.
  const covered = underWay.filter(({ startedAt }) => startedAt <= asOf || startedAt > now);
  for (const baseline of covered) endBaseline(context.db, baseline, now);
  return { ended: covered.length, left: underWay.length - covered.length };
}

/**
 * Once every baseline has ended or is stuck, queues one summary for each channel. Call it inside `write`.
 * @param patience `now` when no retry will follow, so that one failure is enough to count as stuck
 */
export function summariseBaselines(context: PollingContext, patience: 'retry' | 'now' = 'retry'): void {
  const { db, settings, channels, log } = context;
  const lastEndedAt = lastBaselineEndedAt(db);
  const readerOf = (baseline: Baseline) =>
    listAt(context, listKeyFor(baseline.source, targetAt(baseline.target))).reader;

  const isWatched = (baseline: Baseline) => watchedBy(settings, baseline) !== undefined;
  // Failing again after another has ended shows that this is no outage, in which all would fail alike.
  function isStuck({ failure, waitingSince }: Stream): boolean {
    if (isRefusal(failure)) return true;
    if (!failure || lastEndedAt === null) return false;
    return patience === 'now' || (failure.count > 1 && (waitingSince ?? 0) >= lastEndedAt);
  }
  if (firstOpenBaseline(db, (baseline) => isWatched(baseline) && !isStuck(readerOf(baseline)))) return;

  const baselines = unsummarisedBaselines(db).filter(isWatched);
  // A keyword is one more name for its domain, and no news by itself.
  const told = baselines.filter(({ target }) => targetAt(target).is !== 'keyword');
  const unread = told.flatMap((baseline): CoverageGap[] => {
    const failure = baseline.endedAt === null && readerOf(baseline).failure;
    const { source, domain } = baseline;
    return failure ? [{ source, domains: [domain], reason: REFUSALS[failure.cause], checkedAt: null }] : [];
  });
  const ended = told.filter(({ endedAt }) => endedAt !== null);
  for (const channel of channels) {
    const summary = summaryFor(context, channel, ended, unread);
    if (summary) addMessage(context, channel.name, { ...summary, forClient: isForClient(channel) });
  }
  for (const baseline of baselines) markSummarised(db, baseline);
  if (ended.length > 0)
    log.info({ domains: new Set(ended.map(({ domain }) => domain)).size }, 'Baseline complete');
}
