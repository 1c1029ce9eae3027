import { z } from 'zod';
import { LONGEST_BACKOFF, machineBackoff } from '../../base/retry.ts';
import { DAY, timeUntil, waitLeft } from '../../base/time.ts';
import { markMachinesOutsidePlan, markMachinesWithinPlan, type Whose } from '../../cases/machines.ts';
import { defineSlot, field } from '../../db/slot.ts';
import { isApiError } from '../../vendor/client/errors.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import type { PollingContext } from '../context.ts';
import type { Polling } from '../polling.ts';

/** By key id: until when infection records are taken to be outside the plan, and the calls that have failed in a row. */
const infectionContextSlot = defineSlot(
  'infection-context',
  z.object({ until: field.amount, failures: field.amount, failedAt: field.amount }),
);

export const MACHINES_PER_CALL = 5;

const slotOf = ({ db, settings }: PollingContext) => infectionContextSlot(db, settings.key.id);

export function machinesOfKey({ settings: { key, keys } }: PollingContext): Whose {
  return key.owner ? { only: key.organisations } : { except: keys.flatMap((one) => one.organisations) };
}

/** Whether the vendor has said that the plan cannot read machines, and has not read one since. */
export function isOutsidePlan(context: PollingContext): boolean {
  return slotOf(context).get().until > 0;
}

/** @param credits how many must be spare */
export function mayAsk(context: Polling, credits = 1): boolean {
  const { budget, clock } = context;
  return (
    timeUntil(slotOf(context).get().until, DAY, clock.now()) === 0 && budget.allows('daily', 'extra', credits)
  );
}

/** After a failed call, whichever machines it was for. So an outage does not cost a call for each one that waits. */
export function isBackingOff(context: Polling): boolean {
  const { failures, failedAt } = slotOf(context).get();
  const waitMs = Math.min(machineBackoff(failures), LONGEST_BACKOFF);
  return failures > 0 && waitLeft(failedAt, waitMs, context.clock.now()) > 0;
}

/** The whole records of some infections, by log id. It notes what the call shows of the plan and of the vendor. */
export async function askForMachines(context: Polling, ids: number[]): Promise<Map<number, InfectionRow>> {
  const { db, client } = context;
  const { rows } = await client.infections({ ids }).catch((error: unknown) => {
    if (isApiError(error)) db.write(() => recordFailure(context, error.kind === 'plan'));
    throw error;
  });
  const { until, failures } = slotOf(context).get();
  if (until > 0 || failures > 0)
    db.write(() => {
      if (until > 0) markMachinesWithinPlan(db, machinesOfKey(context));
      slotOf(context).set({ until: 0, failures: 0, failedAt: 0 });
    });
  return new Map(rows.map((row) => [row.logId, row]));
}

function recordFailure(context: Polling, isOfPlan: boolean): void {
  const now = context.clock.now();
  if (isOfPlan) markMachinesOutsidePlan(context.db, machinesOfKey(context));
  slotOf(context).update((before) =>
    isOfPlan ? { ...before, until: now + DAY } : { ...before, failures: before.failures + 1, failedAt: now },
  );
}
