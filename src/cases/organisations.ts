import type { Database } from '../db/database.ts';
import type { Tenure } from '../targets/moves.ts';

/** Triggers move a case's events and the counts of cases along with it. */
const TABLES = ['cases', 'case_log', 'alert_log', 'repeats', 'tenures'];
/** With the other columns of each one's key. */
const COUNTS = { totals: 'domain, kind, severity, status, baseline', daily_counts: 'day, domain' };

/** Whose each domain has been, and the moving of all that an organisation has. */
export function createOrganisations({ sql }: Database) {
  return {
    tenures: (): Tenure[] =>
      sql<Omit<Tenure, 'isWatched'> & { watched: number }>(
        'SELECT domain, organisation, since, until, watched FROM tenures ORDER BY rowid',
      )
        .all()
        .map(({ watched, ...tenure }) => ({ ...tenure, isWatched: watched === 1 })),

    /** @param owners the key of each watched domain's organisation. A domain's first tenure covers all its past. */
    record(owners: [domain: string, organisation: string][], now: number): void {
      sql('UPDATE tenures SET watched = 0').run();
      for (const [domain, organisation] of owners) {
        const values = { domain, organisation, now };
        const { changes: ended } = sql(`
          UPDATE tenures SET until = :now WHERE domain = :domain AND until IS NULL AND organisation <> :organisation
        `).run(values);
        sql('INSERT INTO tenures VALUES (?, ?, ?, NULL, 1) ON CONFLICT DO UPDATE SET watched = 1').run(
          domain,
          organisation,
          ended > 0 ? now : 0,
        );
      }
    },

    move(from: string, to: string): void {
      for (const table of TABLES)
        sql(`UPDATE ${table} SET organisation = ? WHERE organisation = ?`).run(to, from);
      for (const [table, key] of Object.entries(COUNTS)) {
        sql(`
          INSERT INTO ${table} (organisation, ${key}, count) SELECT ?, ${key}, count FROM ${table} WHERE organisation = ?
          ON CONFLICT DO UPDATE SET count = count + excluded.count
        `).run(to, from);
        sql(`DELETE FROM ${table} WHERE organisation = ?`).run(from);
      }
    },

    /** Answers the organisations that have had no other domain. */
    forget(domain: string): string[] {
      const keys = sql<string>('DELETE FROM tenures WHERE domain = ? RETURNING organisation')
        .pluck()
        .all(domain);
      return keys.filter((key) => !sql('SELECT 1 FROM tenures WHERE organisation = ?').get(key));
    },
  };
}
