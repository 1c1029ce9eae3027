import type { Database } from '../db/database.ts';

export function createRetention({ sql }: Database) {
  return {
    /** The `seq` of up to `limit` findings first seen before a time, that no channel still waits for. */
    expired(before: number, now: number, limit: number): number[] {
      // Findings arrive in time order, so the first young one ends the search, unless a clock
      // that ran ahead has dated it in the future.
      const firstYoung = sql<{ seq: number }>(
        'SELECT seq FROM findings WHERE first_seen_at BETWEEN ? AND ? ORDER BY seq LIMIT 1',
      );
      const select = sql<number>(`
        SELECT seq FROM findings WHERE seq < ? AND first_seen_at < ?
          AND seq NOT IN (SELECT value FROM items, json_each(items.findings))
        ORDER BY seq LIMIT ?
      `);
      return select.pluck().all(firstYoung.get(before, now)?.seq ?? Number.MAX_SAFE_INTEGER, before, limit);
    },

    markPruned(before: number): void {
      sql(
        'INSERT INTO pruned VALUES (1, ?) ON CONFLICT DO UPDATE SET before = max(before, excluded.before)',
      ).run(before);
    },

    /** Findings from before this time may have been pruned, whatever `retention` is now. */
    prunedBefore: (): number | null => sql<number>('SELECT before FROM pruned').pluck().get() ?? null,

    /** With their notes. Their identities stay. Answers the case of each. */
    removeFindings: (seqs: number[]): number[] =>
      sql<number>('DELETE FROM findings WHERE seq IN (SELECT value FROM json_each(?)) RETURNING case_id')
        .pluck()
        .all(JSON.stringify(seqs)),

    removeCounts(beforeDay: string): void {
      sql('DELETE FROM daily_counts WHERE day < ?').run(beforeDay);
      sql('DELETE FROM totals WHERE count = 0').run();
    },
  };
}
