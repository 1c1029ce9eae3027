import { groupBy } from '../base/group-by.ts';
import { isoOrNull, isoSeconds } from '../base/time.ts';
import { caseName } from '../cases/case.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import { type Severity, severityRank } from '../findings/finding.ts';
import { severityAt } from '../findings/row.ts';
import { appAt, LOGIN_CLASSES, type LoginClass } from '../targets/login-class.ts';
import { type Answers, evidenceIn, type Source, sourceIn } from './answers.ts';
import type { AccountKey } from './names.ts';
import type { AccountState, Evidence, Exposure, Leak } from './state.ts';
import { exposureOf, isContradicted, isUnchanged, loginKey, stateOf } from './state.ts';

export { ACCOUNT_STATES, type AccountState } from './state.ts';

export interface Login {
  /** Null for a private login, which is never named. */
  site: string | null;
  /** What people call the product there, such as `Xero`. */
  app: string | null;
  class: LoginClass;
  state: AccountState;
  severity: Severity;
  leakedAt: number;
  /** A person resolved it, and the directory shows that the password has not changed. */
  isContradicted: boolean;
  cases: number[];
}

/** One person or service in one organisation, as people see it. Its names and sites are raw vendor text. */
export interface Account extends AccountKey, Exposure {
  /** The label of a watched private address. Messages for people say it in place of the name. */
  label: string | null;
  aliases: string[];
  passwordChangedAt: number | null;
  /** The directory shows no change of password since the leak of a login that is still exposed. */
  isUnchanged: boolean;
  checkedAt: number | null;
  /** Null if nothing was verified, so that the state rests on people's marks alone. */
  verifiedBy: Source | null;
  directory: DirectoryFacts | null;
  /** The exposed first, and then by class. */
  logins: Login[];
  cases: number[];
}

export interface AccountCounts {
  total: number;
  bySeverity: Record<Severity, number>;
}

/** @param leaks at least one: all of the account's, or those in one case */
export function accountFrom(
  { organisation, name }: AccountKey,
  aliases: string[],
  leaks: Leak[],
  answers: Answers,
): Account {
  const evidence = evidenceIn(answers);
  const verifiedBy = sourceIn(answers);
  const logins = [...groupBy(leaks, loginKey).values()].map((own) => loginFrom(own, evidence));
  const place = (login: Login) =>
    Number(login.state !== 'exposed') * LOGIN_CLASSES.length + LOGIN_CLASSES.indexOf(login.class);
  return {
    organisation,
    name,
    label: leaks.find(({ label }) => label !== null)?.label ?? null,
    aliases,
    ...exposureOf(leaks, evidence),
    passwordChangedAt: evidence.changedAt,
    isUnchanged: leaks.some(
      (leak) => leak.class !== 'work' && isUnchanged(leak, evidence) && stateOf(leak, evidence) === 'exposed',
    ),
    checkedAt: answers[verifiedBy ?? 'directory']?.at ?? null,
    verifiedBy,
    directory: answers.directory?.facts ?? null,
    logins: logins.sort((a, b) => place(a) - place(b) || severityRank(b.severity) - severityRank(a.severity)),
    cases: casesOf(leaks),
  };
}

function loginFrom(leaks: Leak[], evidence: Evidence): Login {
  const named = leaks.find((leak) => leak.class !== 'private');
  const { state, severity, lastLeakedAt } = exposureOf(leaks, evidence);
  return {
    site: named?.site || null,
    app: (named && appAt(named.site)) ?? null,
    class: named?.class ?? 'private',
    state,
    severity,
    leakedAt: lastLeakedAt,
    isContradicted: leaks.some((leak) => isContradicted(leak, evidence)),
    cases: casesOf(leaks),
  };
}

function casesOf(leaks: Leak[]): number[] {
  return [...new Set(leaks.flatMap(({ caseId }) => caseId ?? []))].sort((a, b) => a - b);
}

/** @param rows each with the rank of a severity */
export function countsOf(rows: { severity: number; count: number }[]): AccountCounts {
  const bySeverity = { critical: 0, high: 0, medium: 0, low: 0 };
  for (const { severity, count } of rows) bySeverity[severityAt(severity)] += count;
  return { total: rows.reduce((sum, { count }) => sum + count, 0), bySeverity };
}

/** The object that commands and the API carry. Its fields are permanent. */
export function publicAccount(account: Account) {
  const { name, organisation, state, severity } = account;
  return {
    account: name,
    organisation,
    state,
    severity,
    lastLeakedAt: isoSeconds(account.lastLeakedAt),
    passwordChangedAt: isoOrNull(account.passwordChangedAt),
    checkedAt: isoOrNull(account.checkedAt),
    logins: account.logins.map((login) => ({ site: login.site, class: login.class, state: login.state })),
    cases: account.cases.map(caseName),
  };
}
