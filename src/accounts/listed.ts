import { shown } from '../base/text/phrases.ts';
import { count, listSome } from '../base/text/wording.ts';
import type { CaseContext } from '../cases/context.ts';
import { type Eraser, isErasedAccount } from '../findings/eraser.ts';
import { COUNT_CONDITIONS, whereClause } from '../findings/filter.ts';
import type { Severity } from '../findings/finding.ts';
import { type Reader, within } from '../targets/actor.ts';
import { appAt } from '../targets/login-class.ts';
import type { Account } from './account.ts';
import type { AccountContext } from './context.ts';
import { listAccounts } from './queries.ts';

const SITES_SHOWN = 3;

/** An exposed account, as a summary or a report lists it. Messages store it. Its names and sites are raw vendor text. */
export interface ListedAccount extends Pick<Account, 'organisation' | 'lastLeakedAt' | 'isUnchanged'> {
  /** A watched private address goes by its label. */
  account: string;
  /** All that it is known by, for erasure. They are never shown. */
  names: string[];
  severity: Severity;
  /** Of the company and work logins that are still exposed. Private ones are only counted. */
  sites: string[];
  privateLogins: number;
}

/** The worst first, and then the latest leak. */
export function worstExposed(
  context: CaseContext,
  reader: Reader,
  organisations: string[],
  most: number,
): ListedAccount[] {
  const { items } = listAccounts(context, reader, { organisations, states: ['exposed'] }, most);
  return items.map(({ name, label, aliases, organisation, severity, lastLeakedAt, isUnchanged, logins }) => {
    const exposed = logins.filter(({ state }) => state === 'exposed');
    const sites = exposed.flatMap(({ site }) => site ?? []);
    return {
      account: label ?? name,
      names: [name, ...aliases],
      organisation,
      severity,
      lastLeakedAt,
      isUnchanged,
      sites,
      privateLogins: exposed.length - sites.length,
    };
  });
}

/** The exposed accounts that their organisation's directory has yet to be asked about. */
export function countUnchecked(
  { db, directories }: AccountContext,
  reader: Reader,
  organisations: string[],
): number {
  const filter = within(reader, { organisations: organisations.filter((key) => directories.has(key)) });
  const { where, values } = whereClause(filter, COUNT_CONDITIONS);
  const select = db.sql<number>(`
    SELECT count(*) FROM accounts WHERE ${where} AND state = 'exposed' AND due_at IS NOT NULL AND NOT EXISTS (
      SELECT 1 FROM account_answers AS answers
      WHERE answers.organisation = accounts.organisation AND answers.name = accounts.name AND source = 'directory'
    )
  `);
  return select.pluck().get(values) ?? 0;
}

/** `Microsoft 365, vpn[.]example[.]com and 2 private logins` */
export function exposedLoginsPhrase({ sites, privateLogins }: ListedAccount): string {
  const names = [...new Set(sites.map((site) => shown(appAt(site) ?? site, 70)))];
  const rest = names.splice(SITES_SHOWN).length;
  if (rest > 0) names.push(count(rest, 'other site'));
  if (privateLogins > 0) names.push(count(privateLogins, 'private login'));
  return listSome(names, names.length);
}

/**
 * A bare username does not show which domain it is of, so erasing one of a list's domains empties the list.
 * @param domains those that the list is about
 */
export function eraseFromListed(eraser: Eraser, listed: ListedAccount[], domains: string[]): ListedAccount[] {
  const { owner, redact, isProseOnly } = eraser;
  if ('domain' in owner && domains.includes(owner.domain)) return [];
  return listed
    .filter(({ organisation }) => !('accounts' in owner && owner.organisation === organisation))
    .filter(({ account, names }) => ![account, ...names].some((name) => isErasedAccount(eraser, name)))
    .map((one) => ({ ...one, sites: one.sites.filter((site) => isProseOnly || redact(site) === site) }));
}
