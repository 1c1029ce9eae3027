import { parseDate } from '@internationalized/date';
import { addMonths, monthAt } from '../../base/calendar.ts';
import { inert } from '../../base/text/inert-text.ts';
import { utcDay } from '../../base/time.ts';
import { FilterRefused } from '../../findings/filter-words.ts';
import { plainFilterOf } from '../../findings/typed-filter.ts';
import type { Period } from './report.ts';

/** As a person typed them. */
export interface PeriodWords {
  month?: string;
  since?: string;
  until?: string;
}

/**
 * With no words, the last whole month. A period that has not ended is cut at `now`.
 * @throws FilterRefused
 */
export function periodOf({ month, since, until }: PeriodWords, timezone: string, now: number): Period {
  const hasBounds = since !== undefined || until !== undefined;
  if (month !== undefined && hasBounds)
    throw new FilterRefused('month cannot be given together with since or until.');
  if (month === undefined && !hasBounds) return monthPeriod(addMonths(monthAt(now, timezone), -1), timezone);

  const asked =
    month === undefined ? between(since, until, timezone, now) : monthPeriod(checked(month), timezone);
  if (asked.from >= now)
    throw new FilterRefused(
      `${month ? 'month' : since ? 'since' : 'until'} is in the future, so there is nothing to report yet.`,
    );
  return asked.to > now ? { ...asked, to: now, isUnfinished: true } : asked;
}

function monthPeriod(month: string, timezone: string): Period {
  const [from, to] = [startOfMonth(month, timezone), startOfMonth(addMonths(month, 1), timezone)];
  return { from, to, month, isUnfinished: false };
}

/** The month before a month, and otherwise as long a time. */
export function periodBefore({ from, to, month }: Period, timezone: string): Period {
  if (month) return monthPeriod(addMonths(month, -1), timezone);
  return { from: 2 * from - to, to: from, month: null, isUnfinished: false };
}

function between(
  since: string | undefined,
  until: string | undefined,
  timezone: string,
  now: number,
): Period {
  const start = since === undefined ? null : timeOf('since', since, timezone, now);
  const to = until === undefined ? now : timeOf('until', until, timezone, now);
  const from = start ?? startOfMonth(monthAt(to - 1, timezone), timezone);
  if (until !== undefined && from >= to)
    throw new FilterRefused('since is not before until: the period is reversed.');
  const month = monthPeriod(monthAt(from, timezone), timezone);
  return month.from === from && month.to === to ? month : { from, to, month: null, isUnfinished: false };
}

function checked(typed: string): string {
  const month = typed.trim();
  if (/^2\d{3}-(0[1-9]|1[0-2])$/.test(month)) return month;
  throw new FilterRefused(`month "${inert(typed, 40)}" must be a year from 2000 and a month, as in 2027-01.`);
}

/** As the lists' filters read it, but a day is that of the time zone. */
function timeOf(name: 'since' | 'until', typed: string, timezone: string, now: number): number {
  const time = plainFilterOf({ [name]: typed }, now)[name] ?? now;
  if (time < 0 || time >= Date.UTC(3000, 0))
    throw new FilterRefused(
      `${name} "${inert(typed, 40)}" is too far in the ${time < 0 ? 'past' : 'future'}.`,
    );
  return /^[\d/-]{10}$/.test(typed.trim()) ? startOfDay(utcDay(time), timezone) : time;
}

/** Its first moment, also in a zone that skips midnight or passes it twice. */
export function startOfDay(day: string, timezone: string): number {
  return parseDate(day).toDate(timezone).getTime();
}

function startOfMonth(month: string, timezone: string): number {
  return startOfDay(`${month}-01`, timezone);
}
