import { describe, expect, test } from 'vitest';
import { DAY, HOUR, isoSeconds, MINUTE } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { wake } from '../../src/polling/tracker/list.ts';
import { beginRead, WHOLE_LIST } from '../../src/polling/tracker/requests.ts';
import { updateList } from '../../src/polling/watched.ts';
import { domainTarget } from '../../src/targets/target.ts';
import { knownCredits } from '../../src/vendor/quotas/credits.ts';
import { onlySources } from '../support/rig.ts';
import { startFastRig } from '../support/watch.ts';

const domainNames = (amount) => Array.from({ length: amount }, (_, index) => `d${index}.example`);
const PLAIN = { sources: onlySources('stealer'), api: { probe: false } };

async function startPlainReads(vendorOptions = {}) {
  const rig = await startFastRig(PLAIN, { quota: { daily: 50 }, ...vendorOptions });
  rig.vendor.data.addHistory('example.com', { stealer: 9 });
  return rig;
}

describe('credits', () => {
  test('for a sweep of ten domains that finds nothing are at most two, and one for the feed', async () => {
    const domains = domainNames(10);
    const rig = await startFastRig({ domains }, { quota: { daily: 50 }, watchlist: domains });
    for (const [index, domain] of domains.entries()) {
      rig.vendor.data.addHistory(domain, {
        stealer: 3 + index,
        combolist: 21 + index,
        breaches: 11 + index,
        lookalikes: 1,
        posts: 1,
      });
    }
    await rig.sweep();
    const before = { ...rig.vendor.stats.spent };

    expect(await rig.sweep()).toEqual([]);
    expect(rig.vendor.stats.spent.daily - before.daily).toBeLessThanOrEqual(2);
    expect(rig.vendor.stats.spent.feed - before.feed).toBe(1);
  });

  test('are not presumed spent on domains that have no rows at all', async () => {
    const domains = domainNames(20);
    const rig = await startFastRig({ domains }, { quota: { daily: 50 }, watchlist: domains });
    expect(await rig.sweep()).toEqual([]);
    expect(await rig.sweep()).toEqual([]);
    expect(planReport(rig.context).sources[0]).toMatchObject({
      source: 'stealer',
      longestIntervalMs: 5 * MINUTE,
    });
  });

  test('are paced over the day and leave the reserve, across restarts', async () => {
    const rig = await startPlainReads({ resetAtMs: 9 * HOUR });
    const spentByQuarter = [];
    for (let quarter = 0; quarter < 4; quarter++) {
      const before = rig.vendor.stats.spent.daily;
      await rig.run(6 * HOUR - 10 * MINUTE, 10 * MINUTE);
      await rig.restart();
      spentByQuarter.push(rig.vendor.stats.spent.daily - before);
    }
    expect(Math.min(...spentByQuarter)).toBeGreaterThanOrEqual(8);
    expect(rig.vendor.remaining('daily')).toBeGreaterThanOrEqual(5);
    expect(rig.notices('hook', 'health')).toEqual([]);
  });

  test('that others spend slow the polls', async () => {
    const rig = await startPlainReads();
    await rig.sweep();
    const interval = () => planReport(rig.context).sources[0].longestIntervalMs;
    const before = interval();
    rig.vendor.spend('daily', 25);
    await rig.sweep();
    expect(interval()).toBeGreaterThan(2 * before);
  });

  test('at the reserve stop the polls, which is announced, until a single call sees the reset', async () => {
    const rig = await startPlainReads({ quota: { daily: 500 } });
    await rig.sweep();
    rig.vendor.spend('daily', rig.vendor.remaining('daily') - 51);
    await rig.sweep();
    rig.vendor.data.addStealer('example.com');
    const requests = rig.vendor.stats.requests;
    await rig.run(4 * HOUR, 5 * MINUTE);
    expect(rig.vendor.stats.requests - requests).toBeLessThanOrEqual(4);
    expect(rig.alerted()).toEqual([]);

    rig.vendor.resetQuotas();
    await rig.run(HOUR + 10 * MINUTE, 5 * MINUTE);
    expect(rig.alerted()).toHaveLength(1);
    expect(rig.notices('hook', 'health').map(({ state, problem }) => `${problem.key} ${state}`)).toEqual([
      'reserve/daily started',
      'reserve/daily ended',
    ]);
  });

  test.each([[false], [true]])(
    'that run out unannounced lose nothing (refused with HTTP 200: %s)',
    async (quotaRefusalAs200) => {
      const rig = await startFastRig({}, { quirks: { quotaRefusalAs200 } });
      await rig.sweep();
      rig.vendor.data.addBreachAccount('example.com');
      rig.vendor.data.addPost({ victim_domain: 'example.com' });
      for (const quota of ['daily', 'feed']) rig.vendor.spend(quota, rig.vendor.remaining(quota));
      expect((await rig.sweep()).map(({ source }) => source)).toEqual(
        expect.arrayContaining(['breaches', 'feed']),
      );
      expect(rig.vendor.stats.quotaRefusals).toBe(2);

      rig.vendor.resetQuotas();
      rig.clock.advance(MINUTE);
      expect(await rig.sweep()).toEqual([]);
      expect(rig.alerted()).toHaveLength(2);
    },
  );

  test('that were nearly spent when first counted are looked at again within a day', async () => {
    const rig = await startFastRig({ sources: onlySources('feed') });
    rig.vendor.spend('feed', 19);
    await rig.sweep();
    rig.clock.advance(HOUR);
    rig.vendor.data.addPost({ victim_domain: 'example.com' });
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect(rig.alerted()).toHaveLength(1);
  });

  test('of a plan that has shrunk to the old reserve are used again after two days', async () => {
    const rig = await startPlainReads({ quota: { daily: 500 } });
    await rig.sweep();
    rig.vendor.onRequest(
      () => void rig.vendor.spend('daily', Math.max(rig.vendor.remaining('daily') - 50, 0)),
    );
    await rig.run(3 * DAY, 2 * HOUR);
    expect(knownCredits(rig.context)).toMatchObject([{ size: 50 }]);
  });

  test('in the reserve may be used by a person', async () => {
    const rig = await startPlainReads();
    await rig.sweep();
    rig.vendor.spend('daily', rig.vendor.remaining('daily') - 2);
    await rig.sweep();
    expect((await rig.app.clientOf().corporateLeaks({ query: 'example.com' })).remaining).toBe(0);
  });

  test('of the username quota are never taken for daily ones', async () => {
    const rig = await startPlainReads({
      quota: { daily: 50, username: 7 },
      quirks: { legacyFieldNames: true },
    });
    const { username } = rig.vendor.data.addStealer('example.com');
    await rig.sweep();
    await rig.app.clientOf().usernameLeaks({ query: username });

    expect(knownCredits(rig.context)).toEqual([
      { quota: 'daily', remaining: rig.vendor.remaining('daily'), size: 50 },
      { quota: 'username', remaining: 6, size: 7 },
    ]);
  });
});

