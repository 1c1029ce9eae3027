import { hash } from 'node:crypto';
import type { Database } from '../../db/database.ts';
import { type Severity, severityRank } from '../../findings/finding.ts';
import { severityAt } from '../../findings/row.ts';

/** An infection is recent if it is dated within the last 30 days. */
export type Age = 'old' | 'recent';

/** Cases that one channel gets as one message, with updates for as long as their read goes on. */
export interface Summary {
  id: number;
  /** A read found too many infections of this age, or the cases may have been told before a backup was restored. */
  reason: Age | 'restored';
  /** When the channel last got it, the worst that it has held, and a pager's incident for it. */
  told: { at: number; severity: Severity; incident: string | null } | null;
}

type Row = Omit<Summary, 'told'> & { at: number | null; severity: number; incident: string | null };

const SELECT = 'SELECT id, reason, told_at AS at, severity, incident FROM summaries';

/** A read's name holds a domain, which must not outlast its erasure. */
const keyOf = (read: string | null) => read && hash('sha256', read);

function fromRow({ at, severity, incident, ...summary }: Row): Summary {
  return { ...summary, told: at === null ? null : { at, severity: severityAt(severity), incident } };
}

/** Whether findings of this severity are only more of what the channel was told. */
export function isUpdate({ told }: Summary, severity: Severity): boolean {
  return told !== null && severityRank(severity) <= severityRank(told.severity);
}

export function getSummary(db: Database, id: number): Summary | undefined {
  const row = db.sql<Row>(`${SELECT} WHERE id = ?`).get(id);
  return row && fromRow(row);
}

export function summaryOfRead(
  db: Database,
  channel: string,
  read: string | null,
  reason: Summary['reason'],
): Summary | undefined {
  const select = db.sql<Row>(`${SELECT} WHERE read = ? AND channel = ? AND reason = ?`);
  const row = select.get(keyOf(read), channel, reason);
  return row && fromRow(row);
}

export function addSummary(
  db: Database,
  channel: string,
  read: string | null,
  reason: Summary['reason'],
): Summary {
  const insert = db.sql('INSERT INTO summaries (channel, read, reason) VALUES (?, ?, ?)');
  return { id: Number(insert.run(channel, keyOf(read), reason).lastInsertRowid), reason, told: null };
}

export function markSummaryTold(
  db: Database,
  id: number,
  { at, severity, incident }: NonNullable<Summary['told']>,
): void {
  db.sql('UPDATE summaries SET told_at = ?, severity = max(severity, ?), incident = ? WHERE id = ?').run(
    ...[at, severityRank(severity), incident, id],
  );
}

/** Nothing joins a read's summaries after this. Those that have ended and hold nothing are removed. */
export function endSummaries(db: Database, read: string): void {
  db.sql('UPDATE summaries SET read = NULL WHERE read = ?').run(keyOf(read));
  db.sql(
    'DELETE FROM summaries WHERE read IS NULL AND NOT EXISTS (SELECT 1 FROM items WHERE summary = summaries.id)',
  ).run();
}
