import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/base/time.ts';
import { DOMAIN, start } from './caller.ts';

async function startWindow(quirks = {}) {
  const simulator = await start({ quirks });
  const rows = async (body = {}) => (await simulator.call('last', { days: 1, ...body })).results;
  const names = async (body = {}) => (await rows(body)).map((row) => row.username);
  return { ...simulator, rows, names };
}

test('the window goes by index time, latest first, and holds no history', async () => {
  const { data, clock, names } = await startWindow();
  data.addHistory(DOMAIN, { stealer: 50, combolist: 50 });
  data.addStealer(DOMAIN, { username: 'earlier', indexedAt: clock.time - 2 * DAY });
  data.addStealer(DOMAIN, { username: 'fresh' });
  clock.time += HOUR;
  data.addStealer(DOMAIN, { username: 'old-dated', log_date: '2021-01-01' });
  expect(await names()).toEqual(['old-dated', 'fresh']);
  expect(await names({ days: 29 })).toEqual(['old-dated', 'fresh', 'earlier']);
  clock.time += 23 * HOUR + 1;
  expect(await names()).toEqual(['old-dated']);
});

test.each([
  [{}, { sortBy: 'log_date' }],
  [{ windowByLogDate: true }, { sortBy: 'index_date' }],
])('with %j and %j, old-dated rows never show', async (quirks, body) => {
  const { data, names } = await startWindow(quirks);
  data.addStealer(DOMAIN, { username: 'fresh' });
  data.addStealer(DOMAIN, { log_date: '2021-01-01' });
  expect(await names(body)).toEqual(['fresh']);
});

test('combolist rows go by their date, and the limit can apply to each type', async () => {
  const { data, names, quirks } = await startWindow();
  data.addStealer(DOMAIN, { username: 'stealer' });
  data.addCombolist(DOMAIN, { username: 'combolist' });
  data.addCombolist(DOMAIN, { log_date: '2021-01-01' });
  expect(await names({ data_type: 'combolist' })).toEqual(['combolist']);
  expect(await names({ limit: 1 })).toEqual(['stealer']);
  quirks.limitPerType = true;
  expect(await names({ limit: 1 })).toEqual(['stealer', 'combolist']);
});

test('a reply with rows costs a credit, and an empty one is free and has no counter', async () => {
  const { data, call, stats } = await startWindow();
  const row = data.addStealer(DOMAIN);
  expect(await call('last', { days: 1, mask_password: 1 })).toEqual({
    success: true,
    remaining_daily_calls: 499,
    results: [{ ...row, password: undefined, breach_type: 'corporate' }],
  });
  expect(await call('last', { days: 1, limit: 1, page: 2 })).toEqual({ success: true, results: [] });
  expect(stats.spent.daily).toBe(1);
});

test.each([
  [{ limitCap: 2 }, { limit: 5, page: 2 }, ['1']],
  [{ pageCap: 2 }, { limit: 1, page: 3 }, []],
  [{ pastEnd: 'last-page' }, { limit: 1, page: 9 }, ['1']],
  [{ lastLeaks: 'always-empty' }, {}, []],
])('with %j, %j gives %j', async (quirks, body, expected) => {
  const { data, names } = await startWindow(quirks);
  for (const username of ['1', '2', '3']) data.addStealer(DOMAIN, { username });
  expect(await names(body)).toEqual(expected);
});

test.each([
  [0, '2027-01-07T00:00:00Z'],
  [3, '2027-01-06T21:00:00Z'],
  [-10, '2027-01-06T10:00:00Z'],
])('in whole days, %i hours east of UTC, a row stays until %s', async (windowInWholeDays, leavesAt) => {
  const { data, clock, rows } = await startWindow({ windowInWholeDays });
  data.addStealer(DOMAIN);
  clock.time = Date.parse(leavesAt) - 1;
  expect(await rows()).toHaveLength(1);
  clock.time += 1;
  expect(await rows()).toEqual([]);
});

test.each([
  [{}, {}, ['customer consumer', 'own-site corporate', 'staff corporate']],
  [{}, { breach_type: 'corporate' }, ['own-site corporate', 'staff corporate']],
  [{}, { breach_type: 'consumer' }, ['customer consumer', 'own-site consumer']],
  [{}, { query: `vpn.${DOMAIN}` }, ['own-site corporate', 'staff corporate']],
  [{ ownSiteIsConsumer: true }, {}, ['customer consumer', 'own-site consumer', 'staff corporate']],
  [{ ownSiteIsConsumer: true }, { breach_type: 'corporate' }, ['staff corporate']],
])('with %j, %j lists %j', async (quirks, body, expected) => {
  const { data, rows } = await startWindow(quirks);
  data.addStealer(DOMAIN, { username: 'staff' });
  data.addStealer(DOMAIN, { username: 'own-site', url: `https://vpn.${DOMAIN}/` });
  data.addConsumer(DOMAIN, { username: 'customer' });
  expect((await rows(body)).map((row) => `${row.username} ${row.breach_type}`)).toEqual(expected);
});

test.each([
  [{ windowSpellsDifferently: true }, 'https://a.example/in', 'A.EXAMPLE/in/', '2021-01-01 00:00:00'],
  [{ windowSpellsDifferently: true }, 'a.example/', 'https://A.EXAMPLE', '2021-01-01 00:00:00'],
  [{ windowDateIsIndexDate: true }, 'a.example', 'a.example', '2027-01-05'],
])('with %j, the window alone shows %s as %s, dated %s', async (quirks, stored, url, log_date) => {
  const { data, rows, call } = await startWindow(quirks);
  const fields = { url: stored, log_date: '2021-01-01' };
  data.addStealer(DOMAIN, fields);
  expect(await rows()).toMatchObject([{ url, log_date }]);
  expect((await call('corporate')).results).toMatchObject([fields]);
});
