import { describe, expect, test } from 'vitest';
import { DAY, MINUTE, utcDay } from '../../src/base/time.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { checkEverything } from '../../src/polling/wake.ts';
import { onlySources, startRig } from '../support/rig.ts';

const CHANNELS = {
  chat: { type: 'slack' },
  hook: { type: 'webhook' },
  pager: { type: 'pagerduty', routingKey: 'k'.repeat(32) },
};

async function start(settings = {}, vendorOptions = {}) {
  const rig = await startRig(
    { channels: CHANNELS, sources: onlySources('stealer', 'combolist', 'breaches'), ...settings },
    vendorOptions,
  );
  return { rig, data: rig.vendor.data, alerts: (channel = 'chat') => rig.notices(channel, 'alert') };
}

/** Like the worker, which delivers between the pages of a read. */
async function sweepWhileDelivering(rig) {
  const { withLock } = rig.context.db;
  rig.context.db.withLock = async (name, work) => {
    const result = await withLock(name, work);
    if (name === 'poll') await rig.app.monitor.deliverDue();
    return result;
  };
  await rig.app.monitor.sweep('everything');
}

describe('groups', () => {
  test('make one message of a machine with 14 stolen logins, even when a page ends among them', async () => {
    const { rig, data, alerts } = await start({}, { quirks: { limitCap: 10 } });
    await rig.sweep();
    data.addInfection('example.com', { logins: 14 });
    await sweepWhileDelivering(rig);

    expect(alerts()).toMatchObject([{ groups: [{ severity: 'critical', count: 14, subjects: 1 }] }]);
    expect(alerts()[0].groups[0].findings).toHaveLength(10);
    expect(alerts('pager')).toHaveLength(1);
    expect(rig.alerted()).toHaveLength(14);
  });

  test('make one summary of a dump of 40,000 rows, and a critical alert does not wait for it', async () => {
    const { rig, data, alerts } = await start({
      channels: { chat: CHANNELS.chat },
      sources: { ...onlySources('combolist'), stealer: { every: '20s' } },
    });
    const addRow = (account, fields) =>
      data.addCombolist('example.com', { username: `person${account}@example.com`, ...fields });
    for (let account = 0; account < 301; account++) addRow(account, { log_date: '2020-01-01' });
    await rig.sweep();
    for (let row = 0; row < 40_000; row++)
      addRow(row % 10_000, { url: `https://site${Math.floor(row / 10_000)}.example/` });
    const stop = rig.vendor.onRequest(({ body }) => {
      if (body.type !== 'combolist' || body.page !== 2) return;
      data.addStealer('example.com');
      checkEverything(rig.context);
      stop();
    });
    await sweepWhileDelivering(rig);

    expect(alerts().map(({ groups }) => groups)).toMatchObject([
      [{ kind: 'stealer', severity: 'critical' }],
      [{ kind: 'combolist', count: 40_000, subjects: 10_000, newSubjects: 9699 }],
    ]);
  });

  test.each([
    ['combolist', 'addCombolist', {}],
    ['stealer', 'addStealer', { log_date: '2020-01-01' }],
  ])('make one message of a %s dump that one check begins and another finishes', async (source, add, row) => {
    const { rig, data, alerts } = await start(
      { channels: { chat: CHANNELS.chat }, sources: onlySources(source) },
      { quirks: { limitCap: 20 } },
    );
    await rig.sweep();
    for (let rows = 0; rows < 150; rows++) data[add]('example.com', row);
    await sweepWhileDelivering(rig);

    const sizeOf = ({ groups, omitted }) => groups.reduce((sum, { count }) => sum + count, omitted.findings);
    expect(alerts().map(sizeOf)).toEqual([150]);
  });

  test('do not wait for ever for a read that has stalled', async () => {
    const { rig, data, alerts } = await start({}, { quirks: { limitCap: 20 } });
    await rig.sweep();
    for (let row = 0; row < 30; row++) data.addCombolist('example.com');
    rig.vendor.onRequest(({ body }) => (body.page === 2 ? 'server-error' : undefined));
    await sweepWhileDelivering(rig);
    expect(alerts()).toEqual([]);

    await rig.run(16 * MINUTE);
    expect(alerts()).toMatchObject([{ groups: [{ count: 20 }] }]);
  });

  test('get a message each when critical, share one otherwise, and go worst first', async () => {
    const { rig, data, alerts } = await start();
    await rig.sweep();
    data.addCombolist('example.com');
    data.addBreachAccount('example.com');
    data.addStealer('example.com');
    data.addStealer('example.com');
    await rig.sweep();

    const severities = (channel) =>
      alerts(channel).map(({ groups }) => groups.map(({ severity }) => severity));
    expect(severities('chat')).toEqual([['critical'], ['critical'], ['high', 'medium']]);
    expect(severities('pager')).toEqual([['critical'], ['critical'], ['high'], ['medium']]);
  });

  test('are folded into one summary past ten messages in ten minutes, and none is dropped', async () => {
    const { rig, data, alerts } = await start();
    await rig.sweep();
    for (let machine = 0; machine < 35; machine++) data.addStealer('example.com');
    await rig.run(6 * MINUTE);
    expect(alerts()).toHaveLength(11);
    expect(alerts()[10]).toMatchObject({ folded: true, omitted: { groups: 15, findings: 15 } });
    expect(alerts('pager')).toHaveLength(11);

    data.addCombolist('example.com');
    await sweepWhileDelivering(rig);
    expect(alerts()).toHaveLength(11);
    await rig.run(11 * MINUTE);
    expect(alerts()).toHaveLength(12);
  });

  test('are not made for machines, which get every finding, 100 to a request and the worst first', async () => {
    const { rig, data } = await start();
    await rig.sweep();
    for (let row = 0; row < 229; row++) data.addCombolist('example.com');
    data.addBreachAccount('example.com');
    await rig.sweep();

    expect(rig.notices('hook', 'findings').map(({ findings }) => findings.length)).toEqual([100, 100, 30]);
    expect(rig.alerted()[0].kind).toBe('breach');
  });
});

