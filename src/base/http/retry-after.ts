import { HOUR, SECOND } from '../time.ts';

/** A mistaken reply must not silence a channel or the polls for a day. */
export function cappedWait(ms: number): number {
  return Math.min(ms, HOUR);
}

/**
 * The wait that a `Retry-After` header asks for, as seconds or as a date, and an hour at most.
 * Negative if that has passed.
 */
export function parseRetryAfter(header: string | null, now: number): number | undefined {
  if (header === null) return undefined;
  const wait = /^-?[\d.]+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - now;
  return Number.isNaN(wait) ? undefined : cappedWait(wait);
}
