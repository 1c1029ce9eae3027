import type { Database } from '../../db/database.ts';
import { ERASED } from '../../findings/eraser.ts';
import { IN_DOMAINS, ORGANISATION_OF_CASE } from '../../findings/filter.ts';
import { ACCOUNT_KINDS } from '../../findings/kinds/kinds.ts';
import type { Span } from '../../health/coverage/spans.ts';
import type { RepeatedAccount } from './report.ts';

// Accounts that are in more than one case. An account belongs to one domain of one organisation, so that two clients' `admin` are two.

const EXPOSURE = `NOT ignored AND kind IN (${ACCOUNT_KINDS.map((kind) => `'${kind}'`).join()})`;

/** `last` is the `seq` of its last finding in the period. */
export type Repeat = RepeatedAccount & { last: number };

/**
 * The repeated accounts that have a new finding in a period, in no order.
 * @param part the only domains to count, if not all
 * @param caseIds every case that gained a finding in the period
 */
export function repeatsWithin(
  db: Database,
  organisation: string,
  part: string[] | undefined,
  caseIds: number[],
  { from, to }: Span,
): Repeat[] {
  return db
    .sql<Repeat>(`
      WITH exposed AS (
        SELECT domain, account, max(seq) AS last, details ->> 'label' AS label FROM findings INDEXED BY findings_by_case
        WHERE case_id IN (SELECT value FROM json_each(:caseIds)) AND ${IN_DOMAINS} AND ${EXPOSURE}
          AND first_seen_at >= :from AND first_seen_at < :to
        GROUP BY 1, 2
      ), counted AS MATERIALIZED (
        SELECT coalesce(label, account) AS account, domain, last, coalesce(
          (SELECT cases FROM repeats WHERE finding = last),
          (
            SELECT count(DISTINCT case_id) FROM findings INDEXED BY findings_by_account
            WHERE account = exposed.account AND domain = exposed.domain AND seq <= last AND ${EXPOSURE}
              AND ${ORGANISATION_OF_CASE} = :organisation
          )
        ) AS cases FROM exposed
      ), removed AS (
        SELECT domain, max(finding) AS last, cases FROM repeats INDEXED BY repeats_by_organisation
        WHERE organisation = :organisation AND ${IN_DOMAINS} AND at >= :from AND at < :to GROUP BY person
      )
      SELECT * FROM counted WHERE cases > 1
      UNION ALL SELECT :erased, * FROM removed WHERE NOT EXISTS (SELECT 1 FROM findings WHERE seq = last)
    `)
    .all({
      organisation,
      domains: part ? JSON.stringify(part) : null,
      caseIds: JSON.stringify(caseIds),
      from,
      to,
      erased: ERASED,
    });
}

/** Call it before these findings are removed, so that their accounts go on counting as they did. */
export function keepRepeats(db: Database, seqs: number[]): void {
  db.sql(`
    WITH accounts AS (
      SELECT DISTINCT domain, account FROM findings WHERE seq IN (SELECT value FROM json_each(?)) AND ${EXPOSURE}
    ), exposures AS (
      SELECT seq, domain, account, first_seen_at, baseline, person, ${ORGANISATION_OF_CASE} AS organisation,
        seq = min(seq) OVER (PARTITION BY domain, account, case_id) AS opens
      FROM accounts CROSS JOIN findings INDEXED BY findings_by_account USING (domain, account)
        LEFT JOIN (SELECT finding, person FROM repeats) ON finding = seq
      WHERE ${EXPOSURE}
    )
    INSERT OR IGNORE INTO repeats SELECT seq, domain, person, first_seen_at, cases, organisation FROM (
      SELECT seq, organisation, domain, first_seen_at, baseline, coalesce(min(person) OVER own, min(seq) OVER own) AS person,
        sum(opens) OVER (own ORDER BY seq) AS cases
      FROM exposures WINDOW own AS (PARTITION BY organisation, domain, account)
    ) WHERE cases > 1 AND NOT baseline
  `).run(JSON.stringify(seqs));
}

export function pruneRepeats(db: Database, time: number): void {
  db.sql('DELETE FROM repeats WHERE at < ?').run(time);
}

export function moveRepeats(db: Database, from: string, to: string): void {
  db.sql('UPDATE repeats SET organisation = ? WHERE organisation = ?').run(to, from);
}
