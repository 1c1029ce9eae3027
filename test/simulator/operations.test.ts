import { expect, test } from 'vitest';
import { PLANTED_PASSWORD } from '../../src/simulator/simulator.ts';
import { DOMAIN, start } from './caller.ts';

test('corporate leaks show host fields on request, and mask unless the vendor ignores it', async () => {
  const { call, data, quirks } = await start();
  const row = data.addStealer(DOMAIN);
  const first = async (body) => (await call('corporate', body)).results[0];
  expect(await first({ include_system_info: 1 })).toEqual(row);
  expect(Object.keys(await first({ mask_password: 1 }))).toEqual([
    'data_type',
    'url',
    'username',
    'log_date',
    'log_id',
  ]);
  quirks.ignoreMasking = true;
  expect((await first({ mask_password: 1 })).password).toBe(PLANTED_PASSWORD);
});

test('username and computer lookups match exactly, and see later changes', async () => {
  const { column, data, quirks } = await start();
  const query = 'a.user@example.com';
  const row = data.addStealer(DOMAIN, { username: query, hostname: 'PC-1' });
  expect(await column('hostname', 'computer', { query: 'PC-1' })).toEqual(['PC-1']);
  expect(await column('hostname', 'computer', { query: 'pc-1' })).toEqual([]);
  expect(await column('data_type', 'username', { query, data_type: 'combolist' })).toEqual([]);
  data.addCombolist(DOMAIN, { username: query });
  data.addBreachAccount(DOMAIN, { email: query });
  expect(await column('data_type', 'username', { query, type: 'both' })).toEqual(['combolist', 'stealer']);
  data.remove(row);
  quirks.breachRowsByUsername = true;
  expect(await column('data_type', 'username', { query })).toEqual(['combolist', 'database']);
});

test('an infection shows its private and extra logins only by ID, in three shapes', async () => {
  const { call, column, data } = await start();
  const vpn = { url: 'https://vpn.example.com', username: 'jdoe' };
  const [{ log_id }] = data.addInfection(DOMAIN, {
    logins: 2,
    privateLogins: 3,
    extraCredentials: [vpn],
    country: 'FR',
  });
  expect(await column('log_id', 'corporate')).toEqual([log_id, log_id]);

  const { results } = await call('byId', { query: String(log_id), mask_password: 1 });
  expect(results.compromised_device_information).toMatchObject({
    country: 'FR',
    log_date: '2027-01-05 00:00:00',
  });
  expect(results.compromised_credentials).toHaveLength(6);
  expect(results.compromised_credentials).toContainEqual(vpn);
  expect((await call('byId', { query: [1, log_id], mask_password: 1 })).results).toEqual({
    [log_id]: results,
  });
  expect((await call('byId', { query: 1 })).results).toEqual([]);
  expect((await call('byId', { query: [1] })).results).toEqual({});
});

test('corporate email leaks cover the last week by default, in their own envelope', async () => {
  const { call, data } = await start();
  const { url, username } = data.addCombolist(DOMAIN, { log_date: '2026-12-29' });
  data.addStealer(DOMAIN, { log_date: '2026-12-28' });
  expect(await call('email')).toEqual({
    total_leaks: 1,
    remaining_daily_api_calls: 499,
    data: [{ url, username, password: '********', log_date: '2026-12-29' }],
  });
  expect(await call('email', { start_date: '2026-01-01', limit: 1 })).toMatchObject({
    total_leaks: 2,
    data: [{}],
  });
});

test('the older combolist lookup starts from an id, or answers yes or no', async () => {
  const { call, column, data } = await start();
  const query = 'a.user@example.com';
  for (let n = 0; n < 4; n++) data.addCombolist(DOMAIN, { username: query });
  expect(await column('id', 'combolist', { query, start_id: 2, limit: 2 })).toEqual([2, 3]);
  expect((await call('combolist', { query, boolean: 1 })).breached).toBe(true);
  expect((await call('combolist', { query: 'jdoe' })).success).toBe(false);
});

