import { describe, expect, test } from 'vitest';
import { DAY, HOUR, isoSeconds, MINUTE } from '../../src/base/time.ts';
import { triage } from '../../src/cases/triage.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { previewDigest, queueAllDigests } from '../../src/reports/digest/digests.ts';
import { operator } from '../../src/targets/actor.ts';
import { onlySources, startRig } from '../support/rig.ts';

async function start({
  at = '08:00',
  timezone = 'UTC',
  from = '2027-01-05T09:00:00Z',
  settings = {},
  vendor = {},
} = {}) {
  const channels = {
    chat: { type: 'slack', alerts: false, digest: { at, timezone } },
    hook: { type: 'webhook', alerts: false, digest: { at, timezone } },
  };
  const rig = await startRig({ channels, ...settings }, vendor, Date.parse(from));
  await rig.sweep();

  async function nextMorning() {
    rig.clock.advance(DAY);
    await rig.app.monitor.sweep('everything');
    await rig.app.monitor.queueDueDigests();
    await rig.app.monitor.flush();
    const last = (name) => rig.receiver.requests.findLast(({ path }) => path === `/${name}`);
    const { json, body } = last('chat');
    return {
      digest: rig.notices('chat', 'digest').at(-1),
      text: json.text,
      body,
      hook: last('hook').json.data,
    };
  }
  return { rig, data: rig.vendor.data, nextMorning, digests: () => rig.notices('chat', 'digest') };
}

