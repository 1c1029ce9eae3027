import { DAY, utcDay } from '../../src/core/time.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import type { Simulator, SimulatorOptions } from '../../src/simulator/simulator.ts';

export const DAYS = 7;
/** Polling goes on this long after the last arrival, so that a late find counts as late, not as missed. */
export const DRAIN = 2 * DAY;
export const THROTTLE_MS = 5000;

export interface Scenario {
  name: string;
  domains: number;
  credits: number;
  arrivalsPerDay: number;
  chargeEmptyReplies?: boolean;
}

export interface Arrival {
  /** From the end of the baseline. */
  afterMs: number;
  domain: string;
  username: string;
  ageMs: number;
}

export interface Result {
  delays: number[];
  missed: number;
  repeated: number;
  creditsPerDay: number;
  throttled: number;
  refusals: number;
}

/** Each domain's part of the arrivals, by Zipf's law. */
export function domainShares({ domains }: Scenario): Map<string, number> {
  const weights = Array.from({ length: domains }, (_, index) => 1 / (index + 1));
  const total = weights.reduce((sum, weight) => sum + weight);
  return new Map(weights.map((weight, index) => [`d${index + 1}.example`, weight / total]));
}

/** A Poisson process. A third of the records are dated one month to two years back. */
export function drawArrivals(scenario: Scenario, seed: number): Arrival[] {
  const { fraction } = seededRandom(seed);
  let upTo = 0;
  const ranges = [...domainShares(scenario)].map(([domain, share]) => {
    upTo += share;
    return { domain, upTo };
  });
  const gap = () => (-Math.log(1 - fraction()) * DAY) / scenario.arrivalsPerDay;
  const arrivals: Arrival[] = [];
  for (let time = gap(); time < DAYS * DAY; time += gap()) {
    const draw = fraction();
    const { domain } = ranges.find(({ upTo }) => draw < upTo) ?? ranges[0];
    const ageMs = fraction() < 1 / 3 ? (30 + 700 * fraction()) * DAY : 0;
    arrivals.push({
      afterMs: Math.round(time),
      domain,
      username: `arrival${arrivals.length}@${domain}`,
      ageMs,
    });
  }
  return arrivals;
}

export function vendorOptions(scenario: Scenario): SimulatorOptions {
  return {
    throttleMs: THROTTLE_MS,
    quota: { daily: scenario.credits, feed: 20 },
    watchlist: [...domainShares(scenario).keys()],
    quirks: { chargeEmptyReplies: scenario.chargeEmptyReplies ?? false },
  };
}

/** Busier domains have longer histories. Each list fits one page, which favours re-reading. */
export function plantHistory(vendor: Simulator, scenario: Scenario): void {
  for (const [domain, share] of domainShares(scenario)) {
    const rows = 21 + Math.round(10 * share * scenario.arrivalsPerDay);
    vendor.data.addHistory(domain, { stealer: rows, combolist: 2 * rows, breaches: rows, lookalikes: 1 });
  }
}

/**
 * From now on, each arrival is at the vendor by the first request after its time. The result turns
 * what was found, and when, into figures.
 */
export function beginArrivals(vendor: Simulator, arrivals: Arrival[], now: () => number) {
  const start = now();
  const spentBefore = vendor.stats.spent.daily;
  let spent: number | undefined;
  let next = 0;
  vendor.onRequest(() => {
    if (now() >= start + DAYS * DAY) spent ??= vendor.stats.spent.daily - spentBefore;
    for (; next < arrivals.length && start + arrivals[next].afterMs <= now(); next++) {
      const { domain, username, afterMs, ageMs } = arrivals[next];
      vendor.data.addStealer(domain, { username, log_date: utcDay(start + afterMs - ageMs) });
    }
    return undefined;
  });

  return {
    /** True once every arrival is found and the seven days are over, or there is no more point in waiting. */
    isOver: (found: number) => now() >= start + DAYS * DAY + (found >= arrivals.length && spent ? 0 : DRAIN),

    result(alerts: { subject: string; at: number }[]): Result {
      const foundAt = new Map(alerts.toReversed().map(({ subject, at }) => [subject, at]));
      const delays = arrivals.flatMap(({ username, afterMs }) => {
        const at = foundAt.get(username);
        return at === undefined ? [] : [at - start - afterMs];
      });
      return {
        delays,
        missed: arrivals.length - delays.length,
        repeated: alerts.length - delays.length,
        creditsPerDay: (spent ?? Number.NaN) / DAYS,
        throttled: vendor.stats.throttled,
        refusals: vendor.stats.quotaRefusals,
      };
    },
  };
}
