import { FINDINGS_SHOWN_PER_GROUP } from '../alerts/notice.ts';
import type { Database } from '../db/database.ts';
import type { CountFilter, FindingFilter } from '../findings/filter.ts';
import { whereClause } from '../findings/filter.ts';
import type { Severity } from '../findings/finding.ts';
import type { FindingRow, StoredFinding } from '../findings/row.ts';
import { FINDING_COLUMNS, fromFindingRow, severityAt } from '../findings/row.ts';

/** What findings are gathered by: people get cases, and a webhook's summaries get group keys. */
export type Unit = 'case' | 'group';
export type Members = { caseId: number } | { groupKey: string };

export interface GroupSize {
  members: Members;
  severity: Severity;
  count: number;
}

const MEMBERS: Record<Unit, string> = { case: 'case_id AS caseId', group: 'group_key AS groupKey' };

/** Findings that are shown together. */
export function createGroups({ sql }: Database) {
  return {
    /** Each with a matching finding, worst first. It scans those findings, so bound them by `seq`. */
    sizes(unit: Unit, filter: FindingFilter): GroupSize[] {
      const { where, values } = whereClause(filter);
      const select = sql<Members & { severity: number; count: number }>(`
        SELECT ${MEMBERS[unit]}, max(severity) AS severity, count(*) AS count
        FROM findings NOT INDEXED WHERE ${where} GROUP BY 1 ORDER BY 2 DESC, min(seq)
      `);
      return select
        .all(values)
        .map(({ severity, count, ...members }) => ({ members, severity: severityAt(severity), count }));
    },

    /** The worst that match, company logins first. */
    worstFindings(filter: FindingFilter & Members, limit = FINDINGS_SHOWN_PER_GROUP): StoredFinding[] {
      const { where, values } = whereClause(filter);
      const select = sql<FindingRow>(`
        SELECT ${FINDING_COLUMNS} FROM findings INDEXED BY findings_by_case
        WHERE ${where} ORDER BY severity DESC, company_login DESC, seq DESC LIMIT :limit
      `);
      return select.all({ ...values, limit }).map(fromFindingRow);
    },

    /** From the running counts. */
    count(filter: CountFilter & Members): number {
      const { where, values } = whereClause(filter);
      return (
        sql<{ count: number }>(`SELECT total(count) AS count FROM case_counts WHERE ${where}`).get(values)
          ?.count ?? 0
      );
    },

    /** It reads every finding that matches. `newSubjects` are those that no earlier finding on their domain names. */
    measure(filter: FindingFilter & Members): { count: number; subjects: number; newSubjects: number } {
      const { where, values } = whereClause(filter);
      const select = sql<{ count: number; subjects: number; newSubjects: number }>(`
        WITH subjects AS MATERIALIZED (
          SELECT account, domain, count(*) AS count, min(seq) AS first_seq, max(baseline) AS baseline
          FROM findings INDEXED BY findings_by_case WHERE ${where} GROUP BY 1
        )
        SELECT total(count) AS count, count(*) AS subjects, total(CASE WHEN baseline THEN 0 ELSE NOT EXISTS (
          SELECT 1 FROM findings AS earlier INDEXED BY findings_by_account
          WHERE earlier.account = subjects.account AND earlier.domain = subjects.domain
            AND earlier.seq < (SELECT min(first_seq) FROM subjects)
        ) END) AS newSubjects
        FROM subjects
      `);
      return select.get(values) ?? { count: 0, subjects: 0, newSubjects: 0 };
    },

    /** Of history that is open: infections first, then the worst and most recent. */
    worstOfHistory(unit: Unit, filter: CountFilter, limit: number): Members[] {
      const { where, values } = whereClause({ ...filter, baseline: true, statuses: ['open'] });
      return sql<Members>(`
        SELECT ${MEMBERS[unit]} FROM case_counts WHERE ${where} GROUP BY 1
        ORDER BY kind = 'stealer' DESC, max(severity) DESC, max(occurred_at) DESC LIMIT :limit
      `).all({ ...values, limit });
    },

    /** The keys of all groups with a matching finding, oldest first. It reads all the running counts. */
    keys(filter: CountFilter): string[] {
      const { where, values } = whereClause(filter);
      return sql<{ key: string }>(
        `SELECT group_key AS key FROM case_counts WHERE ${where} GROUP BY 1 ORDER BY min(case_id)`,
      )
        .all(values)
        .map(({ key }) => key);
    },
  };
}
