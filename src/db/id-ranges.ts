import type { Database } from './database.ts';

export type NumberedTable = 'cases' | 'events' | 'findings';

/** Row ids above `after`, and up to `through`. */
export interface IdRange {
  after: number;
  through: number;
}

/** A range's oldest or newest `rows` rows, and the rest. It counts rows, since a restore leaves a gap in the ids. */
export function splitIdRange(
  db: Database,
  table: NumberedTable,
  range: IdRange,
  start: 'oldest' | 'newest',
  rows: number,
): [IdRange, IdRange] {
  const isOldest = start === 'oldest';
  const edge =
    db
      .sql<number>(`
        SELECT rowid FROM ${table} WHERE rowid > :after AND rowid <= :through
        ORDER BY rowid ${isOldest ? 'ASC' : 'DESC'} LIMIT 1 OFFSET :skipped
      `)
      .pluck()
      .get({ ...range, skipped: isOldest ? rows - 1 : rows }) ?? (isOldest ? range.through : range.after);
  const [older, newer] = [
    { ...range, through: edge },
    { ...range, after: edge },
  ];
  return isOldest ? [older, newer] : [newer, older];
}
