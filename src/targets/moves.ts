import { organisationKeyOf, type WatchedDomain } from './domain.ts';

/** A time in which a domain was an organisation's. It ends only when another organisation takes the domain. */
export interface Tenure {
  domain: string;
  organisation: string;
  since: number;
  until: number | null;
  /** It was in the config when that was last read. */
  isWatched: boolean;
}

/**
 * The organisations whose cases go to another key under a new config, in the order in which to move them. First is
 * each that was renamed: all its domains went to a key that is new. Then each top-level domain that is now in an
 * organisation, since such a domain's key is its own name.
 */
export function movesOf(tenures: Tenure[], domains: WatchedDomain[]): [from: string, to: string][] {
  const keys = new Map(domains.map((domain) => [domain.name, organisationKeyOf(domain)]));
  const known = new Set(tenures.map(({ organisation }) => organisation));
  const wentTo = new Map<string, Set<string | undefined>>();
  for (const { domain, organisation, isWatched } of tenures) {
    if (isWatched) wentTo.set(organisation, new Set(wentTo.get(organisation)).add(keys.get(domain)));
  }
  const renames = [...wentTo].flatMap(([from, [to, ...others]]): [string, string][] =>
    to !== undefined && others.length === 0 && !known.has(to) ? [[from, to]] : [],
  );
  return [...renames, ...[...keys].filter(([name, key]) => name !== key)];
}
