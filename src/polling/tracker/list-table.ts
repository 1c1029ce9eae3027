import type { Database } from '../../db/database.ts';
import type { SourceName } from '../../findings/finding.ts';
import { targetAt, targetKey } from '../../targets/target.ts';
import { NO_TALLY, type RowTally } from './list.ts';
import { NO_ROWS, type RowCounts, rowsIn } from './row-counts.ts';
import type { ListKey } from './stream.ts';

// What the streams of one list share: how many of its rows have been read.

const TALLY = 'rows, unreadable, unreadable_grew_at AS unreadableGrewAt';
const ONE = 'FROM lists WHERE source = ? AND domain = ?';

/** The columns `source` and `domain`, which holds any target's key. */
export function keyColumns({ source, target }: ListKey): [SourceName, string] {
  return [source, targetKey(target)];
}

export function listTallies(db: Database) {
  return db
    .sql<RowTally & { source: SourceName; domain: string }>(`SELECT source, domain, ${TALLY} FROM lists`)
    .all()
    .map(({ domain, ...tally }) => ({ ...tally, target: targetAt(domain) }));
}

export function listTally(db: Database, key: ListKey): RowTally {
  return db.sql<RowTally>(`SELECT ${TALLY} ${ONE}`).get(...keyColumns(key)) ?? NO_TALLY;
}

export function listCounts(db: Database, key: ListKey): RowCounts {
  const row = db.sql<{ weeks: string }>(`SELECT weeks ${ONE}`).get(...keyColumns(key));
  return { ...NO_ROWS, ...(row && JSON.parse(row.weeks)) };
}

export function saveListCounts(db: Database, key: ListKey, counts: RowCounts): void {
  db.sql(`
    INSERT INTO lists (source, domain, rows, weeks) VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET rows = excluded.rows, weeks = excluded.weeks
  `).run(...keyColumns(key), rowsIn({ ...counts.read, ...counts.doubted }), JSON.stringify(counts));
}

export function saveUnreadable(db: Database, key: ListKey, unreadable: number, grewAt: number): void {
  db.sql(`
    INSERT INTO lists (source, domain, unreadable, unreadable_grew_at) VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET unreadable = excluded.unreadable, unreadable_grew_at = excluded.unreadable_grew_at
  `).run(...keyColumns(key), unreadable, grewAt);
}

export function removeList(db: Database, key: ListKey): void {
  db.sql(`DELETE ${ONE}`).run(...keyColumns(key));
}
