import { hash } from 'node:crypto';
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
import type { ReadTally } from '../batches.ts';

// Findings that wait to be sealed into a message.

export const FINDINGS_PER_ITEM = 100;

/** Findings of one case that are alike to the outbox. */
export interface Item {
  channel: string;
  caseId: number;
  domain: string;
  /** The `seq` of each. */
  findings: number[];
  severity: Severity;
  /** It tells that the case is past its deadline, and holds no findings. */
  overdue?: boolean;
  /** From when it counts as waiting. */
  queuedAt: number;
  /** Shared by the items that are told as one summary. */
  batch: string | null;
  /** The read that may bring more of this case, and how long the case waits for it at most. */
  hold: { by: string; until: number } | null;
}

/** All that one channel has waiting of a case. */
export interface Waiting {
  caseId: number;
  severity: Severity;
  /** Null if it is waiting as overdue. */
  mildest: Severity | null;
  /** It was closed while they waited. */
  isClosed: boolean;
  count: number;
}

interface Backlog {
  channel: string;
  count: number;
  oldestAt: number;
}

const READY = 'items INDEXED BY items_in_line WHERE channel = :channel AND held_until = 0';
/** Of one severity, a case that is told alone goes before a batch. */
const WORST_FIRST = 'ORDER BY severity DESC, batch, items.id';
const IN_CASES = 'channel = :channel AND case_id IN (SELECT value FROM json_each(:cases))';
const RELEASE = 'UPDATE items SET held_by = NULL, held_until = 0';

const holderOf = (heldBy: string) => hash('sha256', heldBy);

export function addItem(
  db: Database,
  { channel, caseId, domain, findings, severity, overdue = false, queuedAt, hold, batch }: Item,
): void {
  db.sql('INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
    ...[channel, caseId, domain, severityRank(severity), Number(overdue), queuedAt],
    ...[hold?.by ?? null, hold?.until ?? 0, batch, JSON.stringify(findings)],
  );
}

export function moveToBatch(
  db: Database,
  channel: string,
  caseIds: number[],
  to: Pick<Item, 'batch' | 'queuedAt' | 'hold'>,
): void {
  const { batch, queuedAt, hold } = to;
  db.sql(`
    UPDATE items INDEXED BY items_by_case
    SET batch = :batch, queued_at = :queuedAt, held_by = :by, held_until = :until WHERE ${IN_CASES}
  `).run({ channel, cases: JSON.stringify(caseIds), batch, queuedAt, by: null, until: 0, ...hold });
}

export function readTally(db: Database, heldBy: string): ReadTally | undefined {
  const select = db.sql<{ tally: string }>('SELECT tally FROM read_tallies WHERE holder = ?');
  const row = select.get(holderOf(heldBy));
  return row && JSON.parse(row.tally);
}

export function saveReadTally(db: Database, heldBy: string, tally: ReadTally): void {
  db.sql('REPLACE INTO read_tallies VALUES (?, ?)').run(holderOf(heldBy), JSON.stringify(tally));
}

/** Ends a read: its items are ready, and the next read under its name starts a new tally. */
export function releaseItems(db: Database, heldBy: string): void {
  db.sql(`${RELEASE} WHERE held_by = ?`).run(heldBy);
  db.sql('DELETE FROM read_tallies WHERE holder = ?').run(holderOf(heldBy));
}

/** Leaves out batches, and the cases in `except`. */
export function releaseCriticalItems(db: Database, heldBy: string, except: number[]): void {
  db.sql(`
    ${RELEASE} WHERE held_by = ? AND batch IS NULL AND severity = ?
      AND case_id NOT IN (SELECT value FROM json_each(?))
  `).run(heldBy, severityRank('critical'), JSON.stringify(except));
}

/** Ends the holds that last until `dueBy` at most, and those that last beyond `latest`. */
export function endHolds(db: Database, channel: string, dueBy: number, latest: number): void {
  for (const range of [
    [1, dueBy],
    [latest + 1, Number.MAX_SAFE_INTEGER],
  ]) {
    const where = 'WHERE channel = ? AND held_until BETWEEN ? AND ?';
    // Asked first, since even an update that changes nothing waits for the write lock.
    if (db.sql(`SELECT 1 FROM items ${where}`).get(channel, ...range))
      db.sql(`${RELEASE} ${where}`).run(channel, ...range);
  }
}

