import { isDueSql } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import { type CountFilter, whereClause } from '../../findings/filter.ts';
import { type Severity, severityRank } from '../../findings/finding.ts';
import {
  FINDING_COLUMNS,
  type FindingRow,
  fromFindingRow,
  type StoredFinding,
  severityAt,
} from '../../findings/row.ts';
import { logQueued } from './alert-log.ts';
import { endSummaries, firstOldCases, passSummaries } from './summaries.ts';

// Findings that wait to be sealed into a message.

const FINDINGS_PER_ITEM = 100;

/** An item waits until it is due, or until its read ends if that is sooner. */
export interface Wait {
  /** From when it counts as undelivered. */
  queuedAt: number;
  /** 0 once it is due. */
  dueAt: number;
  read: string | null;
  /** The id of the summary that it is part of. */
  summary: number | null;
}

/** Findings of one case that share a channel, a domain, a severity and a wait. */
export interface Item extends Wait {
  channel: string;
  caseId: number;
  domain: string;
  severity: Severity;
  /** The `seq` of each, in order. */
  findings: number[];
  /** It tells that the case is past its deadline, and holds no findings. */
  overdue?: boolean;
}

/** All that one channel has waiting of a case. */
export interface WaitingCase {
  caseId: number;
  severity: Severity;
  /** The lowest severity that waits. Null if the case waits to be told as overdue. */
  mildest: Severity | null;
  /** It was closed while it waited. */
  isClosed: boolean;
  count: number;
  /** The `seq` of its first and last waiting finding; 0 if there is none. */
  fromSeq: number;
  throughSeq: number;
}

interface Backlog {
  channel: string;
  count: number;
  oldestAt: number;
}

const DUE = 'items INDEXED BY items_in_line WHERE channel = :channel AND due_at = 0';
/** Of one severity, a case that is told alone goes before a summary. */
const WORST_FIRST = 'ORDER BY severity DESC, summary, items.id';
const IN_CASES = 'channel = :channel AND case_id IN (SELECT value FROM json_each(:cases))';
const RELEASE = 'UPDATE items SET due_at = 0, read = NULL';
const IS_CLOSED =
  "EXISTS (SELECT 1 FROM cases WHERE cases.id = case_id AND status IN ('resolved', 'dismissed'))";

export function noWait(now: number): Wait {
  return { queuedAt: now, dueAt: 0, read: null, summary: null };
}

/** Stores an item as rows of up to a hundred findings, so that a dump is few rows. */
export function addItem(db: Database, item: Item): void {
  const { findings, severity, overdue = false } = item;
  const insert = db.sql(`
    INSERT INTO items (channel, case_id, domain, severity, overdue, queued_at, due_at, read, summary, findings)
    VALUES (:channel, :caseId, :domain, :severity, :overdue, :queuedAt, :dueAt, :read, :summary, :findings)
  `);
  const row = { ...item, severity: severityRank(severity), overdue: Number(overdue) };
  for (let start = 0; start === 0 || start < findings.length; start += FINDINGS_PER_ITEM)
    insert.run({ ...row, findings: JSON.stringify(findings.slice(start, start + FINDINGS_PER_ITEM)) });
  if (!overdue) logQueued(db, item);
}

export function setWait(db: Database, channel: string, caseIds: number[], wait: Wait): void {
  db.sql(`
    UPDATE items INDEXED BY items_by_case
    SET queued_at = :queuedAt, due_at = :dueAt, read = :read, summary = :summary WHERE ${IN_CASES}
  `).run({ ...wait, channel, cases: JSON.stringify(caseIds) });
}

/** Takes one finding out of what waits for a channel. */
export function removeFromItems(db: Database, channel: string, caseId: number, seq: number): void {
  const own = 'case_id = :caseId AND channel = :channel AND NOT overdue';
  db.sql(`
    UPDATE items SET findings = (SELECT json_group_array(value) FROM json_each(findings) WHERE value <> :seq)
    WHERE ${own} AND :seq IN (SELECT value FROM json_each(findings))
  `).run({ channel, caseId, seq });
  db.sql(`DELETE FROM items WHERE ${own} AND count = 0`).run({ channel, caseId });
}

/** Whether an alert about the case is waiting for the rest of a read. */
export function isBeingRead(db: Database, caseId: number): boolean {
  return db.sql('SELECT 1 FROM items WHERE case_id = ? AND read IS NOT NULL').get(caseId) !== undefined;
}

/** Ends a read: all that waited for it is due, and the next read under its name begins afresh. */
export function releaseItems(db: Database, read: string): void {
  db.sql(`${RELEASE} WHERE read = ?`).run(read);
  endSummaries(db, read);
}

/** A read goes on under another name, and all that waited for it waits on. */
export function passItems(db: Database, from: string, to: string): void {
  db.sql('UPDATE items SET read = ? WHERE read = ?').run(to, from);
  passSummaries(db, from, to);
}

/** Makes due the critical items that waited only for the read's next page. Old-dated infections wait on, as they may join a summary. */
export function releaseCriticalItems(db: Database, read: string): void {
  db.sql(`
    ${RELEASE}
    WHERE read = ? AND summary IS NULL AND severity = ? AND case_id NOT IN (SELECT value FROM json_each(?))
  `).run(read, severityRank('critical'), JSON.stringify(firstOldCases(db, read)));
}

/** @param longestWait the longest that any item is given */
export function releaseDueItems(db: Database, channel: string, now: number, longestWait: number): void {
  const where = `WHERE channel = :channel AND due_at > 0 AND ${isDueSql('due_at', longestWait)}`;
  // Asked first, since even an update that changes nothing waits for the write lock.
  if (db.sql(`SELECT 1 FROM items INDEXED BY items_in_line ${where}`).get({ channel, now }))
    db.sql(`${RELEASE} ${where}`).run({ channel, now });
}

