import { wallClock } from '../calendar.ts';
import { DAY } from '../time.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);

/** `2 Jan`, in UTC, with the year unless it is that of `now`. */
export function day(time: number, now: number): string {
  const [, date, month, year] = new Date(time).toUTCString().split(' ');
  const isThisYear = Number(year) === new Date(now).getUTCFullYear();
  return `${Number(date)} ${month}${isThisYear ? '' : ` ${year}`}`;
}

/** `today`, `3 days ago`, `2 years ago`: in UTC days, so that it agrees with `day`. */
function daysAgo(time: number, now: number): string {
  const days = Math.floor(now / DAY) - Math.floor(time / DAY);
  if (days < 0) return 'in the future';
  if (days < 2) return days === 0 ? 'today' : 'yesterday';
  if (days < 61) return `${days} days ago`;
  return days < 730 ? `${Math.floor(days / 30.4)} months ago` : `${Math.floor(days / 365)} years ago`;
}

/** `Stolen 3 days ago.`, or nothing without a date. */
export function happened(verb: string, time: number | null, now: number): string | false {
  return time !== null && `${verb} ${daysAgo(time, now)}.`;
}

/** `2 Jan (3 days ago)` */
export function dated(time: number | null, now: number): string | null {
  return time === null ? null : `${day(time, now)} (${daysAgo(time, now)})`;
}

/** `5 Jan` and `08:00` on the clocks of a time zone. */
export function localTime(time: number, timeZone: string): { date: string; clock: string } {
  const { day, clock } = wallClock(time, timeZone);
  return { date: date(day).slice(0, -5), clock };
}

/** `5 Jan 08:00` */
export function moment(time: number, timeZone: string): string {
  const { date, clock } = localTime(time, timeZone);
  return `${date} ${clock}`;
}

/** `5 Jan 2027 08:00` */
export function fullMoment(time: number, timeZone: string): string {
  const { day, clock } = wallClock(time, timeZone);
  return `${date(day)} ${clock}`;
}

/** `5 Jan 2027` for `2027-01-05`, and `Jan 2027` for `2027-01`. */
export function date(written: string): string {
  const [year, month, day] = written.split('-').map(Number);
  return [day, MONTHS[(month ?? 0) - 1]?.slice(0, 3), year].filter(Boolean).join(' ');
}

/** `January 2027` for `2027-01`. */
export function monthName(month: string): string {
  return `${MONTHS[Number(month.slice(5)) - 1]} ${month.slice(0, 4)}`;
}
