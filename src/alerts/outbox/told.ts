import type { Deadlines } from '../../cases/case.ts';
import { recordAlerted } from '../../cases/deadlines.ts';
import type { Database } from '../../db/database.ts';
import type { Severity } from '../../findings/finding.ts';
import { severityRank } from '../../findings/finding.ts';
import { severityAt } from '../../findings/row.ts';

// What each message has told a channel of a case.

/** What a channel has been told of one case, in all its messages. */
export interface ToldOfCase {
  severity: Severity;
  /** The last event, of any case, at the time of the last message. */
  event: number;
  firstMessage: string;
}

/** The findings of a case that an alert stands for are those that the channel takes, within this range of `seq`. */
export interface ToldFindings {
  caseId: number;
  fromSeq: number;
  throughSeq: number;
  overdue: boolean;
}

export function toldOfCase(db: Database, channel: string, caseId: number): ToldOfCase | undefined {
  const row = db
    .sql<Omit<ToldOfCase, 'severity'> & { severity: number }>(`
      SELECT max(severity) OVER () AS severity, max(event) OVER () AS event, message AS firstMessage FROM told
      WHERE case_id = ? AND channel = ? ORDER BY id LIMIT 1
    `)
    .get(caseId, channel);
  return row && { ...row, severity: severityAt(row.severity) };
}

/** It costs less than `toldOfCase`, for a case that a webhook got in thousands of messages. */
export function wasTold(db: Database, channel: string, caseId: number): boolean {
  return db.sql('SELECT 1 FROM told WHERE case_id = ? AND channel = ?').get(caseId, channel) !== undefined;
}

/** Call it when a message about these cases is sealed. Only an alert that gives their findings can be unsealed. */
export function recordTold(
  db: Database,
  channel: string,
  cases: ({ caseId: number; severity: Severity } & Partial<ToldFindings>)[],
  message: string,
): void {
  const rows = cases.map((one) => [
    one.caseId,
    severityRank(one.severity),
    one.fromSeq,
    one.throughSeq,
    !!one.overdue,
  ]);
  db.sql(`
    INSERT INTO told (case_id, channel, message, severity, event, from_seq, through_seq, overdue)
    SELECT value ->> 0, :channel, :message, max(value ->> 1), (SELECT max(seq) FROM events),
      value ->> 2, value ->> 3, value ->> 4
    FROM json_each(:rows) GROUP BY 1 ORDER BY min(key)
  `).run({ channel, message, rows: JSON.stringify(rows) });
}

/** Removes the record of what an alert told, and answers it. An alert with no range of findings for some case keeps its record. */
export function takeBackTold(db: Database, message: string): ToldFindings[] {
  return db
    .sql<Omit<ToldFindings, 'overdue'> & { id: number; overdue: number }>(`
      DELETE FROM told WHERE message = :message
        AND NOT EXISTS (SELECT 1 FROM told WHERE message = :message AND through_seq IS NULL)
      RETURNING id, case_id AS caseId, from_seq AS fromSeq, through_seq AS throughSeq, overdue
    `)
    .all({ message })
    .sort((a, b) => a.id - b.id)
    .map(({ id, overdue, ...told }) => ({ ...told, overdue: overdue === 1 }));
}

/** A message has arrived. Deadlines count from now for the cases that had not been alerted before. */
export function markAlerted(db: Database, message: string, deadlines: Deadlines, now: number): void {
  const cases = db.sql<number>('SELECT case_id FROM told WHERE message = ?').pluck().all(message);
  recordAlerted(db, cases, deadlines, now);
}
