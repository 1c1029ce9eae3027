import { z } from 'zod';
import { isHost, isWithin } from '../base/text/hosts.ts';
import { partOf } from '../targets/actor.ts';
import { isSharedSignIn } from '../targets/company-login.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { hasTag, isOfOrganisation, readerOf, scope } from './channels.ts';
import type { KeyPath, Mistake } from './config-error.ts';
import { watchedDomains, watchedName } from './domains.ts';
import { allDomains, organisations } from './organisations.ts';
import { likelyMeant } from './schema-mistakes.ts';
import { userMistakes } from './users.ts';
import { list } from './values.ts';

const scoped = z
  .record(z.string(), z.object({ scope: scope.optional(), type: z.string().optional() }).catch({}))
  .catch({});

// Lenient, so that a mistake elsewhere does not hide these until the next run.
const references = z.object({
  domains: watchedDomains.default([]),
  organisations: organisations.default({}),
  channels: scoped,
  users: scoped,
  ignore: list(z.object({ domain: watchedName.optional() }).catch({})).catch([]),
});

/** Scopes and ignore rules that would silently match nothing, and domains with two owners. */
export function referenceMistakes(settings: Record<string, unknown>): Mistake[] {
  const { data } = references.safeParse(settings);
  const domains = data ? allDomains(data) : [];
  if (!data || domains.length === 0) return [];
  const names = domains.map(({ name }) => name);

  const check = (isKnown: boolean, typed: string, what: string, known: string[], path: KeyPath): Mistake[] =>
    isKnown ? [] : [{ path, cause: `is not ${what}${suggestion(typed, known)}` }];
  const checks = {
    domains: (name: string, path: KeyPath) =>
      check(names.includes(name), name, 'among the watched domains', names, path),
    tags: (tag: string, path: KeyPath) =>
      check(
        domains.some((domain) => hasTag(domain, tag)),
        tag,
        'a tag of any watched domain',
        domains.flatMap(({ tags }) => tags),
        path,
      ),
    organisations: (key: string, path: KeyPath) =>
      check(
        domains.some((domain) => isOfOrganisation(domain, key)),
        key,
        'an organisation',
        domains.map(organisationKeyOf),
        path,
      ),
  };

  const scopeMistakes = (section: 'channels' | 'users') =>
    Object.entries(data[section]).flatMap(([name, { scope }]) =>
      (['domains', 'tags', 'organisations'] as const).flatMap((key) =>
        (scope?.[key] ?? []).flatMap((typed, index) =>
          checks[key](typed, [section, name, 'scope', key, index]),
        ),
      ),
    );
  return [
    ...sharedDomains(domains),
    ...targetMistakes(data.organisations, domains),
    ...userMistakes(settings, domains),
    ...tellMistakes(data, domains),
    ...scopeMistakes('channels'),
    ...scopeMistakes('users'),
    ...data.ignore.flatMap(({ domain }, index) =>
      domain ? checks.domains(domain, ['ignore', index, 'domain']) : [],
    ),
  ];
}

/** One client's people must not be written to through another's mail server. */
function tellMistakes(
  { organisations, channels }: z.output<typeof references>,
  domains: WatchedDomain[],
): Mistake[] {
  return Object.entries(organisations).flatMap(([key, { tell }]) => {
    if (!tell) return [];
    const path = ['organisations', key, 'tell', 'via'];
    const mail = new Map(Object.entries(channels).filter(([, { type }]) => type?.toLowerCase() === 'email'));
    const channel = mail.get(tell.via);
    if (!channel)
      return { path, cause: `is not the name of an email channel${suggestion(tell.via, [...mail.keys()])}` };
    const hasAll = partOf(readerOf(channel.scope, domains), key) === undefined;
    return hasAll
      ? []
      : { path, cause: "names a channel whose scope leaves out some of the organisation's domains" };
  });
}

function sharedDomains(domains: WatchedDomain[]): Mistake[] {
  const firsts = new Map<string, WatchedDomain>();
  return domains.flatMap((domain) => {
    const first = firsts.get(domain.name) ?? domain;
    firsts.set(domain.name, first);
    if (first === domain) return [];
    const place = first.organisation ? `the organisation ${first.organisation.key}` : 'the top-level domains';
    const cause = `has ${domain.name}, which is also in ${place}: a domain belongs to one organisation`;
    return { path: ['organisations', organisationKeyOf(domain), 'domains'], cause };
  });
}

const UNKNOWN_SUFFIX = 'does not end in a known suffix, such as .com: is it mistyped?';

/** Hosts, addresses and suppliers that would find nothing, be watched twice, or show one client another's people. */
function targetMistakes(entries: z.output<typeof organisations>, domains: WatchedDomain[]): Mistake[] {
  const owners = new Map<string, string>();

  /** @param host the name itself, or its mail host */
  function rivalFor(key: string, name: string, host: string): string | false {
    const [closest] = domains
      .filter((one) => isWithin(host, one.name))
      .sort((a, b) => b.name.length - a.name.length);
    const owner = owners.get(name) ?? (closest ? organisationKeyOf(closest) : key);
    owners.set(name, owner);
    return owner !== key && `belongs to the organisation ${owner}, whose people it would show`;
  }

  return Object.entries(entries).flatMap(([key, { domains: own, staffHosts, addresses, suppliers }]) => {
    const isOwn = (host: string) => own.some(({ name }) => isWithin(host, name));
    const causes = {
      staffHosts: staffHosts.map((host) => [
        !isOwn(host) && !isHost(host) && UNKNOWN_SUFFIX,
        isSharedSignIn(host) &&
          "is where all of an identity provider's customers sign in: name a host that is yours alone",
        rivalFor(key, host, host),
      ]),
      addresses: addresses.map(({ address }) => {
        const host = address.slice(address.lastIndexOf('@') + 1);
        return [
          isOwn(host) && "is at one of the organisation's domains, so it is watched already",
          !isHost(host) && UNKNOWN_SUFFIX,
          rivalFor(key, address, host),
        ];
      }),
      suppliers: suppliers.map(({ domain }) => [
        isOwn(domain) && "is one of the organisation's own domains",
        !isHost(domain) && UNKNOWN_SUFFIX,
      ]),
    };
    return Object.entries(causes).flatMap(([name, items]) =>
      items.flatMap((all, index) => {
        const cause = all.find(Boolean);
        return cause ? { path: ['organisations', key, name, index], cause } : [];
      }),
    );
  });
}

function suggestion(typed: string, known: string[]): string {
  const meant = likelyMeant(typed, known);
  return meant ? `: did you mean ${meant}?` : '';
}
