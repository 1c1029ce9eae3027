import { DAY, utcDay } from '../../src/base/time.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import type { Simulator } from '../../src/simulator/simulator.ts';
import type { Arrival } from './scenario.ts';

// What the scenario `targets` watches beside its domains.

const ADDRESSES = 20;
const SUPPLIERS = 200;
/** The busiest host's rows, of each type. The others' fall by Zipf's law. */
const LONGEST_HOST_HISTORY = 2000;

export const TARGET_ARRIVALS_PER_DAY = { host: 20, address: 2, supplier: 2 };

const hostOf = (domain: string) => `vpn.${domain}`;
const addressAt = (index: number) => `person${index % ADDRESSES}@home.example`;
const supplierAt = (index: number) => `supplier-${index % SUPPLIERS}.example`;

/** An arrival at a host has a bare username, and one at an address up to five private sites. */
export function atTarget(arrival: Arrival, at: Arrival['at'], index: number): Arrival {
  const one = { ...arrival, at, logins: 1, repeats: 0 };
  if (at === 'host') return { ...one, username: `staff${index}`, repeats: arrival.repeats };
  if (at === 'address') return { ...one, username: addressAt(index), logins: 1 + (arrival.logins % 5) };
  return { ...one, username: supplierAt(index), ageMs: 0 };
}

/** The config. Addresses and suppliers go round the first `sharing` organisations. */
export function organisationsOf(domains: string[], sharing: number) {
  const every = (amount: number, place: number) =>
    Array.from({ length: amount }, (_, index) => index).filter((index) => index % sharing === place);
  const organisations = domains.map((domain, place) => [
    `client-${place}`,
    {
      domains: [domain],
      staffHosts: [hostOf(domain)],
      addresses: every(ADDRESSES, place).map((index) => ({
        address: addressAt(index),
        label: `Person ${index}`,
      })),
      suppliers: every(SUPPLIERS, place).map((index) => ({
        domain: supplierAt(index),
        keywords: [`Supplier No ${index}`],
      })),
    },
  ]);
  return { domains: [], organisations: Object.fromEntries(organisations) };
}

/** Answers each host's rows, so that some can be removed. */
export function plantTargetHistory(
  { data }: Simulator,
  domains: string[],
  now: number,
  seed: number,
): object[][] {
  const random = seededRandom(seed + 4);
  function longAgo() {
    const log_date = utcDay(now - random.between(30 * DAY, 1460 * DAY));
    return { log_date, indexedAt: Date.parse(log_date) };
  }
  for (let index = 0; index < 3 * ADDRESSES; index++) {
    const username = addressAt(index);
    data.addStealer('home.example', { username, ...longAgo() });
    data.addCombolist('home.example', { username, log_date: longAgo().log_date });
    data.addBreachAccount('home.example', { email: username, breach_date: longAgo().log_date });
  }
  return domains.flatMap((domain, place) => {
    const logins = Array.from({ length: Math.ceil(LONGEST_HOST_HISTORY / (place + 1)) }, (_, index) => ({
      url: `https://${hostOf(domain)}/login`,
      username: `earlier${index}`,
    }));
    return [
      logins.map((login) => data.addConsumer(domain, { ...login, ...longAgo() })),
      logins.map((login) => data.addConsumerCombolist(domain, { ...login, log_date: longAgo().log_date })),
    ];
  });
}

/** Answers the logins that have to be alerted. */
export function plantAtTarget({ data }: Simulator, arrival: Arrival, indexedAt: number) {
  const { at, domain, username, logins, repeats, ageMs, afterMs } = arrival;
  const dated = { indexedAt, log_date: utcDay(indexedAt - ageMs) };
  if (at === 'supplier') {
    const title = `Post ${afterMs}`;
    data.addPost({ victim_domain: username, title });
    return [{ username: title, site: undefined }];
  }
  const sites =
    at === 'host'
      ? [hostOf(domain)]
      : Array.from({ length: logins }, (_, index) => `site-${index}-${afterMs}.example`);
  const urls = [
    ...sites.map((site) => `https://${site}/login`),
    ...(repeats > 0 ? [`https://${sites[0]}/again`] : []),
  ];
  const add = at === 'host' ? data.addConsumer : data.addStealer;
  const place = at === 'host' ? domain : 'home.example';
  const { log_id, hostname } = add(place, { username, url: urls[0], ...dated });
  for (const url of urls.slice(1)) add(place, { username, url, log_id, hostname, ...dated });
  return sites.map((site) => ({ username, site }));
}
