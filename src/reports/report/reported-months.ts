import type { Database } from '../../db/database.ts';

/** The months that each channel needs no further report for, with when that was settled. */
export function createReportedMonths({ sql }: Database) {
  return {
    /** Oldest first. */
    of: (channel: string): Map<string, number> =>
      new Map(
        sql<[string, number]>('SELECT month, at FROM reported_months WHERE channel = ? ORDER BY month')
          .raw()
          .all(channel),
      ),

    add(channel: string, month: string, now: number): void {
      sql('REPLACE INTO reported_months VALUES (?, ?, ?)').run(channel, month, now);
    },

    remove(channel: string): void {
      sql('DELETE FROM reported_months WHERE channel = ?').run(channel);
    },
  };
}
