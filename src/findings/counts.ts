import type { Database } from '../db/database.ts';
import { type FindingFilter, ORGANISATION_OF_CASE, oneOf, whereClause } from './filter.ts';
import { CASE_COUNTS, FINDING_MARK } from './status.ts';

// Every write to the running counts of findings: `case_counts`, `totals` and `daily_counts`. Call these inside `write`.

export const ADD_TO_COUNT = 'ON CONFLICT DO UPDATE SET count = count + excluded.count';
const OF_CASES = oneOf('case_id', 'caseIds');

/** Counts the findings after this `seq`, which are in these cases. Call it once the cases are stored. */
export function countNewFindings(db: Database, afterSeq: number, caseIds: number[]): void {
  recountingCases(db, caseIds, () => addToCaseCounts(db, { afterSeq }, 1));
  db.sql(`
    INSERT INTO daily_counts
    SELECT date(first_seen_at / 1000, 'unixepoch'), ${ORGANISATION_OF_CASE}, domain, count(*)
    FROM findings WHERE seq > ? AND NOT baseline AND NOT ignored GROUP BY 1, 2, 3 ${ADD_TO_COUNT}
  `).run(afterSeq);
}

/** Keeps the counts right while `change` rewrites, marks or deletes some of the findings that match. */
export function recounting<Result>(db: Database, filter: FindingFilter, change: () => Result): Result {
  const caseIds = filter.caseId === undefined ? caseIdsOf(db, filter) : [filter.caseId];
  return recountingCases(db, caseIds, () => {
    addToCaseCounts(db, filter, -1);
    const result = change();
    addToCaseCounts(db, filter, 1);
    db.sql(`DELETE FROM case_counts WHERE count = 0 AND ${OF_CASES}`).run({
      caseIds: JSON.stringify(caseIds),
    });
    return result;
  });
}

/** Keeps the totals right while `change` alters the status or the counts of these cases. It reads no finding. */
export function recountingCases<Result>(db: Database, caseIds: number[], change: () => Result): Result {
  const add = db.sql(`
    INSERT INTO totals SELECT organisation, domain, kind, severity, status, baseline, :sign * sum(count)
    FROM ${CASE_COUNTS} WHERE ${OF_CASES} GROUP BY 1, 2, 3, 4, 5, 6 ${ADD_TO_COUNT}
  `);
  const values = { caseIds: JSON.stringify(caseIds) };
  add.run({ ...values, sign: -1 });
  const result = change();
  add.run({ ...values, sign: 1 });
  return result;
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

function addToCaseCounts(db: Database, filter: FindingFilter, sign: 1 | -1): void {
  const { where, values } = whereClause(filter);
  db.sql(`
    INSERT INTO case_counts SELECT case_id, domain, severity, ${FINDING_MARK}, reasons, ${sign} * count(*)
    FROM findings WHERE ${where} GROUP BY 1, 2, 3, 4, 5 ${ADD_TO_COUNT}
  `).run(values);
}

function caseIdsOf(db: Database, filter: FindingFilter): number[] {
  const { where, values } = whereClause(filter);
  return [...new Set(db.sql<number>(`SELECT case_id FROM findings WHERE ${where}`).pluck().all(values))];
}

/** Call it once the domain's findings are gone. */
export function removeCounts(db: Database, domain: string): void {
  for (const table of ['totals', 'daily_counts']) db.sql(`DELETE FROM ${table} WHERE domain = ?`).run(domain);
}
