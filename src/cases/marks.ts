import { dotted } from '../base/text/phrases.ts';
import type { Database } from '../db/database.ts';
import { recounting } from '../findings/counts.ts';
import { type FindingFilter, oneOf } from '../findings/filter.ts';
import { isClosed, type Status } from '../findings/finding.ts';
import { lastFindingSeq } from '../findings/seen-set.ts';
import { FINDING_MARK_ID, statusSql } from '../findings/status.ts';
import type { Case } from './case.ts';

// A mark gives a part of a case a status of its own, and covers only what was stored before it.
// Call the functions that change marks inside `write`. Those that add marks return their ids.

export interface TriageEntry {
  at: number;
  /** Null for what the first release recorded. */
  actor: string | null;
  status: Status;
  note: string | null;
}

/** One finding by its `seq`, or an account as `personOf` gives it. */
export type Marked = { finding: number } | { account: string };

const INSERT = `
  INSERT INTO marks (case_id, finding, account, through_seq, status, version, at, actor, note)
  VALUES (:id, :finding, :account, :throughSeq, :status, :version, :at, :actor, :note)
`;

export function coveredBy(caseId: number, marked: Marked): FindingFilter {
  return 'finding' in marked ? { seqs: [marked.finding] } : { accountInCase: [marked.account, caseId] };
}

export function addMark(
  db: Database,
  { id, version }: Case,
  marked: Marked,
  { at, actor, status, note }: TriageEntry,
): number {
  const row = {
    id,
    version,
    finding: null,
    account: null,
    ...marked,
    at,
    actor,
    status,
    note,
    throughSeq: lastFindingSeq(db),
  };
  return recounting(db, coveredBy(id, marked), () => Number(db.sql(INSERT).run(row).lastInsertRowid));
}

/**
 * Marks a closed case's findings up to a `seq` with its status, so that they keep that when the case gets another.
 * A case that resolved itself holds no decision to keep.
 */
export function keepClosed(
  db: Database,
  { id, version, status, closedAt, isSelfResolved }: Case,
  throughSeq: number,
): number[] {
  if (isSelfResolved) return [];
  const row = {
    id,
    version,
    status,
    throughSeq,
    at: closedAt,
    finding: null,
    account: null,
    actor: null,
    note: null,
  };
  return [recounting(db, { caseId: id, throughSeq }, () => Number(db.sql(INSERT).run(row).lastInsertRowid))];
}

/** Takes back each of these marks that is in force, and brings back each that is not. */
export function toggleMarks(db: Database, caseId: number, ids: number[]): void {
  if (ids.length === 0) return;
  const toggle = db.sql(`UPDATE marks SET undone = NOT undone WHERE ${oneOf('id', 'ids')}`);
  recounting(db, { caseId }, () => toggle.run({ ids: JSON.stringify(ids) }));
}

/** The marks of a case's latest decision that is not undone, if they can have closed it. An account's closes no infection. */
export function closingMarks(db: Database, caseId: number): number[] {
  return db
    .sql<number>(`
      WITH standing AS (SELECT id, version, account FROM marks WHERE case_id = :caseId AND NOT undone)
      SELECT id FROM standing WHERE version = (SELECT max(version) FROM standing)
        AND (account IS NULL OR (SELECT kind FROM cases WHERE id = :caseId) <> 'stealer')
    `)
    .pluck()
    .all({ caseId });
}

const STATUS_ON_MACHINE = statusSql({ caseId: ':caseId', account: ':account', seq: '0', finding: 'NULL' });

/** Whether a login of this account would count as dealt with, if it were added to the case's machine now. */
export function isClosedOnMachine(db: Database, caseId: number, account: string): boolean {
  return isClosed(db.sql<Status>(`SELECT ${STATUS_ON_MACHINE}`).pluck().get({ caseId, account }) ?? 'open');
}

/** The status of an account's logins on the case's machine. Nothing if it has none there. */
export function statusOnMachine(db: Database, caseId: number, account: string): Status[] {
  return db
    .sql<Status>(
      `SELECT ${STATUS_ON_MACHINE} FROM machine_logins WHERE case_id = :caseId AND account = :account LIMIT 1`,
    )
    .pluck()
    .all({ caseId, account });
}

/**
 * Before a finding gets another account, the mark that it had through the old one becomes its own.
 * False if the old account had no marks.
 */
export function keepAccountMarks(db: Database, seq: number, newAccount: string): boolean {
  const ofOld = db.sql(`
    SELECT 1 FROM findings JOIN marks USING (case_id, account) WHERE seq = :seq AND account <> :newAccount
  `);
  if (!ofOld.get({ seq, newAccount })) return false;
  db.sql(`
    INSERT INTO marks SELECT NULL, case_id, :seq, NULL, :seq, status, version, undone, at, actor, NULL FROM marks
    WHERE account IS NOT NULL AND id = (SELECT ${FINDING_MARK_ID} FROM findings WHERE seq = :seq)
  `).run({ seq });
  return true;
}

/** Forgets the marks of the accounts that these cases no longer hold, since a mark names its account. */
export function removeUnusedMarks(db: Database, caseIds: number[]): void {
  db.sql(`
    DELETE FROM marks WHERE ${oneOf('case_id', 'caseIds')} AND account IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM findings INDEXED BY findings_by_account WHERE account = marks.account AND case_id = marks.case_id)
      AND NOT EXISTS (SELECT 1 FROM machine_logins WHERE case_id = marks.case_id AND account = marks.account)
  `).run({ caseIds: JSON.stringify(caseIds) });
}

/** The decisions that reached a finding, oldest first: its marks, and its case's until a mark closed it. */
export function triageHistory(db: Database, seq: number): TriageEntry[] {
  const rows = db
    .sql<TriageEntry & { undone: number }>(`
      WITH one AS MATERIALIZED (
        SELECT case_id, account, first_seen_at, ${FINDING_MARK_ID} AS mark FROM findings WHERE seq = :seq
      ), own AS (
        SELECT * FROM marks WHERE finding = :seq
        UNION ALL SELECT marks.* FROM one JOIN marks USING (case_id, account) WHERE through_seq >= :seq
      ), of_case AS (
        SELECT seq, at, actor, iif(type = 'reopened', 'open', type) AS status, note,
          coalesce(state ->> 'version', 1) - 1 AS version
        FROM one JOIN events USING (case_id)
        WHERE type IN ('acknowledged', 'resolved', 'dismissed', 'reopened')
          AND finding IS NULL AND news IS NULL AND at >= first_seen_at
      )
      SELECT at, actor, status, note, undone FROM (
        SELECT id AS place, at, actor, status, note, version, undone FROM own
        UNION ALL SELECT *, 0 FROM of_case
        WHERE NOT EXISTS (SELECT 1 FROM own WHERE (at, status, version) = (of_case.at, of_case.status, of_case.version))
          AND NOT EXISTS (
            SELECT 1 FROM one JOIN marks ON id = mark
            WHERE status IN ('resolved', 'dismissed') AND (at, version) <= (of_case.at, of_case.version)
          )
      ) ORDER BY at, version, place
    `)
    .all({ seq });
  return rows.map(({ undone, ...entry }) =>
    undone ? { ...entry, note: dotted(entry.note, 'Taken back later') } : entry,
  );
}
