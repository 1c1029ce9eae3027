import type { Database } from '../db/database.ts';
import { type FindingFilter, ORGANISATION_OF_CASE, whereClause } from './filter.ts';
import { CASE_COUNTS, FINDING_MARK, FINDING_STATUS } from './status.ts';

// Every write to the running counts of findings: `case_counts`, `totals` and `daily_counts`. Call these inside `write`.

export const ADD_TO_COUNT = 'ON CONFLICT DO UPDATE SET count = count + excluded.count';

/** Counts the findings after this `seq`. Call it once their cases are stored. */
export function countNewFindings(db: Database, afterSeq: number): void {
  countFindings(db, { afterSeq }, 1);
  db.sql(`
    INSERT INTO daily_counts
    SELECT date(first_seen_at / 1000, 'unixepoch'), ${ORGANISATION_OF_CASE}, domain, count(*)
    FROM findings WHERE seq > ? AND NOT baseline AND NOT ignored GROUP BY 1, 2, 3 ${ADD_TO_COUNT}
  `).run(afterSeq);
}

/** Keeps the counts right while `change` rewrites, marks or deletes some of the findings that match. */
export function recounting<Result>(db: Database, filter: FindingFilter, change: () => Result): Result {
  countFindings(db, filter, -1);
  const { where, values } = whereClause(filter);
  db.sql(`
    DELETE FROM case_counts WHERE count = 0 AND case_id IN (SELECT case_id FROM findings WHERE ${where})
  `).run(values);
  const result = change();
  countFindings(db, filter, 1);
  return result;
}

/** Keeps the totals right while `change` gives a case another status. It reads none of the case's findings. */
export function recountingCase(db: Database, caseId: number, change: () => void): void {
  const add = db.sql(`
    INSERT INTO totals SELECT organisation, domain, kind, severity, status, baseline, ? * sum(count)
    FROM ${CASE_COUNTS} WHERE case_id = ? GROUP BY domain, severity, status ${ADD_TO_COUNT}
  `);
  add.run(-1, caseId);
  change();
  add.run(1, caseId);
}

export function pruneCounts(db: Database, beforeDay: string): void {
  db.sql('DELETE FROM daily_counts WHERE day < ?').run(beforeDay);
  db.sql('DELETE FROM totals WHERE count = 0').run();
}

/** Adds one organisation's rows in a table of counts to another's. `key` is the rest of the table's key. */
export function moveCounts(db: Database, table: string, key: string, from: string, to: string): void {
  db.sql(`
    INSERT INTO ${table} (organisation, ${key}, count)
    SELECT ?, ${key}, count FROM ${table} WHERE organisation = ? ${ADD_TO_COUNT}
  `).run(to, from);
  db.sql(`DELETE FROM ${table} WHERE organisation = ?`).run(from);
}

export function moveFindingCounts(db: Database, from: string, to: string): void {
  moveCounts(db, 'totals', 'domain, kind, severity, status, baseline', from, to);
  moveCounts(db, 'daily_counts', 'day, domain', from, to);
}

function countFindings(db: Database, filter: FindingFilter, sign: 1 | -1): void {
  const { where, values } = whereClause(filter);
  db.sql(`
    INSERT INTO case_counts SELECT case_id, domain, severity, ${FINDING_MARK}, reasons, ${sign} * count(*)
    FROM findings WHERE ${where} GROUP BY 1, 2, 3, 4, 5 ${ADD_TO_COUNT}
  `).run(values);
  db.sql(`
    INSERT INTO totals
    SELECT ${ORGANISATION_OF_CASE}, domain, kind, severity, ${FINDING_STATUS}, baseline, ${sign} * count(*)
    FROM findings WHERE ${where} GROUP BY 1, 2, 3, 4, 5, 6 ${ADD_TO_COUNT}
  `).run(values);
}

/** Call it once the domain's findings are gone. */
export function removeCounts(db: Database, domain: string): void {
  for (const table of ['totals', 'daily_counts']) db.sql(`DELETE FROM ${table} WHERE domain = ?`).run(domain);
}
