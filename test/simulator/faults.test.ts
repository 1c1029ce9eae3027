import { expect, test } from 'vitest';
import { DOMAIN, PATHS, start } from './caller.ts';

test('listeners see a request before it is served, until they stop', async () => {
  const { call, data, onRequest } = await start();
  const seen = [];
  onRequest(({ path, body }) => seen.push([path, body.page]));
  const stop = onRequest(() => data.addStealer(DOMAIN));
  expect((await call('corporate', { page: 1 })).results).toHaveLength(1);
  stop();
  expect((await call('corporate')).results).toHaveLength(1);
  expect(seen).toEqual([
    [PATHS.corporate, 1],
    [PATHS.corporate, undefined],
  ]);
});

test.each([
  ['server-error', 500, 'application/json', 'Internal server error'],
  ['throttle', 429, 'application/json', 'Please wait'],
  ['proxy-page', 403, 'text/html', '<html>'],
  ['html-200', 200, 'text/html', '<html>'],
  [{ status: 418, body: { odd: 1 } }, 418, 'application/json', '{"odd":1}'],
  [{ status: 502, body: 'down', headers: { 'Content-Type': 'text/plain' } }, 502, 'text/plain', 'down'],
])('the fault %j replaces the reply and costs nothing', async (fault, status, type, text) => {
  const { send, onRequest, stats } = await start();
  onRequest(() => fault);
  const response = await send('lookalikes');
  expect([response.status, response.headers.get('content-type')]).toEqual([status, type]);
  expect(await response.text()).toContain(text);
  expect(stats).toMatchObject({ requests: 1, throttled: 0, spent: { daily: 0 } });
});

test.each([
  ['truncated', 1],
  ['reset', 0],
])('the fault %s breaks the connection and costs %i', async (fault, cost) => {
  const { call, onRequest, stats } = await start();
  const stop = onRequest(() => fault);
  await expect(call('lookalikes')).rejects.toThrow(TypeError);
  expect(stats.spent.daily).toBe(cost);
  stop();
  expect((await call('lookalikes')).success).toBe(true);
});

test('an endless reply flows until the caller leaves', async () => {
  const { send, onRequest } = await start();
  onRequest(() => 'endless');
  let bytes = 0;
  for await (const chunk of (await send('corporate')).body) {
    bytes += chunk.length;
    if (bytes > 5_000_000) break;
  }
  expect(bytes).toBeGreaterThan(5_000_000);
});

test('a stalled request gets no reply, and does not hold up closing', async () => {
  const { send, onRequest, close } = await start();
  const arrived = new Promise((resolve) => onRequest(resolve));
  onRequest(() => 'stall');
  const failed = expect(send('corporate')).rejects.toThrow('fetch failed');
  await arrived;
  await close();
  await failed;
});

test('a call with no socket is answered and counted like any other, and leaves a fault to the server', async () => {
  const { call, callInProcess, data, key, stats, onRequest } = await start();
  const ask = () => callInProcess('/get_corporate_leaks.php', { apikey: key, query: 'example.com' });
  data.addStealer('example.com');
  expect(JSON.parse(ask().json).results).toEqual((await call('corporate')).results);
  expect(stats).toMatchObject({ requests: 2, spent: { daily: 2 } });
  onRequest(() => 'server-error');
  expect((await fetch(ask().headers.location)).status).toBe(500);
  expect(stats).toMatchObject({ requests: 3, spent: { daily: 2 } });
});
