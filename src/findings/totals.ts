import { DAY, utcDay } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import { COUNT_CONDITIONS, type CountFilter, type FindingFilter, whereClause } from './filter.ts';
import type { Severity } from './finding.ts';
import type { Kind } from './kinds/kinds.ts';
import { severityAt } from './row.ts';

export const TREND_DAYS = 30;

export interface Tally {
  kind: Kind;
  severity: Severity;
  count: number;
}

type TallyRow = Omit<Tally, 'severity'> & { severity: number };

export function sumTallies(tallies: Tally[], counts: (tally: Tally) => boolean = () => true): number {
  return tallies.reduce((sum, tally) => sum + (counts(tally) ? tally.count : 0), 0);
}

/** From the running counts: as quick for a million findings as for ten. */
export function countedTallies(db: Database, filter: CountFilter): Tally[] {
  return tallies(db, 'totals', 'sum(count)', whereClause(filter, COUNT_CONDITIONS));
}

/** From the findings themselves, so bound them by `seq`. */
export function scanTallies(db: Database, filter: FindingFilter): Tally[] {
  return tallies(db, 'findings', 'count(*)', whereClause(filter));
}

/** New findings on each of the last 30 UTC days, oldest first. */
export function findingTrend(
  db: Database,
  filter: Pick<CountFilter, 'organisations' | 'parts'>,
  now: number,
): { day: string; count: number }[] {
  const days = Array.from({ length: TREND_DAYS }, (_, index) => utcDay(now - (TREND_DAYS - 1 - index) * DAY));
  const { where, values } = whereClause(filter, COUNT_CONDITIONS);
  const rows = db
    .sql<{ day: string; count: number }>(
      `SELECT day, sum(count) AS count FROM daily_counts WHERE day >= :from AND ${where} GROUP BY 1`,
    )
    .all({ ...values, from: days[0] });
  return days.map((day) => ({ day, count: rows.find((row) => row.day === day)?.count ?? 0 }));
}

function tallies(
  db: Database,
  table: string,
  count: string,
  { where, values }: ReturnType<typeof whereClause>,
): Tally[] {
  return db
    .sql<TallyRow>(`SELECT kind, severity, ${count} AS count FROM ${table} WHERE ${where} GROUP BY 1, 2`)
    .all(values)
    .map((row) => ({ ...row, severity: severityAt(row.severity) }));
}
