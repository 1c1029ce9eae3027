import { describe, expect, test } from 'vitest';
import { requeue } from '../../src/alerts/outbox/outbox.ts';
import { DAY, HOUR, isoSeconds, MINUTE } from '../../src/base/time.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { onlySources, startRig } from '../support/rig.ts';

const heard = (rig, channel = 'hook') =>
  rig.notices(channel, 'health').map(({ state, problem }) => `${problem.key} ${state}`);

describe('a health problem', () => {
  test('is announced when it starts, daily while it lasts and when it ends, once for all the streams that it stops', async () => {
    const rig = await startRig({ domains: ['example.com', 'example.org'] });
    await rig.sweep();
    rig.vendor.account.key = 'revoked';
    await rig.sweep();
    const since = rig.clock.now();
    await rig.restart();
    await rig.run(DAY + 2 * HOUR, 30 * MINUTE);
    rig.vendor.account.key = rig.vendor.key;
    await rig.run(2 * HOUR, 30 * MINUTE);

    expect(heard(rig)).toEqual(['key started', 'key ongoing', 'key ended']);
    expect(rig.notices('hook', 'health')[1].problem.since).toBeLessThanOrEqual(since);
  });

  test('is raised after three intervals without a poll, not for a blip, and nothing is lost', async () => {
    const rig = await startRig();
    await rig.sweep();
    const mend = rig.vendor.onRequest(() => 'proxy-page');
    rig.vendor.data.addStealer('example.com');
    await rig.run(12 * MINUTE);
    expect(heard(rig)).toEqual([]);
    await rig.run(5 * MINUTE);
    expect(heard(rig)).toEqual(['stale started']);

    mend();
    await rig.run(7 * MINUTE);
    expect(heard(rig)).toEqual(['stale started', 'stale ended']);
    expect(rig.alerted()).toHaveLength(1);
  });

  test('is seen by another process when the worker is not running at all', async () => {
    const rig = await startRig();
    await rig.sweep();
    expect(statusOf(rig.context, operator()).problems).toEqual([]);
    rig.clock.advance(20 * MINUTE);
    expect(statusOf(rig.context, operator()).problems).toMatchObject([
      { key: 'stale', domains: ['example.com'] },
    ]);
  });

  test('blames the vendor while failed polls are retried, and the worker once they are not', async () => {
    const rig = await startRig({ sources: onlySources('combolist') });
    const advice = () => statusOf(rig.context, operator()).problems.map((problem) => problem.advice);
    await rig.sweep();
    rig.vendor.onRequest(() => 'server-error');
    await rig.run(4 * HOUR, 30 * MINUTE);
    expect(advice()).toEqual([expect.stringContaining('The fault lies with the vendor')]);
    rig.clock.advance(DAY);
    expect(advice()).toEqual([expect.stringContaining('Check that the worker is running')]);
  });

  test.each([
    ['digest', ['bug', 'stale']],
    ['poll', ['bug']],
  ])('of late polls, beside a bug in the task %s, is one of %j', async (task, expected) => {
    const rig = await startRig({ sources: onlySources('combolist') });
    await rig.sweep();
    rig.clock.advance(DAY);
    rig.app.monitor.faults.report(task, 'bug', 'TypeError');
    rig.app.monitor.faults.publish();
    expect(statusOf(rig.context, operator()).problems.map(({ key }) => key)).toEqual(expected);
  });

  test.each([
    ['query', { restricted: ['example.com'] }, () => {}],
    ['watchlist', { watchlist: ['example.org'] }, () => {}],
    [
      'unreadable-reply',
      {},
      (vendor) =>
        vendor.onRequest(({ body }) => (body.type ? { status: 200, body: '{"success":true}' } : undefined)),
    ],
    ['unreadable-rows', {}, (vendor) => vendor.data.addRaw('stealer', 'example.com', null)],
    ['stale', {}, (vendor) => vendor.onRequest(() => 'reset')],
  ])('of the kind %s is raised by the first sweep', async (key, vendorOptions, breakIt) => {
    const rig = await startRig({}, vendorOptions);
    breakIt(rig.vendor);
    await rig.sweep();
    expect(heard(rig)).toEqual([`${key} started`]);
  });

  test('is raised, and lasts, when a source that has worked leaves the plan', async () => {
    const rig = await startRig({ channels: { hook: { type: 'webhook', digest: true } } });
    await rig.sweep();
    rig.vendor.account.tier = 'basic';
    expect(await rig.sweep()).toHaveLength(2);
    await rig.run(DAY + 2 * HOUR, 30 * MINUTE);
    expect(rig.notices('hook', 'digest')[0].coverage.gaps[0].reason).toBe('no longer in your plan');

    rig.vendor.account.tier = 'enterprise';
    await rig.run(7 * HOUR, 30 * MINUTE);
    expect(heard(rig)).toEqual(['off/window note', 'plan started', 'plan ongoing', 'plan ended']);
  });

  test('is raised when every source is outside the plan', async () => {
    const rig = await startRig({ sources: onlySources('feed') }, { feedAddOn: false });
    expect(await rig.sweep()).toHaveLength(1);
    expect(heard(rig)).toContain('plan started');
  });

  test('is not raised for a single reply that cannot be read', async () => {
    const rig = await startRig({ sources: onlySources('stealer') });
    await rig.sweep();
    const faults = ['html-200'];
    rig.vendor.onRequest(() => faults.pop());
    await rig.run(10 * MINUTE);
    expect([faults, heard(rig)]).toEqual([[], []]);
  });

  test.each([
    ['reserve/daily', (vendor) => vendor.spend('daily', vendor.remaining('daily'))],
    ['key', (vendor) => Object.assign(vendor.account, { key: 'revoked' })],
  ])('about late polls does not end when %s takes over as the reason', async (key, breakIt) => {
    const rig = await startRig({ sources: onlySources('stealer') });
    await rig.run(10 * MINUTE);
    const mend = rig.vendor.onRequest(() => 'server-error');
    await rig.run(20 * MINUTE);
    mend();
    breakIt(rig.vendor);
    await rig.run(20 * MINUTE);
    expect(heard(rig)).toEqual(['stale started', `${key} started`]);
  });

  test("tells a scoped channel no count or source of another client's", async () => {
    const channels = { hook: { type: 'webhook', health: true, scope: { domains: ['example.com'] } } };
    const rig = await startRig({ domains: ['example.com', 'example.org'], channels });
    rig.vendor.data.addRaw('stealer', 'example.com', null);
    rig.vendor.data.addRaw('combolist', 'example.org', null);
    await rig.sweep();
    expect(rig.notices('hook', 'health')).toMatchObject([
      { problem: { title: '1 stealer row could not be read' } },
    ]);
  });

  test('about a refused message ends when it is delivered, not when it is queued again', async () => {
    const rig = await startRig({ channels: { hook: { type: 'webhook' }, gone: { type: 'webhook' } } });
    rig.receiver.replyWith(({ path }) => (path === '/gone' ? 410 : 200));
    await rig.sweep();
    requeue(rig.context);
    await rig.run(MINUTE);
    expect(heard(rig)).toEqual(['parked/gone started']);

    rig.receiver.replyWith(200);
    requeue(rig.context);
    await rig.run(2 * MINUTE);
    expect(heard(rig)).toEqual(['parked/gone started', 'parked/gone ended']);
  });

  test('about an unreadable row costs no row around it, and ends after a day', async () => {
    const rig = await startRig({ sources: onlySources('stealer') });
    await rig.sweep();
    rig.vendor.data.addStealer('example.com');
    rig.vendor.data.addRaw('stealer', 'example.com', 'junk');
    rig.vendor.data.addStealer('example.com');
    await rig.run(DAY + 3 * HOUR, 30 * MINUTE);

    expect(rig.alerted()).toHaveLength(2);
    expect(heard(rig)).toEqual(['unreadable-rows started', 'unreadable-rows ended']);
    expect(statusOf(rig.context, operator()).sources).toMatchObject([{ unreadableRows: 1 }]);
  });

  test('about the watchlist ends with the daily check that finds the domain on it', async () => {
    const rig = await startRig({ sources: onlySources('lookalikes') }, { watchlist: [] });
    await rig.sweep();
    rig.vendor.account.watchlist = ['example.com'];
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect(heard(rig).at(-1)).toBe('watchlist ended');
  });

  test('is raised for a baseline that is unfinished after a day', async () => {
    const rig = await startRig(
      { sources: onlySources('combolist') },
      { quota: { daily: 50 }, quirks: { limitCap: 5 } },
    );
    rig.vendor.data.addHistory('example.com', { combolist: 1003 });
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect(heard(rig)).toContain('baseline started');
  });

  test('is raised for a feed that grows faster than its credits can read it', async () => {
    const rig = await startRig({ sources: onlySources('feed') }, { quirks: { limitCap: 5 } });
    await rig.sweep();
    for (let index = 0; index < 200; index++)
      rig.vendor.data.addPost({ published_at: isoSeconds(rig.clock.now()) });
    await rig.run(23 * HOUR, HOUR);
    expect(heard(rig).at(-1)).toBe('feed-behind started');
  });

  test('with a channel is told to the others: at once when it refuses, after 15 minutes when it is down', async () => {
    const channels = {
      hook: { type: 'webhook' },
      gone: { type: 'webhook' },
      down: { type: 'webhook' },
      quiet: { type: 'webhook', health: false },
    };
    const rig = await startRig({ channels });
    rig.receiver.replyWith(({ path }) => ({ '/gone': 410, '/down': 503 })[path] ?? 200);
    await rig.sweep();
    expect(heard(rig)).toEqual(['parked/gone started']);
    await rig.run(17 * MINUTE);
    expect(heard(rig)).toEqual(['parked/gone started', 'undelivered/down started']);
    expect(heard(rig, 'quiet')).toEqual([]);
  });
});

test('the heartbeat is sent only while polls and deliveries work', async () => {
  const rig = await startRig();
  await rig.restart({ heartbeat: `${rig.receiver.url}/ping` });
  async function beats() {
    const before = rig.receiver.requests.filter(({ path }) => path === '/ping').length;
    await rig.app.monitor.checkHealth();
    return rig.receiver.requests.filter(({ path }) => path === '/ping').length > before;
  }
  expect(await beats()).toBe(false);
  await rig.sweep();
  expect(await beats()).toBe(true);
  rig.clock.advance(HOUR);
  expect(await beats()).toBe(false);
  await rig.sweep();
  expect(await beats()).toBe(true);

  rig.receiver.replyWith(({ path }) => (path === '/hook' ? 410 : 200));
  rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  expect(await beats()).toBe(false);
});
