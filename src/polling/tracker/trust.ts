import { DAY, happenedWithin } from '../../base/time.ts';

/** Then the assumption gets another try. */
export const DISTRUSTED_FOR = 7 * DAY;

/** How an assumption about the vendor has fared with one key. */
export interface Trust {
  heldAt: number | null;
  failedAt: number | null;
  /** The last miss, sure or not, and how many there have been. */
  missedAt: number | null;
  misses: number;
}

export const UNTRIED: Trust = { heldAt: null, failedAt: null, missedAt: null, misses: 0 };

/** A miss that is not sure takes a second one to bear it out. */
export function afterMiss(trust: Trust, isSure: boolean, now: number): Trust {
  const hasFailed = isSure || happenedWithin(trust.missedAt, DAY, now);
  return { ...trust, failedAt: hasFailed ? now : trust.failedAt, missedAt: now, misses: trust.misses + 1 };
}

export function isDistrusted({ failedAt }: Trust, now: number): boolean {
  return happenedWithin(failedAt, DISTRUSTED_FOR, now);
}

/** It has caught a row, and since its last miss has caught one that came after the distrust ran out. */
export function isProven({ heldAt, failedAt }: Trust): boolean {
  return heldAt !== null && (failedAt === null || heldAt > failedAt + DISTRUSTED_FOR);
}
