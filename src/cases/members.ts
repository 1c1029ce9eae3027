import type { Database } from '../db/database.ts';
import { COUNT_CONDITIONS, type CountFilter, type FindingFilter, whereClause } from '../findings/filter.ts';
import type { Severity } from '../findings/finding.ts';
import type { FindingRow, StoredFinding } from '../findings/row.ts';
import { FINDING_COLUMNS, fromFindingRow, severityAt } from '../findings/row.ts';
import { CASE_COUNTS } from '../findings/status.ts';

// Reads and counts the findings of a case.

export const FINDINGS_SHOWN = 10;

export interface CaseSize {
  caseId: number;
  severity: Severity;
  count: number;
}

/** Each case with a matching finding, worst first. It scans those findings, so bound them by `seq`. */
export function caseSizes(db: Database, filter: FindingFilter): CaseSize[] {
  const { where, values } = whereClause(filter);
  const select = db.sql<Omit<CaseSize, 'severity'> & { severity: number }>(`
    SELECT case_id AS caseId, max(severity) AS severity, count(*) AS count
    FROM findings NOT INDEXED WHERE ${where} GROUP BY 1 ORDER BY 2 DESC, min(seq)
  `);
  return select.all(values).map((row) => ({ ...row, severity: severityAt(row.severity) }));
}

/** The worst that match, company logins first. */
export function worstFindings(
  db: Database,
  filter: FindingFilter & { caseId: number },
  limit = FINDINGS_SHOWN,
): StoredFinding[] {
  const { where, values } = whereClause(filter);
  const select = db.sql<FindingRow>(`
    SELECT ${FINDING_COLUMNS} FROM findings INDEXED BY findings_by_case
    WHERE ${where} ORDER BY severity DESC, company_login DESC, seq DESC LIMIT :limit
  `);
  return select.all({ ...values, limit }).map(fromFindingRow);
}

/** How many of a case's findings match. It reads the running counts, and no finding. */
export function countMembers(db: Database, filter: CountFilter & { caseId: number }): number {
  const { where, values } = whereClause(filter, COUNT_CONDITIONS);
  return (
    db.sql<{ count: number }>(`SELECT total(count) AS count FROM ${CASE_COUNTS} WHERE ${where}`).get(values)
      ?.count ?? 0
  );
}

/** It reads every finding that matches. `newSubjects` are those that no earlier finding on their domain names. */
export function measureMembers(
  db: Database,
  filter: FindingFilter & { caseId: number },
): { count: number; subjects: number; newSubjects: number } {
  const { where, values } = whereClause(filter);
  const select = db.sql<{ count: number; subjects: number; newSubjects: number }>(`
    WITH subjects AS MATERIALIZED (
      SELECT account, domain, count(*) AS count, min(seq) AS first_seq, max(baseline) AS baseline
      FROM findings INDEXED BY findings_by_case WHERE ${where} GROUP BY 1
    )
    SELECT total(count) AS count, count(*) AS subjects, total(CASE WHEN baseline THEN 0 ELSE NOT EXISTS (
      SELECT 1 FROM findings AS earlier INDEXED BY findings_by_account
      WHERE earlier.account = subjects.account AND earlier.domain = subjects.domain
        AND earlier.seq < (SELECT min(first_seq) FROM subjects)
    ) END) AS newSubjects
    FROM subjects
  `);
  return select.get(values) ?? { count: 0, subjects: 0, newSubjects: 0 };
}

/** The ids of history cases that are open: infections first, then the worst and most recent. Those whose accounts are all safe come last. */
export function worstOfHistory(db: Database, filter: CountFilter, limit: number): number[] {
  const { where, values } = whereClause({ ...filter, baseline: true, statuses: ['open'] }, COUNT_CONDITIONS);
  return db
    .sql<number>(`
      SELECT case_id FROM ${CASE_COUNTS} AS counts WHERE ${where} GROUP BY 1
      ORDER BY coalesce((SELECT max(state = 'exposed') FROM case_account_totals WHERE case_id = counts.case_id), 1) DESC,
        kind = 'stealer' DESC, max(severity) DESC,
        (SELECT occurred_at FROM cases JOIN findings ON seq = first_seq WHERE cases.id = counts.case_id) DESC LIMIT :limit
    `)
    .pluck()
    .all({ ...values, limit });
}
