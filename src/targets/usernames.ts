import { asciiHost, isWithin } from '../base/text/hosts.ts';
import { matchesPattern, normalise, personOf } from '../base/text/match.ts';
import { accountDomainsOf, organisationKeyOf, type WatchedDomain } from './domain.ts';
import { isGuess } from './guess.ts';
import { nearestName } from './owners.ts';

const LONGEST_NAME = 254;
const ADDRESS = /^[^\s@\p{C}]+@[^\s@\p{C}]+$/u;
/** `jdoe` or `CORP\jdoe` */
const BARE_NAME = /^(?:([^\s@\\]+)\\)?([\p{L}\p{N}_][^\s@\\\p{C}]*)$/u;

/** What to ask an organisation's directory for, in turn. */
export interface Query {
  names: string[];
  /** Null for a bare name, which may be anybody's. */
  mailDomain: string | null;
  /** `corp` for `CORP\jdoe`. */
  windowsDomain?: string;
}

type Domains = ReadonlyMap<string, WatchedDomain>;

/** Null for somebody else's address, a guess, or text that is no username. None is ever sent to a directory. */
export function queryFor(username: string, domain: WatchedDomain, domains: Domains): Query | null {
  const spelled = normalise(username);
  if (spelled.length > LONGEST_NAME || isGuess(spelled)) return null;
  const [, windowsDomain, bare] = BARE_NAME.exec(spelled) ?? [];
  if (bare) return { names: [bare], mailDomain: null, ...(windowsDomain && { windowsDomain }) };
  if (!ADDRESS.test(spelled) || !isOwnAddress(spelled, domain, domains)) return null;
  // `boss+admin@example.com` may be an account of its own.
  const written = [spelled.replace(/^[^\\]+\\(?=[^@]+@)/, ''), personOf(spelled)];
  const mailDomain = hostOf(spelled);
  // Entra ID and Google know a domain only by its punycode.
  const inPunycode = written.map((name) => name.replace(/@.*/, () => `@${mailDomain}`));
  return { names: [...new Set([...inPunycode, ...written])], mailDomain };
}

/** A subdomain may be watched for another organisation, whose addresses those then are. */
export function isOwnAddress(address: string, domain: WatchedDomain, domains: Domains): boolean {
  const host = hostOf(address);
  const owner = nearestDomain(host, domains);
  const isOthers = owner !== undefined && organisationKeyOf(owner) !== organisationKeyOf(domain);
  return accountDomainsOf(domain).some(
    (name) => isWithin(host, name) && !(isOthers && isWithin(owner.name, name)),
  );
}

/** Whether an address is not the organisation's own, but another watched one's. */
export function isOthersAddress(address: string, domain: WatchedDomain, domains: Domains): boolean {
  return (
    !isOwnAddress(address, domain, domains) &&
    [...domains.values()].some((other) => isOwnAddress(address, other, domains))
  );
}

/** The most specific watched domain that holds a host. */
export function nearestDomain(host: string, domains: Domains): WatchedDomain | undefined {
  return domains.get(nearestName(host, domains) ?? '');
}

/** A pattern is held against each name as a whole, and against the part before its `@`. */
export function isExcepted(patterns: string[], names: string[]): boolean {
  const spellings = names.map(normalise).flatMap((name) => [name, name.replace(/@.*/, '')]);
  return patterns.some((pattern) => spellings.some((name) => matchesPattern(normalise(pattern), name)));
}

export function hostOf(address: string): string {
  return asciiHost(address.slice(address.lastIndexOf('@') + 1));
}
