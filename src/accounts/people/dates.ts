import { DAY } from '../../base/time.ts';
import { type UnclearValue, unclear } from './mistake.ts';

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
// PowerShell writes a time as the computer's region does: 2:05:09 PM, 14.05.09, 2:05:09 p. m. or 오후 2:05:09.
const TIME =
  /(?:T|,? )(?:\p{L}{1,2}\.? )?\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?: ?[AP]\.? ?M\.?)?(?: ?[A-Z]{1,4})?(?: ?[+-]\d\d?(?::?\d\d)?)?$/iu;
const WITH_OFFSET = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)$/;
/** Active Directory counts ten-millionths of a second, and a spreadsheet may group the digits. */
const TICKS = /^(\d{3}(?:[,.\s]?\d{3}){5})(?:[.,]0+)?$/;
/** LDAP's `20260325140509.0Z`. */
const GENERALIZED = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(?:[.,]\d+)?(Z|[+-]\d{4})$/;
const ANY_ORDER = /^(\d{1,2})(?:[/-]|\. ?)(\d{1,2})(?:[/-]|\. ?)(\d{4}|\d\d)\.?$/;
const ONE_ORDER = [
  /^(?<year>\d{4})[-/.年] ?(?<month>\d{1,2})[-/.月] ?(?<day>\d{1,2})[.日]?$/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<day>\d{1,2})(?:st|nd|rd|th)?[ -](?<month>[a-z]{3,9})[.,]?[ -](?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})$/i,
];
/** A count of days, whose start differs between spreadsheets, or a rounded Active Directory timestamp. */
const FROM_SPREADSHEET = /^(\d{5}([.,]\d+)?|\d[.,]\d+E\+17)$/i;

const WINDOWS_EPOCH = Date.UTC(1601, 0, 1);
const ADVICE = 'write it year first, as in 2026-03-25';

type Order = 'day first' | 'month first' | 'year first' | 'plain';

/** A date as written, with each real day that it could stand for. */
interface WrittenDate {
  readings: { order: Order; time: number }[];
  /** Dates with dots tell nothing about those with slashes, and 04.03.2026 is day first by custom. */
  style: 'dots' | 'other';
}

/** A time of day counts only where it states its offset. */
export function readDate(text: string, now: number): WrittenDate {
  const written = (times: [Order, number][], style: WrittenDate['style'] = 'other') => ({
    style,
    readings: times.filter(([, time]) => !Number.isNaN(time)).map(([order, time]) => ({ order, time })),
  });
  const ticks = TICKS.exec(text)?.[1]?.replace(/\D/g, '');
  if (ticks) return written([['plain', WINDOWS_EPOCH + Math.floor(Number(ticks) / 10_000)]]);

  const whole = text.replace(GENERALIZED, '$1-$2-$3T$4:$5:$6$7');
  const date = whole.replace(/\s+/g, ' ').replace(WEEKDAY, '').replace(TIME, '');
  const [, first = '', second = '', last = ''] = ANY_ORDER.exec(date) ?? [];
  if (!first) {
    const {
      year = '',
      month = '',
      day = '',
    } = ONE_ORDER.find((form) => form.test(date))?.exec(date)?.groups ?? {};
    const midnight = dayAt(year, month, day);
    return written([['plain', (midnight && WITH_OFFSET.test(whole) && Date.parse(whole)) || midnight]]);
  }

  const times: [Order, number][] = [
    ['day first', dayAt(last, second, first)],
    ['month first', dayAt(last, first, second)],
  ];
  if (last.length === 4) return written(times, /[/-]/.test(date) ? 'other' : 'dots');
  const yearFirst = first.length === 2 ? dayAt(first, second, last) : Number.NaN;
  // Nobody means 2031 by the 31 in 31/03/26.
  return written(isPast(yearFirst, now) ? [...times, ['year first', yearFirst]] : times);
}

/** The extra day is for time zones. */
function isPast(time: number, now: number): boolean {
  return time <= now + DAY;
}

/** NaN if there is no such day. */
function dayAt(year: string, month: string, day: string): number {
  const monthIndex = /\d/.test(month)
    ? Number(month) - 1
    : MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
  const date = new Date(Date.UTC(Number(year.padStart(4, '20')), monthIndex, Number(day)));
  return date.getUTCMonth() === monthIndex && date.getUTCDate() === Number(day) ? date.getTime() : Number.NaN;
}

/** A file writes all its dates day first, or all month first. A date such as 25/12/2026 shows which, unless another contradicts it. */
export function createDateSettler(texts: string[], now: number): (text: string) => number | UnclearValue {
  const shown = { dots: new Set<Order>(['day first']), other: new Set<Order>() };
  for (const text of texts) {
    const { style, readings } = readDate(text, now);
    const [only, other] = readings;
    if (only && !other && only.order !== 'plain' && isPast(only.time, now)) shown[style].add(only.order);
  }

  return (text) => {
    const { style, readings } = readDate(text, now);
    const [first] = readings;
    if (FROM_SPREADSHEET.test(text))
      return unclear(text, `is a date that a spreadsheet made a number: ${ADVICE}`);
    if (!first) return unclear(text, `is not a date: ${ADVICE}`);
    const meant = readings.every(({ time }) => time === first.time)
      ? first
      : readings.find(({ order }) => shown[style].size === 1 && shown[style].has(order));
    if (!meant)
      return unclear(text, `could be ${readings.map(({ order }) => order).join(' or ')}: ${ADVICE}`);
    // A future date would lower every finding until then.
    return isPast(meant.time, now) ? meant.time : unclear(text, 'is in the future');
  };
}
