import { isIP } from 'node:net';
import { getDomain } from 'tldts';
import { z } from 'zod';
import { asciiHost } from '../base/text/hosts.ts';
import { normalise } from '../base/text/match.ts';
import { bareDomain, type WatchedDomain } from '../targets/domain.ts';
import { SETTING_NAMES } from '../vendor/sources/registry.ts';
import { COMMAS, flag, list, parsed, Refusal, text } from './values.ts';

export const DOMAIN_SEPARATORS = /[\s,;]+/;

const LABEL = /^(?!-)[a-z\d_-]{1,63}(?<!-)$/;

const SUFFIX = 'is a public suffix or a single word: give a whole domain, such as example.com';
const NOT_EXACT = `${SUFFIX}. If it is yours all the same, write { name: ..., exact: true }`;

/** The host in a name or a URL, as people paste them. It may be a public suffix. */
function parseName(written: string): string | Refusal {
  const [authority = ''] = written.replace(/^(https?:\/\/|@)/i, '').split(/[/?#]/);
  if (authority.includes('*'))
    return new Refusal('is a wildcard: name the domain, which covers its subdomains');
  if (authority.includes('@'))
    return new Refusal('is an address or a login: give only the domain, after the @');
  const host = asciiHost(authority.replace(/:\d+$/, ''));
  if (isIP(authority) || isIP(host.replace(/^\[|\]$/g, '')))
    return new Refusal('is an IP address, not a domain');
  if (DOMAIN_SEPARATORS.test(written)) return new Refusal('must be one domain, with no space or comma');
  const isName = host.length <= 253 && host.split('.').every((label) => LABEL.test(label));
  if (!isName || /\.\d+$/.test(host) || !URL.canParse(`https://${host}`)) {
    return new Refusal('is not a domain name such as example.com');
  }
  return host.includes('.') ? host : new Refusal(SUFFIX);
}

function parseHost(written: string): string | Refusal {
  const host = parseName(written);
  return host instanceof Refusal || getDomain(host) ? host : new Refusal(SUFFIX);
}

function withoutWww(host: string): string {
  const bare = host.replace(/^www\./, '');
  return getDomain(bare) ? bare : host;
}

export function parseDomain(written: string): string | Refusal {
  const host = parseHost(written);
  return host instanceof Refusal ? host : withoutWww(host);
}

/** For naming a domain that is watched, and so may be an exact one. */
export function parseWatchedName(written: string): string | Refusal {
  const host = parseName(written);
  return host instanceof Refusal ? host : withoutWww(host);
}

export const domainName = parsed(parseDomain);
export const watchedName = parsed(parseWatchedName);
export const hostName = parsed(parseHost);

/** What a domain may have, or an organisation for all its domains. */
export const sharedKeys = {
  tags: list(text, COMMAS).default([]).describe("Labels that a channel's scope can select."),
  keywords: list(text).default([]).describe('Names to match in the threat feed, as whole words.'),
  loginHosts: list(hostName, DOMAIN_SEPARATORS)
    .default([])
    .describe('Hosts outside the domain where staff sign in.'),
};

const domainEntry = z.union(
  [
    watchedName.refine((name) => getDomain(name) !== null, NOT_EXACT).transform(bareDomain),
    z
      .strictObject({
        name: watchedName,
        exact: flag
          .optional()
          .describe('Ask the vendor for this name itself, whatever the public suffix list says.'),
        ...sharedKeys,
        sources: z
          .strictObject(Object.fromEntries(SETTING_NAMES.map((name) => [name, flag.optional()])))
          .optional()
          .describe('Sources that are on or off for this domain, whatever they are for the others.'),
      })
      .refine(({ name, exact }) => exact || typeof name !== 'string' || getDomain(name) !== null, {
        path: ['name'],
        error: NOT_EXACT,
      }),
  ],
  { error: 'must be a domain, or settings such as { name: example.com, tags: [client-b] }' },
);

export const watchedDomains = list(domainEntry, DOMAIN_SEPARATORS).transform(mergeRepeats);

export const someDomains = watchedDomains.refine(
  (domains) => domains.length > 0,
  'needs at least one domain',
);

function mergeRepeats(entries: WatchedDomain[]): WatchedDomain[] {
  const merged = new Map<string, WatchedDomain>();
  for (const entry of entries) {
    const union = (key: 'tags' | 'keywords' | 'loginHosts') => [
      ...new Set([...(merged.get(entry.name)?.[key] ?? []), ...entry[key]]),
    ];
    const sources = merged.get(entry.name)?.sources;
    merged.set(entry.name, {
      ...((sources ?? entry.sources) && { sources: { ...sources, ...entry.sources } }),
      name: entry.name,
      ...((merged.get(entry.name)?.exact || entry.exact) && { exact: true }),
      tags: union('tags'),
      keywords: union('keywords'),
      loginHosts: union('loginHosts'),
    });
  }
  return [...merged.values()];
}

/** In lower case, as most leaks have it: the vendor compares letter for letter. */
export function parseAddress(written: string): string | Refusal {
  const [, mailbox, domain = ''] =
    /^(?:mailto:|<)?([^\s@<>,;:*]+)@([^\s@<>/:?#]+)>?$/i.exec(written.trim()) ?? [];
  const host = parseHost(domain);
  return mailbox && !(host instanceof Refusal)
    ? `${normalise(mailbox)}@${host}`
    : new Refusal('is not one whole email address, such as name@example.net');
}
