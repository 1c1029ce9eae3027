import { getCase } from '../../cases/table.ts';
import type { Database } from '../../db/database.ts';
import type { Severity } from '../../findings/finding.ts';
import { severityRank } from '../../findings/finding.ts';
import { CASE_COUNTS } from '../../findings/status.ts';
import { hasGotWorse } from '../case-entry.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import type { AlertNotice } from '../notices/alert.ts';
import type { WaitingCase } from './items.ts';
import { addMessage, newMessageId } from './messages.ts';
import { isUpdate, type Summary } from './summaries.ts';

// An incident is stored from when its alert is sealed until its resolve is queued.

export interface Incident {
  channel: string;
  /** A case's, or a summary's. It is also the thread of the incident's messages. */
  key: string;
}

/** A case in an incident, with the mildest of its findings that the pager was told of. Null if it was paged as overdue. */
interface Paged {
  caseId: number;
  mildest: Severity | null;
}

const THIS_ONE = 'channel = :channel AND key = :key';

/** Whether the incident has a case in one of these statuses, with a finding in one of them that is as severe as those paged for. */
const hasWork = (statuses: string) => `EXISTS (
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

/** Removes the incidents of which nothing was delivered and nothing is pending, and answers how many. */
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

/** Answers how many there were. */
export function removeIncidents(db: Database, channel: string): number {
  return db.sql('DELETE FROM incidents WHERE channel = ?').run(channel).changes;
}

/**
 * Queues an alert for a pager, as one incident that lasts while any of its cases needs work. Call it inside `write`.
 * @param cases all that the alert stands for, shown or not, the worst first
 */
export function addForPager(
  context: AlertContext,
  { name: channel, routing }: Channel,
  alert: AlertNotice,
  cases: WaitingCase[],
  summary: Summary | undefined,
): { id: string; incident: string } {
  const { db } = context;
  const key = incidentKey(context, channel, cases, summary);
  const incident = { channel, key };
  const update = cases.length === 1 && !summary ? alert.groups[0]?.update : undefined;
  const pagesAgain = hasGotWorse(update) && isIncidentOpen(db, incident);
  const notice = { ...alert, incident: key, ...(pagesAgain && { pagesAgain }) };
  const id = addMessage(context, channel, notice, key);
  // A pager that takes whole organisations is told of all their findings, at whichever domain.
  openIncident(db, incident, routing.parts ? routing.scope : null, cases);
  if (pagesAgain) db.sql(`UPDATE incidents SET acknowledged = 0 WHERE ${THIS_ONE}`).run(incident);
  // Its cases may have been dealt with while the alert was waiting. One case is enough to find the incident.
  updateIncidents(
    context,
    cases.slice(0, 1).map(({ caseId }) => caseId),
  );
  return { id, incident: key };
}

function incidentKey(
  { db }: AlertContext,
  channel: string,
  [worst, other]: WaitingCase[],
  summary: Summary | undefined,
): string {
  const fresh = `summary-${newMessageId()}`;
  if (!worst) return fresh;
  if (!summary) return (!other && getCase(db, worst.caseId)?.incidentKey) || fresh;
  // An update joins the summary's incident while that is open, and so pages nobody again.
  const key = isUpdate(summary, worst.severity) && summary.told?.incident;
  return key && isIncidentOpen(db, { channel, key }) ? key : fresh;
}

/** Tells pagers which of some cases' incidents are now acknowledged or finished. Call it inside `write`. */
export function updateIncidents(context: AlertContext, caseIds: number[]): void {
  function tell(type: 'resolved' | 'acknowledged', change: string, condition: string): void {
    const changed = context.db.sql<Incident>(
      `${change} WHERE ${OF_CASES} AND ${condition} RETURNING channel, key`,
    );
    for (const { channel, key } of changed.all({ cases: JSON.stringify(caseIds) }))
      addMessage(context, channel, { type, incident: key }, key);
  }
  tell('resolved', 'DELETE FROM incidents', `NOT ${hasWork("'open', 'acknowledged'")}`);
  tell(
    'acknowledged',
    'UPDATE incidents SET acknowledged = 1',
    `NOT acknowledged AND NOT ${hasWork("'open'")}`,
  );
}