describe('the throttle', () => {
  test('holds across a restart, and the worker leaves a tenth of the slots', async () => {
    const rig = await startFastRig();
    const times = [];
    rig.vendor.onRequest(() => void times.push(rig.clock.now()));
    await rig.sweep();
    await rig.restart();
    await rig.sweep();
    expect(Math.min(...times.slice(1).map((time, index) => time - times[index]))).toBeGreaterThanOrEqual(
      5000 / 0.9,
    );
  });

  test('is waited out, for as long as the vendor asks, when somebody else has tripped it', async () => {
    const rig = await startFastRig({ sources: onlySources('stealer') });
    const times = [];
    const busy = { status: 429, body: '{"message":"Slow down."}', headers: { 'retry-after': '40' } };
    rig.vendor.onRequest(() => (times.push(rig.clock.now()) === 1 ? busy : undefined));
    expect(await rig.sweep()).toEqual([]);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(40_000);
  });

  test.each([-3 * DAY, 3 * DAY])(
    'keeps its pace when the clock is set by %i ms during a request',
    async (step) => {
      const rig = await startFastRig({ sources: onlySources('combolist') }, { throttleMs: 0 });
      await rig.sweep();
      const stop = rig.vendor.onRequest(() => {
        rig.clock.advance(step);
        stop();
      });
      rig.clock.advance(HOUR);
      await rig.app.monitor.pollDue();
      await rig.run(HOUR);
      rig.vendor.data.addCombolist('example.com');
      await rig.run(HOUR);
      expect(rig.alerted()).toHaveLength(1);
    },
  );

  test('does not stop the polls when the clock is set back', async () => {
    const rig = await startFastRig({ sources: onlySources('stealer') }, { throttleMs: 0 });
    await rig.sweep();
    rig.clock.advance(-3 * HOUR);
    rig.vendor.data.addStealer('example.com');
    await rig.run(10 * MINUTE);
    expect(rig.alerted()).toHaveLength(1);
  });
});

