import type { Database } from '../../db/database.ts';
import { ERASED } from '../../findings/eraser.ts';
import type { SourceName } from '../../findings/finding.ts';
import type { BaselineKey } from '../../polling/baseline/table.ts';
import { clearLateChecks, lateChecks } from '../../polling/late-checks.ts';
import type { WatchRecord } from './changes.ts';
import type { Span } from './spans.ts';
import type { Change, WatchState } from './state.ts';

// The record of when each target was watched. It holds changes, and no polls.

/** One source's looking for one target. `list` is the target of the list that serves it, as that is stored. */
export interface Watch extends BaselineKey {
  id: number;
  list: string;
}

type WatchRow = Watch &
  Pick<WatchRecord, 'checkedAt' | 'promisedMs'> & { at: number | null; state: WatchState | null };

/** Oldest watch first. A change that a wrong clock has dated after `now` is left out. */
export function watchRecords(db: Database, domains: string[] | null, now: number): (Watch & WatchRecord)[] {
  const late = lateChecks(db);
  return db
    .sql<WatchRow>(`
      SELECT id, source, domain, target, list, at, state,
        (SELECT ms FROM promised_delays WHERE source = watches.source ORDER BY rowid DESC) AS promisedMs,
        (SELECT checked_at FROM lists WHERE source = watches.source AND domain = list) AS checkedAt
      FROM watches LEFT JOIN coverage
        ON watch = id AND at = (SELECT max(at) FROM coverage WHERE watch = id AND at <= :now)
      ${domains ? 'WHERE domain IN (SELECT value FROM json_each(:domains))' : ''} ORDER BY id
    `)
    .all({ now, domains: JSON.stringify(domains) })
    .map(({ id, source, domain, target, list, promisedMs, checkedAt, at, state }) => ({
      id,
      source,
      domain,
      target,
      list,
      promisedMs,
      checkedAt,
      last: at === null || state === null ? null : { at, state },
      lateChecks: late.get(`${source}/${list}`) ?? [],
    }));
}

/** A watch's changes within a period, led by the last change before it. */
export function coverageChanges(db: Database, watch: number, { from, to }: Span): Change[] {
  return db
    .sql<Change>(`
      SELECT at, state FROM coverage WHERE watch = :watch AND at < :to
        AND at >= coalesce((SELECT max(at) FROM coverage WHERE watch = :watch AND at <= :from), :from)
      ORDER BY at
    `)
    .all({ watch, from, to });
}

export function coveredDomains(db: Database): string[] {
  return db.sql<string>('SELECT DISTINCT domain FROM watches').pluck().all();
}

export function addWatch(db: Database, watch: Omit<Watch, 'id'>): void {
  db.sql('INSERT INTO watches VALUES (NULL, :source, :domain, :target, :list)').run(watch);
}

export function setWatchList(db: Database, id: number, list: string): void {
  db.sql('UPDATE watches SET list = ? WHERE id = ?').run(list, id);
}

export function addCoverageChanges(db: Database, watch: number, changes: Change[]): void {
  for (const { at, state } of changes) db.sql('REPLACE INTO coverage VALUES (?, ?, ?)').run(watch, at, state);
}

export function coverageRecordedAt(db: Database): number | null {
  return db.sql<number>('SELECT at FROM coverage_recorded').pluck().get() ?? null;
}

/** Call it in the transaction that has stored every watch's changes. */
export function markCoverageRecorded(db: Database, now: number): void {
  db.sql('REPLACE INTO coverage_recorded VALUES (1, ?)').run(now);
  clearLateChecks(db);
}

/** The longest `warnAfter` that was in force at any time in a period. */
export function delayPromisedIn(db: Database, source: SourceName, { from, to }: Span): number | null {
  return (
    db
      .sql<number | null>(`
        SELECT max(ms) FROM promised_delays WHERE source = :source AND at < :to
          AND at >= coalesce((SELECT max(at) FROM promised_delays WHERE source = :source AND at <= :from), :from)
      `)
      .pluck()
      .get({ source, from, to }) ?? null
  );
}

/** Erases a domain's name from its watches, which stay so that no past period's coverage changes. End them first. */
export function forgetCoverage(db: Database, domain: string): void {
  const values = { domain, erased: ERASED };
  db.sql(`
    UPDATE watches SET domain = :erased, list = :erased, target = iif(target = :domain, :erased, target)
    WHERE domain = :domain
  `).run(values);
  clearLateChecks(db, domain);
}
