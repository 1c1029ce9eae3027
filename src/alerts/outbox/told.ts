import type { Deadlines } from '../../cases/case.ts';
import { recordAlerted } from '../../cases/deadlines.ts';
import type { Database } from '../../db/database.ts';
import type { Severity } from '../../findings/finding.ts';
import { severityRank } from '../../findings/finding.ts';
import { severityAt } from '../../findings/row.ts';

/** What a channel has been told of one case. */
export interface ToldOfCase {
  severity: Severity;
  /** The last event, of any case, at the time. */
  event: number;
  firstMessage: string;
}

export function toldOfCase(db: Database, channel: string, caseId: number): ToldOfCase | undefined {
  const row = db
    .sql<Omit<ToldOfCase, 'severity'> & { severity: number }>(
      'SELECT severity, event, first_message AS firstMessage FROM told WHERE case_id = ? AND channel = ?',
    )
    .get(caseId, channel);
  return row && { ...row, severity: severityAt(row.severity) };
}

/** Call it when an alert about these cases is sealed. */
export function recordTold(
  db: Database,
  channel: string,
  cases: { caseId: number; severity: Severity }[],
  message: string,
): void {
  const pairs = cases.map(({ caseId, severity }) => [caseId, severityRank(severity)]);
  db.sql(`
    INSERT INTO told
    SELECT value ->> 0, :channel, value ->> 1, (SELECT max(seq) FROM events), :message, :message
    FROM json_each(:pairs) WHERE TRUE
    ON CONFLICT DO UPDATE SET severity = max(severity, excluded.severity), event = excluded.event, message = :message
  `).run({ channel, message, pairs: JSON.stringify(pairs) });
}

/** A message has arrived. For the cases of which it was the first word, the deadline counts from now. */
export function markAlerted(db: Database, message: string, deadlines: Deadlines, now: number): void {
  const cases = db.sql<number>('SELECT case_id FROM told WHERE message = ?').pluck().all(message);
  recordAlerted(db, cases, deadlines, now);
}
