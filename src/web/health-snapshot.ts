import type { Context } from '../app/context.ts';
import type { Faults } from '../base/faults.ts';
import { type CaseTotal, caseTotals } from '../cases/list.ts';
import { STATUSES, type Status } from '../findings/finding.ts';
import { countedTallies, type Tally } from '../findings/totals.ts';
import { stoppingProblems } from '../health/key-problems.ts';
import { statusOf, type WorkerStatus } from '../health/status.ts';
import { operator } from '../targets/actor.ts';
import { keyName } from '../vendor/keys.ts';
import type { Credits } from '../vendor/quotas/credits.ts';

export interface Stored extends Omit<WorkerStatus, 'problems'> {
  now: number;
  tallies: (Tally & { status: Status })[];
  caseTotals: CaseTotal[];
}

/** What the health routes and metrics tell of one moment. */
export interface HealthSnapshot {
  problems: { cause: string; blocking: boolean }[];
  /** Null when the database cannot be read. */
  stored: Stored | null;
}

export function takeSnapshot(context: Context, faults: Faults): HealthSnapshot {
  const { db, clock, log } = context;
  try {
    const { problems, credits, ...rest } = statusOf(context, operator(), faults.own());
    const stopping = stoppingProblems(context, problems);
    const tallies = STATUSES.flatMap((status) =>
      countedTallies(db, { statuses: [status] }).map((tally) => ({ ...tally, status })),
    );
    // A key's name is a client's, and these routes are open to every other client.
    const keys = context.settings.keys.map(keyName);
    const withKeyNumbered = (one: Credits) =>
      one.key ? { ...one, key: String(keys.indexOf(one.key) + 1) } : one;
    return {
      // After its slash, a key may hold a channel's name, which is often a client's.
      problems: problems.map((one) => ({
        cause: one.key.replace(/\/.*/s, ''),
        blocking: stopping.includes(one),
      })),
      stored: {
        ...rest,
        credits: credits.map(withKeyNumbered),
        tallies,
        caseTotals: caseTotals(db, {}),
        now: clock.now(),
      },
    };
  } catch (error) {
    log.warn({ error: String(error) }, 'The status cannot be read');
    return { problems: [{ cause: 'storage', blocking: true }], stored: null };
  }
}

/** Why the worker is not ready. Empty when it is. */
export function blockers({ problems }: HealthSnapshot): string[] {
  return [...new Set(problems.filter(({ blocking }) => blocking).map(({ cause }) => cause))];
}
