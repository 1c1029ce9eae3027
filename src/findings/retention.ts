import { DAY, utcDay } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import type { FindingContext } from './context.ts';
import { pruneCounts, recounting, removeCounts } from './counts.ts';
import type { Owner } from './eraser.ts';
import { oneOf } from './filter.ts';
import { ownedBy, type Retention, uncounted } from './traces.ts';

const DAILY_COUNTS_KEPT = 31 * DAY;

export const findingRetention: Retention<FindingContext> = {
  lastTraces: ({ db }, { owner }) =>
    'domain' in owner ? [uncounted(() => removeCounts(db, owner.domain))] : [],
  prune: ({ db, clock }) => pruneCounts(db, utcDay(clock.now() - DAILY_COUNTS_KEPT)),
};

/** The `seq` of up to `limit` findings first seen before a time, that no channel still waits for and no block list needs. */
export function expiredFindings(db: Database, before: number, now: number, limit: number): number[] {
  // Findings arrive in time order, so the first young one ends the search, unless a clock
  // that ran ahead has dated it in the future.
  const firstYoung = db.sql<{ seq: number }>(
    'SELECT seq FROM findings WHERE first_seen_at BETWEEN ? AND ? ORDER BY seq LIMIT 1',
  );
  const select = db.sql<number>(`
    SELECT seq FROM findings WHERE seq < ? AND first_seen_at < ?
      AND seq NOT IN (SELECT value FROM items, json_each(items.findings))
      AND (kind <> 'lookalike' OR subject NOT IN (
        SELECT subject FROM cases CROSS JOIN findings ON case_id = cases.id WHERE confirmed_at IS NOT NULL
      ))
    ORDER BY seq LIMIT ?
  `);
  return select.pluck().all(firstYoung.get(before, now)?.seq ?? Number.MAX_SAFE_INTEGER, before, limit);
}

export function markPruned(db: Database, before: number): void {
  db.sql(
    'INSERT INTO pruned VALUES (1, ?) ON CONFLICT DO UPDATE SET before = max(before, excluded.before)',
  ).run(before);
}

/** Findings from before this time may have been pruned, whatever `retention` is now. */
export function prunedBefore(db: Database): number | null {
  return db.sql<number>('SELECT before FROM pruned').pluck().get() ?? null;
}

/** With their marks. Their identities stay. Answers the case of each. */
export function deleteFindings(db: Database, seqs: number[]): number[] {
  const values = { seqs: JSON.stringify(seqs) };
  const these = `findings WHERE ${oneOf('seq', 'seqs')}`;
  db.sql(`UPDATE seen SET finding = NULL WHERE id IN (SELECT id FROM ${these})`).run(values);
  return recounting(db, { seqs }, () =>
    db.sql<number>(`DELETE FROM ${these} RETURNING case_id`).pluck().all(values),
  );
}

/** The `seq` of an owner's first `limit` findings after `afterSeq`. */
export function ownedFindings(db: Database, owner: Owner, afterSeq: number, limit: number): number[] {
  const { where, values } = ownedBy(owner);
  return db
    .sql<number>(`SELECT seq FROM findings WHERE ${where} AND seq > :afterSeq ORDER BY seq LIMIT :limit`)
    .pluck()
    .all({ ...values, afterSeq, limit });
}
