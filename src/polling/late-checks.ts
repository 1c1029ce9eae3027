import type { Database } from '../db/database.ts';
import type { SourceName } from '../findings/finding.ts';
import { targetKey } from '../targets/target.ts';
import type { ListState } from './tracker/list.ts';
import { lastCheckOf } from './tracker/table.ts';

// A check overwrites the time of the one before. So one that comes later than promised leaves a note, which stays
// until the coverage record has taken it in.

export interface LateCheck {
  dueAt: number;
  at: number;
}

export function promiseDelay(db: Database, source: SourceName, ms: number, now: number): void {
  db.sql(`
    INSERT INTO promised_delays SELECT :source, :now, :ms
    WHERE :ms IS NOT (SELECT ms FROM promised_delays WHERE source = :source ORDER BY rowid DESC)
  `).run({ source, ms, now });
}

/** Call it in the transaction that saves `after`. */
export function noteIfLate(db: Database, before: ListState, after: ListState): void {
  const [last, at] = [lastCheckOf(before), lastCheckOf(after)];
  if (last === null || at === last || after.checks.search) return;
  db.sql(`
    INSERT INTO late_checks SELECT :source, :list, :last + ms, :at
    FROM (SELECT ms FROM promised_delays WHERE source = :source ORDER BY rowid DESC LIMIT 1) WHERE :last + ms < :at
  `).run({ source: after.source, list: targetKey(after.target), last, at });
}

/** By the id of the list, oldest first. */
export function lateChecks(db: Database): Map<string, LateCheck[]> {
  const select = db.sql<LateCheck & { list: string }>(
    "SELECT source || '/' || list AS list, due_at AS dueAt, at FROM late_checks ORDER BY rowid",
  );
  const byList = new Map<string, LateCheck[]>();
  for (const { list, ...check } of select.all()) byList.set(list, [...(byList.get(list) ?? []), check]);
  return byList;
}

/** @param domain only those of its lists */
export function clearLateChecks(db: Database, domain: string | null = null): void {
  db.sql('DELETE FROM late_checks WHERE :domain IS NULL OR list = :domain').run({ domain });
}