describe('routing', () => {
  const domains = [
    { name: 'example.com', tags: ['client-a'] },
    { name: 'example.org', tags: ['client-b'] },
  ];
  const everything = (type, scope) => ({ type, scope, digest: true, health: true });

  test('keeps everything about another domain from a scoped channel, in every type of message', async () => {
    const channels = {
      chat: everything('slack', { tags: ['client-b'] }),
      hook: everything('webhook', { domains: ['example.org'] }),
      'client-a': { type: 'webhook' },
    };
    const http = { listen: '127.0.0.1:0', token: 't'.repeat(32), publicUrl: 'https://pages.example' };
    const rig = await startRig({ domains, channels, http }, { watchlist: [], restricted: ['example.com'] });
    rig.receiver.replyWith(({ path }) => (path === '/client-a' ? 410 : 200));
    for (const { name } of domains) rig.vendor.data.addHistory(name, { stealer: 5, lookalikes: 2 });
    await rig.sweep();
    for (const { name } of domains) rig.vendor.data.addStealer(name);
    await rig.sweep();
    rig.clock.advance(DAY);
    await rig.run(MINUTE);

    const scoped = rig.receiver.requests.filter(({ path }) => path !== '/client-a');
    const types = rig.attempts.filter(({ channel }) => channel === 'chat').map(({ notice }) => notice.type);
    expect([...new Set(types)].sort()).toEqual(['alert', 'baseline', 'digest', 'health', 'health-summary']);
    expect(scoped.map(({ body }) => body).join()).not.toMatch(
      /example(\.|\[\.\])com|client-a|pages\.example|remaining/,
    );
    expect(rig.notices('hook', 'digest')[0]).toMatchObject({
      counts: { critical: 1 },
      needAction: { total: 1 },
    });
  });

  test('does not send what waited for a channel before its scope was narrowed', async () => {
    const rig = await startRig({ domains, channels: { hook: { type: 'webhook' } } });
    await rig.sweep();
    rig.receiver.replyWith(503);
    rig.vendor.data.addStealer('example.com');
    await rig.sweep();
    rig.vendor.data.addStealer('example.com');
    await rig.app.monitor.sweep('everything');

    rig.receiver.replyWith(200);
    await rig.restart({ channels: { hook: { type: 'webhook', scope: { tags: ['client-b'] } } } });
    await rig.sweep();
    expect(rig.alerted()).toEqual([]);
  });

  test('takes a finding that passes any filter, and needs both halves of a filter to hold', async () => {
    const alerts = [{ minSeverity: 'critical' }, { minSeverity: 'high', kinds: ['combolist'] }];
    const { rig, data } = await start({
      channels: { hook: { type: 'webhook', alerts }, muted: { type: 'webhook', alerts: false } },
    });
    await rig.sweep();
    data.addStealer('example.com');
    data.addBreachAccount('example.com');
    data.addCombolist('example.com');
    data.addCombolist('example.com', { url: 'https://vpn.example.com/' });
    await rig.sweep();

    expect(rig.alerted().map(({ kind, severity }) => `${severity} ${kind}`)).toEqual([
      'critical stealer',
      'high combolist',
    ]);
    expect(rig.alerted('muted')).toEqual([]);
  });

  test('stores an ignored finding without an alert, then or when the rule expires', async () => {
    const { rig, data } = await start();
    await rig.restart({ ignore: [{ subject: 'test-*', reason: 'decoys', until: utcDay(rig.clock.now()) }] });
    await rig.sweep();
    data.addStealer('example.com', { username: 'test-1@example.com' });
    await rig.sweep();
    rig.clock.advance(DAY);
    data.addStealer('example.com', { username: 'test-2@example.com' });
    await rig.sweep();

    expect(rig.alerted().map(({ subject }) => subject)).toEqual(['test-2@example.com']);
    expect(newestFindings(rig.context.db, { ignored: true }, 10)).toMatchObject([
      {
        subject: 'test-1@example.com',
        status: 'dismissed',
        reasons: expect.arrayContaining(['Ignored: decoys']),
      },
    ]);
  });
});
