import { MINUTE } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import type { SourceName } from '../../findings/finding.ts';
import { targetAt, targetKey } from '../../targets/target.ts';
import { keyColumns } from './list-table.ts';
import type { Lane } from './method.ts';
import { laneOf } from './methods.ts';
import type { ListKey, Pace, Stream, StreamKey } from './stream.ts';

// What decides the order of polls has columns; the rest of a stream is one JSON value.
type Scheduling = StreamKey & Pace & Pick<Stream, 'checkedAt' | 'waitingSince' | 'pausedUntil'>;
type Row = Omit<Scheduling, 'target'> & { domain: string; json: string };

const COLUMNS = `source, domain, method, role, interval_ms AS intervalMs, limited_by AS limitedBy,
  checked_at AS checkedAt, waiting_since AS waitingSince, paused_until AS pausedUntil, progress AS json`;

const INSERT = `
  INSERT INTO streams
    (source, domain, method, role, lane, interval_ms, limited_by, checked_at, waiting_since, paused_until, progress)
  VALUES
    (:source, :domain, :method, :role, :lane, :intervalMs, :limitedBy, :checkedAt, :waitingSince, :pausedUntil, :json)
`;

function fromRow({ json, domain, ...scheduling }: Row): Stream {
  return Object.assign(JSON.parse(json), scheduling, { target: targetAt(domain) });
}

/** A statement binds the columns that it names, and ignores the rest. */
function toRow(stream: Stream): Row & { lane: Lane } {
  const {
    source,
    target,
    method,
    role,
    intervalMs,
    limitedBy,
    checkedAt,
    waitingSince,
    pausedUntil,
    ...rest
  } = stream;
  return { ...stream, domain: targetKey(target), lane: laneOf(stream), json: JSON.stringify(rest) };
}

export interface Due {
  lane: Lane;
  now: number;
  /** Reads under way always count; polls and retries only if they were due by then, so that a sweep ends. */
  dueBy: number;
  except: SourceName[];
}

export function getStream(db: Database, key: StreamKey): Stream | undefined {
  const select = db.sql<Row>(`SELECT ${COLUMNS} FROM streams WHERE source = ? AND domain = ? AND method = ?`);
  const row = select.get(...keyColumns(key), key.method);
  return row && fromRow(row);
}

export function allStreams(db: Database): Stream[] {
  return db.sql<Row>(`SELECT ${COLUMNS} FROM streams`).all().map(fromRow);
}

/** Everything but its pace, which is the planner's to set. */
export function saveStream(db: Database, stream: Stream): void {
  db.sql(`
    ${INSERT} ON CONFLICT DO UPDATE SET lane = excluded.lane, checked_at = excluded.checked_at,
      waiting_since = excluded.waiting_since, paused_until = excluded.paused_until, progress = excluded.progress
  `).run(toRow(stream));
}

export function saveStreamPace(db: Database, stream: Stream): void {
  db.sql(`
    ${INSERT} ON CONFLICT DO UPDATE SET role = excluded.role, lane = excluded.lane,
      interval_ms = excluded.interval_ms, limited_by = excluded.limited_by
  `).run(toRow(stream));
}

export function removeStreams(db: Database, key: ListKey): void {
  db.sql('DELETE FROM streams WHERE source = ? AND domain = ?').run(...keyColumns(key));
}

/**
 * The accepted stream that is latest for its interval. So hourly polls that come due together spread
 * out into free slots, instead of holding up the frequent ones.
 */
export function firstDueStream(
  db: Database,
  { except, ...due }: Due,
  accept: (key: StreamKey) => boolean,
): StreamKey | undefined {
  const keys = db.sql<Pick<Row, 'source' | 'domain' | 'method'>>(`
    SELECT source, domain, method FROM streams
    WHERE lane = :lane AND due_at <= :now AND source NOT IN (SELECT value FROM json_each(:except))
      AND (due_at <= :dueBy OR (waiting_since IS NOT NULL AND paused_until <= :dueBy))
    ORDER BY (:now - due_at) * 1.0 / iif(waiting_since IS NULL, interval_ms, ${MINUTE}) DESC, rowid
  `);
  for (const { source, domain, method } of keys.iterate({ ...due, except: JSON.stringify(except) })) {
    const key = { source, target: targetAt(domain), method };
    if (accept(key)) return key;
  }
  return undefined;
}

/** The lists in which a change is being read, or whose check has been brought forward. */
export function busyLists(db: Database): ListKey[] {
  return db
    .sql<Pick<Row, 'source' | 'domain'>>(`
      SELECT DISTINCT source, domain FROM streams WHERE waiting_since IS NOT NULL AND lane NOT IN ('first', 'spare')
    `)
    .all()
    .map(({ source, domain }) => ({ source, target: targetAt(domain) }));
}

export function unpauseStreams(db: Database): void {
  db.sql('UPDATE streams SET paused_until = 0 WHERE paused_until > 0').run();
}

/** Makes every check due, whatever its interval. */
export function wakeChecks(db: Database, now: number): void {
  db.sql(`
    UPDATE streams SET waiting_since = ? WHERE waiting_since IS NULL AND role IN ('lead', 'cover', 'cross-check')
  `).run(now);
}

/** Pulls in times that lie ahead because the system clock was set back, which would stop the polls. */
export function rewindStreams(db: Database, now: number): void {
  db.sql(`
    UPDATE streams SET waiting_since = :now, checked_at = min(checked_at, :now), paused_until = 0
    WHERE checked_at > :now OR waiting_since > :now
  `).run({ now });
}
