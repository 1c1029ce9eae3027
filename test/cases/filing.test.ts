import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { lastEventSeq } from '../../src/cases/history.ts';
import { StorageError } from '../../src/db/storage-error.ts';
import { allFindings } from '../findings/stored.ts';
import { failStatements } from '../support/failing-database.ts';
import { PAGER } from '../support/outbox-rig.ts';
import { onlySources } from '../support/rig.ts';
import { ACME, startCaseRig } from './support.ts';

const CHANNELS = {
  hook: { type: 'webhook' },
  chat: { type: 'slack' },
  pager: { ...PAGER, alerts: { minSeverity: 'critical' } },
};
const OLD = { log_date: '2020-02-02', url: 'https://shop.provider.example/' };

function dump(data, size, at = () => 'https://shop.provider.example/') {
  const name = data.addCombolist('example.com', { url: at(0) }).username.split('@')[0];
  for (let row = 1; row < size; row++)
    data.addCombolist('example.com', { username: `${name}-${row}@example.com`, url: at(row) });
}

describe('a dump', () => {
  async function startWithDump() {
    const rig = await startCaseRig({}, (data) => data.addHistory('example.com', { combolist: 900 }));
    dump(rig.vendor.data, 301, (row) =>
      row < 5 ? 'https://login.microsoftonline.com/' : 'https://shop.provider.example/',
    );
    await rig.sweep();
    return rig;
  }

  test('is one case, whose reasons are true of it, and which closes without the history', async () => {
    const rig = await startWithDump();
    expect(await rig.cases()).toMatchObject([
      {
        id: 'C-2',
        count: 301,
        history: false,
        severity: 'high',
        reasons: [
          'First sighting of this username and site',
          '5 of 301: Login for Microsoft 365, an identity provider',
        ],
      },
      { id: 'C-1', count: 900, history: true },
    ]);
    expect(rig.said().at(-1)).toMatch(/5 of 301.*C-2 · /);
    expect(JSON.parse(rig.said('hook').at(-1)).data.findings[0]).toMatchObject({
      case: 'C-2',
      organisation: 'example.com',
    });

    expect((await rig.cli('resolve', 'c-2')).stdout).toBe('C-2 is now resolved, with 301 findings.\n');
    expect(allFindings(rig, { statuses: ['open'] })).toHaveLength(900);
  });

  test('across the domains of an organisation is said to be at the organisation', async () => {
    const rig = await startCaseRig(ACME);
    for (const domain of ['example.com', 'example.org']) rig.vendor.data.addCombolist(domain);
    await rig.sweep();
    expect(rig.said().at(-1)).toMatch(/2 logins in combolists · 2 accounts at acme.*C-1 · acme/);
  });

  test('takes rows for a day, or until somebody acts on it', async () => {
    const rig = await startCaseRig();
    const arrive = async (afterMs) => {
      rig.clock.advance(afterMs);
      dump(rig.vendor.data, 2);
      await rig.sweep();
    };
    await arrive(0);
    await arrive(23 * HOUR);
    await arrive(2 * HOUR);
    await rig.cli('note', 'C-2', 'Looking');
    await arrive(HOUR);
    await rig.cli('ack', 'C-2');
    await arrive(HOUR);
    expect((await rig.cases()).map(({ count }) => count)).toEqual([2, 4, 4]);
  });
});

