import type { Database } from '../../db/database.ts';

// The months that each channel needs no further report for, with when that was settled.

/** Oldest first. */
export function reportedMonths(db: Database, channel: string): Map<string, number> {
  return new Map(
    db
      .sql<[string, number]>('SELECT month, at FROM reported_months WHERE channel = ? ORDER BY month')
      .raw()
      .all(channel),
  );
}

export function addReportedMonth(db: Database, channel: string, month: string, now: number): void {
  db.sql('REPLACE INTO reported_months VALUES (?, ?, ?)').run(channel, month, now);
}

export function forgetReportedMonths(db: Database, channel: string): void {
  db.sql('DELETE FROM reported_months WHERE channel = ?').run(channel);
}
