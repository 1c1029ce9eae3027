import { randomUUID } from 'node:crypto';
import { LONGEST_BACKOFF } from '../../base/retry.ts';
import { isDueSql } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import type { Recipients } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import type { Notice } from '../notice.ts';
import { typeOfNotice } from '../notice.ts';

// Sealed messages. Their id and notice never change, so every retry says the same.

export interface OutboxEntry {
  id: string;
  channel: string;
  type: Notice['type'];
  state: 'pending' | 'parked';
  createdAt: number;
  attempts: number;
  nextAttemptAt: number;
  lastError: string | null;
}

interface Ordering {
  priority: number;
  thread: string | null;
  /** How many of its attempts surely did not arrive. */
  refusals: number;
}

export type OutboxMessage = OutboxEntry & Recipients & Ordering & { notice: Notice };
type MessageRow = OutboxEntry & Ordering & Record<'notice' | 'accepted' | 'refused', string>;

export interface MessageBacklog {
  channel: string;
  pending: number;
  parked: number;
  /** Parked now, or queued again since and still not delivered. */
  refused: number;
  /** When the oldest refused message began to wait, and when the oldest other one did. */
  refusedSince: number | null;
  waitingSince: number | null;
  lastError: string | null;
}

const ENTRY_COLUMNS = `id, channel, type, state, created_at AS createdAt, attempts, next_attempt_at AS nextAttemptAt,
  last_error AS lastError`;
const MESSAGE_COLUMNS = `${ENTRY_COLUMNS}, priority, thread, refusals, notice, accepted, refused`;
const UNDELIVERED = "state IN ('pending', 'parked')";

function fromRow(row: MessageRow): OutboxMessage {
  const { notice, accepted, refused } = row;
  return { ...row, notice: JSON.parse(notice), accepted: JSON.parse(accepted), refused: JSON.parse(refused) };
}

/** Receivers drop repeats by this id, so a message with other content must get a new one. */
export function newMessageId(): string {
  return `msg_${randomUUID()}`;
}

/**
 * Answers its id.
 * @param thread messages that share one go out in order, like a problem's start and its end
 */
export function addMessage(
  { db, clock, notices }: AlertContext,
  channel: string,
  notice: Notice,
  thread: string | null = null,
): string {
  const id = newMessageId();
  db.sql(`
    INSERT INTO messages (id, channel, type, priority, thread, notice, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)
  `).run(
    id,
    channel,
    notice.type,
    typeOfNotice(notices, notice).priority(notice),
    thread,
    JSON.stringify(notice),
    clock.now(),
  );
  return id;
}

/** The most urgent pending message that is due at `now`, or due or not if that is left out. It passes over `skip`. */
export function nextMessage(
  db: Database,
  channel: string,
  now = Number.MAX_SAFE_INTEGER,
  skip: string[] = [],
): OutboxMessage | undefined {
  const row = db
    .sql<MessageRow>(`
      SELECT ${MESSAGE_COLUMNS}
      FROM messages INDEXED BY messages_by_state
      WHERE state = 'pending' AND channel = :channel
        AND ${isDueSql('next_attempt_at', LONGEST_BACKOFF)}
        AND id NOT IN (SELECT value FROM json_each(:skip))
        AND NOT EXISTS (
          SELECT 1 FROM messages AS earlier INDEXED BY messages_by_thread
          WHERE earlier.state = 'pending' AND earlier.channel = :channel
            AND earlier.thread = messages.thread AND earlier.seq < messages.seq
        )
      ORDER BY priority DESC, seq LIMIT 1
    `)
    .get({ channel, now, skip: JSON.stringify(skip) });
  return row && fromRow(row);
}

/** Oldest first. */
export function pendingWithPriority(db: Database, channel: string, priority: number): OutboxMessage[] {
  const select = db.sql<MessageRow>(`
    SELECT ${MESSAGE_COLUMNS} FROM messages INDEXED BY messages_by_state
    WHERE state = 'pending' AND channel = ? AND priority = ? ORDER BY seq
  `);
  return select.all(channel, priority).map(fromRow);
}

/** Pending or parked. Oldest first. */
export function undeliveredOfType(db: Database, channel: string, type: Notice['type']): OutboxMessage[] {
  const select = db.sql<MessageRow>(`
    SELECT ${MESSAGE_COLUMNS} FROM messages INDEXED BY messages_by_state
    WHERE ${UNDELIVERED} AND channel = ? AND type = ? ORDER BY seq
  `);
  return select.all(channel, type).map(fromRow);
}

/** On every channel. It reads one at a time, so the caller may use the database in between. */
export function* eachUndelivered(db: Database): Generator<OutboxMessage> {
  const select = db.sql<MessageRow>(
    `SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = ? AND ${UNDELIVERED}`,
  );
  for (const id of db.sql<string>(`SELECT id FROM messages WHERE ${UNDELIVERED}`).pluck().all()) {
    const row = select.get(id);
    if (row) yield fromRow(row);
  }
}

/** Such a message must keep its id and content. Any other is free to be replaced. */
export function mayHaveArrived({ attempts, refusals }: OutboxMessage): boolean {
  return attempts > refusals;
}

/** Whether a message that surely did not arrive waits to be tried again. */
export function hasUnsent(db: Database, channel: string): boolean {
  const select = db.sql(`
    SELECT 1 FROM messages INDEXED BY refused_messages
    WHERE state = 'pending' AND refusals > 0 AND channel = ? AND refusals = attempts
  `);
  return select.get(channel) !== undefined;
}

