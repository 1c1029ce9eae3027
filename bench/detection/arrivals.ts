import { DAY, utcDay } from '../../src/base/time.ts';
import type { Simulator } from '../../src/simulator/simulator.ts';
import type { Arrival, Setup } from './scenario.ts';
import { plantAtTarget } from './targets.ts';

const DRAIN = 2 * DAY;

interface Login {
  domain: string;
  username: string;
  site: string | undefined;
}

export interface Alert {
  username: string;
  site: string | undefined;
  /** When its finding was committed. */
  at: number;
}

export interface Result {
  /** The infections of which a row was alerted, each with the delay of the first. */
  found: (Arrival & { delay: number })[];
  /** Logins that were never alerted. */
  missed: number;
  /** Alerts of a login after its first. */
  repeated: number;
  /** Alerts of what never arrived: history, or a customer's login. */
  stray: number;
  creditsPerDay: number;
  throttled: number;
  refusals: number;
}

const keyOf = ({ username, site }: Login | Alert) => `${username} ${site}`;

/**
 * From now on, each arrival is at the vendor by the first request after its time. The result turns
 * what was alerted, and when, into figures.
 */
export function beginArrivals(vendor: Simulator, scenario: Setup, arrivals: Arrival[], now: () => number) {
  const start = now();
  const end = start + scenario.days * DAY;
  const spentBefore = vendor.stats.spent.daily;
  let spent: number | undefined;
  /** The distinct logins of each arrival so far. */
  const planted: Login[][] = [];
  let awaited: Login[] | undefined;

  function plantDue(): undefined {
    if (now() >= end) spent ??= vendor.stats.spent.daily - spentBefore;
    while (planted.length < arrivals.length && start + arrivals[planted.length].afterMs <= now()) {
      const arrival = arrivals[planted.length];
      const { afterMs, ageMs, domain, at, ...infection } = arrival;
      const indexedAt = start + afterMs;
      if (at !== 'domain') {
        planted.push(plantAtTarget(vendor, arrival, indexedAt).map((login) => ({ ...login, domain })));
        continue;
      }
      const rows = vendor.data.addInfection(domain, {
        ...infection,
        indexedAt,
        log_date: utcDay(indexedAt - ageMs),
      });
      const sites = new Set(rows.map(({ url }) => new URL(url).host));
      planted.push([...sites].map((site) => ({ domain, username: infection.username, site })));
    }
  }
  vendor.onRequest(plantDue);

  return {
    start,

    /** True once the arrivals are over and every login is found, or there is no more point in waiting. */
    isOver(isFound: (login: Login) => boolean): boolean {
      if (now() < end) return false;
      plantDue();
      awaited = (awaited ?? planted.flat()).filter((login) => !isFound(login));
      return awaited.length === 0 || now() >= end + (scenario.drainMs ?? DRAIN);
    },

    result(alerts: Alert[]): Result {
      const logins = new Set(planted.flat().map(keyOf));
      const ofArrivals = alerts.filter((alert) => logins.has(keyOf(alert)));
      const firstAt = new Map(
        ofArrivals.toSorted((a, b) => b.at - a.at).map((alert) => [keyOf(alert), alert.at]),
      );
      const found = arrivals.flatMap((arrival, index) => {
        const at = Math.min(...planted[index].map((login) => firstAt.get(keyOf(login)) ?? Infinity));
        return at === Infinity ? [] : [{ ...arrival, delay: at - start - arrival.afterMs }];
      });
      return {
        found,
        missed: logins.size - firstAt.size,
        repeated: ofArrivals.length - firstAt.size,
        stray: alerts.length - ofArrivals.length,
        creditsPerDay: (spent ?? Number.NaN) / scenario.days,
        throttled: vendor.stats.throttled,
        refusals: vendor.stats.quotaRefusals,
      };
    },
  };
}
