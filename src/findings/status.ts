// A finding stores no status. This SQL derives it from the finding's case and from the marks in that case.

/** SQL expressions for a login in a case. One that is no finding has `NULL` for `finding`. */
export interface LoginSql {
  caseId: string;
  account: string;
  /** Only a mark that was made once this `seq` had been stored covers it. */
  seq: string;
  finding: string;
}

const CLOSED = "('resolved', 'dismissed')";

/**
 * A column of the mark in force, or NULL. That is the login's own latest mark, of its finding or its account.
 * Unless that one is closed, the first later mark of the whole case takes its place.
 */
function markSql({ caseId, account, seq, finding }: LoginSql, column: string): string {
  const covers = `NOT undone AND through_seq >= ${seq}`;
  return `CASE WHEN EXISTS (SELECT 1 FROM marks WHERE marks.case_id = ${caseId}) THEN (
    SELECT ${column} FROM marks WHERE marks.id = (
      SELECT coalesce((
        SELECT min(whole.id) FROM marks AS whole INDEXED BY marks_by_case
        WHERE whole.case_id = ${caseId} AND whole.account IS NULL AND whole.finding IS NULL AND ${covers}
          AND (own.id IS NULL OR whole.id > own.id AND own.status NOT IN ${CLOSED})
      ), own.id) FROM (
        SELECT max(id) AS id, status FROM (
          SELECT marks.id, marks.status FROM marks WHERE marks.finding = ${finding} AND ${covers}
          UNION ALL SELECT marks.id, marks.status FROM marks
          WHERE marks.case_id = ${caseId} AND marks.account = ${account} AND ${covers}
        )
      ) AS own
    )
  ) END`;
}

/** A closed mark outlasts whatever happens to the case. Any other shows only while the case is open. */
function combined(mark: string, ofCase: string): string {
  return `CASE ${mark} WHEN 'resolved' THEN 'resolved' WHEN 'dismissed' THEN 'dismissed'
    WHEN 'acknowledged' THEN iif(${ofCase} = 'open', 'acknowledged', ${ofCase}) ELSE ${ofCase} END`;
}

function caseSql({ caseId }: LoginSql, column: string): string {
  return `(SELECT cases.${column} FROM cases WHERE cases.id = ${caseId})`;
}

export function statusSql(login: LoginSql): string {
  return combined(markSql(login, 'marks.status'), caseSql(login, 'status'));
}

export function markIdSql(login: LoginSql): string {
  return markSql(login, 'marks.id');
}

const FINDING: LoginSql = {
  caseId: 'findings.case_id',
  account: 'findings.account',
  seq: 'findings.seq',
  finding: 'findings.seq',
};

export const FINDING_STATUS = statusSql(FINDING);
export const FINDING_MARK_ID = markIdSql(FINDING);
/** The status of a finding's mark, and `open` without one. */
export const FINDING_MARK = `coalesce(${markSql(FINDING, 'marks.status')}, 'open')`;

/** The rows of `case_counts`, each with what its case adds. Select from it as from a table. */
export const CASE_COUNTS = `(
  SELECT case_id, organisation, domain, kind, history AS baseline, case_counts.severity, reasons, count,
    ${combined('mark', 'cases.status')} AS status
  FROM case_counts CROSS JOIN cases ON cases.id = case_id
)`;
