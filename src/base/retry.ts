import type { Failure } from '../vendor/failure.ts';
import { DAY, HOUR, MINUTE, SECOND } from './time.ts';

export const LONGEST_BACKOFF = 15 * MINUTE;
export const LONGEST_MACHINE_BACKOFF = 6 * HOUR;

/** What is left of a wait. One that began in the future was timed by a wrong clock, and is over. */
export function waitLeft(beganAt: number, waitMs: number, now: number): number {
  return now < beganAt ? 0 : Math.max(0, beganAt + waitMs - now);
}

/** After the given number of failed attempts at one message: 1 s, 2 s, 4 s and so on, without end. */
export function messageBackoff(attempts: number): number {
  return doubling(SECOND, attempts, LONGEST_BACKOFF);
}

/** Between attempts on a failing channel. Short, so that a new alert soon finds out that it is back. */
export function channelBackoff(failures: number): number {
  return doubling(SECOND / 4, failures, 30 * SECOND);
}

/** After a failure of our own, such as a full disk. A poll that cannot commit has still cost a credit. */
export function taskBackoff(failures: number, shortestIntervalMs: number): number {
  return doubling(
    Math.min(shortestIntervalMs, 5 * SECOND),
    failures,
    Math.min(3 * shortestIntervalMs, LONGEST_BACKOFF),
  );
}

/** After the given number of tries at reading an infected machine's record. Each may have cost a credit. */
export function machineBackoff(tries: number): number {
  return doubling(MINUTE, tries, LONGEST_MACHINE_BACKOFF);
}

/** How long a stream rests after a failure. */
export function pollBackoff({ cause, count }: Failure, floorMs: number, intervalMs: number): number {
  switch (cause) {
    case 'plan':
      return DAY;
    case 'endless':
      return doubling(4 * floorMs, count, DAY);
    case 'lapsed':
    case 'query':
      return doubling(floorMs, count, 6 * HOUR);
    case 'key':
      return doubling(Math.min(floorMs, MINUTE), count, LONGEST_BACKOFF);
    case 'network':
      return doubling(Math.min(floorMs, 15 * SECOND), count, Math.min(intervalMs, LONGEST_BACKOFF));
    // These may have been charged, so they soon slow to a pace that any quota can bear.
    case 'unreadable':
    case 'bug':
      return doubling(Math.min(floorMs, MINUTE), count, Math.max(intervalMs, 6 * HOUR));
  }
}

function doubling(first: number, count: number, most: number): number {
  return Math.min(first * 2 ** Math.min(count - 1, 30), most);
}
