import { isNear, MINUTE } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { type Balance, balanceOf } from '../../vendor/quotas/credits.ts';
import type { Quota } from '../../vendor/quotas/quota.ts';
import { quotasFor } from '../../vendor/sources/registry.ts';
import type { Check } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import { sharedListKeys } from '../list-keys.ts';
import type { ListPlan } from '../tracker/list.ts';
import type { Reason } from '../tracker/turns.ts';
import { updateList } from '../watched.ts';
import { type CurrentPlan, currentPlan } from './planning.ts';

const PLAN_LIFETIME = 10 * MINUTE;
/** Credits, for a read that takes a page more than the last one did. */
const MARGIN = 2;
/** Stretched intervals move a little with every plan, which is not worth rewriting every list for. */
const DRIFT = 0.01;
/** Planning many lists is slow, so between two plans a busy worker takes one step for every so many lists. */
const LISTS_PER_STEP = 20;

/**
 * - `poll` may spend down to the reserve.
 * - `first` (the first page of a baseline) leaves a little.
 * - `bulk` (long reads, full reads, first feed searches) leaves enough to go on watching until the quota resets.
 * - `extra` leaves everything that is planned until then.
 */
export type Purpose = 'poll' | 'first' | 'bulk' | 'extra';

/** Any other reason for a request is a `poll`. */
const PURPOSES: Record<Quota, Partial<Record<Reason, Purpose>>> = {
  daily: { 'baseline-start': 'first', baseline: 'bulk', 'large-change': 'bulk', 'full-read': 'bulk' },
  username: { 'full-read': 'bulk' },
  feed: { 'first-search': 'bulk', search: 'extra' },
};

export type Budget = ReturnType<typeof createBudget>;

/** Keeps the stored intervals in step with the plan, and says what may be spent. */
export function createBudget(context: PollingContext) {
  const { db, clock } = context;
  let latest: {
    plan: CurrentPlan;
    madeAt: number;
    basis: string;
    isOutdated: boolean;
    steps: number;
  } | null = null;

  // What, apart from time passing, makes a plan wrong at once.
  function basisNow(): string {
    const [daily, feed] = [balanceOf(context, 'daily'), balanceOf(context, 'feed')];
    const tested = Object.entries(daily.ledger.verdicts).filter(([, verdict]) => verdict.testedAt);
    const cycles = [daily, feed].map(({ size, ledger }) => [
      size,
      ledger.observedAt && ledger.cycleStartedAt,
    ]);
    const shared = sharedListKeys(context).map((key) => key === context.settings.key);
    return String([shared, cycles, tested.map(([operation, { free }]) => [operation, free])]);
  }

  /** Call it before each step, and again on finding nothing to do. Answers whether it planned again. */
  function refresh(worker: 'busy' | 'idle'): boolean {
    if (worker === 'idle' && latest?.isOutdated === false) return false;
    const now = clock.now();
    const basis = basisNow();
    if (latest?.basis === basis && isNear(latest.madeAt, PLAN_LIFETIME, now)) {
      latest.steps += 1;
      const mayWait = worker === 'busy' && latest.steps * LISTS_PER_STEP < latest.plan.lists.length;
      if (!latest.isOutdated || mayWait) return false;
    }
    const plan = currentPlan(context);
    db.write(() => {
      for (const { list, plan: next } of [...plan.lists, ...plan.searches]) {
        if (differs(list.state.plan, next))
          updateList(context, list, (state) => void Object.assign(state, { plan: next }));
      }
    });
    latest = { plan, madeAt: now, basis, isOutdated: false, steps: 0 };
    return true;
  }

  // It may be asked for in the middle of a query, so it must not write.
  function plan(): CurrentPlan {
    latest ??= { plan: currentPlan(context), madeAt: clock.now(), basis: '', isOutdated: true, steps: 0 };
    return latest.plan;
  }

  /** What a purpose must leave above the reserve. */
  function keptBack(purpose: Purpose, { quota, allowance, dayLeft }: Balance): number {
    const { daily, polls, changes, scansWanted, deepScans } = plan().credits;
    const untilReset = (perDay: number) => Math.floor(perDay * dayLeft);
    if (purpose === 'poll') return 0;
    if (quota === 'username') return Math.floor(allowance / 2);
    if (quota === 'feed') {
      const scans = purpose === 'extra' ? scansWanted : Math.min(scansWanted, allowance / 2);
      return untilReset(scans) + deepScans + MARGIN;
    }
    const least = untilReset(0.1 * allowance);
    if (purpose === 'first') return least;
    // Changes come by chance, a few credits at a time, so a busy day's worth is kept and not only the average.
    const usual = changes * dayLeft;
    const wanted = usual + 3 * Math.sqrt(4 * usual) + polls * dayLeft;
    const forWatching = Math.max(least, Math.floor(Math.min(wanted, allowance * (0.75 * dayLeft + 0.1))));
    if (purpose === 'bulk') return forWatching;
    // A little less than bulk work leaves, which would otherwise take every credit first.
    return Math.max(untilReset(daily + 0.1 * allowance) + MARGIN, Math.floor(0.8 * forWatching));
  }

  function allows(quota: Quota, purpose: Purpose, credits = 1): boolean {
    const balance = balanceOf(context, quota);
    return balance.spendable - keptBack(purpose, balance) >= credits;
  }

  return {
    refresh,
    plan,
    allows,

    /** A list's checks or their costs have changed, so the next refresh should plan again. */
    invalidate(): void {
      if (latest) latest.isOutdated = true;
    },

    /** The quota that keeps the source from making a request for this reason, if one does. */
    shortOf(source: SourceName, reason: Reason): Quota | undefined {
      // On a small plan the scans want every feed credit, and no supplier would ever be searched for.
      const isOwed = reason === 'search' && plan().isSearchOwed;
      return quotasFor(source).find(
        (quota) => !allows(quota, isOwed ? 'bulk' : (PURPOSES[quota][reason] ?? 'poll')),
      );
    },
  };
}

function differs(stored: ListPlan, next: ListPlan): boolean {
  const shapeOf = ({ everyMs, backgroundMs, ...rest }: ListPlan) =>
    String([rest.main, rest.limitedBy, rest.isMainReliedOn, Object.keys(everyMs), backgroundMs === null]);
  const hasDrifted = (from = 1, to = 1, drift = DRIFT) => Math.abs(to / from - 1) > drift;
  const driftOf = (check: Check) => (check === next.main && next.limitedBy === 'interval' ? 0 : DRIFT);
  return (
    shapeOf(stored) !== shapeOf(next) ||
    hasDrifted(stored.backgroundMs ?? undefined, next.backgroundMs ?? undefined) ||
    (Object.keys(next.everyMs) as Check[]).some((check) =>
      hasDrifted(stored.everyMs[check], next.everyMs[check], driftOf(check)),
    )
  );
}
