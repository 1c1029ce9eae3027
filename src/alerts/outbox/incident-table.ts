import type { Database } from '../../db/database.ts';
import type { Severity } from '../../findings/finding.ts';
import { severityRank } from '../../findings/finding.ts';
import { CASE_COUNTS } from '../../findings/status.ts';

// What pagers have been told of, or are about to be, and not yet told to resolve.

export interface Incident {
  channel: string;
  /** A case's, or a summary's. It is also the thread of the incident's messages. */
  key: string;
}

/** A case in an incident, with the mildest of its findings that the pager was told of. Null for the case itself. */
export interface Paged {
  caseId: number;
  mildest: Severity | null;
}

const THIS_ONE = 'channel = :channel AND key = :key';

/** Whether the incident has a case with one of these statuses, in which the pager was told of a finding with one. */
const holds = (statuses: string) => `EXISTS (
  SELECT 1 FROM incident_cases AS paged CROSS JOIN cases ON id = paged.case_id
  WHERE paged.channel = incidents.channel AND incident = key AND cases.status IN (${statuses}) AND (
    paged.severity < 0 OR EXISTS (
      SELECT 1 FROM ${CASE_COUNTS} WHERE case_id = paged.case_id AND status IN (${statuses}) AND severity >= paged.severity
        AND (scope IS NULL OR domain IN (SELECT value FROM json_each(scope)))
    )
  )
)`;

const OF_CASES = `(channel, key) IN (
  SELECT channel, incident FROM incident_cases WHERE case_id IN (SELECT value FROM json_each(:cases))
)`;

/** Opens it, or adds cases to it. */
export function openIncident(db: Database, incident: Incident, scope: string[] | null, cases: Paged[]): void {
  db.sql(`
    INSERT INTO incidents (channel, key, scope) VALUES (:channel, :key, :scope)
    ON CONFLICT DO UPDATE SET scope = excluded.scope
  `).run({ ...incident, scope: scope && JSON.stringify(scope) });
  const pairs = cases.map(({ caseId, mildest }) => [caseId, mildest ? severityRank(mildest) : -1]);
  db.sql(`
    INSERT INTO incident_cases SELECT :channel, :key, value ->> 0, value ->> 1 FROM json_each(:pairs) WHERE TRUE
    ON CONFLICT DO UPDATE SET severity = min(severity, excluded.severity)
  `).run({ ...incident, pairs: JSON.stringify(pairs) });
}

export function isIncidentOpen(db: Database, incident: Incident): boolean {
  return db.sql(`SELECT 1 FROM incidents WHERE ${THIS_ONE}`).get(incident) !== undefined;
}

export function hasIncidents(db: Database, channel: string): boolean {
  return db.sql('SELECT 1 FROM incidents WHERE channel = ?').get(channel) !== undefined;
}

export function markIncidentDelivered(db: Database, incident: Incident): void {
  db.sql(`UPDATE incidents SET delivered = 1 WHERE ${THIS_ONE}`).run(incident);
}

export function markPagedAgain(db: Database, incident: Incident): void {
  db.sql(`UPDATE incidents SET acknowledged = 0 WHERE ${THIS_ONE}`).run(incident);
}

/** Removes and answers those of some cases' incidents that have nothing left to work on. */
export function takeFinishedIncidents(db: Database, caseIds: number[]): Incident[] {
  return take(db, 'DELETE FROM incidents', `NOT ${holds("'open', 'acknowledged'")}`, caseIds);
}

/** Marks and answers those in which nothing waits for a person any more. */
export function takeAcknowledgedIncidents(db: Database, caseIds: number[]): Incident[] {
  return take(
    db,
    'UPDATE incidents SET acknowledged = 1',
    `NOT acknowledged AND NOT ${holds("'open'")}`,
    caseIds,
  );
}

/** Forgets an incident that its pager has not heard of and has no alert for, with the messages that would follow it. */
export function withdrawIncident(db: Database, incident: Incident): void {
  const thread = "messages WHERE state IN ('pending', 'parked') AND channel = :channel AND thread = :key";
  const { changes } = db
    .sql(
      `DELETE FROM incidents WHERE ${THIS_ONE} AND NOT delivered AND NOT EXISTS (SELECT 1 FROM ${thread} AND type = 'alert')`,
    )
    .run(incident);
  if (changes > 0) db.sql(`DELETE FROM ${thread}`).run(incident);
}

/** Those of which nothing was delivered, and nothing is pending. These two answer how many they removed. */
export function removeUntoldIncidents(db: Database, channel: string): number {
  return db
    .sql(`
      DELETE FROM incidents WHERE channel = :channel AND NOT delivered AND NOT EXISTS (
        SELECT 1 FROM messages INDEXED BY messages_by_thread
        WHERE state = 'pending' AND channel = :channel AND thread = key
      )
    `)
    .run({ channel }).changes;
}

export function removeIncidents(db: Database, channel: string): number {
  return db.sql('DELETE FROM incidents WHERE channel = ?').run(channel).changes;
}

function take(db: Database, change: string, condition: string, caseIds: number[]): Incident[] {
  const select = db.sql<Incident>(`${change} WHERE ${OF_CASES} AND ${condition} RETURNING channel, key`);
  return select.all({ cases: JSON.stringify(caseIds) });
}
