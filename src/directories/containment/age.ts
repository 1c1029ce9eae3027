import { DAY } from '../../base/time.ts';

/** The sessions that an older infection stole have most likely lapsed, and its machine may be long gone. */
const OLDEST_DAYS = 90;

/** In UTC days, since most records carry only a day. */
export function daysOld(infectedAt: number, now: number): number {
  return Math.floor(now / DAY) - Math.floor(infectedAt / DAY);
}

/** Why an infection's date does not allow automatic containment; null if it does. */
export function objectionToDate(infectedAt: number | null, now: number): string | null {
  if (infectedAt === null) return 'the infection has no date';
  const age = daysOld(infectedAt, now);
  // In a time zone east of UTC it may be tomorrow already.
  if (age < -1) return 'the infection is dated in the future';
  return age > OLDEST_DAYS ? `the infection is over ${OLDEST_DAYS} days old` : null;
}
