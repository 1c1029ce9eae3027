import type { Deadlines } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { Database } from '../../db/database.ts';
import type { Severity } from '../../findings/finding.ts';
import { SEVERITIES, severityRank } from '../../findings/finding.ts';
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
  const alerted = db
    .sql<number>(`
      UPDATE cases SET alerted_at = :now,
        due_at = iif(status = 'open' AND overdue_at IS NULL, :now + (:allowed ->> severity), due_at)
      WHERE alerted_at IS NULL AND id IN (SELECT case_id FROM told WHERE message = :message) RETURNING id
    `)
    .pluck()
    .all({
      message,
      now,
      allowed: JSON.stringify(SEVERITIES.map((severity) => deadlines[severity] ?? null)),
    });
  db.sql(`
    INSERT INTO events (case_id, organisation, at, actor, type)
    SELECT id, organisation, ?, ?, 'alerted' FROM cases WHERE id IN (SELECT value FROM json_each(?))
  `).run(now, LEAKBELL, JSON.stringify(alerted));
}
