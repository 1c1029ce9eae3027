import { type Lane, laneOf, type Stream, type StreamKey } from '../core/stream.ts';
import type { Database } from './database.ts';

// What decides the order of polls has columns; the rest of a stream is one JSON value.
type Scheduling = Pick<
  Stream,
  'source' | 'domain' | 'intervalMs' | 'checkedAt' | 'waitingSince' | 'pausedUntil'
>;
type Row = Scheduling & { progress: string };

const COLUMNS = `source, domain, interval_ms AS intervalMs, checked_at AS checkedAt,
  waiting_since AS waitingSince, paused_until AS pausedUntil, progress`;

function fromRow({ progress, ...scheduling }: Row): Stream {
  return Object.assign(JSON.parse(progress), scheduling);
}

export function createStreams({ sql }: Database) {
  return {
    get({ source, domain }: StreamKey): Stream | undefined {
      const row = sql<Row>(`SELECT ${COLUMNS} FROM streams WHERE source = ? AND domain = ?`).get(
        source,
        domain,
      );
      return row && fromRow(row);
    },

    all: (): Stream[] => sql<Row>(`SELECT ${COLUMNS} FROM streams`).all().map(fromRow),

    save(stream: Stream): void {
      const { source, domain, intervalMs, checkedAt, waitingSince, pausedUntil, ...progress } = stream;
      sql(`
        INSERT INTO streams (source, domain, lane, interval_ms, checked_at, waiting_since, paused_until, progress)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET lane = excluded.lane, checked_at = excluded.checked_at,
          waiting_since = excluded.waiting_since, paused_until = excluded.paused_until, progress = excluded.progress
      `).run(
        source,
        domain,
        laneOf(stream),
        intervalMs,
        checkedAt,
        waitingSince,
        pausedUntil,
        JSON.stringify(progress),
      );
    },

    setInterval({ source, domain }: StreamKey, intervalMs: number): void {
      sql('UPDATE streams SET interval_ms = ? WHERE source = ? AND domain = ?').run(
        intervalMs,
        source,
        domain,
      );
    },

    /**
     * The accepted stream that has been due longest. Reads under way always count; polls and
     * retries only if they were due by `dueBy`, so that a single sweep comes to an end.
     */
    firstDue(
      lane: Lane,
      now: number,
      dueBy: number,
      accept: (key: StreamKey) => boolean,
    ): StreamKey | undefined {
      const due = sql<StreamKey>(`
        SELECT source, domain FROM streams
        WHERE lane = :lane AND due_at <= :now
          AND (due_at <= :dueBy OR (waiting_since IS NOT NULL AND paused_until <= :dueBy))
        ORDER BY due_at, rowid
      `);
      for (const key of due.iterate({ lane, now, dueBy })) if (accept(key)) return key;
      return undefined;
    },

    unpauseAll(): void {
      sql('UPDATE streams SET paused_until = 0 WHERE paused_until > 0').run();
    },

    /** Makes every stream due, whatever its interval. */
    wakeAll(now: number): void {
      sql('UPDATE streams SET waiting_since = ? WHERE waiting_since IS NULL').run(now);
    },

    /** Pulls in times that lie ahead because the system clock was set back, which would stop the polls. */
    rewindTo(now: number): void {
      sql(`
        UPDATE streams SET waiting_since = :now, checked_at = min(checked_at, :now), paused_until = 0
        WHERE checked_at > :now OR waiting_since > :now
      `).run({ now });
    },
  };
}
