import { HOUR } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import { COUNT_CONDITIONS, type CountFilter, whereClause } from '../../findings/filter.ts';

// When each case's alert was queued for each channel, and when it arrived.

/** An alert that took longer than this to arrive was late. */
const LATE_ALERT = HOUR;

export interface AlertCounts {
  queued: number;
  undelivered: number;
  late: number;
}

const UNSEALED = `message IS NULL AND delivered_at IS NULL
  AND case_id IN (SELECT value FROM json_each(:cases)) AND channel = :channel`;

/** A case that already waits keeps its row. */
export function logQueued(
  db: Database,
  {
    channel,
    caseId,
    domain,
    queuedAt,
  }: { channel: string; caseId: number; domain: string; queuedAt: number },
): void {
  db.sql(`
    INSERT OR IGNORE INTO alert_log (domain, case_id, channel, queued_at, organisation)
    SELECT ?, id, ?, ?, organisation FROM cases WHERE id = ?
  `).run(domain, channel, queuedAt, caseId);
}

/** Call it once the message's items have been taken. */
export function logSealed(db: Database, channel: string, cases: { caseId: number }[], message: string): void {
  const values = { channel, message, cases: JSON.stringify(cases.map(({ caseId }) => caseId)) };
  const unsealed = `alert_log INDEXED BY alerts_unsealed WHERE ${UNSEALED}`;
  db.sql(
    `INSERT INTO alert_log SELECT domain, case_id, channel, queued_at, :message, NULL, organisation FROM ${unsealed}`,
  ).run(values);
  // The unsealed row stays while the case has items, since a webhook gets a large case in many messages.
  db.sql(`
    DELETE FROM ${unsealed}
      AND NOT EXISTS (SELECT 1 FROM items INDEXED BY items_by_case WHERE case_id = alert_log.case_id AND channel = :channel)
  `).run(values);
}

/** The message's cases wait as items again, from when they were first queued. */
export function logUnsealed(db: Database, message: string): void {
  db.sql('UPDATE OR REPLACE alert_log SET message = NULL WHERE message = ?').run(message);
}

export function logDelivered(db: Database, message: string, now: number): void {
  db.sql('UPDATE alert_log SET message = NULL, delivered_at = ? WHERE message = ?').run(now, message);
}

/** Of those queued in a period, as they stood at its end. One case on one channel counts once. */
export function countLoggedAlerts(
  db: Database,
  owners: Pick<CountFilter, 'organisations' | 'parts'>,
  { from, to }: { from: number; to: number },
): AlertCounts {
  const { where, values } = whereClause(owners, COUNT_CONDITIONS);
  return (
    db
      .sql<AlertCounts>(`
        SELECT count(*) AS queued, total(undelivered) AS undelivered, total(late AND NOT undelivered) AS late FROM (
          SELECT max(delivered_at IS NULL OR delivered_at >= :to) AS undelivered,
            max(delivered_at - queued_at > ${LATE_ALERT}) AS late
          FROM alert_log INDEXED BY alert_log_by_organisation
          WHERE ${where} AND queued_at >= :from AND queued_at < :to
          GROUP BY case_id, channel
        )
      `)
      .get({ ...values, from, to }) ?? { queued: 0, undelivered: 0, late: 0 }
  );
}

export function pruneAlertLog(db: Database, time: number): void {
  db.sql('DELETE FROM alert_log WHERE queued_at < ?').run(time);
}

export function moveAlertLog(db: Database, from: string, to: string): void {
  db.sql('UPDATE alert_log SET organisation = ? WHERE organisation = ?').run(to, from);
}
