import { SECOND } from '../core/time.ts';

/** The wait that a `Retry-After` header asks for, as seconds or as a date. Negative if that has passed. */
export function parseRetryAfter(header: string | null, now: number): number | undefined {
  if (header === null) return undefined;
  const wait = /^-?[\d.]+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - now;
  return Number.isNaN(wait) ? undefined : wait;
}
