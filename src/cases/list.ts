import type { Database } from '../db/database.ts';
import type { CompanyAccount } from '../findings/company-accounts.ts';
import { COUNT_CONDITIONS, type CountFilter, whereClause } from '../findings/filter.ts';
import {
  type Assessment,
  SEVERITIES,
  type Severity,
  type Status,
  severityRank,
} from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import { severityAt } from '../findings/row.ts';
import { CASE_COUNTS } from '../findings/status.ts';
import type { Part } from '../targets/actor.ts';
import type { Case } from './case.ts';
import { type CaseFilter, caseClause, caseSelection, isCounted } from './filter.ts';
import { CASE_COLUMNS, type CaseRow, fromCaseRow } from './table.ts';

// Reading cases. All but a search for text is answered without their findings.

const CASES_PER_READ = 200;
const IS_NAMED = "(company_login OR details ->> 'workApp' IS NOT NULL)";

/** Where a case stands in a list that has the worst first. */
export type CaseCursor = Pick<Case, 'severity' | 'id'>;

export function countCases(db: Database, filter: CaseFilter): number {
  return [...countCasesByOrganisation(db, filter).values()].reduce((sum, one) => sum + one, 0);
}

export function countCasesByOrganisation(db: Database, filter: CaseFilter): Map<string, number> {
  if (filter.isOwned === false) {
    const owned = countCasesByOrganisation(db, { ...filter, isOwned: true });
    const all = countCasesByOrganisation(db, { ...filter, isOwned: undefined });
    return new Map([...all].map(([key, count]) => [key, count - (owned.get(key) ?? 0)]));
  }
  const { count, from, where, values } = counting(filter);
  const select = db.sql<[string, number]>(
    `SELECT organisation, ${count} FROM ${from} WHERE ${where} GROUP BY 1`,
  );
  return new Map(select.raw().all(values));
}

/** How many cases are alike in all of these. */
export interface CaseTotal {
  organisation: string;
  kind: Kind;
  severity: Severity;
  status: Status;
  isHistory: boolean;
  count: number;
}

type TotalRow = Omit<CaseTotal, 'severity' | 'isHistory'> & { severity: number; history: number };

export function caseTotals(db: Database, filter: CountFilter): CaseTotal[] {
  const { count, from, where, values } = counting(filter);
  return db
    .sql<TotalRow>(`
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

export function newestCases(db: Database, filter: CaseFilter, limit: number): Case[] {
  return ordered(db, filter, 'DESC', limit);
}

/** Newest first, in many short reads. */
export function* iterateCases(db: Database, filter: CaseFilter): Generator<Case> {
  for (let { throughId } = filter; ; ) {
    const cases = ordered(db, { ...filter, throughId }, 'DESC', CASES_PER_READ);
    yield* cases;
    const last = cases[CASES_PER_READ - 1];
    if (!last) return;
    throughId = last.id - 1;
  }
}

/** The worst first, and those of one severity in the order of their ids. `after` is for a list that descends. */
export function worstCases(
  db: Database,
  filter: CaseFilter,
  order: 'ASC' | 'DESC',
  limit: number,
  after?: CaseCursor,
): Case[] {
  const cases: Case[] = [];
  for (const severity of SEVERITIES.toReversed()) {
    const isPassed = after && severityRank(severity) > severityRank(after.severity);
    if (isPassed || !(filter.severities?.includes(severity) ?? true)) continue;
    const past = after?.severity === severity && { throughId: after.id - 1 };
    cases.push(...ordered(db, { ...filter, severities: [severity], ...past }, order, limit - cases.length));
  }
  return cases;
}

/** Cases that are no history, from this UTC day on. */
export function casesOpenedByDay(
  db: Database,
  from: string,
  organisations?: string[],
): { day: string; severity: Severity; count: number }[] {
  const { where, values } = whereClause({ organisations }, COUNT_CONDITIONS);
  return db
    .sql<{ day: string; severity: number; count: number }>(
      `SELECT day, severity, sum(count) AS count FROM case_days WHERE day >= :from AND ${where} GROUP BY 1, 2`,
    )
    .all({ ...values, from })
    .map((row) => ({ ...row, severity: severityAt(row.severity) }));
}

/** The findings of a case that are alike in all that the running counts record. */
export interface Cell extends Assessment {
  domain: string;
  status: Status;
  count: number;
}

export function cellsOf(db: Database, caseId: number, parts?: Part[]): Cell[] {
  const { where, values } = whereClause({ caseId, parts }, COUNT_CONDITIONS);
  return db
    .sql<Omit<Cell, 'severity' | 'reasons'> & { severity: number; reasons: string }>(
      `SELECT domain, severity, status, reasons, count FROM ${CASE_COUNTS} WHERE ${where}`,
    )
    .all(values)
    .map((row) => ({ ...row, severity: severityAt(row.severity), reasons: JSON.parse(row.reasons) }));
}

/** Each account that has a finding, with the hosts of its company and work logins. Private logins are left out. */
export function storedAccountsOf(db: Database, caseId: number, parts?: Part[]): CompanyAccount[] {
  const { where, values } = whereClause({ caseId, parts });
  const own = db.sql<{ username: string; hosts: string; label: string | null }>(`
    SELECT subject AS username, details ->> 'label' AS label,
      json_group_array(DISTINCT site) FILTER (WHERE ${IS_NAMED} AND site <> '') AS hosts
    FROM findings INDEXED BY findings_by_case WHERE ${where} GROUP BY account
    ORDER BY max(company_login) DESC, max(severity) DESC, account
  `);
  return own.all(values).map(({ username, hosts, label }) => ({
    username,
    hosts: JSON.parse(hosts),
    label: label ?? undefined,
  }));
}

/** How many private logins a case has. A machine's record, if it was read, counts more than the findings hold. */
export function privateLoginsOf(db: Database, caseId: number, parts?: Part[]): number {
  const { where, values } = whereClause({ caseId, parts });
  const select = db.sql<number>(`
    SELECT coalesce(max(details ->> 'otherLogins'), total(NOT ${IS_NAMED}))
    FROM findings INDEXED BY findings_by_case WHERE ${where}
  `);
  return select.pluck().get(values) ?? 0;
}

function ordered(db: Database, filter: CaseFilter, order: 'ASC' | 'DESC', limit: number): Case[] {
  const { from, where, values } = caseSelection(filter);
  const select = db.sql<CaseRow>(
    `SELECT ${CASE_COLUMNS} FROM ${from} WHERE ${where} ORDER BY id ${order} LIMIT :limit`,
  );
  return select.all({ ...values, limit }).map(fromCaseRow);
}

/** It reads no case if the running counts can answer. */
function counting(filter: CaseFilter) {
  return isCounted(filter)
    ? { count: 'sum(count)', from: 'case_totals', ...caseClause(filter) }
    : { count: 'count(*)', ...caseSelection(filter) };
}
