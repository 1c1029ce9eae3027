import type { Database } from '../db/database.ts';
import { moveFindingCounts } from '../findings/counts.ts';
import type { Tenure } from '../targets/moves.ts';
import { moveCases } from './table.ts';

/** Those with an organisation's key, besides the cases and the counts. */
const TABLES = ['events', 'case_log', 'alert_log', 'repeats', 'tenures'];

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
  moveCases(db, from, to);
  moveFindingCounts(db, from, to);
}

/** Answers the organisations that have had no other domain. */
export function forgetTenures(db: Database, domain: string): string[] {
  const keys = db
    .sql<string>('DELETE FROM tenures WHERE domain = ? RETURNING organisation')
    .pluck()
    .all(domain);
  return keys.filter((key) => !db.sql('SELECT 1 FROM tenures WHERE organisation = ?').get(key));
}
