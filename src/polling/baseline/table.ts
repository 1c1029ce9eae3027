import type { Database } from '../../db/database.ts';
import type { SourceName } from '../../findings/finding.ts';

/** Each watched thing has a baseline of its own, even where several share a list. */
export interface BaselineKey {
  source: SourceName;
  domain: string;
  /** Its `targetKey`. */
  target: string;
}

export interface BaselineKey {
  source: SourceName;
  domain: string;
}

export interface Baseline extends BaselineKey {
  startedAt: number;
  endedAt: number | null;
  /** A summary has covered it as it now stands, ended or not. */
  summarised: 0 | 1;
  /** When it was first found missing from the config, if it still is. */
  leftAt: number | null;
}

const ONE = 'source = :source AND domain = :domain AND target = :target';
const COLUMNS =
  'source, domain, target, started_at AS startedAt, ended_at AS endedAt, summarised, left_at AS leftAt';

export function createBaselines({ sql }: Database) {
  return {
    /** False if it had begun before. */
    begin(key: BaselineKey, now: number): boolean {
      const insert = sql(
        'INSERT OR IGNORE INTO baselines (source, domain, target, started_at) VALUES (:source, :domain, :target, :now)',
      );
      return insert.run({ ...key, now }).changes > 0;
    },

    get: (key: BaselineKey) => sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE ${ONE}`).get(key),

    all: () => sql<Baseline>(`SELECT ${COLUMNS} FROM baselines`).all(),

    /** The first that `accept` takes, of those that have neither ended nor been summarised. */
    firstOpen(accept: (baseline: Baseline) => boolean): Baseline | undefined {
      const open = sql<Baseline>(
        `SELECT ${COLUMNS} FROM baselines WHERE ended_at IS NULL AND NOT summarised`,
      );
      for (const baseline of open.iterate()) if (accept(baseline)) return baseline;
      return undefined;
    },

    lastEndedAt: (): number | null =>
      sql<{ at: number | null }>('SELECT max(ended_at) AS at FROM baselines WHERE NOT summarised').get()
        ?.at ?? null,

    unsummarised: () => sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE NOT summarised`).all(),

    end(key: BaselineKey, now: number): void {
      sql(`UPDATE baselines SET ended_at = :now, summarised = 0 WHERE ${ONE}`).run({ ...key, now });
    },

    /** One that the vendor refuses has not really begun, so what it will count as history grows. */
    postpone(key: BaselineKey, now: number): void {
      sql(`UPDATE baselines SET started_at = :now WHERE ${ONE}`).run({ ...key, now });
    },

    /** Those that ended at `since` or later have not ended after all. */
    reopen(since: number): void {
      sql('UPDATE baselines SET ended_at = NULL, summarised = 0 WHERE ended_at >= ?').run(since);
    },

    setLeftAt(key: BaselineKey, leftAt: number | null): void {
      sql(`UPDATE baselines SET left_at = :leftAt WHERE ${ONE}`).run({ ...key, leftAt });
    },

    remove(key: BaselineKey): void {
      sql(`DELETE FROM baselines WHERE ${ONE}`).run(key);
    },

    markSummarised(key: BaselineKey): void {
      sql(`UPDATE baselines SET summarised = 1 WHERE ${ONE}`).run(key);
    },
  };
}
