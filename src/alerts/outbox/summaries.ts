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
  /** The read's first infections of that age. The summary takes cases only once these are too many. */
  firstCases: number[];
  /** When the channel last got it, the worst that it has held, and a pager's incident for it. */
  told: { at: number; severity: Severity; incident: string | null } | null;
}

type Row = Omit<Summary, 'told' | 'firstCases'> & {
  firstCases: string;
  at: number | null;
  severity: number;
  incident: string | null;
};

const SELECT =
  'SELECT id, reason, first_cases AS firstCases, told_at AS at, severity, incident FROM summaries';

/** A read's name holds a domain, which must not outlast its erasure. */
const keyOf = (read: string | null) => read && hash('sha256', read);

function fromRow({ id, reason, firstCases, at, severity, incident }: Row): Summary {
  return {
    id,
    reason,
    firstCases: JSON.parse(firstCases),
    told: at === null ? null : { at, severity: severityAt(severity), incident },
  };
}

/** Whether the channel has had this summary already, with findings at least this severe. */
export function isUpdate({ told }: Summary, severity: Severity): boolean {
  return told !== null && severityRank(severity) <= severityRank(told.severity);
}

export function getSummary(db: Database, id: number): Summary | undefined {
  const row = db.sql<Row>(`${SELECT} WHERE id = ?`).get(id);
  return row && fromRow(row);
}

/** A read's summary, which is made if it has none. A read with no name has only this page. */
export function summaryOfRead(
  db: Database,
  channel: string,
  read: string | null,
  reason: Summary['reason'],
): Summary {
  const values = [keyOf(read), channel, reason];
  const row = db.sql<Row>(`${SELECT} WHERE read = ? AND channel = ? AND reason = ?`).get(...values);
  if (row) return fromRow(row);
  const { lastInsertRowid } = db
    .sql('INSERT INTO summaries (read, channel, reason) VALUES (?, ?, ?)')
    .run(...values);
  return { id: Number(lastInsertRowid), reason, firstCases: [], told: null };
}

export function saveFirstCases(db: Database, id: number, caseIds: number[]): void {
  db.sql('UPDATE summaries SET first_cases = ? WHERE id = ?').run(JSON.stringify(caseIds), id);
}

/** The first old-dated infections of a read, on any channel. */
export function firstOldCases(db: Database, read: string): number[] {
  return db
    .sql<number>("SELECT value FROM summaries, json_each(first_cases) WHERE read = ? AND reason = 'old'")
    .pluck()
    .all(keyOf(read));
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

export function passSummaries(db: Database, from: string, to: string): void {
  db.sql('UPDATE summaries SET read = ? WHERE read = ?').run(keyOf(to), keyOf(from));
}

/** Nothing joins a read's summaries after this. Those that have ended and hold nothing are removed. */
export function endSummaries(db: Database, read: string): void {
  db.sql('UPDATE summaries SET read = NULL WHERE read = ?').run(keyOf(read));
  db.sql(
    'DELETE FROM summaries WHERE read IS NULL AND NOT EXISTS (SELECT 1 FROM items WHERE summary = summaries.id)',
  ).run();
}
