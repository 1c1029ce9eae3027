import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { plan as planWith, sumCosts } from '../../src/polling/planner/planner.ts';

const PLENTY = { dailyCredits: 1e6, feedCredits: 1e6, requests: 1e6 };
const cost = (credits, requests = 1) => ({ credits, requests });

function stealer(rate = 0, changes = {}) {
  return {
    pool: 'domains',
    floorMs: 5 * MINUTE,
    ceilingMs: Infinity,
    hasPriority: true,
    importance: 1,
    poll: cost(0),
    change: cost(2, 2),
    changesPerDay: { measured: rate, expected: rate + 0.01 },
    ...changes,
  };
}
const hourly = (changes = {}) => stealer(0, { floorMs: HOUR, hasPriority: false, ...changes });
const many = (amount, demand) => Array.from({ length: amount }, () => demand);
/** Each list is one page long. */
const plan = (
  demands,
  capacity,
  fullReads = { pressing: cost(0, 0), other: cost(demands.length, demands.length) },
) => planWith(demands, fullReads, capacity, capacity.dailyCredits);
const intervals = (demands, capacity) =>
  plan(demands, { ...PLENTY, ...capacity }).allotments.map(({ intervalMs }) => intervalMs);

describe('the planner', () => {
  test('keeps the configured intervals when everything fits', () => {
    expect(plan([stealer(), hourly()], PLENTY)).toMatchObject({
      allotments: [
        { intervalMs: 5 * MINUTE, limitedBy: 'interval' },
        { intervalMs: HOUR, limitedBy: 'interval' },
      ],
      fullReadEveryMs: { other: DAY },
    });
  });

  test('slows the other sources before stealers when request slots run short', () => {
    const planned = intervals([...many(50, stealer()), ...many(100, hourly())], { requests: 15_500 });
    expect(planned[0]).toBe(5 * MINUTE);
    expect(planned[50]).toBeGreaterThan(2 * HOUR);
  });

  test('shares short slots by the square root of how often leaks arrive', () => {
    const [busy, calm] = intervals([stealer(16), ...many(200, stealer(4))], { requests: 15_500 });
    expect(calm / busy).toBeCloseTo(2, 1);
  });

  test('starves no domain, however quiet it is beside the others', () => {
    const [quiet, ...busy] = intervals([stealer(0), ...many(200, stealer(20))], { requests: 15_500 });
    expect(quiet / busy[0]).toBeLessThan(4.1);
  });

  test('does not slow free probes for the sake of a stream that pays for every poll', () => {
    const [probed, paying] = intervals([stealer(2), stealer(2, { poll: cost(1), change: cost(0, 0) })], {
      dailyCredits: 45,
    });
    expect(probed).toBe(5 * MINUTE);
    expect(paying).toBeGreaterThan(30 * MINUTE);
  });

  test('slows even free probes when the changes that they find cost more than there is', () => {
    const { allotments } = plan([stealer(200)], { ...PLENTY, dailyCredits: 45 });
    expect(allotments[0]).toMatchObject({ limitedBy: 'credits' });
    expect(allotments[0].perDay.credits).toBeLessThanOrEqual(45);
  });

  test('slows the busiest list first then, since only its changes can share a read', () => {
    const [busy, calm] = intervals([stealer(200), stealer(1)], { dailyCredits: 45 });
    expect(busy).toBeGreaterThan(5 * calm);
  });

  test('holds the other sources within their ceiling, where a quarter of the slots allows that', () => {
    const others = (amount) => many(amount, hourly({ ceilingMs: 2 * HOUR }));
    const planned = (amount) => intervals([...others(amount), ...many(60, stealer())], { requests: 15_500 });
    expect(planned(100)[0]).toBeLessThanOrEqual(2 * HOUR);
    expect(planned(1000)[0]).toBeGreaterThan(2 * HOUR);
  });

  test('gives short slots to a lead before the stream that covers for it', () => {
    const [cover, lead] = intervals([stealer(1, { importance: 0.25 }), ...many(200, stealer(1))], {
      requests: 15_500,
    });
    expect(cover).toBeGreaterThan(2 * lead);
  });

  test('serves the full reads that an infection may be waiting for before the others', () => {
    const fullReads = { pressing: cost(100, 100), other: cost(100, 100) };
    const { fullReadEveryMs } = plan([stealer(20)], { ...PLENTY, dailyCredits: 200 }, fullReads);
    expect(fullReadEveryMs.pressing).toBe(DAY);
    expect(fullReadEveryMs.other).toBeGreaterThan(3 * DAY);
  });

  test('gives lookalikes a tenth of the credits, and the feed its own quota', () => {
    const paid = { poll: cost(1), change: cost(0, 0) };
    const demands = [stealer(), hourly({ pool: 'lookalikes', ...paid }), hourly({ pool: 'feed', ...paid })];
    const [, lookalikes, feed] = intervals(demands, { dailyCredits: 45, feedCredits: 18 });
    expect(DAY / lookalikes).toBeCloseTo(4.5, 1);
    expect(DAY / feed).toBeCloseTo(18, 1);
  });

  test('stretches full reads when credits are short, but not past a week', () => {
    const every = (dailyCredits) =>
      plan(many(150, hourly()), { ...PLENTY, dailyCredits }).fullReadEveryMs.other;
    expect(every(450)).toBe(DAY);
    expect(every(200)).toBeGreaterThan(DAY);
    expect(every(45)).toBeLessThan(7 * DAY);
  });

  test('never goes below an interval or above what a day allows', () => {
    const demand = fc
      .record({ rate: fc.nat(50), pollCredits: fc.nat(2), isStealer: fc.boolean() })
      .map(({ rate, pollCredits, isStealer }) =>
        stealer(rate, {
          floorMs: isStealer ? 5 * MINUTE : HOUR,
          hasPriority: isStealer,
          poll: cost(pollCredits, pollCredits || 1),
        }),
      );
    const capacity = fc.record({
      dailyCredits: fc.integer({ min: 200, max: 5000 }),
      requests: fc.integer({ min: 1000, max: 17_000 }),
      feedCredits: fc.constant(18),
    });
    fc.assert(
      fc.property(
        fc.array(demand, { minLength: 1, maxLength: 40, size: 'max' }),
        capacity,
        (demands, limits) => {
          const { allotments, fullReadsPerDay } = plan(demands, limits);
          const used = sumCosts([fullReadsPerDay, ...allotments.map(({ perDay }) => perDay)]);
          expect(allotments.every(({ intervalMs }, index) => intervalMs >= demands[index].floorMs)).toBe(
            true,
          );
          expect(used.credits).toBeLessThan(limits.dailyCredits + 0.01);
          expect(used.requests).toBeLessThan(limits.requests + 0.1);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});
