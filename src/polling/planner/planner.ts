import { DAY } from '../../base/time.ts';
import { type Claim, share } from './sharing.ts';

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

/** Changes a day over about two weeks: as measured, and as expected, which is never nothing. */
export interface ChangeRate {
  measured: number;
  expected: number;
}

export interface Cost {
  credits: number;
  requests: number;
}

export const FREE: Cost = { credits: 0, requests: 0 };

export interface Demand {
  /** `addresses` spend username credits, and as many of the domains' too. */
  pool: 'domains' | 'addresses' | 'lookalikes' | 'feed';
  /** The configured interval: a plan only ever stretches it. */
  floorMs: number;
  /** It is stretched beyond this only if there is no other way. */
  ceilingMs: number;
  hasPriority: boolean;
  /** 1 for a list's main check, less for its others, more for many domains' list. */
  importance: number;
  /** A poll that finds nothing, and the extra for one that finds something. */
  poll: Cost;
  change: Cost;
  changesPerDay: ChangeRate;
}

/** Periodic full reads. Where a stealer list's main check is a count they are pressing, since a removal can blind it. */
export interface FullReads<Value> {
  pressing: Value;
  other: Value;
}

/** What may be used in a day, with the reserve taken off. */
export interface Capacity {
  dailyCredits: number;
  feedCredits: number;
  usernameCredits: number;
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
  fullReadEveryMs: FullReads<number>;
  fullReadsPerDay: Cost;
  /** Daily credits a day that nothing is planned for, beyond those kept for surprises. */
  spareCredits: number;
}

interface Line {
  demand: Demand;
  frequency: number;
  limitedBy: Limit;
}

/** @param allowance daily credits on a whole day, which keeps full reads steady while the pace varies */
export function plan(
  demands: Demand[],
  fullReads: FullReads<Cost>,
  capacity: Capacity,
  allowance: number,
): Plan {
  const lines = demands.map(
    (demand): Line => ({ demand, frequency: DAY / demand.floorMs, limitedBy: 'interval' }),
  );
  const inPool = (pool: Demand['pool']) => lines.filter(({ demand }) => demand.pool === pool);
  const [domains, lookalikes] = [[...inPool('domains'), ...inPool('addresses')], inPool('lookalikes')];
  const weekly = ((fullReads.pressing.credits + fullReads.other.credits) * DAY) / SLOWEST_FULL_READS;

  slowToFit(inPool('feed'), 'credits', capacity.feedCredits);
  slowToFit(inPool('addresses'), 'credits', capacity.usernameCredits);
  const forLookalikes = Math.min(allowance * LOOKALIKE_SHARE, capacity.dailyCredits * PAID_POLL_SHARE);
  slowToFit(lookalikes, 'credits', domains.length > 0 ? forLookalikes : capacity.dailyCredits);
  fitDomains(domains, capacity.dailyCredits - used(lookalikes, 'credits'), weekly);

  const spare = allowance * (1 - KEPT_FOR_SURPRISES) - used([...domains, ...lookalikes], 'credits');
  const slots = capacity.requests * FULL_READ_SLOTS;
  const pressing = paceFullReads(fullReads.pressing, { credits: spare, requests: slots });
  const other = paceFullReads(fullReads.other, {
    credits: (spare - pressing.perDay.credits) / 2,
    requests: slots - pressing.perDay.requests,
  });
  const fullReadsPerDay = sumCosts([pressing.perDay, other.perDay]);
  slowToFit(lines, 'requests', Math.max(capacity.requests - fullReadsPerDay.requests, capacity.requests / 2));

  const fullReadEveryMs = { pressing: pressing.everyMs, other: other.everyMs };
  return {
    allotments: lines.map(allot),
    fullReadEveryMs,
    fullReadsPerDay,
    spareCredits: spare - fullReadsPerDay.credits,
  };
}

function paceFullReads({ credits, requests }: Cost, spare: Cost): { everyMs: number; perDay: Cost } {
  const days = Math.max(
    1,
    credits / Math.max(spare.credits, Number.EPSILON),
    requests / Math.max(spare.requests, Number.EPSILON),
  );
  const everyMs = Math.round(Math.min(days * DAY, SLOWEST_FULL_READS));
  return { everyMs, perDay: { credits: (credits * DAY) / everyMs, requests: (requests * DAY) / everyMs } };
}

// A free probe pays only for the changes that it finds, which makes it the best use of a credit.
// So it is served first, and a check that has to pay for every poll cannot slow it down.
function fitDomains(lines: Line[], credits: number, forFullReads: number): void {
  const free = lines.filter(({ demand }) => demand.poll.credits === 0);
  const paid = lines.filter(({ demand }) => demand.poll.credits > 0);
  const paidShare = paid.some(({ demand }) => demand.hasPriority) ? 2 * PAID_POLL_SHARE : PAID_POLL_SHARE;
  slowToFit(free, 'credits', credits - Math.min(used(paid, 'credits'), credits * paidShare));
  const left = credits - used(free, 'credits');
  const forPolls = left - Math.min(forFullReads, left * FULL_READ_SHARE);
  slowToFit(paid, 'credits', free.length > 0 ? forPolls * (1 - KEPT_FOR_SURPRISES) : forPolls);
}

// Sharing by the square root of rate over price gives the lowest mean delay. But a free probe saves
// credits only by finding several changes at once, so there the busiest lists are the ones to slow.
function weightOf({ poll, changesPerDay }: Demand, resource: keyof Cost): number {
  return poll[resource] === 0
    ? 1 / changesPerDay.expected
    : Math.sqrt(changesPerDay.expected / poll[resource]);
}

function slowToFit(lines: Line[], resource: keyof Cost, capacity: number): void {
  const claims = lines.map(
    ({ demand, frequency }): Claim => ({
      most: frequency,
      least: Math.min(frequency, DAY / demand.ceilingMs),
      weight: weightOf(demand, resource),
      importance: demand.importance,
      hasPriority: demand.hasPriority,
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
  // Changes that fall between the same two polls are read together.
  const pollsThatFind = polls * -Math.expm1(-changesPerDay.measured / polls);
  return polls > 0 ? polls * poll[resource] + pollsThatFind * change[resource] : 0;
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