test('lookalikes cover the watchlist only, and can gain an address', async () => {
  const { column, data, account } = await start();
  const row = data.addLookalike(DOMAIN);
  data.addLookalike('example.org');
  expect(await column('original_entry', 'lookalikes', { query: '' })).toEqual(['example.org', DOMAIN]);
  account.watchlist = [DOMAIN];
  expect(await column('detected_domain_ip', 'lookalikes', { query: '' })).toEqual([null]);
  row.detected_domain_ip = '192.0.2.1';
  expect(await column('detected_domain_ip', 'lookalikes', { query: 'EXAMPLE.com' })).toEqual(['192.0.2.1']);
});

test('the feed sorts by date then id, and filters, searches and counts', async () => {
  const { call, column, data, quirks } = await start();
  data.addPost({ id: 2, category: 'data-leak', title: 'Files of example.com sold' });
  data.addPost({ id: 1, category: 'ransomware', victim_domain: DOMAIN });
  data.addPost({ id: 3, category: 'ransomware', published_at: '2027-01-01 23:59:59' });
  data.addNews({ id: 9, ai_summary: 'A wiper spreads' });
  data.addNews();
  const ids = (body) => column('id', 'feed', body);

  expect(await ids({})).toEqual([2, 1, 3]);
  expect(await ids({ end_date: '2027-01-01' })).toEqual([3]);
  expect(await ids({ category: ['ransomware', 'other'], start_date: '2027-01-02' })).toEqual([1]);
  expect(await ids({ search: 'SOLD files' })).toEqual([2]);
  expect(await ids({ search: DOMAIN })).toEqual([2, 1]);
  expect(await ids({ mode: 'public_news', search: 'wiper' })).toEqual([9]);
  quirks.exactMatchSearch = true;
  expect(await ids({ search: DOMAIN })).toEqual([1]);
  expect(await call('feed', { taxonomy: 'categories', mode: 'public_news' })).toMatchObject({
    mode: 'taxonomy',
    taxonomy: 'categories',
    results: [
      { value: 'ransomware', cnt: 2 },
      { value: 'data-leak', cnt: 1 },
    ],
  });
});

const month = (Month, Count, source) => ({ Year: 2026, Month, Count, source });
const event = (application, type, date) => ({ application, records: 1, type, date });

test.each([
  ['corporate_count', { stealer_corporate_count: 1, combolist_corporate_count: 1 }],
  ['consumer_count', { stealer_consumer_count: 1, combolist_consumer_count: 0 }],
  ['computer_count', { computer_count: 1 }],
  ['ip_address_count', { ip_address_count: 1 }],
  ['application_count', { application_count: 1 }],
  ['third_party_application_count', { third_party_application_count: 1 }],
  ['applications', [{ application: 'vpn.example.com', count: 1 }]],
  ['third_party_applications', [{ application: 'shop.example', count: 2 }]],
  ['corporate_incident_timeline', [month(2, 1, 'combolist'), month(11, 1, 'stealer')]],
  ['consumer_incident_timeline', [month(11, 1, 'stealer')]],
  ['latest_consumer_events', [event('vpn.example.com', 'stealer', '2026-11-03')]],
  [
    'latest_corporate_events',
    [event('shop.example', 'stealer', '2026-11-03'), event('shop.example', 'combolist', '2026-02-01')],
  ],
  ['country_stats', [{ country: 'FR', total: 1 }]],
])('the statistic %s follows the data', async (metric, results) => {
  const { call, data } = await start();
  const url = 'https://shop.example/login';
  const extraCredentials = [{ url: 'https://vpn.example.com', username: 'jdoe' }];
  data.addInfection(DOMAIN, { logins: 1, url, extraCredentials, country: 'FR', log_date: '2026-11-03' });
  data.addCombolist(DOMAIN, { url, log_date: '2026-02-01' });
  expect(await call('stats', { metric })).toEqual({
    success: true,
    target_domain: DOMAIN,
    remaining_daily_calls: 499,
    results,
  });
});

test('the audit log lists served calls, newest first', async () => {
  const { call } = await start();
  await call('corporate');
  await call('byId', { query: 1 });
  const entry = { ip: '127.0.0.1', call_date: '2027-01-05 09:00:00', http_method: 'POST' };
  expect(await call('audit')).toEqual({
    success: true,
    page: 1,
    count: 2,
    logs: ['leaksby_id', 'corporate_leaks'].map((query_type) => ({ ...entry, query_type })),
  });
});
