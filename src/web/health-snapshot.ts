import type { Context } from '../app/context.ts';
import type { Faults } from '../base/faults.ts';
import { type CaseTotal, caseTotals } from '../cases/list.ts';
import { STATUSES, type Status } from '../findings/finding.ts';
import { countedTallies, type Tally } from '../findings/totals.ts';
import { stoppingProblems } from '../health/key-problems.ts';
import { statusOf, type WorkerStatus } from '../health/status.ts';
import { operator } from '../targets/actor.ts';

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
    const { problems, ...rest } = statusOf(context, operator(), faults.own());
    const stopping = stoppingProblems(context, problems);
    const tallies = STATUSES.flatMap((status) =>
      countedTallies(db, { statuses: [status] }).map((tally) => ({ ...tally, status })),
    );
    return {
      // After its slash, a key may hold a channel's name, which is often a client's.
      problems: problems.map((one) => ({
        cause: one.key.replace(/\/.*/s, ''),
        blocking: stopping.includes(one),
      })),
      stored: { ...rest, tallies, caseTotals: caseTotals(db, {}), now: clock.now() },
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
