import type { Columns } from '../base/text/csv.ts';
import { dotted, shown } from '../base/text/phrases.ts';
import { ago, count, listSome, number } from '../base/text/wording.ts';
import { happenedWithin, isoOrNull, isoSeconds, MINUTE } from '../base/time.ts';
import { type CaseSummary, caseName, isReadyToClose } from '../cases/case.ts';
import { directoryPhrase } from '../findings/directory-facts.ts';
import type { Account, Login } from './account.ts';

// The words that commands and pages share. All of them are inert.

const LOGINS_SHOWN = 5;
const LONGEST_NAME = 260;

export const NOT_VERIFIED =
  'Nothing was verified: neither a directory nor a people file has confirmed what is shown, ' +
  'so it rests on what people have marked.';

/** `292 of 300 left`, `ready to close`, or nothing for a case with no accounts. */
export function leftPhrase(one: CaseSummary): string {
  if (isReadyToClose(one)) return 'ready to close';
  return one.accountCount > 0 ? `${number(one.exposed)} of ${number(one.accountCount)} left` : '';
}

export function namePhrase({ name, label }: Account): string {
  return `${shown(name, LONGEST_NAME)}${label === null ? '' : ` (${shown(label)})`}`;
}

/** Of an account or of one login. */
export function statePhrase(one: Account | Login): string {
  const logins = 'logins' in one ? one.logins : [one];
  return logins.some(({ isContradicted }) => isContradicted)
    ? 'exposed: resolved, but the password is unchanged'
    : one.state;
}

/** `Xero (login[.]xero[.]com)` */
export function loginPhrase({ site, app }: Login): string {
  if (site === null) return 'a private login';
  return app ? `${app} (${shown(site, LONGEST_NAME)})` : shown(site, LONGEST_NAME);
}

/** The logins that are left to deal with, or all of them once none is. */
export function loginsPhrase({ state, logins }: Account, most = LOGINS_SHOWN): string {
  const wanted = logins.filter((login) => state !== 'exposed' || login.state === 'exposed');
  const named = wanted.filter(({ site }) => site !== null);
  const unnamed = wanted.length - named.length;
  return dotted(listSome(named.map(loginPhrase), most), unnamed > 0 && count(unnamed, 'private login'));
}

/** Who last answered for the account, what they said, and how long ago. */
export function checkedPhrase({ verifiedBy, directory, checkedAt }: Account, now: number): string {
  const age =
    checkedAt !== null && happenedWithin(checkedAt, MINUTE, now)
      ? 'checked just now'
      : `checked ${ago(checkedAt, now)}`;
  if (verifiedBy === 'people-file') return `people file, ${age}`;
  return dotted(
    verifiedBy === null && 'not verified',
    directory && `directory: ${directoryPhrase(directory)}, ${age}`,
  );
}

const exposedAt = ({ logins }: Account) => logins.filter(({ state }) => state === 'exposed');

/** A list for a help desk. Its text is raw, so that a name can be pasted into a directory. */
export const ACCOUNT_CSV: Columns<Account> = {
  account: ({ name }) => name,
  organisation: ({ organisation }) => organisation,
  state: ({ state }) => state,
  severity: ({ severity }) => severity,
  exposedSites: (account) =>
    exposedAt(account)
      .flatMap(({ site }) => site ?? [])
      .join(' | '),
  exposedPrivateLogins: (account) => String(exposedAt(account).filter(({ site }) => site === null).length),
  lastLeakedAt: ({ lastLeakedAt }) => isoSeconds(lastLeakedAt),
  passwordChangedAt: ({ passwordChangedAt }) => isoOrNull(passwordChangedAt) ?? '',
  checkedAt: ({ checkedAt }) => isoOrNull(checkedAt) ?? '',
  verifiedBy: ({ verifiedBy }) => verifiedBy ?? 'nothing',
  cases: ({ cases }) => cases.map(caseName).join(' | '),
  aliases: ({ aliases }) => aliases.join(' | '),
  label: ({ label }) => label ?? '',
};
