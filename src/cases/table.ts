import type { Database } from '../db/database.ts';
import { ADD_TO_COUNT, moveCounts, recountingCases } from '../findings/counts.ts';
import { oneOf } from '../findings/filter.ts';
import { type Severity, severityRank } from '../findings/finding.ts';
import { severityAt } from '../findings/row.ts';
import type { Case } from './case.ts';

export type CaseRow = Omit<Case, 'severity' | 'history' | 'isSelfResolved'> & {
  severity: number;
  history: number;
  isSelfResolved: number;
};

export const CASE_COLUMNS = `cases.id, cases.kind, cases.organisation, first_seq AS firstSeq, history, join_key AS joinKey,
  incident_key AS incidentKey, cases.severity, cases.status, owner, version, opened_at AS openedAt,
  alerted_at AS alertedAt, due_at AS dueAt, overdue_at AS overdueAt, acknowledged_at AS acknowledgedAt,
  closed_at AS closedAt, self_resolved AS isSelfResolved, confirmed_at AS confirmedAt`;

export function fromCaseRow(row: CaseRow): Case {
  return {
    ...row,
    severity: severityAt(row.severity),
    history: row.history === 1,
    isSelfResolved: row.isSelfResolved === 1,
  };
}

function toRow(one: Case): CaseRow {
  return {
    ...one,
    severity: severityRank(one.severity),
    history: Number(one.history),
    isSelfResolved: Number(one.isSelfResolved),
  };
}

const WITH_ID = `SELECT ${CASE_COLUMNS} FROM cases WHERE id = ?`;
const LATEST_WITH_KEY = `SELECT ${CASE_COLUMNS} FROM cases WHERE join_key = ? AND +organisation = ? ORDER BY id DESC LIMIT 1`;
const WAITING =
  "cases INDEXED BY cases_by_deadline WHERE status = 'open' AND due_at IS NOT NULL AND overdue_at IS NULL";

export function getCase(db: Database, id: number): Case | undefined {
  return one(db, WITH_ID, id);
}

/** An organisation's latest with this key. */
export function caseWithJoinKey(db: Database, key: string, organisation: string): Case | undefined {
  return one(db, LATEST_WITH_KEY, key, organisation);
}

/** Ids are never used again, even after a case is removed. */
export function lastCaseId(db: Database): number {
  return db.sql<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'cases'").get()?.seq ?? 0;
}

/** Stores new cases, whose ids follow each other, and on which nobody has acted. */
export function insertCases(db: Database, cases: Case[]): void {
  // Binding by position is quicker than by name, and a baseline opens a case for every few rows.
  const insert = db.sql(
    'INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, NULL, ?, NULL, NULL, ?, ?, NULL)',
  );
  for (const one of cases)
    insert.run(
      one.id,
      one.kind,
      one.organisation,
      one.firstSeq,
      Number(one.history),
      one.joinKey,
      one.incidentKey,
      severityRank(one.severity),
      one.status,
      one.version,
      one.openedAt,
      one.dueAt,
      one.closedAt,
      Number(one.isSelfResolved),
    );
  if (cases[0]) count(db, cases[0].id, 1, cases.length);
}

export function saveCase(db: Database, changed: Case): void {
  const update = db.sql(`
    UPDATE cases SET join_key = :joinKey, severity = :severity, status = :status, owner = :owner,
      version = :version, alerted_at = :alertedAt, due_at = :dueAt, overdue_at = :overdueAt,
      acknowledged_at = :acknowledgedAt, closed_at = :closedAt, self_resolved = :isSelfResolved,
      confirmed_at = :confirmedAt
    WHERE id = :id
  `);
  const save = () => void update.run(toRow(changed));
  const stored = getCase(db, changed.id);
  if (stored?.status === changed.status && stored.severity === changed.severity) save();
  else {
    count(db, changed.id, -1);
    recountingCases(db, [changed.id], save);
    count(db, changed.id, 1);
  }
}

/** Removes a case with its events and marks. Its findings must be gone. */
export function removeCase(db: Database, id: number): void {
  count(db, id, -1);
  db.sql('DELETE FROM cases WHERE id = ?').run(id);
}

export function moveCases(db: Database, from: string, to: string): void {
  db.sql('UPDATE cases SET organisation = ? WHERE organisation = ?').run(to, from);
  moveCounts(db, 'case_totals', 'kind, severity, status, history', from, to);
  moveCounts(db, 'case_days', 'day, severity', from, to);
}

/** Adds `cases` cases from this id on to the running counts of cases, or takes them out. */
function count(db: Database, id: number, sign: 1 | -1, cases = 1): void {
  const values = { id, sign, cases };
  const these = 'cases NOT INDEXED WHERE id >= :id AND id < :id + :cases';
  const day = "date(opened_at / 1000, 'unixepoch')";
  db.sql(`
    INSERT INTO case_totals SELECT organisation, kind, severity, status, history, :sign * count(*)
    FROM ${these} GROUP BY 1, 2, 3, 4, 5 ${ADD_TO_COUNT}
  `).run(values);
  db.sql(`
    INSERT INTO case_days SELECT ${day}, organisation, severity, :sign * count(*)
    FROM ${these} AND NOT history GROUP BY 1, 2, 3 ${ADD_TO_COUNT}
  `).run(values);
  if (sign > 0) return;
  db.sql(
    `DELETE FROM case_totals WHERE count = 0 AND organisation IN (SELECT organisation FROM ${these})`,
  ).run(values);
  db.sql(`
    DELETE FROM case_days WHERE count = 0 AND (day, severity, organisation) IN (SELECT ${day}, severity, organisation FROM ${these})
  `).run(values);
}

/**
 * Open cases that are past their deadline, and not yet recorded as overdue.
 * @param organisations null for all
 */
export function newlyOverdue(
  db: Database,
  now: number,
  limit: number,
  organisations: string[] | null,
): Case[] {
  return db
    .sql<CaseRow>(`
      SELECT ${CASE_COLUMNS} FROM ${WAITING} AND due_at <= :now AND (:keys IS NULL OR ${oneOf('organisation', 'keys')})
      ORDER BY due_at LIMIT +:limit
    `)
    .all({ now, limit, keys: organisations && JSON.stringify(organisations) })
    .map(fromCaseRow);
}

/**
 * Pulls in the deadlines of one severity that lie beyond `latest`. Infinity sets no limit.
 * @param ofEach takes the place of `latest` for these organisations
 */
export function limitDeadlines(
  db: Database,
  severity: Severity,
  latest: number,
  ofEach: Map<string, number>,
): void {
  const earliest = Math.min(latest, ...ofEach.values());
  const own = JSON.stringify(Object.fromEntries(ofEach));
  const values = { earliest, latest, own, severity: severityRank(severity) };
  // JSON has null for Infinity, and no deadline lies beyond null.
  const path = `'$."' || organisation || '"'`;
  const limit = `iif(json_type(:own, ${path}) IS NULL, :latest, :own ->> (${path}))`;
  const beyond = `${WAITING} AND due_at > :earliest AND severity = :severity AND due_at > ${limit}`;
  // Asked first, since even an update that changes nothing waits for the write lock.
  if (db.sql(`SELECT 1 FROM ${beyond}`).get(values))
    db.sql(`UPDATE cases SET due_at = ${limit} WHERE id IN (SELECT id FROM ${beyond})`).run(values);
}

function one(db: Database, select: string, ...values: unknown[]): Case | undefined {
  const row = db.sql<CaseRow>(select).get(...values);
  return row && fromCaseRow(row);
}
