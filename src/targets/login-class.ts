import { isWithin } from '../base/text/hosts.ts';
import { PROVIDER_HOSTS, providerAt, whoseSite } from './company-login.ts';
import { mailHostOf, type WatchedDomain } from './domain.ts';
import { nearestName, whose } from './owners.ts';
import { WORK_APPS } from './work-apps.ts';

/**
 * What ends the use of a leaked password.
 * - `company`: it is the directory's password, or is taken to be.
 * - `work`: a business application keeps it, so it outlives a change in the directory, and a leaver's account.
 * - `private`: the risk is that the directory's password is the same.
 */
export const LOGIN_CLASSES = ['company', 'work', 'private'] as const;
export type LoginClass = (typeof LOGIN_CLASSES)[number];

const APP_BY_HOST = new Map(
  Object.entries(WORK_APPS).flatMap(([app, hosts]) => hosts.map((host) => [host, app] as const)),
);

/** It rates as an identity provider, but its users have passwords of their own. */
const AWS = 'AWS';

interface Login {
  site?: string;
  username: string;
  /** Whether it rates as a company login. */
  companyLogin: boolean;
}

export function classOf(login: Login, domain: WatchedDomain): LoginClass {
  if (workAppOf(login, domain) !== undefined) return 'work';
  return login.companyLogin ? 'company' : 'private';
}

/** The name of the application, if the login is a work login. One of `workApps` goes by its host. */
export function workAppOf(
  { site, username, companyLogin }: Login,
  domain: WatchedDomain,
): string | undefined {
  if (!site) return undefined;
  const added = domain.organisation?.workApps.find((host) => isWithin(site, host));
  if (companyLogin) return providerAt(site) === AWS ? AWS : added;
  const app = builtInAt(site) ?? added;
  if (app === undefined || whoseSite(site, domain) === 'theirs') return undefined;
  return whose('mail', mailHostOf(username) ?? '', domain) === 'ours' ? app : undefined;
}

/** What people call the product at a host, such as `Xero` or `Microsoft 365`. */
export function appAt(host: string): string | undefined {
  return providerAt(host) ?? builtInAt(host);
}

/** Those of the identity providers and of the built-in business applications. */
export function knownAppHosts(): string[] {
  return [...PROVIDER_HOSTS.map(({ host }) => host), ...APP_BY_HOST.keys()];
}

function builtInAt(host: string): string | undefined {
  return APP_BY_HOST.get(nearestName(host, APP_BY_HOST) ?? '');
}
