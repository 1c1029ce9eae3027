import { awaitsFirstLookup } from '../../accounts/table.ts';
import { isForClient } from '../../alerts/channels/channel.ts';
import { addMessage } from '../../alerts/outbox/messages.ts';
import { memoize } from '../../base/memoize.ts';
import { happenedWithin, isAhead, MINUTE, notAhead } from '../../base/time.ts';
import { organisationAt } from '../../cases/summary.ts';
import type { SourceName } from '../../findings/finding.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import { targetAt } from '../../targets/target.ts';
import { FAILURE_REASONS, isRefusal } from '../../vendor/failure.ts';
import { keyFailureOf } from '../../vendor/gate.ts';
import { withKey } from '../../vendor/keys.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { Check, SourceSighting } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import type { CoverageGap } from '../gaps.ts';
import { isRefused, keyFor } from '../list-keys.ts';
import { type ListKey, type ListState, readerOf, recordOf, type Task } from '../tracker/list.ts';
import { baselineKeyOf, listKeyFor, stateAt, targetsOf, watchedBy } from '../watched.ts';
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

/** For one page of a list, whose rows may be about several domains. */
export function historyTest(
  { db, settings, clock }: PollingContext,
  list: ListState,
  check: Check,
): (sighting: SourceSighting) => boolean {
  const { sureAt, checkedAt } = recordOf(list, check);
  // Every unseen row has reached the vendor after this time, whatever its date.
  const arrivedAfter = list.tasks[check]?.gap?.since ?? sureAt ?? -Infinity;
  // A first search sets the history, as does what confirms an empty reply. What a later one adds is news, however dated.
  const isReadOfPast =
    list.isUnconfirmed || (check === 'search' && (checkedAt === null || list.target.is === 'supplier'));
  const { newsWithinMs } = traitsOf(sourceOf(list.source).kind);

  /** Null where nothing is history. */
  function cutOffFor(key: BaselineKey): number | null {
    const baseline = getBaseline(db, key);
    if (!baseline || (baseline.endedAt !== null && !isReadOfPast)) return null;
    const startedAt = notAhead(baseline.startedAt, clock.now());
    return arrivedAfter >= startedAt ? null : startedAt - newsWithinMs;
  }

  // Part by part, since joining them into one key for every row is slow.
  const cutOffs = memoize((source: SourceName) =>
    memoize((domain: string) => memoize((target: string) => cutOffFor({ source, domain, target }))),
  );

  function isHistoryBy({ source, domain, target }: BaselineKey, occurredAt: number | null): boolean {
    const cutOff = cutOffs(source)(domain)(target);
    return cutOff !== null && (occurredAt === null || occurredAt < cutOff);
  }

  return ({ domain, occurredAt, foundFor, alsoIn }) => {
    const own = { source: list.source, domain, target: domain };
    const other = alsoIn && { ...own, source: alsoIn };
    return (
      isHistoryBy(foundFor ? { ...own, ...foundFor } : own, occurredAt) &&
      (!other || !watchedBy(settings, other) || isHistoryBy(other, occurredAt))
    );
  };
}

export function baselinesUnderWay({ db, settings }: PollingContext, key: ListKey): Baseline[] {
  return targetsOf(settings, key)
    .watched.map((watched) => getBaseline(db, baselineKeyOf(key.source, watched)))
    .filter((baseline): baseline is Baseline => baseline?.endedAt === null);
}

/** Ends the baselines that a read of all that was there at `asOf` has covered. A domain added since needs another. */
export function endBaselines(
  context: PollingContext,
  key: ListKey,
  asOf: number,
): { ended: number; left: number } {
  const now = context.clock.now();
  const underWay = baselinesUnderWay(context, key);
  const covered = underWay.filter(({ startedAt }) => startedAt <= asOf || isAhead(startedAt, now));
  for (const baseline of covered) endBaseline(context.db, baseline, now);
  return { ended: covered.length, left: underWay.length - covered.length };
}

/** A summary waits this long for the directory, so that it counts who is still exposed and not who ever was. */
const LONGEST_WAIT_FOR_DIRECTORY = 10 * MINUTE;

export function awaitsDirectory(context: PollingContext): boolean {
  const { db, settings, clock, directories } = context;
  if (directories.size === 0) return false;
  if (!happenedWithin(lastBaselineEndedAt(db) ?? 0, LONGEST_WAIT_FOR_DIRECTORY, clock.now())) return false;
  const organisations = unsummarisedBaselines(db).map(({ domain }) => organisationAt(settings, domain));
  return [...new Set(organisations)].some((key) => directories.has(key) && awaitsFirstLookup(db, key));
}

/**
 * Once every baseline has ended or is stuck, queues one summary for each channel. Call it inside `write`.
 * @param patience `now` when no retry will follow, so that one failure is enough to count as stuck, and the
 * directory is not waited for
 */
export function summariseBaselines(context: PollingContext, patience: 'retry' | 'now' = 'retry'): void {
  const { db, settings, channels, log } = context;
  const lastEndedAt = lastBaselineEndedAt(db);
  const hasKeyAtWork = settings.keys.some((key) => key.domains.size > 0 && !isRefused(context, key));

  function readOf({ source, target }: Baseline): Partial<Task> {
    const list = stateAt(context, listKeyFor(settings, source, targetAt(target)));
    // A refused key must not keep the other keys' summary waiting.
    const failure = hasKeyAtWork && keyFailureOf(withKey(context, keyFor(context, list)));
    return failure ? { failure } : (list.tasks[readerOf(list)] ?? {});
  }

  const isWatched = (baseline: Baseline) => watchedBy(settings, baseline) !== undefined;
  // Failing again after another has ended shows that this is no outage, in which all would fail alike.
  function isStuck({ failure = null, waitingSince = 0 }: Partial<Task>): boolean {
    if (isRefusal(failure) || failure?.cause === 'cut' || failure?.cause === 'key') return true;
    if (!failure || lastEndedAt === null) return false;
    return patience === 'now' || (failure.count > 1 && waitingSince >= lastEndedAt);
  }
  if (firstOpenBaseline(db, (baseline) => isWatched(baseline) && !isStuck(readOf(baseline)))) return;
  if (patience === 'retry' && awaitsDirectory(context)) return;

  const baselines = unsummarisedBaselines(db).filter(isWatched);
  // A keyword is one more name for its domain, and no news by itself.
  const told = baselines.filter(({ target }) => targetAt(target).is !== 'keyword');
  const unread = told.flatMap((baseline): CoverageGap[] => {
    const failure = baseline.endedAt === null && readOf(baseline).failure;
    const { source, domain } = baseline;
    return failure
      ? [{ source, domains: [domain], reason: FAILURE_REASONS[failure.cause], checkedAt: null }]
      : [];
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
