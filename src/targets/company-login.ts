import { isWithin } from '../base/text/hosts.ts';
import { domainsBeside, mailHostOf, type WatchedDomain } from './domain.ts';
import { nearestName, ownersOf, type Whose, whose } from './owners.ts';

/** Hosts where a work address signs in to the company's own accounts. */
const IDENTITY_PROVIDERS: Record<string, string[]> = {
  'Microsoft 365': [
    'microsoftonline.com',
    'microsoftonline.us',
    'login.microsoft.com',
    'login.windows.net',
    'office.com',
    'office365.com',
    'portal.azure.com',
  ],
  Google: ['accounts.google.com', 'admin.google.com'],
  Okta: ['okta.com', 'okta-emea.com', 'oktapreview.com'],
  OneLogin: ['onelogin.com'],
  'Ping Identity': ['pingone.com', 'pingone.eu', 'pingidentity.com'],
  Duo: ['duosecurity.com'],
  JumpCloud: ['jumpcloud.com'],
  Auth0: ['auth0.com'],
  AWS: ['signin.aws.amazon.com', 'signin.aws', 'awsapps.com'],
};

/** Private accounts are there too. */
const FOR_CONSUMERS = ['google.com', 'auth0.com'];

/** Here every customer signs in at the same hosts. The other providers give each a tenant host, as `acme.okta.com`. */
const WITHOUT_TENANTS = ['Microsoft 365', 'Google', 'JumpCloud'];

export const PROVIDER_HOSTS = Object.entries(IDENTITY_PROVIDERS).flatMap(([provider, hosts]) =>
  hosts.map((host) => ({ provider, host })),
);

/** Why a login at `site` is the company's, or null for a private one. */
export function companyLoginReason(site: string | undefined, domain: WatchedDomain): string | null {
  if (!site || whoseSite(site, domain) === 'theirs') return null;
  if (domain.organisation?.staffHosts.includes(site)) return `Login for ${site}, a staff host`;
  if (domainsBeside(domain).some((name) => isWithin(site, name)))
    return `Login for ${site}, on a watched domain`;
  if (domain.loginHosts.some((host) => isWithin(site, host)))
    return `Login for ${site}, a company login host`;
  const provider = providerAt(site);
  return provider ? `Login for ${provider}, an identity provider` : null;
}

/**
 * What an organisation may know of one login on an infected machine.
 * - `named`: a company login, with its account and its host.
 * - `counted`: it rates as a company login, but its account or its host may be somebody else's.
 * - `other`: a private login, or another organisation's.
 */
export type LoginVisibility = 'named' | 'counted' | 'other';

/** @param isPrivateMachine a bare name on it may well be a private account */
export function visibilityOf(
  site: string,
  username: string,
  domain: WatchedDomain,
  isPrivateMachine = false,
): LoginVisibility {
  if (companyLoginReason(site, domain) === null) return 'other';
  const isOurSite = whoseSite(site, domain) === 'ours';
  const mailHost = mailHostOf(username);
  if (mailHost !== undefined) {
    const account = whose('mail', mailHost, domain);
    if (!isOurSite) return account === 'ours' ? 'named' : 'other';
    return account === 'theirs' ? 'counted' : 'named';
  }
  // Another organisation may have named a host under our domain, and then a bare name there may be either's.
  if (isOurSite) return whose('hosts', site, domain) === 'ours' ? 'named' : 'counted';
  if (isPrivateMachine || FOR_CONSUMERS.some((host) => isWithin(site, host))) return 'other';
  return isTenantHost(site) ? 'counted' : 'named';
}

export function whoseSite(site: string, domain: WatchedDomain): Whose {
  if (whose('domains', site, domain) === 'ours') return 'ours';
  const owner = whose('hosts', site, domain);
  if (owner === 'nobody' || providerAt(site) === undefined) return owner;
  // Naming a provider's own host, such as `okta.com`, takes it from nobody and claims no tenant below it.
  if (!isTenantHost(site)) return owner === 'ours' ? owner : 'nobody';
  return isTenantHost(nearestName(site, ownersOf(domain).hosts) ?? '') ? owner : 'nobody';
}

/** The name of the identity provider at a host. */
export function providerAt(site: string): string | undefined {
  return PROVIDER_HOSTS.find(({ host }) => isWithin(site, host))?.provider;
}

function isTenantHost(site: string): boolean {
  const provider = providerAt(site);
  return provider !== undefined && !WITHOUT_TENANTS.includes(provider) && !isSharedSignIn(site);
}

/** `login.microsoftonline.com`, but not `acme.okta.com`. */
export function isSharedSignIn(site: string): boolean {
  return PROVIDER_HOSTS.some(({ host }) => [host, `login.${host}`, `www.${host}`].includes(site));
}
