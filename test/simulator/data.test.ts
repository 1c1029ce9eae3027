import { expect, test } from 'vitest';
import { PLANTED_PASSWORD } from '../../src/simulator/simulator.ts';
import { DOMAIN, start } from './caller.ts';

const COUNTS = { stealer: 300, combolist: 200, breaches: 100, lookalikes: 20, posts: 10 };

test('history has the counts asked for, unique identities and old dates', async () => {
  const { call, data } = await start();
  data.addHistory(DOMAIN, COUNTS);
  const leaks = (await call('corporate', { limit: 5000 })).results;
  const accounts = (await call('breaches')).results.flatMap((group) => group.accounts);
  const dates = leaks.map((row) => row.log_date);

  expect(new Set(leaks.map((row) => `${row.username} ${new URL(row.url).host}`)).size).toBe(500);
  expect(new Set(leaks.map((row) => row.log_id)).size).toBeLessThan(152);
  expect(new Set(accounts.map((row) => row.email)).size).toBe(100);
  expect((await call('lookalikes')).results).toHaveLength(20);
  expect((await call('feed', { search: DOMAIN })).results).toHaveLength(10);
  expect(dates).toEqual(dates.toSorted().reverse());
  expect(dates.filter((date) => date > '2026-12-06' || date < '2023-01-05')).toEqual([]);
});

test('the seed decides the history', async () => {
  const history = async (seed) => (await start({ seed })).data.addHistory(DOMAIN, COUNTS);
  expect(await history(7)).toEqual(await history(7));
  expect(await history(7)).not.toEqual(await history(8));
});

test('passwords and hashes that a test chooses carry the planted text too', async () => {
  const { data } = await start();
  expect(data.addStealer(DOMAIN, { password: 'chosen' }).password).toBe(`chosen-${PLANTED_PASSWORD}`);
  expect(data.addBreachAccount(DOMAIN, { hashed_password: 'abc' })).toMatchObject({
    password: null,
    hashed_password: `abc-${PLANTED_PASSWORD}`,
  });
  expect(data.addBreachAccount(DOMAIN, { password: '' })).toMatchObject({
    password: '',
    hashed_password: null,
  });
});

test('duplicates and unreadable rows take a place in their stream', async () => {
  const { call, data } = await start();
  const row = data.addCombolist(DOMAIN);
  data.addCombolist(DOMAIN, row);
  data.addRaw('combolist', DOMAIN, null);
  expect((await call('corporate', { type: 'combolist' })).results).toEqual([null, row, row]);
});

test('a row of any kind can be removed, once', async () => {
  const { call, data } = await start();
  const history = data.addHistory(DOMAIN, { stealer: 3, combolist: 2, breaches: 3, lookalikes: 2, posts: 2 });
  const rows = [...Object.values(history).flat(), data.addNews(), data.addRaw('stealer', DOMAIN, 5)];
  for (const row of rows) data.remove(row);

  for (const [operation, body] of [
    ['corporate', {}],
    ['corporate', { type: 'stealer' }],
    ['corporate', { type: 'combolist' }],
    ['breaches', {}],
    ['lookalikes', {}],
    ['lookalikes', { query: '' }],
    ['feed', {}],
    ['feed', { mode: 'public_news' }],
    ['byId', { query: history.stealer[0].log_id }],
  ]) {
    expect((await call(operation, body)).results).toEqual([]);
  }
  expect(() => data.remove(rows[0])).toThrow('does not hold this row');
});
