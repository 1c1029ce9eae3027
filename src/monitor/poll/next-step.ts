import { quotaOf } from '../../api/gate.ts';
import type { Quota } from '../../core/quota.ts';
import type { Lane, StreamKey } from '../../core/stream.ts';
import { SOURCES } from '../../sources/registry.ts';
import { mayLookForReset, standingOf } from '../budget/credits.ts';
import { keyFailureSlot } from '../health/key-failure.ts';
import { isWatched } from '../watched.ts';
import { nextCostTest, nextResetCheck } from './counter-check.ts';
import { nextFeedSearch } from './feed-search.ts';
import { nextFullRead } from './full-reads.ts';
import { nextPageCheck } from './page-check.ts';
import type { Polling, Step } from './polling.ts';
import { nextWatchlistCheck } from './watchlist-check.ts';

/** So many replies of unknown cost are tested at once, before they eat up the estimate of what is left. */
const EMPTIES_TESTED_AT_ONCE = 3;

export interface Turn {
  /** Polls that come due after this are left for later. */
  dueBy: number;
  /** When a person asked for this sweep, if one did. */
  askedAt: number | null;
  /** Routine and bulk work take turns, so that neither holds up the other. */
  bulkFirst: boolean;
}

/** The account allows one request at a time. This decides which is next: a stream's, or a chore. */
export function nextStep(
  polling: Polling,
  { dueBy, askedAt, bulkFirst }: Turn,
): StreamKey | Step | undefined {
  const { store, settings, budget, clock } = polling;
  const now = clock.now();
  if (keyFailureSlot(polling).get().pausedUntil > dueBy) return undefined;
  let waitsForCredits = false;

  function firstDue(lane: Lane): StreamKey | undefined {
    const verdicts = new Map<Quota, boolean>();
    return store.streams.firstDue(lane, now, dueBy, (key) => {
      if (!isWatched(settings, key)) return false;
      const quota = quotaOf(SOURCES[key.source].operation);
      const allowed = verdicts.get(quota) ?? mayCall(quota, lane);
      verdicts.set(quota, allowed);
      waitsForCredits ||= !allowed && quota === 'daily';
      return allowed;
    });
  }

  function mayCall(quota: Quota, lane: Lane): boolean {
    if (quota !== 'feed') return budget.allows(quota, lane === 'bulk' ? 'bulk' : 'poll');
    // Every feed reply carries its counter, so there the scan itself can look for a reset.
    return budget.allows(quota, 'poll') || mayLookForReset(standingOf(polling, quota), now, askedAt);
  }

  const routine = () => firstDue('routine');
  const bulk = () =>
    nextFeedSearch(polling) ??
    firstDue('bulk') ??
    nextPageCheck(polling) ??
    nextWatchlistCheck(polling, askedAt) ??
    nextFullRead(polling);
  return (
    firstDue('urgent') ??
    nextCostTest(polling, EMPTIES_TESTED_AT_ONCE) ??
    (bulkFirst ? (bulk() ?? routine()) : (routine() ?? bulk())) ??
    nextCostTest(polling, 1) ??
    (waitsForCredits ? nextResetCheck(polling, askedAt) : undefined)
  );
}