describe('one machine', () => {
  const machine = { log_id: 77, hostname: 'PC-77', logins: 2 };

  test.each([
    ['two domains', ['example.com', 'example.org']],
    ['a domain and its subdomain', ['example.com', 'eu.example.com']],
  ])('with logins at %s of one organisation is one case, one alert and one page', async (_, domains) => {
    const rig = await startCaseRig({ domains: [], organisations: { acme: { domains } }, channels: CHANNELS });
    await rig.run(10 * MINUTE, 10 * SECOND);
    for (const domain of domains)
      rig.vendor.data.addInfection(domain, { ...machine, username: `a.user@${domain}` });
    await rig.run(20 * MINUTE, 10 * SECOND);

    expect(await rig.cases()).toMatchObject([{ organisation: 'acme', title: 'Infostealer on PC-77' }]);
    expect(rig.notices('chat', 'alert')).toMatchObject([{ groups: [{ count: 4, subjects: 2 }] }]);
    expect(rig.paged()).toEqual(['trigger 1']);
    expect(new Set(rig.alerted().map(({ domain }) => domain))).toEqual(new Set(domains));
  });

  test('with logins at two organisations is a case of each', async () => {
    const rig = await startCaseRig({ domains: ['example.com', 'example.org'] });
    for (const domain of ['example.com', 'example.org']) rig.vendor.data.addInfection(domain, machine);
    await rig.sweep();
    expect((await rig.cases()).map(({ organisation }) => organisation).sort()).toEqual([
      'example.com',
      'example.org',
    ]);
  });

  test('that gets worse is an update, needs a person again, and pages again', async () => {
    const rig = await startCaseRig({ channels: { ...CHANNELS, pager: PAGER } });
    rig.vendor.data.addInfection('example.com', { ...machine, ...OLD });
    await rig.sweep();
    await rig.decide(1, 'acknowledged');
    await rig.sweep();
    rig.vendor.data.addStealer('example.com', { ...machine, ...OLD, url: 'https://vpn.example.com/' });
    await rig.sweep();

    expect(await rig.cases()).toMatchObject([
      { severity: 'critical', status: 'open', owner: 'analyst-1', count: 3 },
    ]);
    expect(rig.said().at(-1)).toMatch(/Update: Infostealer.*Severity rose from high to critical/);
    expect(rig.paged()).toEqual(['trigger 1', 'acknowledge 1', 'resolve 1', 'trigger 1']);
  });

  test('that was closed reopens, says why, shows the notes, and leaves finished work finished', async () => {
    const rig = await startCaseRig({ channels: CHANNELS });
    rig.vendor.data.addInfection('example.com', machine);
    await rig.sweep();
    await rig.decide(1, 'resolved', 'Laptop reimaged');
    await rig.sweep();
    rig.vendor.data.addStealer('example.com', { ...machine, username: 'new.user@example.com' });
    await rig.sweep();

    const { status, events } = await rig.cases('C-1');
    expect([status, events.at(-2)]).toMatchObject([
      'open',
      { type: 'reopened', note: '1 new finding · 1 new account' },
    ]);
    expect(rig.said().at(-1)).toMatch(
      /Reopened: Infostealer.*1 new stolen login, 3 in all.*resolved by analyst-1: Laptop reimaged/,
    );
    expect(allFindings(rig).map((finding) => finding.status)).toEqual(['open', 'resolved', 'resolved']);
    expect(rig.paged()).toEqual(['trigger 1', 'resolve 1', 'trigger 1']);
  });
});

test('a lookalike that goes live is one case that got worse', async () => {
  const rig = await startCaseRig({ sources: onlySources('lookalikes') });
  const row = rig.vendor.data.addLookalike('example.com', { detected_domain_ip: null });
  await rig.sweep();
  row.detected_domain_ip = '203.0.113.9';
  await rig.sweep();
  expect(await rig.cases()).toMatchObject([
    { count: 2, severity: 'high', reasons: ['It had no IP address, and now has one'] },
  ]);
  expect(await rig.history('C-1')).toEqual(['opened', 'alerted', 'updated', 'alerted']);
});

describe('a critical-only pager', () => {
  test('has an incident for each critical post, resolved while a medium one stays open', async () => {
    const rig = await startCaseRig({ sources: onlySources('feed'), channels: CHANNELS });
    async function post(fields) {
      rig.vendor.data.addPost(fields);
      await rig.sweep();
    }
    await post({ description: 'Somebody mentions example.com' });
    await post({ victim_domain: 'example.com' });
    const page = rig.receiver.accepted().find(({ path }) => path === '/pager');
    await rig.cli('resolve', /C-\d+/.exec(page.json.payload.custom_details.message)[0]);
    await rig.sweep();
    await post({ victim_domain: 'example.com' });

    expect(rig.paged()).toEqual(['trigger 1', 'resolve 1', 'trigger 2']);
    expect((await rig.cases()).map(({ severity, status }) => `${severity} ${status}`)).toEqual([
      'critical open',
      'critical resolved',
      'medium open',
    ]);
  });

  test('is resolved once nothing that it was told of is open', async () => {
    const rig = await startCaseRig({
      sources: onlySources('combolist'),
      channels: { pager: { ...PAGER, alerts: { minSeverity: 'high' } } },
    });
    dump(rig.vendor.data, 3, (row) =>
      row === 0 ? 'https://vpn.example.com/' : 'https://shop.provider.example/',
    );
    await rig.sweep();
    await rig.cli('resolve', allFindings(rig, { severities: ['high'] })[0].id);
    await rig.sweep();
    expect([rig.paged(), await rig.cases()]).toMatchObject([
      ['trigger 1', 'resolve 1'],
      [{ status: 'open' }],
    ]);
  });
});

test('a case and its events are stored with the finding, or not at all', async () => {
  const rig = await startCaseRig();
  const mend = failStatements(rig.context.db, /INSERT INTO items/, new StorageError('The disk is full'));
  rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  expect([await rig.cases(), lastEventSeq(rig.context.db)]).toEqual([[], 0]);
  mend();
  await rig.run(HOUR);
  expect(await rig.history('C-1')).toEqual(['opened', 'alerted']);
});

test('an ignored finding changes no case that needs work', async () => {
  const rig = await startCaseRig({ ignore: [{ subject: 'test-*' }] });
  for (const username of ['a.user@example.com', 'test-1@example.com'])
    rig.vendor.data.addCombolist('example.com', { username });
  await rig.sweep();
  expect((await rig.cases()).map(({ status, count }) => `${count} ${status}`).sort()).toEqual([
    '1 dismissed',
    '1 open',
  ]);
});
