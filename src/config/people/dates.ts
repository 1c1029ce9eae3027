import { PeopleMistake, quoteCell } from './mistake.ts';

export interface DateCell {
  text: string;
  line: number;
}

type Order = 'day first' | 'month first';

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

const TIME =
  /(?:T|,? )\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?$/i;
const WITH_OFFSET = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)$/;
const EITHER_ORDER = /^(\d{1,2})[/-](\d{1,2})[/-](\d{4})\b/;
const ONE_ORDER = [
  /^(?<year>\d{4})[-/.](?<month>\d{1,2})[-/.](?<day>\d{1,2})$/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<day>\d{1,2})\. ?(?<month>\d{1,2})\. ?(?<year>\d{4})$/,
  /^(?<day>\d{1,2})(?:st|nd|rd|th)?[ -](?<month>[a-z]{3,9})[.,]?[ -](?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})$/i,
];

const WINDOWS_EPOCH = Date.UTC(1601, 0, 1);

/** A column's dates share one order, which any such as 25/12/2026 gives away. Undefined if none does, or they differ. */
export function orderOf(cells: DateCell[]): Order | undefined {
  const orders = new Set(cells.map(({ text }) => evidentOrder(text)).filter(Boolean));
  return orders.size === 1 ? [...orders][0] : undefined;
}

function evidentOrder(text: string): Order | undefined {
  const [, first, second] = EITHER_ORDER.exec(text) ?? [];
  if (Number(first) > 12) return 'day first';
  return Number(second) > 12 ? 'month first' : undefined;
}

/** Null for a password that was never set. A time of day counts only where it states its offset. */
export function parseDate(cell: DateCell, order: Order | undefined): number | null {
  // Active Directory counts ten-millionths of a second.
  if (cell.text === '0') return null;
  if (/^\d{18}$/.test(cell.text)) return WINDOWS_EPOCH + Math.floor(Number(cell.text) / 10_000);

  const { year = '', month = '', day = '' } = partsOf(cell, order);
  const monthIndex = /\d/.test(month)
    ? Number(month) - 1
    : MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
  const date = new Date(Date.UTC(Number(year.padStart(4, '20')), monthIndex, Number(day)));
  if (date.getUTCMonth() !== monthIndex || date.getUTCDate() !== Number(day)) {
    throw new PeopleMistake(
      cell.line,
      `${quoteCell(cell.text)} is not a date: write it year first, as in 2026-03-25`,
    );
  }
  return (WITH_OFFSET.test(cell.text) && Date.parse(cell.text)) || date.getTime();
}

function partsOf({ text, line }: DateCell, order: Order | undefined): Record<string, string | undefined> {
  const date = text
    .replace(/\s+/g, ' ')
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, '')
    .replace(TIME, '');
  const [whole, first, second, year] = EITHER_ORDER.exec(date) ?? [];
  if (whole !== date) return ONE_ORDER.find((form) => form.test(date))?.exec(date)?.groups ?? {};

  const known = evidentOrder(date) ?? order;
  if (!known && Number(first) !== Number(second)) {
    throw new PeopleMistake(
      line,
      `"${date}" could be day first or month first: write it year first, as in 2026-03-25`,
    );
  }
  return known === 'day first' ? { year, month: second, day: first } : { year, month: first, day: second };
}
