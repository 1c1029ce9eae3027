import type { Database } from '../db/database.ts';
import { IN_DOMAINS } from '../findings/filter.ts';
import type { Severity, Status } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import {
  FINDING_COLUMNS,
  type FindingRow,
  fromFindingRow,
  type StoredFinding,
  severityAt,
} from '../findings/row.ts';
import { type EventType, LEAKBELL } from './event.ts';

// Each state that a case has had. Reports are made from this log, which outlives the case.

/** A case as one change left it. */
export interface LogEntry {
  at: number;
  /** Two have no event: `rated`, when history turned out worse, and `removed`. */
  type: EventType | 'rated' | 'removed';
  severity: Severity;
  status: Status;
  dueAt: number | null;
  version: number;
  /** For an undo: the version that it brings back. */
  restores: number | null;
}

export interface LoggedCase {
  id: number;
  kind: Kind;
  history: boolean;
  /** In the order in which they were stored. */
  entries: LogEntry[];
}

export interface LoggedEvent {
  at: number;
  actor: string;
  /** The type of the event, or `removed`. */
  type: string;
  /** The case's owner after the change. */
  owner: string | null;
  note: string | null;
}

type Row = [
  id: number,
  kind: Kind,
  history: number,
  severity: number,
  status: Status,
  dueAt: number | null,
  at: number,
  type: LogEntry['type'],
  version: number,
  restores: number | null,
];

/** The types of event whose note is in the words of whoever acted. */
const TYPED_BY_PEOPLE = "'acknowledged', 'resolved', 'dismissed', 'reopened', 'noted'";

const STATE = 'cases.organisation, id, kind, history, severity, status, owner, due_at, version';

/** Logs the events after this `seq`, each with its case as that is stored now. */
export function logEventsAfter(db: Database, seq: number): void {
  db.sql(`
    INSERT INTO case_log SELECT ${STATE}, seq, at, actor, type, state ->> 'restores'
    FROM events CROSS JOIN cases ON id = case_id WHERE seq > ? ORDER BY seq
  `).run(seq);
}

export function logWithoutEvent(db: Database, caseId: number, type: 'rated' | 'removed', at: number): void {
  db.sql(`INSERT INTO case_log SELECT ${STATE}, NULL, ?, ?, ?, NULL FROM cases WHERE id = ?`).run(
    at,
    LEAKBELL,
    type,
    caseId,
  );
}

/** An organisation's cases, with their entries from before `until`. It holds one in memory at a time. */
export function* loggedCases(db: Database, organisation: string, until: number): Generator<LoggedCase> {
  const select = db.sql<Row>(`
    SELECT case_id, kind, history, severity, status, due_at, at, type, version, restores FROM case_log
    WHERE organisation = ? AND at < ? ORDER BY case_id, rowid
  `);
  let one: LoggedCase | undefined;
  for (const [id, kind, history, severity, status, dueAt, at, type, version, restores] of select
    .raw()
    .iterate(organisation, until)) {
    if (one?.id !== id) {
      if (one) yield one;
      one = { id, kind, history: history === 1, entries: [] };
    }
    one.entries.push({ at, type, status, dueAt, version, restores, severity: severityAt(severity) });
  }
  if (one) yield one;
}

/** Who did what before `until`, each with the owner that it left. People's notes are left out. */
export function loggedEvents(
  db: Database,
  organisation: string,
  id: number,
  until: number,
): (LoggedEvent & { seq: number | null })[] {
  return db
    .sql<LoggedEvent & { seq: number | null }>(`
      SELECT seq, log.at, log.actor, log.type, owner,
        iif(log.actor = :leakbell OR log.type NOT IN (${TYPED_BY_PEOPLE}), note, NULL) AS note
      FROM case_log AS log LEFT JOIN events ON seq = event
      WHERE log.organisation = :organisation AND log.case_id = :id AND log.at < :until ORDER BY log.rowid
    `)
    .all({ organisation, id, until, leakbell: LEAKBELL });
}

/** Whether one of a case's findings from before `until` is at one of `domains`, or was until its removal. */
export function caseReaches(db: Database, id: number, domains: string[], until: number): boolean {
  return (
    db
      .sql(`
        SELECT 1 FROM findings INDEXED BY findings_by_case
        WHERE case_id = :id AND ${IN_DOMAINS} AND first_seen_at < :until
        UNION ALL SELECT 1 FROM case_reach WHERE case_id = :id AND ${IN_DOMAINS} AND at < :until
      `)
      .get({ id, until, domains: JSON.stringify(domains) }) !== undefined
  );
}

/** Call it before removing findings, so that `caseReaches` answers the same afterwards. */
export function keepReach(db: Database, seqs: number[]): void {
  db.sql(`
    INSERT INTO case_reach SELECT case_id, domain, min(first_seen_at) FROM findings
    WHERE seq IN (SELECT value FROM json_each(?)) GROUP BY 1, 2
    ON CONFLICT DO UPDATE SET at = min(at, excluded.at)
  `).run(JSON.stringify(seqs));
}

/** The earliest that a case still has, at one of `domains` if those are given. */
export function firstFindingAt(db: Database, id: number, domains?: string[]): StoredFinding | undefined {
  const row = db
    .sql<FindingRow>(`
      SELECT ${FINDING_COLUMNS} FROM findings WHERE seq = coalesce(
        (SELECT seq FROM cases JOIN findings ON seq = first_seq WHERE cases.id = :id AND ${IN_DOMAINS}),
        (SELECT min(seq) FROM findings INDEXED BY findings_by_case WHERE case_id = :id AND ${IN_DOMAINS})
      )
    `)
    .get({ id, domains: domains ? JSON.stringify(domains) : null });
  return row && fromFindingRow(row);
}

/** It steps through the index from one organisation to the next. */
export function loggedOrganisations(db: Database): string[] {
  return db
    .sql<string>(`
      WITH RECURSIVE found (name) AS (
        SELECT min(organisation) FROM case_log
        UNION ALL SELECT (SELECT min(organisation) FROM case_log WHERE organisation > name) FROM found WHERE name IS NOT NULL
      ) SELECT name FROM found WHERE name IS NOT NULL
    `)
    .pluck()
    .all();
}

/** Forgets the cases that were removed before a time. */
export function pruneCaseLog(db: Database, time: number): void {
  db.sql(`
    DELETE FROM case_reach WHERE case_id IN (SELECT case_id FROM case_log WHERE type = 'removed' AND at < ?)
  `).run(time);
  db.sql(`
    DELETE FROM case_log
    WHERE (organisation, case_id) IN (SELECT organisation, case_id FROM case_log WHERE type = 'removed' AND at < ?)
  `).run(time);
}