export function hasItems(db: Database, channel: string): boolean {
  return db.sql('SELECT 1 FROM items WHERE channel = ?').get(channel) !== undefined;
}

export function cases(db: Database, channel: string): number[] {
  return db.sql<number>('SELECT DISTINCT case_id FROM items WHERE channel = ?').pluck().all(channel);
}

export function firstReadyItem(db: Database, channel: string): Pick<Item, 'severity' | 'batch'> | undefined {
  const select = db.sql<{ severity: number; batch: string | null }>(
    `SELECT severity, batch FROM ${READY} ${WORST_FIRST} LIMIT 1`,
  );
  const row = select.get({ channel });
  return row && { ...row, severity: severityAt(row.severity) };
}

/** The worst cases that have a ready item outside any batch. */
export function readyCases(db: Database, channel: string, most: number): number[] {
  const select = db.sql<{ id: number }>(
    `SELECT case_id AS id FROM ${READY} AND +batch IS NULL ${WORST_FIRST}`,
  );
  const ids = new Set<number>();
  for (const { id } of select.iterate({ channel })) if (ids.add(id).size === most) break;
  return [...ids];
}

export function readyBatches(db: Database, channel: string): string[] {
  return db
    .sql<{ batch: string }>(`SELECT DISTINCT batch FROM ${READY} AND batch IS NOT NULL`)
    .all({ channel })
    .map(({ batch }) => batch);
}

/** The cases named and those of the batches, with all their items, held or not. The worst is first, and closed ones are last. */
export function waitingCases(db: Database, channel: string, caseIds: number[], batches: string[]): Waiting[] {
  const select = db.sql<{
    caseId: number;
    severity: number;
    mildest: number | null;
    count: number;
    closed: number;
  }>(`
    SELECT case_id AS caseId, max(severity) AS severity, iif(max(overdue), NULL, min(severity)) AS mildest,
      sum(count) AS count,
      EXISTS (SELECT 1 FROM cases WHERE cases.id = case_id AND status IN ('resolved', 'dismissed')) AS closed
    FROM items INDEXED BY items_by_case WHERE channel = :channel AND case_id IN (
      SELECT value FROM json_each(:cases)
      UNION ALL SELECT case_id FROM items INDEXED BY items_by_batch
      WHERE channel = :channel AND batch IS NOT NULL AND batch IN (SELECT value FROM json_each(:batches))
    )
    GROUP BY 1 ORDER BY closed, 2 DESC, min(batch IS NOT NULL), min(id)
  `);
  return select
    .all({ channel, cases: JSON.stringify(caseIds), batches: JSON.stringify(batches) })
    .map(({ closed, ...row }) => ({
      ...row,
      isClosed: closed === 1,
      severity: severityAt(row.severity),
      mildest: row.mildest === null ? null : severityAt(row.mildest),
    }));
}

/** For a case that somebody has taken up before they were sent. */
export function removeOverdueItems(db: Database, caseId: number): void {
  db.sql('DELETE FROM items WHERE case_id = ? AND overdue').run(caseId);
}

export function removeCaseItems(db: Database, channel: string, caseIds: number[]): void {
  const remove = db.sql(`DELETE FROM items INDEXED BY items_by_case WHERE ${IN_CASES}`);
  remove.run({ channel, cases: JSON.stringify(caseIds) });
}

/** Takes the worst ready findings out of their items. */
export function takeWorstFindings(db: Database, channel: string, limit: number): StoredFinding[] {
  const ready = db.sql<{ id: number; findings: string }>(
    `SELECT id, findings FROM ${READY} ${WORST_FIRST} LIMIT +:limit`,
  );
  const taken: number[] = [];
  for (const { id, findings } of ready.all({ channel, limit })) {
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

/** For a channel whose scope has narrowed while they waited. */
export function removeItemsOutside(db: Database, channel: string, scope: CountFilter): void {
  const { where, values } = whereClause(scope);
  db.sql(`DELETE FROM items WHERE channel = :channel AND NOT (${where})`).run({ ...values, channel });
}

/** Answers how many findings they held. */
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
