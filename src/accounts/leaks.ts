import { normalise, personOf } from '../base/text/match.ts';
import { worse } from '../cases/case.ts';
import type { CaseContext, CaseSettings } from '../cases/context.ts';
import type { Database } from '../db/database.ts';
import { ERASED } from '../findings/eraser.ts';
import { oneOf } from '../findings/filter.ts';
import { type Severity, type Sighting, severityRank } from '../findings/finding.ts';
import { findIgnoreRule } from '../findings/ignore.ts';
import { ACCOUNT_KINDS } from '../findings/kinds/kinds.ts';
import { severityAt } from '../findings/row.ts';
import type { Arrival } from '../findings/seen-set.ts';
import { type LoginSql, markIdSql } from '../findings/status.ts';
import { companyLoginReason } from '../targets/company-login.ts';
import { bareDomain, type WatchedDomain } from '../targets/domain.ts';
import { classOf } from '../targets/login-class.ts';
import { type AccountKey, accountNamed, storedNamesOf } from './names.ts';
import type { Leak } from './state.ts';

// An account's leaks are read from where they are stored already: its findings, and the logins on infected machines.
// `kept_leaks` holds those that were still exposed when retention removed them from there.

type Row = Omit<Leak, 'companyLogin' | 'class' | 'severity' | 'isHistory' | 'decision'> & {
  organisation: string;
  severity: number;
  isHistory: number;
  companyLogin: number;
  status: 'resolved' | 'dismissed' | null;
  closedAt: number;
};

export const IS_LEAK = `findings.kind IN ('${ACCOUNT_KINDS.join("', '")}') AND NOT instr(findings.account, '${ERASED}')`;

/** A person's decision on a leak: its mark if that is closed, or else its case if a person closed that. */
const DECISION = `
  CASE WHEN mark.status IN ('resolved', 'dismissed') THEN mark.status
    WHEN cases.closed_at IS NOT NULL AND NOT self_resolved THEN cases.status END AS status,
  iif(mark.status IN ('resolved', 'dismissed'), mark.at, cases.closed_at) AS closedAt`;

const withMark = (login: LoginSql) => `LEFT JOIN marks AS mark ON mark.id = ${markIdSql(login)}`;

const findingsWhere = (index: string, where: string) => `
  SELECT cases.organisation, findings.case_id AS caseId, seq AS finding, findings.kind, domain, subject AS username,
    details ->> 'label' AS label, coalesce(site, details ->> 'breach', '') AS site, company_login AS companyLogin,
    findings.severity, min(coalesce(occurred_at, first_seen_at), first_seen_at) AS datedAt, first_seen_at AS seenAt,
    baseline AS isHistory, novelty, ${DECISION}
  FROM findings ${index} CROSS JOIN cases ON cases.id = findings.case_id
    ${withMark({ caseId: 'findings.case_id', account: 'findings.account', seq: 'findings.seq', finding: 'findings.seq' })}
  WHERE ${where} AND ${IS_LEAK}`;

const OF_ACCOUNT = `
  ${findingsWhere('INDEXED BY findings_by_account', 'findings.account = :name AND cases.organisation = :organisation')}
  UNION ALL
  SELECT cases.organisation, cases.id, NULL, cases.kind,
    (SELECT domain FROM case_counts WHERE case_id = cases.id), username, label, host, 1,
    cases.severity, min(dated_at, opened_at), opened_at, 0, NULL, ${DECISION}
  FROM machine_logins AS login INDEXED BY machine_logins_by_account
    CROSS JOIN cases ON cases.id = login.case_id CROSS JOIN machines ON machines.case_id = login.case_id
    ${withMark({ caseId: 'login.case_id', account: 'login.account', seq: '0', finding: 'NULL' })}
  WHERE login.account = :name AND cases.organisation = :organisation AND NOT EXISTS (
    SELECT 1 FROM findings INDEXED BY findings_by_account
    WHERE account = :name AND site = login.host AND case_id = login.case_id
  )
  UNION ALL
  SELECT organisation, NULL, NULL, kind, domain, username, label, site, company_login,
    severity, dated_at, seen_at, 1, NULL, status, closed_at
  FROM kept_leaks WHERE organisation = :organisation AND account = :name`;

/** Oldest first. A row that only repeats a known login is no leak of its own, and is left out. */
export function leaksOf(context: CaseContext, account: AccountKey): Leak[] {
  return recordsOf(context, account).filter(({ novelty }) => novelty !== 'known');
}

/** An account's leaks, together with the rows that only repeat a known login. */
export function recordsOf({ db, settings }: CaseContext, account: AccountKey): Leak[] {
  const { organisation } = account;
  const rows = storedNamesOf(db, account).flatMap((name) =>
    db.sql<Row>(OF_ACCOUNT).all({ organisation, name }),
  );
  // Rows are stored under the address without its tag, even where the tagged one is another account.
  const own = new Set(rows.map(({ username }) => username));
  for (const username of own)
    if (accountNamed(db, organisation, username).name !== account.name) own.delete(username);
  return rows
    .filter(({ username }) => own.has(username))
    .map((row) => fromRow(settings, row))
    .sort((a, b) => a.seenAt - b.seenAt || (a.finding ?? Infinity) - (b.finding ?? Infinity) || 0);
}

