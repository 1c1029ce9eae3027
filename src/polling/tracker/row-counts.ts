import { DAY } from '../../base/time.ts';

const WEEK = 7 * DAY;
/** The week of rows with no usable date. No date range holds them. */
export const UNDATED = -1;
/** A trace through a whole list makes about this many free requests at most. */
const MOST_RANGES = 32;
/** A range is planned shorter than a page, so that it still fits one when it has grown. */
const PAGE_FILL = 0.75;

/** Raw rows, duplicates included, by the week of their date. Weeks are numbered from 1970. */
export type Weeks = Record<number, number>;

/** Weeks, both included. With no `to`, it runs to the present. */
export interface Range {
  from: number;
  to: number | null;
}

export interface RowCounts {
  /** Rows that have surely been read. Too low costs a read; too high would hide a row. */
  read: Weeks;
  /** Weeks in which the last read was served more than that: a row that came twice may stand for a skipped one. */
  doubted: Weeks;
  /** Those of them in which that read found nothing new. */
  unchanged: Weeks;
}

export const NO_ROWS: RowCounts = { read: {}, doubted: {}, unchanged: {} };

export function weekOf(date: number | null, now: number): number {
  return date === null || date < 0 || date > now + DAY ? UNDATED : Math.floor(date / WEEK);
}

/** This week and the last, so it reaches back 7 to 14 days and moves on once a week. */
export function recentRange(now: number): Range {
  return { from: weekOf(now, now) - 1, to: null };
}

/** The first and last day. An open range ends a little ahead, since the vendor's zone is not known. */
export function daysOf({ from, to }: Range, now: number): { first: number; last: number } {
  return { first: from * WEEK, last: to === null ? now + 2 * DAY : (to + 1) * WEEK - DAY };
}

/** No range is the whole list. */
export function holds(range: Range | null, week: number): boolean {
  return range === null || (week >= range.from && week <= (range.to ?? Infinity));
}

function entriesOf(weeks: Weeks): [week: number, rows: number][] {
  return Object.entries(weeks).map(([week, rows]) => [Number(week), rows]);
}

export function rowsIn(weeks: Weeks, range: Range | null = null): number {
  return entriesOf(weeks).reduce((sum, [week, rows]) => (holds(range, week) ? sum + rows : sum), 0);
}

export function addWeeks(weeks: Weeks, more: Weeks, sign: 1 | -1 = 1): Weeks {
  const sum = { ...weeks };
  for (const [week, rows] of entriesOf(more)) sum[week] = (sum[week] ?? 0) + sign * rows;
  return sum;
}

/**
 * A reply to a date range, with rows that the vendor's zone puts just outside it counted at its edge.
 * Null if some lie far outside, so that the vendor cannot have kept to the range.
 */
export function keptTo({ from, to }: Range, served: Weeks): Weeks | null {
  const kept: Weeks = {};
  for (const [week, rows] of entriesOf(served)) {
    const edge = Math.min(Math.max(week, from), to ?? Infinity);
    if (week !== UNDATED && Math.abs(edge - week) > 1) return null;
    kept[edge] = (kept[edge] ?? 0) + rows;
  }
  return kept;
}

/**
 * The counts after a range was read to its end. Rows shift between pages when one arrives in mid-read, or
 * when equal dates change their order. So unless the read `isExact`, a week only rises by the unseen rows
 * that were really found, which `read` already holds, or to what two reads that found none agree on.
 * @param mayBeMisdated rows may have been counted under the day on which they were indexed
 */
export function recounted(
  counts: RowCounts,
  range: Range | null,
  { served, unseen, isExact }: { served: Weeks; unseen: number; isExact: boolean },
  mayBeMisdated: boolean,
): RowCounts {
  const outside = (weeks: Weeks): Weeks =>
    Object.fromEntries(entriesOf(weeks).filter(([week]) => !holds(range, week)));
  const next = {
    read: outside(counts.read),
    doubted: outside(counts.doubted),
    unchanged: outside(counts.unchanged),
  };
  const isAllCounted = isExact || (range === null && isOnlyRedated(counts.read, served, mayBeMisdated));
  for (const [week, rows] of entriesOf(served)) {
    const agreed = unseen === 0 ? (counts.unchanged[week] ?? 0) : 0;
    const sure = isAllCounted ? rows : Math.min(rows, Math.max(counts.read[week] ?? 0, agreed));
    if (sure > 0) next.read[week] = sure;
    if (sure < rows) next.doubted[week] = rows;
    if (sure < rows && unseen === 0) next.unchanged[week] = rows;
  }
  // Seen rows that a range turns out to hold may be among those counted as undated.
  const undated = next.read[UNDATED];
  const risen = rowsIn(next.read, range) - rowsIn(counts.read, range);
  if (range && undated && risen > 0) next.read[UNDATED] = Math.max(undated - risen, 0);
  return next;
}

/**
 * Whether the weeks that have risen can have taken their rows from weeks in which those were wrongly counted.
 * Any other fall is a removal, which must not make up for rows that were served twice.
 */
function isOnlyRedated(read: Weeks, served: Weeks, mayBeMisdated: boolean): boolean {
  const changes = entriesOf(addWeeks(served, read, -1));
  const counted = changes.filter(([week, rows]) => rows > 0 || week === UNDATED || mayBeMisdated);
  return rowsIn(Object.fromEntries(counted)) <= 0;
}

/** The newest doubted weeks, as many as fit a page. */
export function doubtedRange({ read, doubted }: RowCounts, pageSize: number): Range | null {
  const weeks = entriesOf(doubted)
    .map(([one]) => one)
    .filter((one) => one !== UNDATED)
    .sort((a, b) => b - a);
  const [to] = weeks;
  if (to === undefined) return null;
  const served = { ...read, ...doubted };
  return { from: weeks.findLast((from) => rowsIn(served, { from, to }) <= pageSize * PAGE_FILL) ?? to, to };
}

/** The list's dated rows in ranges of about a page, newest first. Together they cover every date. */
export function rangesOf({ read, doubted }: RowCounts, pageSize: number): Range[] {
  const weeks = entriesOf({ ...read, ...doubted })
    .filter(([week, rows]) => week !== UNDATED && rows > 0)
    .sort(([a], [b]) => b - a);
  const most = Math.max(pageSize * PAGE_FILL, (2 * rowsIn(read)) / MOST_RANGES);
  const ranges: Range[] = [];
  let to: number | null = null;
  let filled = 0;
  for (const [week, rows] of weeks) {
    if (filled > 0 && filled + rows > most) {
      ranges.push({ from: week + 1, to });
      [to, filled] = [week, 0];
    }
    filled += rows;
  }
  return [...ranges, { from: 0, to }];
}

/** Two ranges that cover every date, with about as many rows in each. None if one week has all the rows. */
export function halvesOf(weeks: Weeks): Range[] {
  const dated = entriesOf(weeks)
    .filter(([week, rows]) => week !== UNDATED && rows > 0)
    .map(([week]) => week)
    .sort((a, b) => a - b);
  const half = rowsIn(weeks, { from: 0, to: null }) / 2;
  const from =
    dated.slice(1).find((week) => rowsIn(weeks, { from: 0, to: week - 1 }) >= half) ?? dated.slice(1).at(-1);
  return from === undefined
    ? []
    : [
        { from: 0, to: from - 1 },
        { from, to: null },
      ];
}
