import { MINUTE } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import type { SourceName } from '../../findings/finding.ts';
import { targetAt, targetKey } from '../../targets/target.ts';
import { SOURCE_NAMES } from '../../vendor/sources/registry.ts';
import type { ListKey, ListState } from './list.ts';
import { NO_ROWS, type RowCounts } from './row-counts.ts';
import { REASONS, type Reason, turnsOf } from './turns.ts';

// A list's state is one JSON value. The table `turns` is an index of `turnsOf`, by which the next request is found.

interface KeyRow {
  source: SourceName;
  domain: string;
}

const ONE = 'lists WHERE source = ? AND domain = ?';

/** The column `domain` holds any target's key. */
function keyColumns({ source, target }: ListKey): [SourceName, string] {
  return [source, targetKey(target)];
}

function keyOf({ source, domain }: KeyRow): ListKey {
  return { source, target: targetAt(domain) };
}

function fromRow(row: KeyRow & { state: string }): ListState {
  return Object.assign(JSON.parse(row.state), keyOf(row));
}

export function getList(db: Database, key: ListKey): ListState | undefined {
  const row = db
    .sql<KeyRow & { state: string }>(`SELECT source, domain, state FROM ${ONE}`)
    .get(...keyColumns(key));
  return row && fromRow(row);
}

/** Also those of domains and sources that are no longer configured. */
export function allLists(db: Database, sources = SOURCE_NAMES): ListState[] {
  const select = db.sql<KeyRow & { state: string }>(
    'SELECT source, domain, state FROM lists WHERE source IN (SELECT value FROM json_each(?))',
  );
  return select.all(JSON.stringify(sources)).map(fromRow);
}

export function lastCheckOf({ checks }: ListState): number | null {
  return Math.max(0, ...Object.values(checks).map(({ checkedAt }) => checkedAt ?? 0)) || null;
}

/** Call it inside `write`. */
export function saveList(db: Database, list: ListState): void {
  const { source, target, ...state } = list;
  const id = db
    .sql<number>(`
      INSERT INTO lists (source, domain, checked_at, state) VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET checked_at = excluded.checked_at, state = excluded.state RETURNING id
    `)
    .pluck()
    .get(...keyColumns(list), lastCheckOf(list), JSON.stringify(state));
  db.sql('DELETE FROM turns WHERE list = ?').run(id);
  const insert = db.sql('INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)');
  for (const [place, { reason, since, waitMs, isWoken }] of turnsOf(list).entries())
    insert.run(id, place, reason, since, Math.round(waitMs), Number(isWoken));
}

export function removeList(db: Database, key: ListKey): void {
  db.sql(`DELETE FROM ${ONE}`).run(...keyColumns(key));
}

export function listCounts(db: Database, key: ListKey): RowCounts {
  const counts = db
    .sql<string>(`SELECT counts FROM ${ONE}`)
    .pluck()
    .get(...keyColumns(key));
  return { ...NO_ROWS, ...JSON.parse(counts ?? '{}') };
}

/** For a list that has been saved. */
export function saveListCounts(db: Database, key: ListKey, counts: RowCounts): void {
  db.sql('UPDATE lists SET counts = ? WHERE source = ? AND domain = ?').run(
    JSON.stringify(counts),
    ...keyColumns(key),
  );
}

function oneOf(reasons: readonly Reason[]): string {
  return `reason IN (${reasons.map((reason) => `'${reason}'`).join()})`;
}

/** The accepted list whose turn is the latest of those that are ready, as `isReady` and `latenessOf` have it. */
export function firstReadyList(
  db: Database,
  reasons: readonly Reason[],
  { now, dueBy, except }: { now: number; dueBy: number; except: SourceName[] },
  accept: (key: ListKey) => boolean,
): { key: ListKey; reason: Reason } | undefined {
  const turns = db.sql<KeyRow & { reason: Reason }>(`
    SELECT source, domain, reason FROM turns CROSS JOIN lists ON id = list
    WHERE (${oneOf(reasons)} AND ready_at <= :dueBy OR ${oneOf(reasons)} AND since > :now)
      AND source NOT IN (SELECT value FROM json_each(:except))
    ORDER BY abs(:now - since - wait_ms) * 1.0 / iif(is_woken, ${MINUTE}, wait_ms) DESC, list
  `);
  for (const row of turns.iterate({ now, dueBy, except: JSON.stringify(except) })) {
    const key = keyOf(row);
    if (accept(key)) return { key, reason: row.reason };
  }
  return undefined;
}

/** The lists in which a change is being read, or whose check has been brought forward. */
export function busyLists(db: Database): ListKey[] {
  const reasons = oneOf([...REASONS.followUp, ...REASONS.due, 'baseline', 'large-change']);
  return db
    .sql<KeyRow>(
      `SELECT DISTINCT source, domain FROM turns JOIN lists ON id = list WHERE ${reasons} AND is_woken`,
    )
    .all()
    .map(keyOf);
}