describe('the feed', () => {
  const FEED = { sources: onlySources('feed') };
  const postAt = (rig, ago, fields = {}) =>
    rig.vendor.data.addPost({ published_at: isoSeconds(rig.clock.now() - ago), ...fields });

  test('is scanned back to the previous scan, over as many pages as that takes', async () => {
    const rig = await startFastRig(FEED);
    for (let index = 0; index < 150; index++) postAt(rig, 10 * DAY);
    await rig.sweep();
    rig.clock.advance(5 * HOUR);
    postAt(rig, 4 * HOUR, { victim_domain: 'example.com' });
    for (let index = 0; index < 220; index++) postAt(rig, HOUR);
    const before = rig.vendor.stats.spent.feed;
    await rig.sweep();

    expect(rig.alerted()).toHaveLength(1);
    expect(rig.vendor.stats.spent.feed - before).toBe(3);
  });

  test('is scanned three days back once a day, for posts that were listed late', async () => {
    const rig = await startFastRig(FEED);
    for (let index = 0; index < 150; index++) postAt(rig, 2 * HOUR);
    await rig.sweep();
    postAt(rig, DAY, { description: 'Files from example.com' });
    await rig.sweep();
    expect(rig.alerted()).toEqual([]);

    rig.clock.advance(DAY);
    rig.vendor.onRequest(({ body }) => (body.search ? 'server-error' : undefined));
    await rig.sweep();
    expect(rig.alerted()).toHaveLength(1);
  });

  test('is searched for each domain: what the first search finds is history, what a later one adds is news', async () => {
    const rig = await startFastRig(FEED, { quota: { feed: 100 } });
    for (let index = 0; index < 150; index++) postAt(rig, 10 * DAY);
    postAt(rig, 400 * DAY, { victim_domain: 'example.com' });
    await rig.sweep();
    expect(lastFindingSeq(rig.context.db)).toBe(1);
    expect(rig.alerted()).toEqual([]);

    postAt(rig, 300 * DAY, { victim_domain: 'example.com' });
    rig.clock.advance(DAY);
    await rig.sweep();
    expect(rig.alerted()).toHaveLength(1);
  });

  test('stays within 20 credits for 30 domains and 120 posts a day, misses nothing and searches every domain', async () => {
    const domains = domainNames(30);
    const rig = await startFastRig({ ...FEED, domains }, { resetAtMs: 14 * HOUR });
    const searched = new Set();
    rig.vendor.onRequest(({ body }) => void (body.search && searched.add(body.search)));
    for (let hour = 0; hour < 7 * 24; hour++) {
      for (let index = 0; index < 5; index++)
        postAt(rig, 0, index === 0 && hour < 120 ? { victim_domain: domains[hour % 30] } : {});
      await rig.run(HOUR, HOUR);
      expect(rig.vendor.remaining('feed')).toBeGreaterThanOrEqual(2);
    }
    expect(rig.alerted()).toHaveLength(120);
    expect(searched.size).toBe(30);
    // Searches must not take the credits of scans, which would then be six hours apart.
    const delays = rig.alerted().map(({ firstSeenAt, occurredAt }) => firstSeenAt - occurredAt);
    expect(delays.reduce((sum, delay) => sum + delay) / delays.length).toBeLessThan(1.5 * HOUR);
    expect(rig.notices('hook', 'health')).toEqual([]);
  });
});

test('`once` does not take a poll that a worker beside it has just begun for one that it left undone', async () => {
  const rig = await startFastRig({ sources: onlySources('combolist') });
  await rig.sweep();
  const { db, clock } = rig.context;
  const { withLock } = db;
  db.withLock = async (name, work) => {
    const result = await withLock(name, work);
    if (result === 'idle')
      updateList(rig.context, { source: 'combolist', target: domainTarget('example.com') }, (list) =>
        Object.assign(wake(list, 'whole', clock.now()), {
          request: beginRead(WHOLE_LIST, 100, clock.now()),
          paid: 1,
        }),
      );
    return result;
  };
  expect(await rig.app.monitor.sweep('everything')).toEqual([]);
});