/** The leaks among the findings in a range of `seq`. */
export function leaksBetween(
  { db, settings }: CaseContext,
  afterSeq: number,
  throughSeq: number,
): OwnedLeak[] {
  return db
    .sql<Row>(findingsWhere('NOT INDEXED', "seq > ? AND seq <= ? AND novelty IS NOT 'known'"))
    .all(afterSeq, throughSeq)
    .map((row) => ({ organisation: row.organisation, leak: fromRow(settings, row) }));
}

export interface OwnedLeak {
  organisation: string;
  leak: Leak;
}

/** A sighting of an account, as it is being stored. */
export function leakOf(
  { kind, subject: username, occurredAt, details }: Sighting,
  domain: WatchedDomain,
  { severity, firstSeenAt, baseline }: Pick<Arrival, 'severity' | 'firstSeenAt' | 'baseline'>,
  caseId: number | null = null,
): Leak {
  const site = 'breach' in details ? details.breach : ('site' in details && details.site) || '';
  const companyLogin = 'companyLogin' in details && details.companyLogin;
  return {
    caseId,
    finding: null,
    kind,
    domain: domain.name,
    username,
    label: ('label' in details && details.label) || null,
    site,
    companyLogin,
    class: classOf({ site, username, companyLogin }, domain),
    severity: unlowered(kind, companyLogin, severity),
    datedAt: Math.min(occurredAt ?? firstSeenAt, firstSeenAt),
    seenAt: firstSeenAt,
    isHistory: baseline,
    novelty: null,
    decision: null,
  };
}

function fromRow({ domains, ignore }: CaseSettings, row: Row): Leak {
  const { caseId, finding, kind, username, label, site, datedAt, seenAt, novelty, status, closedAt } = row;
  const domain = domains.get(row.domain) ?? bareDomain(row.domain);
  const isOnMachine = finding === null && caseId !== null;
  const asWork = { site, username, companyLogin: false };
  // A machine's logins are all company or work logins. Its record also lists the accounts that a rule ignores.
  const companyLogin = isOnMachine
    ? classOf(asWork, domain) !== 'work' || companyLoginReason(site, domain) !== null
    : row.companyLogin === 1;
  const isIgnored =
    isOnMachine &&
    findIgnoreRule(ignore, { kind: 'stealer', domain: domain.name, subject: username }, seenAt);
  return {
    caseId,
    finding,
    kind,
    domain: row.domain,
    username,
    label,
    site,
    companyLogin,
    class: classOf({ site, username, companyLogin }, domain),
    severity: unlowered(kind, companyLogin, severityAt(row.severity)),
    datedAt,
    seenAt,
    isHistory: row.isHistory === 1,
    novelty,
    decision: status ? { status, at: closedAt } : isIgnored ? { status: 'dismissed', at: seenAt } : null,
  };
}

/** A leak's severity while its password works. Its finding may be rated lower, for an account that was disabled then. */
function unlowered(kind: Leak['kind'], companyLogin: boolean, rated: Severity): Severity {
  if (kind === 'stealer') return worse(rated, companyLogin ? 'critical' : 'high');
  return kind === 'combolist' ? worse(rated, companyLogin ? 'high' : 'medium') : rated;
}

/** Keeps a leak that retention removes. A login's leaks share one row, which is closed only if a person closed them all. */
export function keepLeak(db: Database, { organisation, leak }: OwnedLeak): void {
  const { username, kind, site, domain, label, datedAt, seenAt, decision } = leak;
  db.sql(`
    INSERT INTO kept_leaks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET
      severity = max(severity, excluded.severity), dated_at = max(dated_at, excluded.dated_at),
      seen_at = max(seen_at, excluded.seen_at), closed_at = excluded.closed_at, ended_at = NULL,
      status = iif(status IS NULL, NULL, excluded.status)
  `).run(
    ...[organisation, personOf(username), normalise(username), kind, site, domain, label],
    Number(leak.companyLogin),
    ...[severityRank(leak.severity), datedAt, seenAt, decision?.status ?? null, decision?.at ?? null],
  );
}

/** A person's decision on the kept leaks of an account. Answers how many it changed. */
export function markKeptLeaks(db: Database, account: AccountKey, decision: Leak['decision']): number {
  const { status = null, at = null } = decision ?? {};
  return db
    .sql(`
      UPDATE kept_leaks SET status = :status, closed_at = :at
      WHERE ${oneOf('rowid', 'rows')} AND status IS NOT :status
    `)
    .run({ rows: keptRowsOf(db, account), status, at }).changes;
}

/** Notes since when none of an account's kept leaks has been exposed, or with null, that one is. */
export function setKeptLeaksEnded(db: Database, account: AccountKey, at: number | null): void {
  db.sql(`
    UPDATE kept_leaks SET ended_at = :at
    WHERE ${oneOf('rowid', 'rows')} AND (ended_at IS NULL) <> (:at IS NULL)
  `).run({ rows: keptRowsOf(db, account), at });
}

/** The rowids of an account's kept leaks, as JSON. Tagged addresses that are other accounts share its stored name. */
function keptRowsOf(db: Database, account: AccountKey): string {
  const { organisation, name } = account;
  const rows = db
    .sql<{ row: number; username: string }>(
      `SELECT rowid AS row, username FROM kept_leaks WHERE organisation = :organisation AND ${oneOf('account', 'names')}`,
    )
    .all({ organisation, names: JSON.stringify(storedNamesOf(db, account)) })
    .filter(({ username }) => accountNamed(db, organisation, username).name === name);
  return JSON.stringify(rows.map(({ row }) => row));
}