export function hasItems(db: Database, channel: string): boolean {
  return db.sql('SELECT 1 FROM items WHERE channel = ?').get(channel) !== undefined;
}

export function casesWithItems(db: Database, channel: string): number[] {
  return db.sql<number>('SELECT DISTINCT case_id FROM items WHERE channel = ?').pluck().all(channel);
}

/** @param which `open` passes over the cases that have been closed */
export function firstDueItem(
  db: Database,
  channel: string,
  which: 'open' | 'any',
): Pick<Item, 'severity' | 'summary'> | undefined {
  const select = db.sql<{ severity: number; summary: number | null }>(
    `SELECT severity, summary FROM ${DUE} ${which === 'open' ? `AND NOT ${IS_CLOSED}` : ''} ${WORST_FIRST} LIMIT 1`,
  );
  const row = select.get({ channel });
  return row && { ...row, severity: severityAt(row.severity) };
}

/** The worst cases that have a due item outside any summary. */
export function dueCases(db: Database, channel: string, which: 'open' | 'any', most = Infinity): number[] {
  const select = db.sql<{ id: number }>(
    `SELECT case_id AS id FROM ${DUE} AND +summary IS NULL ${which === 'open' ? `AND NOT ${IS_CLOSED}` : ''} ${WORST_FIRST}`,
  );
  const ids = new Set<number>();
  for (const { id } of select.iterate({ channel })) if (ids.add(id).size === most) break;
  return [...ids];
}

export function dueSummaries(db: Database, channel: string): number[] {
  return db
    .sql<number>(`SELECT DISTINCT summary FROM ${DUE} AND summary IS NOT NULL`)
    .pluck()
    .all({ channel });
}

/** The cases named and those of the summaries, with all their items, due or not. The worst is first, and closed ones are last. */
export function waitingCases(
  db: Database,
  channel: string,
  caseIds: number[],
  summaries: number[],
): WaitingCase[] {
  type Row = Omit<WaitingCase, 'severity' | 'mildest' | 'isClosed'> & {
    severity: number;
    mildest: number | null;
    isClosed: number;
  };
  const select = db.sql<Row>(`
    SELECT case_id AS caseId, max(severity) AS severity, iif(max(overdue), NULL, min(severity)) AS mildest,
      ${IS_CLOSED} AS isClosed, sum(count) AS count,
      coalesce(min(findings ->> 0), 0) AS fromSeq, coalesce(max(findings ->> '$[#-1]'), 0) AS throughSeq
    FROM items INDEXED BY items_by_case WHERE channel = :channel AND case_id IN (
      SELECT value FROM json_each(:cases)
      UNION ALL SELECT case_id FROM items INDEXED BY items_by_summary
      WHERE summary IS NOT NULL AND summary IN (SELECT value FROM json_each(:summaries))
    )
    GROUP BY 1 ORDER BY isClosed, 2 DESC, min(summary IS NOT NULL), min(id)
  `);
  return select
    .all({ channel, cases: JSON.stringify(caseIds), summaries: JSON.stringify(summaries) })
    .map((row) => ({
      ...row,
      isClosed: row.isClosed === 1,
      severity: severityAt(row.severity),
      mildest: row.mildest === null ? null : severityAt(row.mildest),
    }));
}

/** For a case that somebody has taken up before its overdue alerts were sent. */
export function removeOverdueItems(db: Database, caseId: number): void {
  db.sql('DELETE FROM items WHERE case_id = ? AND overdue').run(caseId);
}

export function removeCaseItems(db: Database, channel: string, cases: { caseId: number }[]): void {
  const remove = db.sql(`DELETE FROM items INDEXED BY items_by_case WHERE ${IN_CASES}`);
  remove.run({ channel, cases: JSON.stringify(cases.map(({ caseId }) => caseId)) });
}

/** Takes the worst due findings out of their items. */
export function takeWorstFindings(db: Database, channel: string, limit: number): StoredFinding[] {
  const due = db.sql<{ id: number; findings: string }>(
    `SELECT id, findings FROM ${DUE} ${WORST_FIRST} LIMIT +:limit`,
  );
  const taken: number[] = [];
  for (const { id, findings } of due.all({ channel, limit })) {
    const rest: number[] = JSON.parse(findings);
    taken.push(...rest.splice(0, limit - taken.length));
    if (rest.length > 0) db.sql('UPDATE items SET findings = ? WHERE id = ?').run(JSON.stringify(rest), id);
    else db.sql('DELETE FROM items WHERE id = ?').run(id);
    if (taken.length === limit) break;
  }
  const select = db.sql<FindingRow>(`
    SELECT ${FINDING_COLUMNS} FROM findings WHERE seq IN (SELECT value FROM json_each(?))
    ORDER BY severity DESC, seq
  `);
  return select.all(JSON.stringify(taken)).map(fromFindingRow);
}

/** For a channel whose scope has narrowed while its items waited. */
export function removeItemsOutside(db: Database, channel: string, scope: CountFilter): void {
  const { where, values } = whereClause(scope);
  db.sql(`DELETE FROM items WHERE channel = :channel AND NOT (${where})`).run({ ...values, channel });
}

/** Answers how many findings the removed items held. */
export function removeChannelItems(db: Database, channel: string): number {
  return db
    .sql<{ count: number }>('DELETE FROM items WHERE channel = ? RETURNING count')
    .all(channel)
    .reduce((sum, { count }) => sum + count, 0);
}

export function itemBacklogs(db: Database): Backlog[] {
  return db
    .sql<Backlog>(
      'SELECT channel, sum(max(count, 1)) AS count, min(queued_at) AS oldestAt FROM items GROUP BY 1',
    )
    .all();
}
