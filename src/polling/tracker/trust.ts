import { DAY, happenedWithin } from '../../base/time.ts';

// The one fallback: a way of checking that misses a row which another finds is not relied on for a week.

const DISTRUSTED_FOR = 7 * DAY;

/** How an assumption about the vendor has fared with one key. */
export interface Trust {
  heldAt: number | null;
  failedAt: number | null;
  /** The last miss, sure or not. */
  missedAt: number | null;
}

/** That the window shows every new row, and that the vendor keeps to date ranges. */
export type Assumption = 'window' | 'dates';

export interface VendorTrust extends Record<Assumption, Trust> {
  /** The window has shown an old-dated row, so its dates are not the day of indexing. */
  hasOwnDates: boolean;
}

export const UNTRIED: Trust = { heldAt: null, failedAt: null, missedAt: null };

export function afterHeld(trust: VendorTrust, assumption: Assumption, now: number): VendorTrust {
  return { ...trust, [assumption]: { ...trust[assumption], heldAt: now } };
}

/** @param isSure false if the row may only have fallen between two pages, which takes a second miss to bear out */
export function afterMiss(
  trust: VendorTrust,
  assumption: Assumption,
  isSure: boolean,
  now: number,
): VendorTrust {
  const before = trust[assumption];
  const hasFailed = isSure || happenedWithin(before.missedAt, DAY, now);
  return {
    ...trust,
    [assumption]: { ...before, failedAt: hasFailed ? now : before.failedAt, missedAt: now },
  };
}

export function isDistrusted({ failedAt }: Trust, now: number): boolean {
  return happenedWithin(failedAt, DISTRUSTED_FOR, now);
}

/** It has caught a row. After a failure, only a row that is caught once the week of distrust is over counts. */
export function isProven({ heldAt, failedAt }: Trust): boolean {
  return heldAt !== null && (failedAt === null || heldAt > failedAt + DISTRUSTED_FOR);
}
