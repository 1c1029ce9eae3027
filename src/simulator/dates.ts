import { isoSeconds } from '../base/time.ts';

const ZONELESS = /^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d$/;

/** `2027-01-05 09:14:03` */
export function dateTime(time: number): string {
  return isoSeconds(time).replace('T', ' ').slice(0, -1);
}

/** Zoneless dates are UTC. A missing or unreadable date gives 0, so its row sorts as the oldest. */
export function timeOf(date: unknown): number {
  if (typeof date !== 'string') return 0;
  return Date.parse(ZONELESS.test(date) ? `${date.replace(' ', 'T')}Z` : date) || 0;
}
