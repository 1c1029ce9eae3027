import { DAY, utcDay } from '../base/time.ts';
import { INVALID_PAGE, invalid } from './refusal.ts';

export type Body = Record<string, unknown>;

export interface Paging {
  limit: number;
  page: number;
}

/** From `start` up to, but not including, `end`. */
export interface Period {
  start: number;
  end: number;
}

export const ALL_TIME: Period = { start: -Infinity, end: Infinity };

export function isInteger(value: unknown): value is number {
  return Number.isSafeInteger(value);
}

export function readQuery(body: Body, whenEmpty = 'Query can not be empty.'): string {
  const query = typeof body.query === 'string' ? body.query.trim() : '';
  if (query === '') throw invalid(whenEmpty);
  return query;
}

export function readFlag(body: Body, name: string): boolean {
  const flag = body[name] ?? 0;
  if (flag !== 0 && flag !== 1) throw invalid(`${name} must be 0 or 1.`);
  return flag === 1;
}

/** The first choice is the default. */
export function readChoice<const Choice>(
  body: Body,
  name: string,
  choices: readonly [Choice, ...Choice[]],
): Choice {
  const choice = choices.find((candidate) => candidate === (body[name] ?? choices[0]));
  if (choice === undefined) throw invalid(`Invalid ${name}.`);
  return choice;
}

export function readLimit(body: Body, fallback: number, most: number): number {
  const limit = body.limit ?? fallback;
  if (!isInteger(limit) || limit < 1 || limit > most) {
    throw invalid(`Limit must be an integer between 1 and ${most}.`);
  }
  return limit;
}

export function readPage(body: Body): number {
  const page = body.page ?? 1;
  if (!isInteger(page) || page < 1) throw invalid(INVALID_PAGE);
  return page;
}

export function readPaging(body: Body, fallback = 500, most = 5000): Paging {
  return { limit: readLimit(body, fallback, most), page: readPage(body) };
}

function readDay(day: unknown): number {
  const time = typeof day === 'string' ? Date.parse(day) : Number.NaN;
  if (Number.isNaN(time) || utcDay(time) !== day) throw invalid('Invalid date format. Use YYYY-MM-DD.');
  return time;
}

/** Both days are inclusive, and either may be left out. */
export function readPeriod({ start_date, end_date }: Body, fallback = ALL_TIME): Period {
  return {
    start: start_date === undefined ? fallback.start : readDay(start_date),
    end: end_date === undefined ? fallback.end : readDay(end_date) + DAY,
  };
}

export function readPairedPeriod(body: Body): Period {
  if ((body.start_date === undefined) !== (body.end_date === undefined)) {
    throw invalid('Both start_date and end_date must be provided together.');
  }
  return readPeriod(body);
}
