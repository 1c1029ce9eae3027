import type { Database } from '../db/database.ts';
import { moveFindingCounts } from '../findings/counts.ts';
import { ERASED } from '../findings/eraser.ts';
import { isClosed } from '../findings/finding.ts';
import { EVERYBODY, type Reader, within } from '../targets/actor.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { movesOf, type Tenure } from '../targets/moves.ts';
import type { CaseContext, CaseSettings } from './context.ts';
import type { CaseFilter } from './filter.ts';
import { moveCases } from './table.ts';

/** The tables that hold an organisation's key, besides `cases` and the counts. */
const TABLES = ['events', 'case_log', 'tenures'];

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
function recordTenures(db: Database, owners: [domain: string, organisation: string][], now: number): void {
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

/** Is called after an organisation's cases have got another key. */
type Moved = (from: string, to: string) => void;

function moveOrganisation(db: Database, from: string, to: string, moved: Moved): void {
  for (const table of TABLES)
    db.sql(`UPDATE ${table} SET organisation = ? WHERE organisation = ?`).run(to, from);
  moveCases(db, from, to);
  moveFindingCounts(db, from, to);
  moved(from, to);
}

/** The keys that are left with nothing when this domain is forgotten: its own name, and those that have had no other. */
function organisationsOnlyOf(db: Database, domain: string): string[] {
  const select = db.sql<string>('SELECT organisation FROM tenures GROUP BY 1 HAVING min(domain = ?)');
  return [...new Set([domain, ...select.pluck().all(domain)])];
}

/** Moves the cases of the organisations that were renamed or taken in. Call it inside `write`. */
export function followOrganisations({ db, settings, clock }: CaseContext, moved: Moved): void {
  const domains = [...settings.domains.values()];
  for (const [from, to] of movesOf(tenuresOf(db), domains)) moveOrganisation(db, from, to, moved);
  recordTenures(
    db,
    domains.map((domain) => [domain.name, organisationKeyOf(domain)]),
    clock.now(),
  );
}

/** An organisation that had only this domain loses its key too. Call it inside `write`. */
export function forgetOrganisationsOf({ db }: CaseContext, domain: string, moved: Moved): void {
  const keys = organisationsOnlyOf(db, domain);
  db.sql('DELETE FROM tenures WHERE domain = ?').run(domain);
  for (const key of keys) moveOrganisation(db, key, ERASED, moved);
}

/** Call it inside `write`, once its cases are gone. */
export function forgetOrganisation(db: Database, key: string, moved: Moved): void {
  db.sql('DELETE FROM tenures WHERE organisation = ?').run(key);
  moveOrganisation(db, key, ERASED, moved);
}

/**
 * The reader, without the organisations that have left the config: their cases are kept, but are nobody's work.
 * A command's config may differ from the worker's, so an organisation has left only if neither has it.
 */
export function withoutLeft<One extends Reader>({ db, settings }: CaseContext, reader: One): One {
  if (reader.organisations) return reader;
  const current = new Set([
    ...db.sql<string>('SELECT organisation FROM tenures WHERE watched').pluck().all(),
    ...[...settings.domains.values()].map(organisationKeyOf),
  ]);
  const stored = db.sql<string>(
    'SELECT organisation FROM case_totals UNION SELECT organisation FROM account_totals',
  );
  const hasLeft =
    current.size > 0 &&
    stored
      .pluck()
      .all()
      .some((key) => !current.has(key));
  return hasLeft ? { ...reader, organisations: [...current] } : reader;
}

/** A filter for unfinished work leaves out the organisations that have left, unless it names whose cases it wants. */
export function asWork(context: CaseContext, filter: CaseFilter): CaseFilter {
  const { statuses, overdueAt, organisations, domains, caseId } = filter;
  const isWork = overdueAt !== undefined || statuses?.some(isClosed) === false;
  return isWork && !organisations && !domains && caseId === undefined
    ? within(withoutLeft(context, EVERYBODY), filter)
    : filter;
}

/** The first of an organisation's watched domains. Nothing if it has left the config. */
export function domainIn({ domains }: CaseSettings, organisation: string): WatchedDomain | undefined {
  return [...domains.values()].find((domain) => organisationKeyOf(domain) === organisation);
}
