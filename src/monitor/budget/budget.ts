import type { Quota } from '../../core/quota.ts';
import { MINUTE } from '../../core/time.ts';
import type { Context } from '../context.ts';
import { type Standing, standingOf } from './credits.ts';
import { type CurrentPlan, currentPlan } from './planning.ts';

const PLAN_LIFETIME = 10 * MINUTE;
/** Credits, for a read that takes a page more than the last one did. */
const MARGIN = 2;

/**
 * - `poll` may spend down to the reserve.
 * - `bulk` (baselines, full reads, first feed searches) leaves enough to go on watching until the quota resets.
 * - `extra` leaves everything that is planned until then.
 */
export type Purpose = 'poll' | 'bulk' | 'extra';

export type Budget = ReturnType<typeof createBudget>;

/** Keeps the stored intervals in step with the plan, and says what may be spent. */
export function createBudget(context: Context) {
  const { store, clock } = context;
  let latest: { plan: CurrentPlan; madeAt: number; basis: string } | null = null;

  // What, apart from time passing, makes a plan wrong at once.
  function basisNow(): string {
    const [daily, feed] = [standingOf(context, 'daily'), standingOf(context, 'feed')];
    const free = Object.entries(daily.ledger.verdicts).filter(([, verdict]) => verdict.free);
    const cycles = [daily, feed].map(({ size, ledger }) => [
      size,
      ledger.observedAt && ledger.cycleStartedAt,
    ]);
    return String([cycles, free.map(([operation]) => operation)]);
  }

  function refresh(): CurrentPlan {
    const now = clock.now();
    const basis = basisNow();
    if (latest?.basis === basis && Math.abs(now - latest.madeAt) < PLAN_LIFETIME) return latest.plan;
    const plan = currentPlan(context);
    store.write(() => {
      store.streams.rewindTo(clock.now());
      for (const { stream, intervalMs } of plan.streams) {
        if (intervalMs !== stream.intervalMs) store.streams.setInterval(stream, intervalMs);
      }
    });
    latest = { plan, madeAt: now, basis };
    return plan;
  }

  // It may be asked for in the middle of a query, so it must not write.
  function plan(): CurrentPlan {
    latest ??= { plan: currentPlan(context), madeAt: clock.now(), basis: '' };
    return latest.plan;
  }

  /** What a purpose must leave above the reserve. */
  function keptBack(purpose: Purpose, { quota, allowance, dayLeft }: Standing): number {
    const { daily, changes, scansWanted, deepScans } = plan().credits;
    const untilReset = (perDay: number) => Math.floor(perDay * dayLeft);
    if (purpose === 'poll') return 0;
    if (quota === 'feed') {
      const scans = purpose === 'extra' ? scansWanted : Math.min(scansWanted, allowance / 2);
      return untilReset(scans) + deepScans + MARGIN;
    }
    if (purpose === 'extra') return untilReset(daily + 0.1 * allowance) + MARGIN;
    return untilReset(Math.min(allowance / 2, Math.max(0.1 * allowance, 1.5 * changes)));
  }

  return {
    refresh,
    plan,

    /** A stream's costs have changed, so the next refresh should plan again. */
    invalidate(): void {
      if (latest) latest.basis = '';
    },

    allows(quota: Quota, purpose: Purpose): boolean {
      const standing = standingOf(context, quota);
      return standing.spendable - keptBack(purpose, standing) >= 1;
    },
  };
}