/**
 * Replaces messages with one that says the same. It keeps their age and last error, so that a delivery problem does not seem to end.
 * @param successor makes that message once the others are gone, and answers its id
 */
export function replaceMessages(
  db: Database,
  messages: { id: string }[],
  successor: () => string | undefined,
): void {
  const replaced = 'FROM messages WHERE id IN (SELECT value FROM json_each(?))';
  const ids = JSON.stringify(messages.map(({ id }) => id));
  const wait = db
    .sql<object>(`
      SELECT min(coalesce(waiting_since, created_at)) AS since, coalesce(max(was_parked), 0) AS wasParked,
        max(last_error) AS lastError ${replaced}
    `)
    .get(ids);
  db.sql(`DELETE ${replaced}`).run(ids);
  const id = successor() ?? null;
  db.sql(
    'UPDATE messages SET waiting_since = :since, was_parked = :wasParked, last_error = :lastError WHERE id = :id',
  ).run({ ...wait, id });
}

export function countPending(db: Database, channel: string, type: Notice['type']): number {
  const select = db.sql<number>(
    "SELECT count(*) FROM messages WHERE state = 'pending' AND channel = ? AND type = ?",
  );
  return select.pluck().get(channel, type) ?? 0;
}

export function removeMessage(db: Database, id: string): void {
  db.sql('DELETE FROM messages WHERE id = ?').run(id);
}

export function countAttempt(db: Database, id: string, nextAttemptAt: number): void {
  db.sql('UPDATE messages SET attempts = attempts + 1, next_attempt_at = ? WHERE id = ?').run(
    nextAttemptAt,
    id,
  );
}

export function countUnsent(db: Database, id: string): void {
  db.sql('UPDATE messages SET refusals = refusals + 1 WHERE id = ?').run(id);
}

/** The content is dropped at once: it is personal data, and the findings still hold what matters. */
export function markDelivered(db: Database, id: string, now: number): void {
  db.sql(`
    UPDATE messages SET state = 'delivered', settled_at = ?, notice = NULL, last_error = NULL, thread = NULL,
      accepted = '[]', refused = '[]'
    WHERE id = ?
  `).run(now, id);
}

/** For the flood limit, a message is settled from when it is first parked, or first reaches somebody. */
export function markFailed(
  db: Database,
  id: string,
  state: OutboxEntry['state'],
  error: string,
  { accepted, refused }: Recipients,
  now: number,
): void {
  db.sql(`
    UPDATE messages SET state = :state, was_parked = was_parked OR :state = 'parked', last_error = :error,
      accepted = :accepted, refused = :refused,
      settled_at = coalesce(settled_at, iif(:state = 'parked' OR :accepted <> '[]', :now, NULL))
    WHERE id = :id
  `).run({ id, state, error, now, accepted: JSON.stringify(accepted), refused: JSON.stringify(refused) });
}

/** Makes parked and backed-off messages due, and answers how many were parked. */
export function requeueMessages(db: Database): number {
  db.sql(`UPDATE messages SET next_attempt_at = 0 WHERE ${UNDELIVERED}`).run();
  return db.sql("UPDATE messages SET state = 'pending', refused = '[]' WHERE state = 'parked'").run().changes;
}

export function removeUndelivered(db: Database, channel: string, states: OutboxEntry['state'][]): number {
  const remove = db.sql(
    'DELETE FROM messages WHERE channel = ? AND state IN (SELECT value FROM json_each(?))',
  );
  return remove.run(channel, JSON.stringify(states)).changes;
}

export function removeDelivered(db: Database, before: number): void {
  db.sql("DELETE FROM messages WHERE state = 'delivered' AND settled_at < ?").run(before);
}

/** Alerts that were settled after `from` and by `to`, and those still to go out. It stops counting at `most`. */
export function countAlerts(db: Database, channel: string, from: number, to: number, most: number): number {
  const alerts =
    "SELECT 1 FROM messages INDEXED BY alerts_by_age WHERE type = 'alert' AND channel = :channel";
  const select = db.sql<{ count: number }>(`
    SELECT count(*) AS count FROM (
      ${alerts} AND settled_at > :from AND settled_at <= :to
      UNION ALL ${alerts} AND settled_at IS NULL AND state = 'pending'
      LIMIT +:most
    )
  `);
  return select.get({ channel, from, to, most })?.count ?? 0;
}

export function undeliveredMessages(db: Database, limit: number): OutboxEntry[] {
  return db
    .sql<OutboxEntry>(`SELECT ${ENTRY_COLUMNS} FROM messages WHERE ${UNDELIVERED} ORDER BY seq LIMIT +?`)
    .all(limit);
}

export function messageBacklogs(db: Database): MessageBacklog[] {
  return db
    .sql<MessageBacklog>(`
      SELECT channel, sum(state = 'pending') AS pending, sum(state = 'parked') AS parked, sum(was_parked) AS refused,
        min(coalesce(waiting_since, created_at)) FILTER (WHERE was_parked) AS refusedSince,
        min(coalesce(waiting_since, created_at)) FILTER (WHERE NOT was_parked) AS waitingSince,
        coalesce(max(last_error) FILTER (WHERE was_parked), max(last_error)) AS lastError
      FROM messages WHERE ${UNDELIVERED} GROUP BY 1
    `)
    .all();
}
