import type { z } from 'zod';
import { isHost, isWithin } from '../base/text/hosts.ts';
import { isSharedSignIn } from '../targets/company-login.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import type { Mistake } from './config-error.ts';
import type { organisations } from './organisations.ts';

const UNKNOWN_SUFFIX = 'does not end in a known suffix, such as .com: is it mistyped?';

/** Hosts, addresses and suppliers that would find nothing, be watched twice, or show one client another's people. */
export function targetMistakes(entries: z.output<typeof organisations>, domains: WatchedDomain[]): Mistake[] {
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
