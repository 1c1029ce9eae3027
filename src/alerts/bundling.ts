import { MINUTE } from '../base/time.ts';
import type { Severity } from '../findings/finding.ts';
import { isRestoreBatch } from './batches.ts';

export const FLOOD_WINDOW = 10 * MINUTE;
/** A pager has room for all that one read can give it, and then for what comes next. */
export const MESSAGES_PER_WINDOW = { people: 10, pager: 20 };
const CASES_PER_MESSAGE = 5;
export const CASES_PER_SUMMARY = 10;
export const CHANGES_PER_MESSAGE = 10;
/** In a flood, a critical alert waits this long at most for the next summary. */
const CRITICAL_FOLD_GAP = MINUTE;

/** What one alert holds: up to so many cases, one batch, or all that is ready. */
export type Bundle = { is: 'cases'; most: number } | { is: 'batch'; key: string } | { is: 'fold' };

/**
 * What the next alert to a channel holds; null if it has to wait.
 * @param worst the item that is first in line
 * @param recent the alert messages of the last `FLOOD_WINDOW`, with those still to go out
 */
export function nextBundle(
  audience: keyof typeof MESSAGES_PER_WINDOW,
  worst: { severity: Severity; batch: string | null },
  recent: { messages: number; msSinceFold: number },
): Bundle | null {
  // A fold would not say that nobody was contained.
  if (worst.batch && isRestoreBatch(worst.batch)) return { is: 'batch', key: worst.batch };
  const isCritical = worst.severity === 'critical';
  if (recent.messages >= MESSAGES_PER_WINDOW[audience]) {
    return recent.msSinceFold >= (isCritical ? CRITICAL_FOLD_GAP : FLOOD_WINDOW) ? { is: 'fold' } : null;
  }
  if (worst.batch) return { is: 'batch', key: worst.batch };
  return { is: 'cases', most: isCritical || audience === 'pager' ? 1 : CASES_PER_MESSAGE };
}
