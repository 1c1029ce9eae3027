import { MINUTE } from '../../base/time.ts';
import { type Balance, balanceOf } from '../../vendor/quotas/credits.ts';
import type { Quota } from '../../vendor/quotas/quota.ts';
import type { PollingContext } from '../context.ts';
import { rewindStreams, saveStreamPace } from '../tracker/stream-table.ts';
import { type CurrentPlan, currentPlan } from './planning.ts';

const PLAN_LIFETIME = 10 * MINUTE;
/** Credits, for a read that takes a page more than the last one did. */
const MARGIN = 2;
/** Stretched intervals move a little with every plan, which is not worth rewriting every stream for. */
const DRIFT = 0.01;
/** Planning takes time in proportion to the lists, so a busy worker plans again only after so many for each step. */
const LISTS_PER_STEP = 20;

/**
 * - `poll` may spend down to the reserve.
 * - `first` (the first page of a baseline) leaves a little.
 * - `bulk` (long reads, full reads, first feed searches) leaves enough to go on watching until the quota resets.
 * - `extra` leaves everything that is planned until then.
 */
export type Purpose = 'poll' | 'first' | 'bulk' | 'extra';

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
    return String([cycles, tested.map(([operation, { free }]) => [operation, free])]);
  }

  /** Call it before each step, and again on finding nothing to do. Answers whether it planned again. */
  function refresh(worker: 'busy' | 'idle'): boolean {
    if (worker === 'idle' && latest?.isOutdated === false) return false;
    const now = clock.now();
    const basis = basisNow();
    if (latest?.basis === basis && Math.abs(now - latest.madeAt) < PLAN_LIFETIME) {
      latest.steps += 1;
      const mayWait = worker === 'busy' && latest.steps * LISTS_PER_STEP < latest.plan.lists.length;
      if (!latest.isOutdated || mayWait) return false;
    }
    db.write(() => rewindStreams(db, now));
    const plan = currentPlan(context);
    db.write(() => {
      for (const { stream, role, intervalMs, limitedBy } of plan.streams) {
        const hasDrifted =
          Math.abs(intervalMs / stream.intervalMs - 1) > (limitedBy === 'interval' ? 0 : DRIFT);
        if (hasDrifted || role !== stream.role || limitedBy !== stream.limitedBy)
          saveStreamPace(db, { ...stream, role, intervalMs, limitedBy });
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

  return {
    refresh,
    plan,

    /** A stream's costs or role have changed, so the next refresh should plan again. */
    invalidate(): void {
      if (latest) latest.isOutdated = true;
    },

    allows(quota: Quota, purpose: Purpose, credits = 1): boolean {
      const balance = balanceOf(context, quota);
      return balance.spendable - keptBack(purpose, balance) >= credits;
    },
  };
}
