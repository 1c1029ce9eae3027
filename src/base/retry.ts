import { HOUR, MINUTE, SECOND } from './time.ts';

export const LONGEST_BACKOFF = 15 * MINUTE;
export const LONGEST_MACHINE_BACKOFF = 6 * HOUR;

/** After the given number of failed attempts at one message: 1 s, 2 s, 4 s and so on, without end. */
export function messageBackoff(attempts: number): number {
  return doubling(SECOND, attempts, LONGEST_BACKOFF);
}

/** Between attempts on a failing channel. Short, so that a new alert soon finds out that it is back. */
export function channelBackoff(failures: number): number {
  return doubling(SECOND / 4, failures, 30 * SECOND);
}

/** After the given number of tries at reading an infected machine's record. Each may have cost a credit. */
export function machineBackoff(tries: number): number {
  return doubling(MINUTE, tries, LONGEST_MACHINE_BACKOFF);
}

/** The wait after `count` failures: `first`, doubled for each further one, up to `most`. */
export function doubling(first: number, count: number, most: number): number {
  return Math.min(first * 2 ** Math.min(count - 1, 30), most);
}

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
