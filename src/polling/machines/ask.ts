import type { Uses } from '../../app/context.ts';
import { LONGEST_BACKOFF, machineBackoff, waitLeft } from '../../base/retry.ts';
import { DAY, happenedWithin } from '../../base/time.ts';
import type { Client } from '../../vendor/client/client.ts';
import { isApiError } from '../../vendor/client/errors.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import type { Budget } from '../planner/budget.ts';

export const MACHINES_PER_CALL = 5;

export type Asking = Uses<'store' | 'settings' | 'clock'> & { client: Client; budget: Budget };

const slotOf = ({ store, settings }: Uses<'store' | 'settings'>) =>
  store.slot('infectionContext', settings.keyId);

/** Whether the vendor has said that the plan cannot read machines, and has not read one since. */
export function isOutsidePlan(context: Uses<'store' | 'settings'>): boolean {
  return slotOf(context).get().until > 0;
}

/** @param credits how many must be spare */
export function mayAsk(context: Asking, credits = 1): boolean {
  const { budget, clock } = context;
  return (
    !happenedWithin(slotOf(context).get().until - DAY, DAY, clock.now()) &&
    budget.allows('daily', 'extra', credits)
  );
}

/** After a failed call, whichever machines it was for. So an outage does not cost a call for each one that waits. */
export function isBackingOff(context: Asking): boolean {
  const { failures, failedAt } = slotOf(context).get();
  const waitMs = Math.min(machineBackoff(failures), LONGEST_BACKOFF);
  return failures > 0 && waitLeft(failedAt, waitMs, context.clock.now()) > 0;
}

/** The whole records of some infections, by log id. It notes what the call shows of the plan and of the vendor. */
export async function askForMachines(context: Asking, ids: number[]): Promise<Map<number, InfectionRow>> {
  const { store, client } = context;
  const { rows } = await client.infections({ ids }).catch((error: unknown) => {
    if (isApiError(error)) store.write(() => recordFailure(context, error.kind === 'plan'));
    throw error;
  });
  const { until, failures } = slotOf(context).get();
  if (until > 0 || failures > 0)
    store.write(() => {
      if (until > 0) store.machines.markWithinPlan();
      slotOf(context).set({ until: 0, failures: 0, failedAt: 0 });
    });
  return new Map(rows.map((row) => [row.logId, row]));
}

function recordFailure(context: Asking, isOfPlan: boolean): void {
  const now = context.clock.now();
  if (isOfPlan) context.store.machines.markOutsidePlan();
  slotOf(context).update((before) =>
    isOfPlan ? { ...before, until: now + DAY } : { ...before, failures: before.failures + 1, failedAt: now },
  );
}
