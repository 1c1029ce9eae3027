import { DAY, utcDay } from '../../src/base/time.ts';
import { startSimulator } from '../../src/simulator/simulator.ts';
import { createVirtualClock } from '../../test/support/virtual-clock.ts';
import { type Alert, beginArrivals, type Result } from './arrivals.ts';
import {
  type Arrival,
  domainShares,
  plantHistory,
  type Setup,
  THROTTLE_MS,
  vendorOptions,
} from './scenario.ts';

const LISTS = [
  { path: 'get_corporate_leaks.php', type: 'stealer' },
  { path: 'get_corporate_leaks.php', type: 'combolist' },
  { path: 'get_third_party_db_leaks.php' },
];

/**
 * What people script: go round each domain's three lists, and alert on rows not seen before. It is
 * given every advantage: the whole quota with no reserve, no lookalike reads, perfect knowledge of
 * what each call cost, and full speed after a free one.
 * @param windowDays ask only for rows dated this many days back; null re-reads everything
 */
export async function runScript(
  scenario: Setup,
  arrivals: Arrival[],
  windowDays: number | null,
): Promise<Result> {
  const clock = createVirtualClock();
  const vendor = await startSimulator({ now: clock.now, ...vendorOptions(scenario) });
  plantHistory(vendor, scenario);
  const measure = beginArrivals(vendor, scenario, arrivals, clock.now);
  const calls = [...domainShares(scenario).keys()].flatMap((query) =>
    LISTS.map((list) => ({ query, ...list })),
  );
  const found = new Map<string, Alert>();

  for (let turn = 0; !measure.isOver(({ username }) => found.has(username)); turn++) {
    const { path, ...parameters } = calls[turn % calls.length];
    const window = windowDays && {
      start_date: utcDay(clock.now() - windowDays * DAY),
      end_date: utcDay(clock.now()),
    };
    const spent = vendor.stats.spent.daily;
    const reply = vendor.call(`/${path}`, { apikey: vendor.key, limit: 5000, ...parameters, ...window });
    const { results = [] } = JSON.parse(reply.json);
    for (const { username = '', url } of results) {
      if (!username.startsWith('arrival') || found.has(username)) continue;
      found.set(username, { username, site: new URL(url).host, at: clock.now() });
    }
    const wasCharged = vendor.stats.spent.daily > spent;
    clock.advance(Math.max(THROTTLE_MS, wasCharged ? Math.ceil(DAY / scenario.credits) : 0));
  }
  await vendor.close();
  return measure.result([...found.values()]);
}

/**
 * The delays if every request slot polled a stealer list, for free and with nothing more to read,
 * shared by the square root of each domain's true rate. It is computed for the same arrivals.
 */
export function throttleBound(scenario: Setup, arrivals: Arrival[]): number[] {
  const shares = domainShares(scenario);
  const total = [...shares.values()].reduce((sum, share) => sum + Math.sqrt(share), 0);
  return arrivals.map(({ domain, afterMs }) => {
    const interval = (THROTTLE_MS * total) / Math.sqrt(shares.get(domain) ?? 0);
    return interval - (afterMs % interval);
  });
}
