import { DAY, utcDay } from '../../src/base/time.ts';
import type { Random } from '../../src/simulator/data/random.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import type { Simulator } from '../../src/simulator/simulator.ts';
import { poissonGap } from './scenario.ts';

const CUSTOMER_LOGINS_PER_DAY = 500;
/** As far back as last leaks reaches, so that the first read finds the window full. */
const CUSTOMERS_SINCE = 30 * DAY;
const REMOVED_PER_DAY = 10;
const LISTS = ['stealer', 'combolist', 'breaches'] as const;

/** From now on, the domain's customers lose logins at its site, by a Poisson process. */
export function beginCustomerLeaks(vendor: Simulator, domain: string, now: () => number, seed: number): void {
  const random = seededRandom(seed + 2);
  let time = now() - CUSTOMERS_SINCE;
  vendor.onRequest((): undefined => {
    for (; time <= now(); time += poissonGap(random, CUSTOMER_LOGINS_PER_DAY)) {
      vendor.data.addConsumer(domain, { indexedAt: Math.floor(time), log_date: utcDay(time) });
    }
  });
}

/** From now on, each list loses ten random old rows a day, at a time of day of its own. */
export function beginRemovals(vendor: Simulator, domains: string[], now: () => number, seed: number): void {
  const removals = domains.flatMap((domain) =>
    LISTS.map((list) => () => vendor.data.removeRandomOld(domain, list, REMOVED_PER_DAY)),
  );
  removeDaily(vendor, now, seededRandom(seed + 3), removals);
}

/** The same for lists of rows that the caller holds. */
export function beginRemovalsFrom(
  vendor: Simulator,
  lists: object[][],
  now: () => number,
  seed: number,
): void {
  const random = seededRandom(seed + 5);
  removeDaily(
    vendor,
    now,
    random,
    lists.map((rows) => () => {
      for (let left = REMOVED_PER_DAY; left > 0 && rows.length > 0; left--)
        vendor.data.remove(...rows.splice(random.between(0, rows.length - 1), 1));
    }),
  );
}

function removeDaily(
  vendor: Simulator,
  now: () => number,
  random: Random,
  removals: (() => unknown)[],
): void {
  const queue = removals
    .map((remove) => ({ remove, at: now() + random.between(0, DAY - 1) }))
    .sort((a, b) => a.at - b.at);
  vendor.onRequest((): undefined => {
    while (queue[0].at <= now()) {
      const [{ remove, at }] = queue.splice(0, 1);
      remove();
      queue.push({ remove, at: at + DAY });
    }
  });
}
