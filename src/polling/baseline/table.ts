import type { Database } from '../../db/database.ts';
import type { SourceName } from '../../findings/finding.ts';

/** Each watched thing has a baseline of its own, even where several share a list. */
export interface BaselineKey {
  source: SourceName;
  domain: string;
  /** Its `targetKey`. */
  target: string;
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

/** False if it had begun before. */
export function beginBaseline(db: Database, key: BaselineKey, now: number): boolean {
  const insert = db.sql(
    'INSERT OR IGNORE INTO baselines (source, domain, target, started_at) VALUES (:source, :domain, :target, :now)',
  );
  return insert.run({ ...key, now }).changes > 0;
}

export function getBaseline(db: Database, key: BaselineKey): Baseline | undefined {
  return db.sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE ${ONE}`).get(key);
}

export function allBaselines(db: Database): Baseline[] {
  return db.sql<Baseline>(`SELECT ${COLUMNS} FROM baselines`).all();
}

/** The first that `accept` takes, of those that have neither ended nor been summarised. */
export function firstOpenBaseline(
  db: Database,
  accept: (baseline: Baseline) => boolean,
): Baseline | undefined {
  const open = db.sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE ended_at IS NULL AND NOT summarised`);
  for (const baseline of open.iterate()) if (accept(baseline)) return baseline;
  return undefined;
}

export function lastBaselineEndedAt(db: Database): number | null {
  return (
    db.sql<{ at: number | null }>('SELECT max(ended_at) AS at FROM baselines WHERE NOT summarised').get()
      ?.at ?? null
  );
}

export function hasBaselineEnded(db: Database, after: number, through: number): boolean {
  return (
    db.sql('SELECT 1 FROM baselines WHERE ended_at > ? AND ended_at <= ?').get(after, through) !== undefined
  );
}

export function unsummarisedBaselines(db: Database): Baseline[] {
  return db.sql<Baseline>(`SELECT ${COLUMNS} FROM baselines WHERE NOT summarised`).all();
}

export function endBaseline(db: Database, key: BaselineKey, now: number): void {
  db.sql(`UPDATE baselines SET ended_at = :now, summarised = 0 WHERE ${ONE}`).run({ ...key, now });
}

/** One that the vendor refuses has not really begun, so what it will count as history grows. */
export function postponeBaseline(db: Database, key: BaselineKey, now: number): void {
  db.sql(`UPDATE baselines SET started_at = :now WHERE ${ONE}`).run({ ...key, now });
}

/** Those that ended at `since` or later have not ended after all. */
export function reopenBaselines(db: Database, since: number): void {
  db.sql('UPDATE baselines SET ended_at = NULL, summarised = 0 WHERE ended_at >= ?').run(since);
}

export function setBaselineLeftAt(db: Database, key: BaselineKey, leftAt: number | null): void {
  db.sql(`UPDATE baselines SET left_at = :leftAt WHERE ${ONE}`).run({ ...key, leftAt });
}

export function removeBaseline(db: Database, key: BaselineKey): void {
  db.sql(`DELETE FROM baselines WHERE ${ONE}`).run(key);
}

export function markSummarised(db: Database, key: BaselineKey): void {
  db.sql(`UPDATE baselines SET summarised = 1 WHERE ${ONE}`).run(key);
}
