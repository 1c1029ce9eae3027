import type { StreamKey } from '../core/stream.ts';
import type { Database } from './database.ts';

/** Unlike a stream's, its `domain` is always one watched domain. */
export interface Baseline extends StreamKey {
  startedAt: number;
  endedAt: number | null;
  /** A summary has covered it as it now stands, ended or not. */
  summarised: 0 | 1;
}

const COLUMNS = 'source, domain, started_at AS startedAt, ended_at AS endedAt, summarised';

export function createBaselines({ sql }: Database) {
  return {
    /** False if it had begun before. */
    begin({ source, domain }: StreamKey, now: number): boolean {
      const insert = sql('INSERT OR IGNORE INTO baselines (source, domain, started_at) VALUES (?, ?, ?)');
      return insert.run(source, domain, now).changes > 0;
    },

    get: ({ source, domain }: StreamKey) =>
      sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE source = ? AND domain = ?`).get(source, domain),

    unfinished: () => sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE ended_at IS NULL`).all(),

    unsummarised: () => sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE NOT summarised`).all(),

    end({ source, domain }: StreamKey, now: number): void {
      sql('UPDATE baselines SET ended_at = ?, summarised = 0 WHERE source = ? AND domain = ?').run(
        now,
        source,
        domain,
      );
    },

    /** One that the vendor refuses has not really begun, so what it will count as history grows. */
    postpone({ source, domain }: StreamKey, now: number): void {
      sql('UPDATE baselines SET started_at = ? WHERE source = ? AND domain = ?').run(now, source, domain);
    },

    remove({ source, domain }: StreamKey): void {
      sql('DELETE FROM baselines WHERE source = ? AND domain = ?').run(source, domain);
    },

    markSummarised({ source, domain }: StreamKey): void {
      sql('UPDATE baselines SET summarised = 1 WHERE source = ? AND domain = ?').run(source, domain);
    },
  };
}
