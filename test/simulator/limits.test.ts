import { expect, test } from 'vitest';
import { HOUR } from '../../src/base/time.ts';
import { DOMAIN, start } from './caller.ts';

test.each([
  ['corporate', {}, 0, {}],
  ['computer', {}, 0, {}],
  ['username', {}, 0, {}],
  ['breaches', {}, 0, {}],
  ['stats', { metric: 'applications' }, 0, {}],
  ['stats', { metric: 'computer_count' }, 1, { remaining_daily_calls: 499 }],
  ['lookalikes', {}, 1, { remaining_daily_calls: 499 }],
  ['byId', { query: [1, 2] }, 1, { remaining_daily_calls: 499 }],
  ['email', {}, 1, { remaining_daily_api_calls: 499 }],
  ['feed', {}, 0, { remaining_threat_feed_calls: 19 }],
])('an empty reply from %s %j costs %i daily credits', async (operation, body, cost, counters) => {
  const { call, stats } = await start();
  const reply = await call(operation, body);
  expect(Object.entries(reply).filter(([name]) => name.startsWith('remaining'))).toEqual(
    Object.entries(counters),
  );
  expect(stats).toMatchObject({ invalid: 0, spent: { daily: cost } });
});

test('empty replies can be charged, and can carry the counter', async () => {
  const { call, quirks, remaining } = await start({ quirks: { chargeEmptyReplies: true } });
  expect(await call('corporate')).toEqual({ success: true, results: [] });
  expect(remaining('daily')).toBe(499);
  Object.assign(quirks, { chargeEmptyReplies: false, counterInEmptyReplies: true });
  expect((await call('corporate')).remaining_daily_calls).toBe(499);
});

test('a username hit spends two quotas and shows its own, under either name', async () => {
  const { call, data, stats, quirks } = await start({ quota: { username: 9 } });
  const query = data.addStealer(DOMAIN).username;
  expect((await call('username', { query })).remaining_username_calls).toBe(8);
  quirks.legacyFieldNames = true;
  expect((await call('username', { query })).remaining_daily_calls).toBe(7);
  expect(stats.spent).toEqual({ daily: 2, feed: 0, username: 2 });
});

test('quotas refill at the reset moment, and what others spend is not in the statistics', async () => {
  const { clock, spend, remaining, resetQuotas, stats } = await start({ resetAtMs: 10 * HOUR });
  spend('daily', 600);
  clock.time += HOUR - 1;
  expect(remaining('daily')).toBe(0);
  clock.time += 1;
  spend('daily', 2);
  expect(remaining('daily')).toBe(498);
  resetQuotas();
  expect([remaining('daily'), stats.spent.daily]).toEqual([500, 0]);
});

test('one cool-down covers the account, and is shorter before a breach lookup', async () => {
  const { send, call, clock, stats } = await start({ throttleMs: 5000 });
  await send('corporate');
  expect(await call('breaches')).toEqual({ message: 'Please wait 1 second between requests.' });
  clock.time += 4999;
  expect(await call('feed')).toEqual({ message: 'Please wait 5 seconds between requests.' });
  clock.time += 1;
  expect((await send('feed')).status).toBe(200);
  clock.time += 1000;
  expect((await send('breaches')).status).toBe(200);
  expect(stats).toMatchObject({ requests: 5, throttled: 2 });
});

test.each([
  [false, '2', 200],
  [true, '5', 429],
])('a 429 that restarts the cool-down (%s) asks for %s seconds', async (restarts, wait, statusLater) => {
  const quirks = { retryAfterHeader: true, throttleRestartsCoolDown: restarts };
  const { send, clock } = await start({ throttleMs: 5000, quirks });
  await send('corporate');
  clock.time += 3000;
  expect((await send('corporate')).headers.get('retry-after')).toBe(wait);
  clock.time += 2000;
  expect((await send('corporate')).status).toBe(statusLater);
});
