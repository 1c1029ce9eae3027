import type { AlertContext } from '../../alerts/context.ts';
import { newMessageId } from '../../alerts/message-id.ts';
import type { Notice } from '../../alerts/notice.ts';
import { typeOfNotice } from '../../alerts/notice.ts';
import type { Recipients } from '../../alerts/outbox/messages.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { Database } from '../../db/database.ts';
import { emptyLog } from '../../db/files.ts';
import { ERASED, type Owner } from '../../findings/eraser.ts';

/** An owner's findings, with their notes, their places in the outbox, and the cases that hold nothing else. */
export interface Owned {
  findings: number;
  cases: number;
  notes: number;
  items: number;
}

export interface Note {
  row: number;
  /** For a note on an account, the first of its case. */
  finding: number;
  text: string;
}

export interface EventNote {
  seq: number;
  note: string;
  /** It is about the owner's findings alone. */
  isOwn: boolean;
  /** Its case holds one of them. */
  isShared: boolean;
}

export interface Undelivered extends Recipients {
  id: string;
  channel: string;
  createdAt: number;
  notice: Notice;
  lastError: string | null;
}

type UndeliveredRow = Omit<Undelivered, keyof Recipients | 'notice'> &
  Record<keyof Recipients | 'notice', string>;

const DOMAIN_TABLES = ['streams', 'lists', 'baselines'];
const ROLLUP_TABLES = ['totals', 'daily_counts'];
/** Their rows stay when a domain is forgotten, so that past reports count the same. */
const REPORT_TABLES = ['case_reach', 'alert_log', 'repeats'];
const MESSAGE_IDS = [
  ['told', 'message'],
  ['told', 'first_message'],
  ['alert_log', 'message'],
];

function ownedBy(owner: Owner): { where: string; values: { owner: string } } {
  return 'domain' in owner
    ? { where: 'domain = :owner', values: { owner: owner.domain } }
    : {
        where: 'account IN (SELECT value FROM json_each(:owner))',
        values: { owner: JSON.stringify(owner.accounts) },
      };
}

/** Each case with one of an owner's findings, and whether it holds nothing else. */
const casesOf = (where: string) => `(
  SELECT case_id AS id, count(*) = (SELECT sum(count) FROM case_counts WHERE case_id = findings.case_id) AS whole
  FROM findings WHERE ${where} GROUP BY 1
)`;

/** For a `value` from an item's list. */
const isOwned = (where: string) => `EXISTS (SELECT 1 FROM findings WHERE seq = value AND ${where})`;
const waitingOf = (where: string) => `items, json_each(items.findings) WHERE ${isOwned(where)}`;

export function countOwned(db: Database, owner: Owner): Owned {
  const { where, values } = ownedBy(owner);
  return {
    findings: countOf(db, `findings WHERE ${where}`, values),
    notes: countOf(
      db,
      `marks WHERE note <> '' AND finding IN (SELECT seq FROM findings WHERE ${where})`,
      values,
    ),
    cases: countOf(db, `${casesOf(where)} WHERE whole`, values),
    items: countOf(db, waitingOf(where), values),
  };
}

/** Notes on everybody else's findings. */
export function otherNotes(db: Database, owner: Owner): Iterable<Note> {
  const { where, values } = ownedBy(owner);
  return db
    .sql<Note>(`
      SELECT id AS row, note AS text,
        coalesce(finding, (SELECT min(seq) FROM findings WHERE case_id = marks.case_id)) AS finding
      FROM marks WHERE note <> '' AND NOT EXISTS (SELECT 1 FROM findings WHERE seq = finding AND ${where})
    `)
    .iterate(values);
}

export function eraseNote(db: Database, { row }: Note): void {
  db.sql('UPDATE marks SET note = ? WHERE id = ?').run(ERASED, row);
}

/** What people wrote in the history of cases. */
export function* eventNotes(db: Database, owner: Owner): Generator<EventNote> {
  const { where, values } = ownedBy(owner);
  const select = db.sql<Pick<EventNote, 'seq' | 'note'> & { isOwn: number | null; isShared: number }>(`
    SELECT seq, note, owned.id IS NOT NULL AS isShared,
      type <> 'updated' AND (whole OR EXISTS (SELECT 1 FROM findings WHERE seq = finding AND ${where})) AS isOwn
    FROM events LEFT JOIN ${casesOf(where)} AS owned ON owned.id = case_id WHERE actor <> :leakbell AND note <> :erased
  `);
  for (const { isOwn, isShared, ...event } of select.iterate({
    ...values,
    leakbell: LEAKBELL,
    erased: ERASED,
  }))
    yield { ...event, isOwn: isOwn === 1, isShared: isShared === 1 };
}

export function eraseEventNote(db: Database, seq: number): void {
  db.sql('UPDATE events SET note = ? WHERE seq = ?').run(ERASED, seq);
}

/** Everybody who has acted on a case, or has owned one. */
export function teamNames(db: Database): string[] {
  return db
    .sql<string>(`
      SELECT actor FROM case_log UNION SELECT owner FROM case_log WHERE owner IS NOT NULL
    `)
    .pluck()
    .all();
}

