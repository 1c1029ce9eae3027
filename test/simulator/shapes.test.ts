import { expect, test } from 'vitest';
import { DOMAIN, start } from './caller.ts';

test('numbers can be strings, and the infection id can have its older name', async () => {
  const { call, data } = await start({ quirks: { numbersAsStrings: true, legacyFieldNames: true } });
  data.addStealer(DOMAIN, { log_id: 5 });
  const reply = await call('corporate');
  expect(reply).toMatchObject({ remaining_daily_calls: '499', results: [{ system_id: '5' }] });
  expect(reply.results[0]).not.toHaveProperty('log_id');
});

test('date formats mix within a reply, and keep the day', async () => {
  const { column, data } = await start({ quirks: { mixedDateFormats: true } });
  for (let n = 0; n < 3; n++) data.addPost({ published_at: '2027-01-01 23:30:00' });
  expect(await column('published_at', 'feed')).toEqual([
    '2027-01-01 23:30:00',
    '2027-01-01T23:30:00Z',
    '2027-01-01',
  ]);
});

test('fields can take their other documented shapes', async () => {
  const { call, column, data } = await start({ quirks: { variedShapes: true } });
  data.addStealer(DOMAIN, { url: 'https://shop.example/login' });
  data.addLookalike(DOMAIN, { detected_domain_ip: '192.0.2.1,2001:db8::1' });
  data.addPost({ victim_domain: DOMAIN });
  data.addPost({ description: 'Names example.com' });

  expect(await column('url', 'corporate')).toEqual(['shop.example/login']);
  expect((await call('lookalikes')).results).toMatchObject([
    { detected_domain_ip: ['192.0.2.1', '2001:db8::1'], whois_json: { registrar: 'Example Registrar' } },
  ]);
  expect(await column('description', 'feed')).toEqual(['Names example.com', undefined]);
  expect((await call('feed')).results[1]).toMatchObject({
    victim_site: DOMAIN,
    screenshots_json: [{ url: expect.any(String) }],
  });
  expect((await call('byId', { query: [1] })).results).toEqual([]);
});

test('replies can be compressed, unless the caller refuses that', async () => {
  const { send } = await start({ quirks: { gzip: true } });
  const response = await send('corporate');
  expect(response.headers.get('content-encoding')).toBe('gzip');
  expect(await response.json()).toEqual({ success: true, results: [] });
  const headers = { 'content-type': 'application/json', 'accept-encoding': 'identity' };
  expect((await send('corporate', {}, { headers })).headers.has('content-encoding')).toBe(false);
});
