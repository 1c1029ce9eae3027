import { DAY } from '../../src/base/time.ts';
import { type Random, seededRandom } from '../../src/simulator/data/random.ts';
import type { Quirks, Simulator, SimulatorOptions } from '../../src/simulator/simulator.ts';
import { atTarget, TARGET_ARRIVALS_PER_DAY } from './targets.ts';

export const THROTTLE_MS = 5000;
const MOST_ROWS = 30;
const SHORTEST_HISTORY = 100;

/** Added to the config half way, and from then on as busy as the tenth of fifty domains. */
export const NEWCOMER = { domain: 'added.example', rows: 10_000, arrivalsPerDay: 2.2 };

export interface Scenario {
  name: string;
  domains: number;
  credits: number;
  arrivalsPerDay: number;
  /** The vendor accounts that share out the domains. Each has `credits`. */
  keys?: number;
  quirks?: Partial<Quirks>;
  /** Config beyond the defaults. */
  settings?: object;
  /** The rows of each of the first domain's lists. The others fall by a power law to 100. */
  longestHistory?: number;
  /** An infection has 1 to 30 rows, not one, and a fifth of them repeat a login under another path. */
  wholeMachines?: boolean;
  /** Old rows are removed, one domain's customers lose logins, and `NEWCOMER` is added. */
  churn?: boolean;
  /** Each domain is an organisation with a staff host, and they share out private addresses and suppliers. */
  hasTargets?: boolean;
  /** Each domain is an organisation with a directory and `contain.auto`. Not with `hasTargets`. */
  contains?: boolean;
  /** The vendor calls its webhook for each infection, but for the parts that are lost or come a minute early. */
  cues?: { lost: number; early: number };
  /** Arrivals begin with the worker's first request, not at the end of the baseline. */
  midBaseline?: boolean;
  /** Polling goes on this long after the last arrival, so that a late find counts as late, not as missed. */
  drainMs?: number;
}

/** A scenario as the command line asked for it. */
export interface Setup extends Scenario {
  seed: number;
  /** How long infections arrive for. */
  days: number;
}

/** One infection. */
export interface Arrival {
  /** From the start of the arrivals. */
  afterMs: number;
  /** Where it is listed. A post on a supplier counts as an infection with one login. */
  at: 'domain' | 'host' | 'address' | 'supplier';
  domain: string;
  username: string;
  ageMs: number;
  logins: number;
  repeats: number;
}

/** Each domain's part of the arrivals, by Zipf's law. */
export function domainShares({ domains }: Scenario): Map<string, number> {
  const weights = Array.from({ length: domains }, (_, index) => 1 / (index + 1));
  const total = weights.reduce((sum, weight) => sum + weight);
  return new Map(weights.map((weight, index) => [`d${index + 1}.example`, weight / total]));
}

export function poissonGap({ fraction }: Random, perDay: number): number {
  return (-Math.log(1 - fraction()) * DAY) / perDay;
}

/**
 * A Poisson process. A third of the infections are dated one month to two years back. Scenarios of one
 * size and seed share their times, domains and dates, so that their delays can be compared.
 */
export function drawArrivals(scenario: Setup): Arrival[] {
  const { seed, days } = scenario;
  const [random, sizes] = [seededRandom(seed), seededRandom(seed + 1)];
  const { fraction } = random;
  let upTo = 0;
  const ranges = [...domainShares(scenario)].map(([domain, share]) => {
    upTo += share;
    return { domain, upTo };
  });
  const arrivals: Arrival[] = [];

  function drawFrom(start: number, perDay: number, drawDomain: () => string): void {
    const gap = () => poissonGap(random, perDay);
    for (let time = start + gap(); time < days * DAY; time += gap()) {
      const domain = drawDomain();
      const ageMs = fraction() < 1 / 3 ? (30 + 700 * fraction()) * DAY : 0;
      const repeats = scenario.wholeMachines && sizes.fraction() < 1 / 5 ? 1 : 0;
      const logins = scenario.wholeMachines ? sizes.between(1, MOST_ROWS - repeats) : 1;
      const username = `arrival${arrivals.length}@${domain}`;
      arrivals.push({ afterMs: Math.round(time), at: 'domain', domain, username, ageMs, logins, repeats });
    }
  }

  function drawDomain(): string {
    const draw = fraction();
    return (ranges.find(({ upTo }) => draw < upTo) ?? ranges[0]).domain;
  }

  drawFrom(0, scenario.arrivalsPerDay, drawDomain);
  if (scenario.churn) drawFrom((days * DAY) / 2, NEWCOMER.arrivalsPerDay, () => NEWCOMER.domain);
  for (const [at, perDay] of scenario.hasTargets ? Object.entries(TARGET_ARRIVALS_PER_DAY) : []) {
    const first = arrivals.length;
    drawFrom(0, perDay, drawDomain);
    for (let index = first; index < arrivals.length; index++)
      arrivals[index] = atTarget(arrivals[index], at, index);
  }
  return arrivals.sort((a, b) => a.afterMs - b.afterMs);
}

/** Those that the vendor has rows for. */
export function everyDomain(scenario: Scenario): string[] {
  return [...domainShares(scenario).keys(), ...(scenario.churn ? [NEWCOMER.domain] : [])];
}

export function vendorOptions(scenario: Scenario): SimulatorOptions {
  return {
    throttleMs: THROTTLE_MS,
    quota: { daily: scenario.credits, feed: 20, username: 100 },
    watchlist: everyDomain(scenario),
    quirks: scenario.quirks,
  };
}

/** Busier domains have longer histories. Without `longestHistory` each list fits one page, which favours re-reading. */
export function plantHistory({ data }: Simulator, scenario: Scenario): void {
  const { longestHistory, domains, arrivalsPerDay } = scenario;
  const plant = (domain: string, rows: number, combolist = rows) =>
    data.addHistory(domain, { stealer: rows, combolist, breaches: rows, lookalikes: 1 });

  for (const [index, [domain, share]] of [...domainShares(scenario)].entries()) {
    if (longestHistory) {
      const exponent = Math.log(longestHistory / SHORTEST_HISTORY) / Math.log(domains);
      plant(domain, Math.round(longestHistory / (index + 1) ** exponent));
    } else {
      const rows = 21 + Math.round(10 * share * arrivalsPerDay);
      plant(domain, rows, 2 * rows);
    }
  }
  if (scenario.churn) plant(NEWCOMER.domain, NEWCOMER.rows);
}
