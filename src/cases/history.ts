import type { Database } from '../db/database.ts';
import { oneOf, whereClause } from '../findings/filter.ts';
import { type Severity, severityRank } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import { severityAt } from '../findings/row.ts';
import { type Case, type CaseState, caseStateOf } from './case.ts';
import { type CaseEvent, type EventType, LEAKBELL } from './event.ts';
import { type CaseFilter, caseClause } from './filter.ts';
import { logEventsAfter } from './log.ts';

// The history of cases. It is only ever added to.

export interface NewEvent extends Pick<CaseEvent, 'at' | 'actor' | 'type' | 'account'> {
  note?: string | null;
  /** The one finding that a decision was about. */
  finding?: number;
  /** The worst of the findings that have joined. */
  news?: Severity;
  /** For an undo: the version of the case that it brings back. It is kept in the event's state. */
  restores?: number;
}

/** An event that changed a case, as opposed to opening it or alerting. */
export interface Change {
  event: CaseEvent;
  kind: Kind;
  state: CaseState;
  news: Severity | null;
}

/** `since` and `until` are the event's own. All else is about its case, as that is now. */
export interface EventFilter extends CaseFilter {
  types?: EventType[];
  afterSeq: number;
  throughSeq: number;
}

const CONDITIONS = {
  organisations: oneOf('organisation', 'organisations'),
  caseId: 'case_id = :caseId',
  types: oneOf('type', 'types'),
  since: 'at >= :since',
  until: 'at < :until',
  afterSeq: 'seq > :afterSeq',
  throughSeq: 'seq <= :throughSeq',
};

type ChangeRow = CaseEvent & { kind: Kind; state: string; news: number | null };

const COLUMNS = `seq, case_id AS caseId, at, actor, type, note, account, iif(type = 'assigned', state ->> 'owner', NULL) AS owner`;
const CHANGES = `SELECT ${COLUMNS}, kind, state, news FROM events INDEXED BY changes CROSS JOIN cases ON id = case_id
  WHERE state IS NOT NULL AND seq > :afterSeq`;

function fromRow({ kind, state, news, ...event }: ChangeRow): Change {
  return { event, kind, state: JSON.parse(state), news: news === null ? null : severityAt(news) };
}

/** @param after the case as the event leaves it */
export function addEvent(
  db: Database,
  after: Case,
  { at, actor, type, note = null, finding, account, news, restores }: NewEvent,
): void {
  const { lastInsertRowid } = db
    .sql(`
    INSERT INTO events (case_id, organisation, at, actor, type, note, finding, account, state, news)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  `)
    .run(
      ...[after.id, after.organisation, at, actor, type, note, finding ?? null, account ?? null],
      JSON.stringify({ ...caseStateOf(after), restores }),
      news ? severityRank(news) : null,
    );
  logEventsAfter(db, Number(lastInsertRowid) - 1);
}

/** Records that cases have opened or been alerted about. Neither is a change, so these events keep no state. */
export function addMilestones(
  db: Database,
  type: 'opened' | 'alerted',
  caseIds: number[],
  now: number,
): void {
  const afterSeq = lastEventSeq(db);
  db.sql(`
    INSERT INTO events (case_id, organisation, at, actor, type)
    SELECT id, organisation, iif(:type = 'opened', opened_at, :now), :actor, :type FROM cases WHERE ${oneOf('id', 'ids')}
  `).run({ type, now, actor: LEAKBELL, ids: JSON.stringify(caseIds) });
  logEventsAfter(db, afterSeq);
}

export function lastEventSeq(db: Database): number {
  return db.sql<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'events'").get()?.seq ?? 0;
}

/** Oldest first, as are the other lists of events in this file. */
export function listEvents(db: Database, filter: EventFilter, limit: number): CaseEvent[] {
  const own = whereClause(filter, CONDITIONS);
  const ofCase = caseClause({ ...filter, since: undefined, until: undefined });
  const index = filter.caseId
    ? 'INDEXED BY events_by_case'
    : filter.organisations && 'INDEXED BY events_by_organisation';
  return db
    .sql<CaseEvent>(`
      SELECT ${COLUMNS} FROM events ${index ?? 'NOT INDEXED'}
      WHERE ${own.where} AND EXISTS (SELECT 1 FROM cases WHERE id = events.case_id AND ${ofCase.where})
      ORDER BY seq LIMIT +:limit
    `)
    .all({ ...own.values, ...ofCase.values, limit });
}

export function eventsOfCase(db: Database, caseId: number): CaseEvent[] {
  return db.sql<CaseEvent>(`SELECT ${COLUMNS} FROM events WHERE case_id = ? ORDER BY seq`).all(caseId);
}

export function changesAfter(db: Database, afterSeq: number, limit: number): Change[] {
  return db.sql<ChangeRow>(`${CHANGES} ORDER BY seq LIMIT +:limit`).all({ afterSeq, limit }).map(fromRow);
}

export function changesOfCase(db: Database, caseId: number, afterSeq: number, limit: number): Change[] {
  const select = db.sql<ChangeRow>(`
    SELECT ${COLUMNS}, kind, state, news FROM events INDEXED BY events_by_case CROSS JOIN cases ON id = case_id
    WHERE case_id = :caseId AND state IS NOT NULL AND seq > :afterSeq ORDER BY seq LIMIT +:limit
  `);
  return select.all({ caseId, afterSeq, limit }).map(fromRow);
}

/** The last closing of each case that is still closed. */
export function closingsAfter(db: Database, afterSeq: number, since: number): Change[] {
  const closings = db
    .sql<ChangeRow>(`
      ${CHANGES} AND at >= :since AND type IN ('resolved', 'dismissed') AND closed_at IS NOT NULL ORDER BY seq
    `)
    .all({ afterSeq, since });
  return [...new Map(closings.map((row) => [row.caseId, row])).values()].map(fromRow);
}
