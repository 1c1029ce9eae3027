import type { Labelled } from './sighting.ts';

/**
 * How far the vendor's whole record of an infected machine is known.
 * - `waiting`: it has not been read yet, and will be asked for.
 * - `outside-plan`: the plan cannot read machines.
 * - `unavailable`: it is not asked for, as when the vendor has no such record.
 */
export const MACHINE_STATES = ['read', 'waiting', 'outside-plan', 'unavailable'] as const;
export type MachineState = (typeof MACHINE_STATES)[number];

/** A company or work login in a machine's record. */
export interface MachineLogin extends Labelled {
  /** As the vendor spells it. */
  username: string;
  host: string;
}

/** What people are told of a machine's other logins. */
export const NOT_READ: Record<Exclude<MachineState, 'read'>, string> = {
  waiting: 'not checked yet. There may be more accounts than these.',
  'outside-plan': 'not checked, since that is outside your plan. There may be more accounts than these.',
  unavailable: 'not checked. There may be more accounts than these.',
};
