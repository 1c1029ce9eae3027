import type { Database } from '../db/database.ts';
import type { Tenure } from '../targets/moves.ts';

/** Triggers move a case's events and the counts of cases along with it. */
const TABLES = ['cases', 'case_log', 'alert_log', 'repeats', 'tenures'];
/** With the other columns of each one's key. */
const COUNTS = { totals: 'domain, kind, severity, status, baseline', daily_counts: 'day, domain' };

/** Whose each domain has been. */
export function tenuresOf(db: Database): Tenure[] {
  return db
    .sql<Omit<Tenure, 'isWatched'> & { watched: number }>(
      'SELECT domain, organisation, since, until, watched FROM tenures ORDER BY rowid',
    )
    .all()
    .map(({ watched, ...tenure }) => ({ ...tenure, isWatched: watched === 1 }));
}

/** @param owners the key of each watched domain's organisation. A domain's first tenure covers all its past. */
export function recordTenures(
  db: Database,
  owners: [domain: string, organisation: string][],
  now: number,
): void {
  db.sql('UPDATE tenures SET watched = 0').run();
  for (const [domain, organisation] of owners) {
    const values = { domain, organisation, now };
    const { changes: ended } = db
      .sql(`
        UPDATE tenures SET until = :now WHERE domain = :domain AND until IS NULL AND organisation <> :organisation
      `)
      .run(values);
    db.sql('INSERT INTO tenures VALUES (?, ?, ?, NULL, 1) ON CONFLICT DO UPDATE SET watched = 1').run(
      domain,
      organisation,
      ended > 0 ? now : 0,
    );
  }
}

export function moveOrganisation(db: Database, from: string, to: string): void {
  for (const table of TABLES)
    db.sql(`UPDATE ${table} SET organisation = ? WHERE organisation = ?`).run(to, from);
  for (const [table, key] of Object.entries(COUNTS)) {
    db.sql(`
      INSERT INTO ${table} (organisation, ${key}, count) SELECT ?, ${key}, count FROM ${table} WHERE organisation = ?
      ON CONFLICT DO UPDATE SET count = count + excluded.count
    `).run(to, from);
    db.sql(`DELETE FROM ${table} WHERE organisation = ?`).run(from);
  }
}

/** Answers the organisations that have had no other domain. */
export function forgetTenures(db: Database, domain: string): string[] {
  const keys = db
    .sql<string>('DELETE FROM tenures WHERE domain = ? RETURNING organisation')
    .pluck()
    .all(domain);
  return keys.filter((key) => !db.sql('SELECT 1 FROM tenures WHERE organisation = ?').get(key));
}
