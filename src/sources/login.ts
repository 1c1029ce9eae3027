import type { BreachRow } from '../api/rows/breach.ts';
import type { LeakRow } from '../api/rows/leak.ts';
import type { Labelled, LoginDetails } from '../core/kinds/accounts.ts';
import { companyLoginReason, standingOf } from '../core/targets/company-login.ts';
import type { WatchedDomain } from '../core/targets/domain.ts';
import { domainsBeside } from '../core/targets/domain.ts';
import { labelOf } from '../core/targets/watched.ts';
import { utcDay } from '../core/time.ts';
import type { Watch } from './source.ts';

export function loginDetails({ url, site, username }: LeakRow, domain: WatchedDomain): LoginDetails {
  const { label } = labelled(username, domain);
  // An Android package is named in reverse, so `evil.example.com` would be no host of ours.
  const host = url?.startsWith('android:') ? undefined : site;
  if (label === undefined)
    return { url, site, companyLogin: companyLoginReason(host, domain) !== null, password: 'plaintext' };
  const companyLogin = host !== undefined && standingOf(host, username, domain) === 'named';
  return { url, site, companyLogin, password: 'plaintext', label };
}

export function labelled(account: string, domain: WatchedDomain): Labelled {
  const label = labelOf(account, domain);
  return label === undefined ? {} : { label };
}

// What ids are made with in place of a domain. A host or an address has one owner, so they need say no more.
export const HOST_SCOPE = 'host';
export const ADDRESS_SCOPE = 'address';

/**
 * A login at a staff host may be in a domain's list and an address's too, and which of them are read changes with
 * the config. So it keeps whichever id it got first.
 */
export function loginId(
  row: LeakRow,
  { domain, watch, scope }: { domain: WatchedDomain; watch: Watch; scope: string },
  idOf: (scope: string, account: string, site: string) => string,
): string {
  const idIn = (one: string) => accountId(row, watch, (account, site) => idOf(one, account, site));
  if (!domain.organisation?.staffHosts.includes(row.site ?? '')) return idIn(scope);
  const ofAddress = labelOf(row.username, domain) === undefined ? [] : [ADDRESS_SCOPE];
  return (
    [scope, ...domainsBeside(domain), ...ofAddress, HOST_SCOPE].map(idIn).find(watch.hasSeen) ?? idIn(scope)
  );
}

/**
 * The id that `idOf` makes of the row's account and site. A row that was stored under another reading of either
 * keeps that id, of which nothing may be left but its place in the seen-set.
 */
export function accountId(
  row: LeakRow | BreachRow,
  { hasSeen }: Pick<Watch, 'hasSeen'>,
  idOf: (account: string, site: string) => string,
): string {
  const [account, site = '', formerSites] =
    'email' in row ? [row.email] : [row.username, row.site, row.formerSites];
  const id = idOf(account, site);
  if (!row.formerName && !formerSites) return id;
  const names = row.formerName ? [row.formerName(), account] : [account];
  const sites = [site, ...(formerSites?.() ?? [])];
  return names.flatMap((name) => sites.map((one) => idOf(name, one))).find(hasSeen) ?? id;
}

/** An identity part: the row's UTC day, or nothing for an undated row. */
export function dayPart({ date }: LeakRow): string {
  return date === null ? '' : utcDay(date);
}
