import { getDomain } from 'tldts';

export type Tier = 'basic' | 'enterprise' | 'threat-intelligence';

export interface Account {
  key: string;
  tier: Tier;
  feedAddOn: boolean;
  /** Undefined: every domain counts as listed. */
  watchlist: string[] | undefined;
  /** How many more entries the watchlist takes. */
  freeSlots: number;
  /** Domains, or suffixes such as `test`, that may not be queried. */
  restricted: string[];
}

/** A tenant of a shared suffix has lists of its own. */
export function registrable(domain: string): string {
  const [tenant] = /[^.]+\.onmicrosoft\.com$/.exec(domain.toLowerCase()) ?? [];
  return tenant ?? getDomain(domain, { allowPrivateDomains: true }) ?? domain.toLowerCase();
}

export function isWithin(host: string, domain: string): boolean {
  return host === domain || host.endsWith(`.${domain}`);
}

export function isRestricted(account: Account, domain: string): boolean {
  return account.restricted.some((suffix) => isWithin(domain, suffix));
}