export function eraseTeamName(db: Database, name: string): void {
  for (const change of [
    'events SET actor = :erased WHERE actor',
    "events SET state = json_set(state, '$.owner', :erased) WHERE state ->> 'owner'",
    'cases SET owner = :erased WHERE owner',
    'case_log SET actor = :erased WHERE actor',
    'case_log SET owner = :erased WHERE owner',
    'marks SET actor = :erased WHERE actor',
  ])
    db.sql(`UPDATE ${change} = :name`).run({ name, erased: ERASED });
}

/** Takes an owner's findings out of the outbox, and answers how many places they had there. */
export function removeOwnedItems(db: Database, owner: Owner): number {
  const { where, values } = ownedBy(owner);
  const waiting = countOf(db, waitingOf(where), values);
  db.sql(`
    UPDATE items
    SET findings = (SELECT json_group_array(value) FROM json_each(items.findings) WHERE NOT ${isOwned(where)})
    WHERE id IN (SELECT items.id FROM ${waitingOf(where)})
  `).run(values);
  db.sql('DELETE FROM items WHERE count = 0 AND NOT overdue').run();
  return waiting;
}

/** The `seq` of an owner's first `limit` findings after `afterSeq`, and how many notes those have. */
export function nextOwnedFindings(
  db: Database,
  owner: Owner,
  afterSeq: number,
  limit: number,
): { seqs: number[]; notes: number } {
  const { where, values } = ownedBy(owner);
  const seqs = db
    .sql<number>(`SELECT seq FROM findings WHERE ${where} AND seq > :afterSeq ORDER BY seq LIMIT :limit`)
    .pluck()
    .all({ ...values, afterSeq, limit });
  const noted = "marks WHERE note <> '' AND finding IN (SELECT value FROM json_each(:seqs))";
  return { seqs, notes: countOf(db, noted, { seqs: JSON.stringify(seqs) }) };
}

export function* messagesToErase(db: Database): Generator<Undelivered> {
  const ids = db.sql<{ id: string }>("SELECT id FROM messages WHERE state IN ('pending', 'parked')").all();
  const select = db.sql<UndeliveredRow>(`
    SELECT id, channel, created_at AS createdAt, notice, last_error AS lastError, accepted, refused
    FROM messages WHERE id = ? AND notice IS NOT NULL
  `);
  for (const { id } of ids) {
    const row = select.get(id);
    if (!row) continue;
    const [notice, accepted, refused] = [row.notice, row.accepted, row.refused].map((text) =>
      JSON.parse(text),
    );
    yield { ...row, notice, accepted, refused };
  }
}

/** It keeps its place in the queue. An id stands for one content, so another notice gets another id. */
export function rewriteMessage(
  { db, notices }: AlertContext,
  { id, notice, lastError, accepted, refused }: Undelivered,
): void {
  const rewritten = db
    .sql<{ id: string }>(`
      UPDATE messages SET id = iif(notice = :notice, id, :newId), notice = :notice, priority = :priority,
        last_error = :lastError, accepted = :accepted, refused = :refused
      WHERE id = :id RETURNING id
    `)
    .get({
      id,
      newId: newMessageId(),
      notice: JSON.stringify(notice),
      priority: typeOfNotice(notices, notice).priority(notice),
      lastError,
      accepted: JSON.stringify(accepted),
      refused: JSON.stringify(refused),
    });
  for (const [table, column] of MESSAGE_IDS)
    db.sql(`UPDATE ${table} SET ${column} = ? WHERE ${column} = ?`).run(rewritten?.id ?? id, id);
}

/** How far the domain has been read. */
export function countProgress(db: Database, domain: string): number {
  return DOMAIN_TABLES.reduce(
    (sum, table) => sum + countOf(db, `${table} WHERE domain = :domain`, { domain }),
    0,
  );
}

/** Answers how many records of progress went. */
export function forgetDomain(db: Database, domain: string): number {
  db.sql(`
    UPDATE incidents SET scope = (SELECT json_group_array(value) FROM json_each(scope) WHERE value <> ?)
    WHERE scope IS NOT NULL
  `).run(domain);
  for (const table of REPORT_TABLES)
    db.sql(`UPDATE OR REPLACE ${table} SET domain = ? WHERE domain = ?`).run(ERASED, domain);
  return DOMAIN_TABLES.reduce(
    (sum, table) => sum + db.sql(`DELETE FROM ${table} WHERE domain = ?`).run(domain).changes,
    0,
  );
}

/** Call it once the domain's findings are gone. A case that is left has findings at another domain. */
export function removeRollups(db: Database, domain: string): void {
  db.sql(
    'UPDATE items SET domain = (SELECT domain FROM case_counts WHERE case_id = items.case_id) WHERE domain = ?',
  ).run(domain);
  for (const table of ROLLUP_TABLES) db.sql(`DELETE FROM ${table} WHERE domain = ?`).run(domain);
}

/** `secure_delete` would miss what earlier deletions and page splits have left behind. */
export function rebuildFile(db: Database): void {
  db.connection.exec('VACUUM');
}

export function emptyWriteAheadLog(db: Database): boolean {
  return emptyLog(db.connection);
}

function countOf(db: Database, from: string, values: object): number {
  return db.sql<{ count: number }>(`SELECT count(*) AS count FROM ${from}`).get(values)?.count ?? 0;
}
