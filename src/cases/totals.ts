import type { Database } from '../db/database.ts';
import type { CountFilter } from '../findings/filter.ts';
import type { Severity, Status } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import { severityAt } from '../findings/row.ts';
import { caseClause, caseSelection, isCounted } from './filter.ts';

/** How many cases are alike in all of these. */
export interface CaseTotal {
  organisation: string;
  kind: Kind;
  severity: Severity;
  status: Status;
  isHistory: boolean;
  count: number;
}

type Row = Omit<CaseTotal, 'severity' | 'isHistory'> & { severity: number; history: number };

/** It reads no case if the running counts can answer. */
export function caseTotals(db: Database, filter: CountFilter): CaseTotal[] {
  const { count, from, where, values } = isCounted(filter)
    ? { count: 'sum(count)', from: 'case_totals', ...caseClause(filter) }
    : { count: 'count(*)', ...caseSelection(filter) };
  return db
    .sql<Row>(`
      SELECT organisation, kind, severity, status, history, ${count} AS count
      FROM ${from} WHERE ${where} GROUP BY 1, 2, 3, 4, 5 HAVING ${count} > 0
    `)
    .all(values)
    .map(({ severity, history, ...row }) => ({
      ...row,
      severity: severityAt(severity),
      isHistory: history > 0,
    }));
}
