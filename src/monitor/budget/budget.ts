import type { Quota } from '../../core/quota.ts';
import { MINUTE } from '../../core/time.ts';
import type { Context } from '../context.ts';
import { standingOf } from './credits.ts';
import { type CurrentPlan, currentPlan } from './planning.ts';

const PLAN_LIFETIME = 10 * MINUTE;

/**
 * - `poll` may spend down to the reserve.
 * - `bulk` leaves enough to read the changes expected before the quota resets.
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

  const plan = () => latest?.plan ?? refresh();

  function keptBack(quota: Quota, purpose: Purpose, allowance: number): number {
    const { credits } = plan();
    if (purpose === 'extra') return quota === 'feed' ? credits.feed : credits.daily + 0.1 * allowance;
    if (purpose === 'poll' || quota === 'feed') return 0;
    return Math.min(0.5 * allowance, Math.max(0.1 * allowance, 1.5 * credits.changes));
  }

  return {
    refresh,
    plan,

    /** A stream's costs have changed, so the next refresh should plan again. */
    invalidate(): void {
      if (latest) latest.basis = '';
    },

    allows(quota: Quota, purpose: Purpose): boolean {
      const { spendable, allowance, dayLeft } = standingOf(context, quota);
      const margin = purpose === 'extra' ? 2 : 0;
      return spendable - Math.floor(keptBack(quota, purpose, allowance) * dayLeft) - margin >= 1;
    },
  };
}
