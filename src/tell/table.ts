import type { Database } from '../db/database.ts';
import { oneOf } from '../findings/filter.ts';

/** One notice, or its reminder, to one person about one case. With no `dueAt`, `message` or `sentAt`, it was given up. */
export interface Telling {
  id: number;
  caseId: number;
  /** The account's name at the time. */
  account: string;
  isReminder: number;
  actor: string;
  /** Once it is set, the notice goes there or nowhere. */
  address: string | null;
  /** When the worker should next try to put it in the outbox. */
  dueAt: number | null;
  /** When it was first due. */
  wantedAt: number;
  queuedAt: number | null;
  message: string | null;
  sentAt: number | null;
}

export type NewTelling = Pick<
  Telling,
  'caseId' | 'account' | 'isReminder' | 'actor' | 'address' | 'wantedAt'
>;

const COLUMNS = `tellings.id, case_id AS caseId, account, is_reminder AS isReminder, actor, address, tellings.due_at AS dueAt,
  wanted_at AS wantedAt, queued_at AS queuedAt, message, sent_at AS sentAt`;
const INSERT = `INSERT INTO tellings (case_id, account, is_reminder, actor, address, wanted_at, due_at)
  VALUES (:caseId, :account, :isReminder, :actor, :address, :wantedAt, :wantedAt)`;

/** It is due at `wantedAt`. Nothing changes if the account has had one in this case. */
export function addTelling(db: Database, telling: NewTelling): void {
  db.sql(`${INSERT} ON CONFLICT DO NOTHING`).run(telling);
}

/** Stores a telling in place of one that was given up, or is only due. Answers the new id. */
export function replaceTelling(db: Database, telling: NewTelling): number {
  return Number(db.sql(INSERT.replace('INSERT', 'REPLACE')).run(telling).lastInsertRowid);
}

export function getTelling(db: Database, id: number): Telling | undefined {
  return db.sql<Telling>(`SELECT ${COLUMNS} FROM tellings WHERE id = ?`).get(id);
}

/** The notice that a person has had about a case, or that is in the outbox, under any of their names or at their address. */
export function earlierTelling(db: Database, caseId: number, names: string[]): Telling | undefined {
  return db
    .sql<Telling>(`
      SELECT ${COLUMNS} FROM tellings
      WHERE case_id = :caseId AND NOT is_reminder AND coalesce(sent_at, message) IS NOT NULL
        AND (${oneOf('account', 'names')} OR ${oneOf('address', 'names')})
    `)
    .get({ caseId, names: JSON.stringify(names) });
}

/** The longest due first. */
export function dueTellings(db: Database, now: number, limit: number): Telling[] {
  return db
    .sql<Telling>(`SELECT ${COLUMNS} FROM tellings WHERE due_at <= ? ORDER BY due_at, id LIMIT +?`)
    .all(now, limit);
}

/** A `dueAt` of null gives the notice up. */
export function setDue(db: Database, id: number, dueAt: number | null): void {
  db.sql('UPDATE tellings SET due_at = ? WHERE id = ?').run(dueAt, id);
}

export function markQueued(db: Database, id: number, address: string, message: string, now: number): void {
  db.sql(`
    UPDATE tellings SET address = ?, message = ?, queued_at = coalesce(queued_at, ?), due_at = NULL WHERE id = ?
  `).run(address, message, now, id);
}

export function markSent(db: Database, id: number, now: number): void {
  db.sql('UPDATE tellings SET sent_at = ?, message = NULL WHERE id = ?').run(now, id);
}

/** The first notices of one actor that reached the outbox after a time. */
export function countQueued(db: Database, organisation: string, actor: string, after: number): number {
  const count = db.sql<number>(`
    SELECT count(*) FROM tellings CROSS JOIN cases ON cases.id = case_id
    WHERE queued_at > ? AND actor = ? AND NOT is_reminder AND organisation = ?
  `);
  return count.pluck().get(after, actor, organisation) ?? 0;
}

export function wasRemindedAfter(db: Database, { id, address }: Telling, after: number): boolean {
  const select = db.sql(
    'SELECT 1 FROM tellings WHERE queued_at > ? AND is_reminder AND address = ? AND id <> ?',
  );
  return select.get(after, address, id) !== undefined;
}

/** Gives up a case's notices that nobody has asked for, and that have never been in the outbox. */
export function giveUpUnqueued(db: Database, caseId: number): void {
  db.sql('UPDATE tellings SET due_at = NULL WHERE case_id = ? AND address IS NULL').run(caseId);
}

/** Gives up every notice that is due, and answers the ids of the notices' messages in the outbox. */
export function giveUpAll(db: Database): string[] {
  db.sql('UPDATE tellings SET due_at = NULL WHERE due_at IS NOT NULL').run();
  return db.sql<string>('SELECT message FROM tellings WHERE message IS NOT NULL').pluck().all();
}
