import { asciiHost, isWithin } from '../base/text/hosts.ts';

/** `name` and `loginHosts` are lower-case punycode, with no trailing dot. */
export interface WatchedDomain {
  name: string;
  /** The vendor is asked for it as it is written, and not for its registrable domain. */
  exact?: boolean;
  tags: string[];
  keywords: string[];
  /** Those of its whole organisation, with the host of its Okta. */
  loginHosts: string[];
  /** Sources that are on or off for this domain, whatever they are for the others. */
  sources?: Partial<Record<string, boolean>>;
  /** Absent for a domain that is an organisation by itself. */
  organisation?: Organisation;
  /** Those of the whole config. Absent for a domain that is looked at alone. */
  owners?: Owners;
}

/** One company. A login at any of its domains is a company login for all of them. */
export interface Organisation {
  /** Permanent, like a channel's name. */
  key: string;
  name: string;
  domains: string[];
  /** Usernames here are its own too, but these are not polled. */
  accountDomains: string[];
  /** Only staff sign in at these, so every login there is a company login. */
  staffHosts: string[];
  /** The hosts of business applications that the built-in list lacks. */
  workApps: string[];
  /** Private ones, in lower case. Messages for people say `label` in place of the address. */
  addresses: { address: string; label: string }[];
  suppliers: Supplier[];
  /** Absent where it has no directory, or that is only read. */
  contain?: ContainPolicy;
  /** Absent where leakbell writes to nobody but the team. */
  tell?: TellPolicy;
}

/** How an organisation's people are told of their own leaked logins. */
export interface TellPolicy {
  /** The name of an email channel. */
  via: string;
  contact: string | null;
  auto: boolean;
  perDay: number;
}

/** What may be done in an organisation's directory. Without one, it is only read. */
export interface ContainPolicy {
  auto: boolean;
  /** Patterns of the accounts that are never touched. */
  except: string[];
  perHour: number;
}

/** The keys of the organisations that have a name in their config. Several may have the same one. */
type ByName = ReadonlyMap<string, readonly string[]>;

/** Who has named what. A name covers the hosts below it, and the most specific name decides. */
export interface Owners {
  /** Watched domains. */
  domains: ByName;
  /** Watched domains and `accountDomains`. */
  mail: ByName;
  /** Watched domains, `loginHosts` and `staffHosts`. */
  hosts: ByName;
}

export interface Supplier {
  domain: string;
  keywords: string[];
}

export function organisationKeyOf({ name, organisation }: WatchedDomain): string {
  return organisation?.key ?? name;
}

/** The watched domains of the same organisation, this one included. */
export function domainsBeside({ name, organisation }: WatchedDomain): string[] {
  return organisation?.domains ?? [name];
}

/** An address at any of these is the organisation's own. */
export function accountDomainsOf(domain: WatchedDomain): string[] {
  return [...domainsBeside(domain), ...(domain.organisation?.accountDomains ?? [])];
}

/** Whether `account` is an address at `domain`, or at a subdomain of it. */
export function isMailWithin(account: string, domain: string): boolean {
  const host = mailHostOf(account);
  return host !== undefined && isWithin(host, domain);
}

/** The host of a mail address, and nothing for a bare name. */
export function mailHostOf(account: string): string | undefined {
  const at = account.lastIndexOf('@');
  return at < 0 ? undefined : asciiHost(account.slice(at + 1));
}

/** A watched domain with nothing set but its name. */
export function bareDomain(name: string): WatchedDomain {
  return { name, tags: [], keywords: [], loginHosts: [] };
}
