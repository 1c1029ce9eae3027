import { z } from 'zod';
import type { CaseContext } from '../cases/context.ts';
import type { Database } from '../db/database.ts';
import { defineSlot, field } from '../db/slot.ts';
import { COUNT_CONDITIONS, whereClause } from '../findings/filter.ts';
import { type Severity, severityRank } from '../findings/finding.ts';
import { type Reader, within } from '../targets/actor.ts';
import { type AccountCounts, countsOf } from './account.ts';
import type { AccountKey } from './names.ts';
import { type AccountState, type Evidence, exposureOf, type Leak, stateOf } from './state.ts';
import { type Ranked, withSeverity } from './table.ts';

// The dated record of exposure. It names nobody, so neither pruning nor erasure changes a figure of a past period.

/** For a database from before there were accounts: when the record began, and which findings have yet to get theirs. */
export const upgradeSlot = defineSlot(
  'accounts-upgrade',
  z.object({ at: field.optionalAmount, afterSeq: field.amount, throughSeq: field.amount }),
);

interface Owners {
  organisations?: string[];
}

/** How an account stopped being exposed. `removed` is by erasure, or by turning out to be another's alias. */
type Ending = Exclude<AccountState, 'exposed'> | 'removed';

export interface ExposureMoves {
  exposed: number;
  ended: Record<Ending, number>;
}

export interface VerifiedChange {
  severity: Severity;
  alertedAt: number;
  changedAt: number;
}

/** The accounts that were exposed just before a time. Null before an upgraded database began its record. */
export function exposureAt(db: Database, reader: Reader, owners: Owners, time: number): AccountCounts | null {
  if (time <= (upgradeSlot(db).get().at ?? -Infinity)) return null;
  const { where, values } = whereClause(within(reader, owners), COUNT_CONDITIONS);
  const select = db.sql<{ severity: number; count: number }>(`
    WITH moves AS (SELECT * FROM exposure_log WHERE ${where} AND at < :time)
    SELECT severity, sum(count) AS count FROM (
      SELECT severity, count FROM moves UNION ALL SELECT severity_before, -count FROM moves
    ) WHERE severity >= 0 GROUP BY 1
  `);
  return countsOf(select.all({ ...values, time }));
}

/** From `from` up to `to`. The accounts that an upgrade found were not newly exposed. */
export function exposureMoves(
  db: Database,
  reader: Reader,
  owners: Owners,
  from: number,
  to: number,
): ExposureMoves {
  const { where, values } = whereClause(within(reader, owners), COUNT_CONDITIONS);
  const rows = db
    .sql<[Ending | 'exposed', number]>(`
      SELECT state, sum(count) FROM exposure_log
      WHERE ${where} AND at >= :from AND at < :to AND at IS NOT :upgradedAt AND min(severity_before, severity) < 0
      GROUP BY 1
    `)
    .raw()
    .all({ ...values, from, to, upgradedAt: upgradeSlot(db).get().at });
  const { exposed = 0, ...ended } = Object.fromEntries(rows);
  return { exposed, ended: { changed: 0, gone: 0, done: 0, dismissed: 0, removed: 0, ...ended } };
}

/** The changes of password that followed an alert, and that were verified from `from` up to `to`. */
export function verifiedChanges(
  db: Database,
  reader: Reader,
  owners: Owners,
  from: number,
  to: number,
): VerifiedChange[] {
  const { where, values } = whereClause(within(reader, owners), COUNT_CONDITIONS);
  return db
    .sql<Ranked<VerifiedChange>>(`
      SELECT severity, alerted_at AS alertedAt, changed_at AS changedAt
      FROM verified_changes WHERE ${where} AND verified_at >= :from AND verified_at < :to ORDER BY verified_at
    `)
    .all({ ...values, from, to })
    .map(withSeverity);
}

/** Notes a change of password that new evidence shows, counted from the first alert that it answers. */
export function recordVerifiedChange(
  { db, clock }: CaseContext,
  { organisation }: AccountKey,
  leaks: Leak[],
  before: Evidence,
  after: Evidence,
): void {
  const { changedAt } = after;
  if (changedAt === null || changedAt === before.changedAt) return;
  const answered = leaks.filter(
    (leak) =>
      !leak.isHistory &&
      leak.seenAt < changedAt &&
      ['exposed', 'done'].includes(stateOf(leak, before)) &&
      stateOf(leak, after) === 'changed',
  );
  const [first] = answered;
  if (!first) return;
  const alertedAt = db
    .sql<number | null>("SELECT min(at) FROM events WHERE case_id = ? AND type = 'alerted' AND at >= ?")
    .pluck()
    .get(first.caseId, first.seenAt);
  db.sql('INSERT INTO verified_changes VALUES (?, ?, ?, ?, ?, ?)').run(
    organisation,
    first.domain,
    severityRank(exposureOf(answered, after).severity),
    Math.min(alertedAt ?? first.seenAt, changedAt),
    changedAt,
    clock.now(),
  );
}