describe('the digest', () => {
  test.each([
    [
      'skip its time',
      '2027-03-26T12:00:00Z',
      ['2027-03-27T01:30:00Z', '2027-03-28T01:00:00Z', '2027-03-29T00:30:00Z'],
    ],
    [
      'pass its time twice',
      '2027-10-29T12:00:00Z',
      ['2027-10-30T00:30:00Z', '2027-10-31T00:30:00Z', '2027-11-01T01:30:00Z'],
    ],
  ])('goes out once a local day when the clocks %s', async (_how, from, expected) => {
    const { rig, digests } = await start({ at: '02:30', timezone: 'Europe/Berlin', from });
    for (let step = 1; step <= 3 * 48; step++) {
      rig.clock.advance(Date.parse(from) + step * 30 * MINUTE - rig.clock.now());
      await rig.app.monitor.queueDueDigests();
      await rig.app.monitor.deliverDue();
    }
    expect(digests().map(({ to }) => isoSeconds(to))).toEqual(expected);
  });

  test('goes out late, and once, after days of downtime', async () => {
    const { rig, digests } = await start();
    rig.clock.advance(3 * DAY);
    await rig.restart();
    await rig.run(5 * MINUTE);
    expect(digests()).toHaveLength(1);
    expect(digests()[0].to - digests()[0].from).toBeGreaterThanOrEqual(3 * DAY);
  });

  test.each([1, 2, 3])('is not silenced by a clock that ran %i days ahead', async (days) => {
    const { rig, nextMorning, digests } = await start();
    rig.clock.advance(days * DAY);
    await rig.run(MINUTE);
    rig.clock.advance(-days * DAY);
    await rig.run(MINUTE);
    const before = digests().length;
    await nextMorning();
    expect(digests()).toHaveLength(before + 1);
    for (const { from, to } of digests()) expect(from).toBeLessThan(to);
  });

  test('covers each finding once, whatever previews and extra digests come between', async () => {
    const { rig, data, nextMorning, digests } = await start();
    for (const between of [
      () => previewDigest(rig.context, rig.context.channels[0]),
      () => queueAllDigests(rig.context),
    ]) {
      data.addStealer('example.com');
      await rig.sweep();
      between();
      data.addStealer('example.com');
      await nextMorning();
    }
    expect(digests().map(({ counts }) => counts.critical)).toEqual([2, 1, 1]);
  });

  test('gives its verdict first, and counts repeats and ignored findings instead of listing them', async () => {
    const { data, nextMorning } = await start({ settings: { ignore: [{ subject: 'decoy@example.com' }] } });
    data.addInfection('example.com', { logins: 3 });
    data.addBreachAccount('example.com');
    data.addBreachAccount('example.com', { password: null });
    data.addStealer('example.com', { username: 'decoy@example.com' });
    const row = data.addCombolist('example.com');
    data.addCombolist('example.com', { ...row, log_date: '2024-01-01' });
    const { digest, text } = await nextMorning();

    expect(text).toContain('2 need action, coverage OK');
    expect(digest).toMatchObject({
      counts: { critical: 3, high: 1, medium: 1, low: 2 },
      counted: { repeats: 1, otherLow: 1, ignored: 1 },
      needAction: { groups: [{ kind: 'stealer', count: 3 }, { kind: 'breach' }] },
      groups: [{ kind: 'combolist', count: 1 }],
      operations: { undelivered: 0 },
    });
    expect(digest.trend).toHaveLength(30);
    expect(digest.trend.at(-1)).toEqual({ day: '2027-01-06', count: 7 });
  });

  test('lists a case once for people, by what has become of it, and as new for a webhook', async () => {
    const { rig, data, nextMorning } = await start();
    for (const hostname of ['DONE-PC', 'TAKEN-PC']) data.addStealer('example.com', { hostname });
    await rig.sweep();
    for (const [text, status] of [
      ['DONE-PC', 'resolved'],
      ['TAKEN-PC', 'acknowledged'],
    ]) {
      const [finding] = newestFindings(rig.context.db, { text }, 1);
      await triage(rig.context, operator(), { targets: [{ finding }], status });
    }
    const { text, body, hook } = await nextMorning();

    expect(text.match(/(DONE|TAKEN)-PC/g)).toEqual(['TAKEN-PC', 'DONE-PC']);
    expect(body).toMatch(/In progress: 1 case.*TAKEN-PC.*opened 24h ago · owner operator/);
    expect(body).toMatch(/Closed: 1 case.*DONE-PC.*resolved by operator/);
    expect(hook.new).toMatchObject({ counts: { critical: 2 }, groups: [{ count: 1 }, { count: 1 }] });
  });

  test('shows people the credits only when they are low, and a webhook always', async () => {
    const { rig, data, nextMorning } = await start({ settings: { sources: onlySources('stealer') } });
    data.addStealer('example.com');
    const plenty = await nextMorning();
    expect(plenty.body).not.toMatch(/credits|operations/i);
    expect(plenty.hook.operations.credits).toMatchObject([{ quota: 'daily' }]);

    rig.vendor.spend('daily', rig.vendor.remaining('daily') - 80);
    data.addStealer('example.com');
    await rig.sweep();
    queueAllDigests(rig.context);
    await rig.app.monitor.flush();
    expect(rig.receiver.requests.findLast(({ path }) => path === '/chat').body).toMatch(
      /Credits left.* \d\d of 500 daily/,
    );
  });

  test('gives its whole period after downtime, also when nothing happened, and is daily again after that', async () => {
    const { rig, nextMorning } = await start();
    rig.clock.advance(2 * DAY);
    expect((await nextMorning()).body).toMatch(/Digest · 5 Jan 09:00 to 8 Jan 09:0\d · All clear/);
    expect((await nextMorning()).body).toContain('Daily digest · 9 Jan');
  });

  test('says all clear on a quiet day', async () => {
    const { nextMorning } = await start();
    expect((await nextMorning()).text).toMatch(/all clear/i);
  });

  test.each([
    [
      'the vendor cannot be reached',
      (vendor) => vendor.onRequest(({ body }) => (body.type === 'combolist' ? 'server-error' : undefined)),
    ],
    ['the API key is refused', (vendor) => Object.assign(vendor.account, { key: 'another' })],
    ["not on the vendor's watchlist", (vendor) => Object.assign(vendor.account, { watchlist: [] })],
    ['some rows cannot be read', (vendor) => vendor.data.addRaw('stealer', 'example.com', 42)],
  ])('does not say all clear when %s', async (reason, breakIt) => {
    const { rig, nextMorning } = await start();
    breakIt(rig.vendor);
    const { digest, text } = await nextMorning();
    expect(digest.coverage.gaps[0]).toMatchObject({ reason, domains: ['example.com'] });
    expect(text).not.toMatch(/all clear/i);
  });

  test('does not say all clear of a source that was on time but not checked that day', async () => {
    const { rig, digests } = await start({
      settings: { sources: { ...onlySources(), breaches: { every: '3d' } } },
    });
    await rig.run(2 * DAY, HOUR);
    expect(digests()[1].coverage.gaps).toMatchObject([{ reason: 'not checked in the last day' }]);
  });
});
