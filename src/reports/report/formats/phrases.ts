import { wallClock } from '../../../base/calendar.ts';
import { date, fullMoment, monthName } from '../../../base/text/dates.ts';
import { inert } from '../../../base/text/inert-text.ts';
import { count } from '../../../base/text/wording.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../base/time.ts';
import type { Span } from '../../../health/coverage/spans.ts';
import type { Period, Report } from '../report.ts';

export function subjectOf({ organisation }: Report): string {
  return organisation ? inert(organisation.name, 80) : 'All organisations';
}

/** `March 2027`, `5 Jan 2027 to 19 Jan 2027`, or the same with times. */
export function periodName(period: Period, timezone: string): string {
  const { from, to, month, isUnfinished } = period;
  if (month) return `${monthName(month)}${isUnfinished ? ' so far' : ''}`;
  const dayAt = (time: number) => wallClock(time, timezone).day;
  if ([from, to].some((time) => dayAt(time) === dayAt(time - 1))) return spanPhrase(period, timezone);
  return [...new Set([date(dayAt(from)), date(dayAt(to - 1))])].join(' to ');
}

export function spanPhrase({ from, to }: Span, timezone: string): string {
  return `${fullMoment(from, timezone)} to ${fullMoment(to, timezone)}`;
}

/** `40 seconds`, `12 minutes`, `3.5 hours` */
export function lengthPhrase(ms: number): string {
  const units = [
    ['day', DAY, 2 * DAY],
    ['hour', HOUR, HOUR],
    ['minute', MINUTE, MINUTE],
  ] as const;
  const [unit, size] = units.find(([, , from]) => ms >= from) ?? ['second', SECOND];
  return count(Number((ms / size).toFixed(size > MINUTE ? 1 : 0)), unit);
}

export function minutesPhrase(minutes: number): string {
  return minutes < 1 ? 'under a minute' : lengthPhrase(minutes * MINUTE);
}

export function fileNameOf({ organisation, period, timezone }: Report): string {
  const whose = (organisation?.key ?? 'all').replace(/[^\w.-]+/g, '_');
  return `leakbell-${whose}-${period.month ?? wallClock(period.from, timezone).day}`;
}
