import { expect, test } from 'vitest';
import { DOMAIN, start } from './caller.ts';

/** Rows 1 to 7, newest first, added out of order. */
async function sevenRows(quirks) {
  const simulator = await start({ quirks });
  for (const n of [4, 1, 7, 3, 5, 2, 6]) {
    simulator.data.addStealer(DOMAIN, { log_id: n, log_date: `2026-03-0${8 - n}` });
  }
  return simulator;
}

test.each([
  [{}, { limit: 3 }, [1, 2, 3]],
  [{}, { limit: 3, page: 3 }, [7]],
  [{}, { limit: 1, page: 8 }, []],
  [{}, { start_date: '2026-03-02', end_date: '2026-03-04' }, [4, 5, 6]],
  [{}, { start_date: '2026-03-04', end_date: '2026-03-02' }, []],
  [{ limitCap: 2 }, { limit: 5, page: 2 }, [3, 4]],
  [{ limitCap: 2, offsetFromRequestedLimit: true }, { limit: 4, page: 2 }, [5, 6]],
  [{ pastEnd: 'last-page' }, { limit: 5, page: 9 }, [6, 7]],
  [{ pageCap: 2 }, { limit: 1, page: 2 }, [2]],
  [{ pageCap: 2 }, { limit: 1, page: 3 }, []],
  [{ pageCap: 2, pastEnd: 'last-page' }, { limit: 2, page: 3 }, [3, 4]],
  [{ samePageForever: true }, { limit: 2, page: 50 }, [1, 2]],
])('with %j, %j gives rows %j', async (quirks, body, ids) => {
  const { column } = await sevenRows(quirks);
  expect(await column('log_id', 'corporate', body)).toEqual(ids);
});

test('a page past the end can be an error, but the first page never is', async () => {
  const { call, stats } = await sevenRows({ pastEnd: 'error' });
  expect((await call('corporate', { page: 2 })).error).toMatch(/^Invalid page number/);
  expect((await call('corporate', { query: 'example.org' })).results).toEqual([]);
  expect(stats.invalid).toBe(0);
});

test('the limit can apply to each type', async () => {
  const { column, data, quirks } = await sevenRows({});
  data.addCombolist(DOMAIN);
  expect(await column('data_type', 'corporate', { limit: 2 })).toEqual(['combolist', 'stealer']);
  quirks.limitPerType = true;
  expect(await column('data_type', 'corporate', { limit: 2 })).toEqual(['stealer', 'stealer', 'combolist']);
});

test('unstable ties reorder only equal dates, the same way for the same request', async () => {
  const { column, data } = await sevenRows({ unstableTies: true });
  for (const log_id of [11, 12, 13]) data.addStealer(DOMAIN, { log_id });
  const ids = (limit) => column('log_id', 'corporate', { limit });
  const [first, again, other] = [await ids(10), await ids(10), await ids(11)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
  expect(other.slice(0, 3).sort()).toEqual([11, 12, 13]);
  expect(other.slice(3)).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test('a breach spans pages, and keeps its total and first date', async () => {
  const { call, data } = await start();
  data.addBreachAccount(DOMAIN, { database_name: 'Shop', breach_date: '2020-05-01' });
  data.addBreachAccount(DOMAIN);
  data.addBreachAccount(DOMAIN, { database_name: 'Shop' });
  data.addBreachAccount(DOMAIN, { database_name: 'Shop' });
  const filter = { query: `mail.${DOMAIN}`, start_date: '2020-05-01', end_date: '2020-05-01' };
  const { results } = await call('breaches', { ...filter, limit: 2, page: 2 });
  expect(results).toMatchObject([{ breach_date: '2020-05-01', total: 3, page: 2, limit: 2, accounts: [{}] }]);
  expect((await call('breaches')).results.map((group) => group.accounts.length).sort()).toEqual([1, 3]);
});
