import type { Database } from '../db/database.ts';
import type { FindingFilter } from '../findings/filter.ts';
import { oneOf, whereClause } from '../findings/filter.ts';
import type { Status } from '../findings/finding.ts';

// The status of single findings, and its history.

export interface TriageEntry {
  at: number;
  /** Null for what the first release recorded. */
  actor: string | null;
  status: Status;
  note: string | null;
}

export interface Moved {
  seq: number;
  was: Status;
}

/** Oldest first. */
export function triageHistory(db: Database, seq: number): TriageEntry[] {
  return db
    .sql<TriageEntry>('SELECT at, actor, status, note FROM triage WHERE finding = ? ORDER BY rowid')
    .all(seq);
}

export function findingSeqs(db: Database, filter: FindingFilter & { caseId: number }): number[] {
  const { where, values } = whereClause(filter);
  return db
    .sql<number>(`SELECT seq FROM findings INDEXED BY findings_by_case WHERE ${where} ORDER BY seq`)
    .pluck()
    .all(values);
}

/**
 * Answers the findings that changed, with the status that each had. A note is kept even where the status stays. Call it inside `write`.
 * @param from findings with any other status are left alone
 */
export function setFindingStatus(
  db: Database,
  seqs: number[],
  from: readonly Status[],
  entry: TriageEntry,
): Moved[] {
  const where = `${oneOf('seq', 'seqs')} AND ${oneOf('status', 'from')}`;
  const values = { ...entry, seqs: JSON.stringify(seqs), from: JSON.stringify(from) };
  db.sql(`
    INSERT INTO triage SELECT seq, :at, :status, :note, :actor FROM findings
    WHERE ${where} AND (status <> :status OR :note IS NOT NULL)
  `).run(values);
  const changing = `${where} AND status <> :status`;
  const moved = db.sql<Moved>(`SELECT seq, status AS was FROM findings WHERE ${changing}`).all(values);
  db.sql(`UPDATE findings SET status = :status WHERE ${changing}`).run(values);
  return moved;
}
