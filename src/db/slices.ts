import type { Database } from './database.ts';

const ROWS_PER_SLICE = 2000;

type NumberedTable = 'cases' | 'events' | 'findings';

/** Row ids above `after`, and up to `through`. */
export interface IdRange {
  after: number;
  through: number;
}

/** For a query that runs in the worker's own process. */
export interface Reading {
  db: Database;
  /** Lets polls and deliveries go on. It rejects when the listener closes. */
  pause(): Promise<void>;
}

/** Up to `limit` rows that no index leads to. A scan of them all at once would hold up an alert. */
export async function inSlices<Row>(
  { db, pause }: Reading,
  table: NumberedTable,
  whole: IdRange,
  start: 'oldest' | 'newest',
  limit: number,
  read: (slice: IdRange, limit: number) => Row[],
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let rest = whole; rest.after < rest.through && rows.length < limit; ) {
    if (rest !== whole) await pause();
    const [slice, left] = firstSlice(db, table, rest, start);
    rest = left;
    rows.push(...read(slice, limit - rows.length));
  }
  return rows;
}

/** A range's oldest or newest slice, and the rest. It counts rows, since a restore leaves a gap in the ids. */
function firstSlice(
  db: Database,
  table: NumberedTable,
  range: IdRange,
  start: 'oldest' | 'newest',
): [IdRange, IdRange] {
  const isOldest = start === 'oldest';
  const edge =
    db
      .sql<number>(`
        SELECT rowid FROM ${table} WHERE rowid > :after AND rowid <= :through
        ORDER BY rowid ${isOldest ? 'ASC' : 'DESC'} LIMIT 1 OFFSET :skipped
      `)
      .pluck()
      .get({ ...range, skipped: isOldest ? ROWS_PER_SLICE - 1 : ROWS_PER_SLICE }) ??
    (isOldest ? range.through : range.after);
  const [older, newer] = [
    { ...range, through: edge },
    { ...range, after: edge },
  ];
  return isOldest ? [older, newer] : [newer, older];
}

/** `next` is what to go on from, or null at the end. */
export interface Page<Item, Next = number> {
  items: Item[];
  next: Next | null;
}

/** @param rows one more than `limit`, if there are more */
export function pageOf<Row, Next>(rows: Row[], limit: number, placeOf: (row: Row) => Next): Page<Row, Next> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last !== undefined ? placeOf(last) : null };
}
