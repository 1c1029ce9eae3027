import { type Owners, organisationKeyOf, type WatchedDomain } from './domain.ts';

export function ownersAmong(all: WatchedDomain[]): Owners {
  const byName = (namesOf: (domain: WatchedDomain) => string[]) => {
    const keys = new Map<string, string[]>();
    for (const domain of all) {
      for (const name of namesOf(domain))
        keys.set(name, [...new Set(keys.get(name)).add(organisationKeyOf(domain))]);
    }
    return keys;
  };
  const domains = byName(({ name }) => [name]);
  return {
    domains,
    // An address at a watched domain is its watcher's alone.
    mail: new Map([...byName(({ organisation }) => organisation?.accountDomains ?? []), ...domains]),
    hosts: byName(({ name, loginHosts, organisation }) => [
      name,
      ...loginHosts,
      ...(organisation?.staffHosts ?? []),
    ]),
  };
}

export function ownersOf(domain: WatchedDomain): Owners {
  return domain.owners ?? ownersAmong([domain]);
}

export type Whose = 'ours' | 'theirs' | 'nobody';

/** The most specific of `names` that is the host itself, or a domain above it. */
export function nearestName(host: string, names: { has(name: string): boolean }): string | undefined {
  for (let name = host; name !== ''; name = name.slice(name.indexOf('.') + 1 || name.length))
    if (names.has(name)) return name;
  return undefined;
}

/** Whose a host is to the organisation of `domain`, going by one kind of name. */
export function whose(kind: keyof Owners, host: string, domain: WatchedDomain): Whose {
  const names = ownersOf(domain)[kind];
  const keys = names.get(nearestName(host, names) ?? '');
  if (!keys) return 'nobody';
  return keys.includes(organisationKeyOf(domain)) ? 'ours' : 'theirs';
}
