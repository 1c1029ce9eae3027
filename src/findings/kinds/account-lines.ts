import { personOf } from '../../base/text/match.ts';
import { dotted, type Item, shown } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { appAt } from '../../targets/login-class.ts';
import { type AccountOnCard, type Accounts, mergeAccounts } from '../company-accounts.ts';
import { sessionsPhrase } from '../sessions.ts';
import type { SightingOf } from '../sighting.ts';
import { type AccountDetails, type LoginDetails, namedSite } from './credentials.ts';
import type { OnCard, Telling } from './kind.ts';

// How a message lists accounts, for the three kinds that hold credentials.

const SITES_SHOWN = 6;

const STATE_WORDS = {
  exposed: '',
  done: 'resolved',
  gone: 'disabled or gone',
  changed: 'password changed',
  dismissed: 'dismissed',
};

/** One for each person that the findings are of, in their order. */
export function accountsIn(findings: SightingOf<AccountDetails | LoginDetails>[]): AccountOnCard[] {
  const accounts = mergeAccounts(
    findings.map(({ subject, details }) => ({
      username: subject,
      hosts: [('companyLogin' in details && namedSite(details)) || []].flat(),
      label: details.label,
    })),
  );
  return accounts.map((account) => ({
    ...account,
    directory: findingOf(findings, account)?.details.directory,
  }));
}

export function findingOf<One extends { subject: string }>(findings: One[], { username }: AccountOnCard) {
  return findings.find(({ subject }) => personOf(subject) === personOf(username));
}

/** A message from before they were recorded has only its worst few findings to go by. */
export function accountsOn({ accounts, findings, subjects, count: size }: OnCard<AccountDetails>): Accounts {
  if (accounts) return accounts;
  const known = accountsIn(findings);
  return { shown: known, total: Math.max(known.length, subjects ?? size) };
}

/**
 * @param opening the first sentence, which dates the leak
 * @param where says which of an account's logins leaked
 */
export function tellAccounts(
  card: OnCard<AccountDetails>,
  opening: string | false,
  where: (account: AccountOnCard) => string,
): Required<Telling> {
  const { shown: accounts, total } = accountsOn(card);
  // "Since" needs a date, and "the password" is that of the account in the headline.
  const inHeadline = accounts.find((account) => findingOf([card.lead], account));
  const spokenOf =
    opening && inHeadline?.isUnchanged && (total === 1 || card.accounts?.machine) && inHeadline;
  const items = accounts.map(
    (account): Item => ({
      title: shown(account.label ?? account.username),
      detail: dotted(
        where(account),
        STATE_WORDS[account.state ?? 'exposed'],
        account !== spokenOf && account.isUnchanged && 'password unchanged',
        ...directoryWords(account),
        account.sessions && sessionsPhrase(account.sessions, 'brief'),
      ),
    }),
  );
  const sentences = opening ? [opening, ...(spokenOf ? ['The password has not changed since.'] : [])] : [];
  return { sentences, items, moreItems: total - items.length };
}

/** `Microsoft 365, Xero, vpn[.]example[.]com` */
export function sitesPhrase(hosts: string[]): string {
  const names = [...new Set(hosts.map((host) => shown(appAt(host) ?? host, 70)))];
  const more = names.splice(SITES_SHOWN).length;
  return `${names.join(', ')}${more > 0 ? ` and ${number(more)} more` : ''}`;
}

export function newAccountsSentence({ subjects, newSubjects }: OnCard<unknown>): string | false {
  if (subjects === null || subjects < 2 || newSubjects === 0) return false;
  return newSubjects === subjects
    ? 'None of these accounts was seen before.'
    : `${count(newSubjects, 'of these accounts was', 'of these accounts were')} never seen before.`;
}

/** The reasons that an account's line makes plain. */
export function isOnAccountLine(reason: string, { details }: SightingOf<AccountDetails>): boolean {
  return (
    /^(Login for |Directory: |First sighting )/.test(reason) ||
    (details.directory?.admin === true && reason.endsWith('privileged account'))
  );
}

/** Only what changes how fast somebody should act. */
function directoryWords({ directory, state }: AccountOnCard): (string | false)[] {
  if (!directory || state === 'gone') return [];
  const { account, sure, admin, mfa } = directory;
  const words = [admin === true && 'admin', mfa === false && 'no MFA', account === 'disabled' && 'disabled'];
  return words.map((word) => word && (sure ? word : `possibly ${word}`));
}
