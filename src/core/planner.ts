import { type Claim, share } from './sharing.ts';
import { DAY } from './time.ts';

/** A day short of a week, so that a full read that is held up still happens weekly. */
const SLOWEST_FULL_READS = 6 * DAY;
const LONGEST_INTERVAL = 7 * DAY;

/** Parts of the daily credits. */
const LOOKALIKE_SHARE = 0.1;
const FULL_READ_SHARE = 0.3;
const PAID_POLL_SHARE = 0.25;
const KEPT_FOR_SURPRISES = 0.2;
/** Part of the request slots. */
const FULL_READ_SLOTS = 0.05;

export interface Cost {
  credits: number;
  requests: number;
}

export interface Demand {
  pool: 'domains' | 'lookalikes' | 'feed';
  /** The configured interval: a plan only ever stretches it. */
  floorMs: number;
  givesWayLast: boolean;
  /** A poll that finds nothing, the extra for one that finds something, and a periodic full read. */
  poll: Cost;
  change: Cost;
  fullRead: Cost;
  changesPerDay: { measured: number; expected: number };
}

/** What may be used in a day, with the reserve taken off. */
export interface Capacity {
  dailyCredits: number;
  feedCredits: number;
  requests: number;
}

export type Limit = 'interval' | 'credits' | 'throttle';

export interface Allotment {
  intervalMs: number;
  limitedBy: Limit;
  perDay: Cost;
}

export interface Plan {
  /** In the order of the demands. */
  allotments: Allotment[];
  fullReadEveryMs: number;
  fullReadsPerDay: Cost;
}

interface Line {
  demand: Demand;
  frequency: number;
  limitedBy: Limit;
}

export function plan(demands: Demand[], capacity: Capacity): Plan {
  const lines = demands.map(
    (demand): Line => ({ demand, frequency: DAY / demand.floorMs, limitedBy: 'interval' }),
  );
  const inPool = (pool: Demand['pool']) => lines.filter(({ demand }) => demand.pool === pool);
  const [domains, lookalikes] = [inPool('domains'), inPool('lookalikes')];
  const fullRead = sumCosts(demands.map((demand) => demand.fullRead));
  const weekly = Math.min(
    (fullRead.credits * DAY) / SLOWEST_FULL_READS,
    capacity.dailyCredits * FULL_READ_SHARE,
  );

  slowToFit(inPool('feed'), 'credits', capacity.feedCredits);
  slowToFit(lookalikes, 'credits', capacity.dailyCredits * (domains.length > 0 ? LOOKALIKE_SHARE : 1));
  fitDomains(domains, capacity.dailyCredits - used(lookalikes, 'credits') - weekly);

  const spare =
    capacity.dailyCredits * (1 - KEPT_FOR_SURPRISES) - used([...domains, ...lookalikes], 'credits');
  const fullReadDays = Math.max(
    1,
    fullRead.credits / Math.max(spare / 2, Number.EPSILON),
    fullRead.requests / (capacity.requests * FULL_READ_SLOTS),
  );
  const fullReadEveryMs = Math.min(fullReadDays * DAY, SLOWEST_FULL_READS);
  const fullReadsPerDay = {
    credits: (fullRead.credits * DAY) / fullReadEveryMs,
    requests: (fullRead.requests * DAY) / fullReadEveryMs,
  };
  slowToFit(lines, 'requests', Math.max(capacity.requests - fullReadsPerDay.requests, capacity.requests / 2));

  return { allotments: lines.map(allot), fullReadEveryMs, fullReadsPerDay };
}

// A free probe pays only for the changes that it finds, which makes it the best use of a credit.
// So it is served first, and a stream that has to pay for every poll cannot slow it down.
function fitDomains(lines: Line[], credits: number): void {
  const free = lines.filter(({ demand }) => demand.poll.credits === 0);
  const paid = lines.filter(({ demand }) => demand.poll.credits > 0);
  const paidShare = paid.some(({ demand }) => demand.givesWayLast) ? 2 * PAID_POLL_SHARE : PAID_POLL_SHARE;
  slowToFit(free, 'credits', credits - Math.min(used(paid, 'credits'), credits * paidShare));
  const left = credits - used(free, 'credits');
  slowToFit(paid, 'credits', free.length > 0 ? left * (1 - KEPT_FOR_SURPRISES) : left);
}

function slowToFit(lines: Line[], resource: keyof Cost, capacity: number): void {
  const claims = lines.map(
    ({ demand, frequency }): Claim => ({
      most: frequency,
      // Sharing by the square root of rate over price gives the lowest mean delay.
      weight: Math.sqrt(demand.changesPerDay.expected / Math.max(demand.poll[resource], 1)),
      givesWayLast: demand.givesWayLast,
      use: (polls) => usePerDay(demand, polls, resource),
    }),
  );
  const frequencies = share(claims, capacity);
  for (const [index, line] of lines.entries()) {
    const frequency = frequencies[index] ?? line.frequency;
    if (frequency >= line.frequency) continue;
    line.frequency = frequency;
    line.limitedBy = resource === 'credits' ? 'credits' : 'throttle';
  }
}

function usePerDay({ poll, change, changesPerDay }: Demand, polls: number, resource: keyof Cost): number {
  return polls * poll[resource] + Math.min(polls, changesPerDay.measured) * change[resource];
}

function used(lines: Line[], resource: keyof Cost): number {
  return lines.reduce((sum, { demand, frequency }) => sum + usePerDay(demand, frequency, resource), 0);
}

function allot({ demand, frequency, limitedBy }: Line): Allotment {
  const intervalMs = Math.max(demand.floorMs, Math.round(Math.min(DAY / frequency, LONGEST_INTERVAL)));
  const polls = DAY / intervalMs;
  const perDay = {
    credits: usePerDay(demand, polls, 'credits'),
    requests: usePerDay(demand, polls, 'requests'),
  };
  return { intervalMs, limitedBy, perDay };
}

export function sumCosts(costs: Cost[]): Cost {
  return {
    credits: costs.reduce((sum, cost) => sum + cost.credits, 0),
    requests: costs.reduce((sum, cost) => sum + cost.requests, 0),
  };
}
