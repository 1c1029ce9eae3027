import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { findingId } from '../../src/findings/identity.ts';
import { markSeen } from '../../src/findings/seen-set.ts';
import { statusOf } from '../../src/health/status.ts';
import { UPGRADE } from '../../src/simulator/operations/operation.ts';
import { operator } from '../../src/targets/actor.ts';
import { startCaseRig } from '../cases/support.ts';
import { allFindings, filesHolding } from '../findings/stored.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { acme, CHANNELS, HOME, toldPeople, VPN } from './support.ts';

const WATCHING = {
  ...acme({ addresses: [{ address: 'CFO.Home@example.net', label: 'CFO' }] }),
  channels: CHANNELS,
};
const SOURCES = { sources: onlySources('stealer', 'combolist', 'breaches') };

function leakEverywhere({ data }) {
  data.addInfection('example.net', {
    logins: 1,
    username: HOME,
    os_username: HOME,
    extraCredentials: [{ username: 'lonely', url: 'https://dating.okta.com/' }],
    url: 'https://dating.example/login',
  });
  data.addStealer('example.net', { username: HOME, url: 'https://accounts.google.com/' });
  for (const site of ['casino', 'clinic'])
    data.addCombolist('example.net', { username: HOME, url: `https://${site}.example/` });
  data.addBreachAccount('example.net', {
    email: HOME,
    database_name: 'Affairs Forum',
    breach_description: 'A forum on affairs',
  });
  data.addStealer('example.net', { username: 'neighbour@example.net' });
}

test('people hear of a private address by its label, and of none of its sites', async () => {
  const rig = await startCaseRig({ ...WATCHING, ...SOURCES });
  leakEverywhere(rig.vendor);
  rig.vendor.data.addBreachAccount('example.com', { database_name: 'Shared Shop' });
  rig.vendor.data.addBreachAccount('example.net', { email: HOME, database_name: 'Shared Shop' });
  await rig.sweep();
  rig.decide(1, 'acknowledged');
  await rig.run(30 * HOUR, 2 * HOUR);

  const own = rig.alerted().filter(({ details }) => details.label === 'CFO');
  expect(own.map(({ kind }) => kind).sort()).toEqual([
    'breach',
    'breach',
    'combolist',
    'combolist',
    'stealer',
    'stealer',
  ]);
  for (const finding of own) expect(finding).toMatchObject({ subject: HOME, organisation: 'acme' });
  expect(own.filter(({ details }) => details.companyLogin)).toEqual([]);
  expect(rig.alerted()).toHaveLength(7);

  expect(rig.notices('chat', 'digest')).not.toEqual([]);
  expect(toldPeople(rig)).toMatch(/Infostealer on [\w-]+ · CFO/);
  expect(toldPeople(rig)).toContain('Breach of a private site · CFO');
  expect(toldPeople(rig)).not.toMatch(/cfo\.home|lonely|dating|google|casino|clinic|affairs/i);
  expect(await rig.cases('--kind', 'breach')).toMatchObject([{ count: 1 }, { count: 1 }, { count: 1 }]);
});

test('a breach keeps its id and stays apart from others, whatever is removed from its name', async () => {
  const rig = await startCaseRig({ ...WATCHING, ...SOURCES });
  const { db } = rig.context;
  for (const stored of ['Forum db_2024a', 'Shop user=admin [removed]'])
    db.write(() => markSeen(db, findingId('breach', 'address', [stored, HOME])));
  for (const database_name of ['Forum db_2024a', 'Shop user=admin table', 'Forum db_2025a', 'Forum db_2026a'])
    rig.vendor.data.addBreachAccount('example.net', { email: HOME, database_name });
  await rig.sweep();
  expect(rig.alerted().map(({ details }) => details.breach)).toEqual(Array(2).fill('Forum [removed]'));
});

test('its history is a baseline, whose summary keeps as quiet', async () => {
  const rig = await startCaseRig({ ...WATCHING, ...SOURCES }, (data) => {
    data.addStealer('example.net', {
      username: HOME,
      url: 'https://dating.example/',
      log_date: '2024-01-01',
    });
    data.addBreachAccount('example.net', {
      email: HOME,
      database_name: 'Affairs Forum',
      breach_date: '2024-01-01',
    });
  });
  expect(rig.alerted()).toEqual([]);
  expect(toldPeople(rig)).toMatch(/2 past findings.*Also watched:\W+CFO/s);
  expect(toldPeople(rig)).not.toMatch(/cfo\.home|dating|affairs/i);
});

test('at a staff host it is one finding, a company login, and still goes by its label', async () => {
  const { addresses } = WATCHING.organisations.acme;
  const rig = await startCaseRig({ ...acme({ addresses, staffHosts: [VPN] }), channels: CHANNELS });
  rig.vendor.data.addConsumer('example.com', { username: HOME, url: `https://${VPN}/` });
  await rig.sweep();
  expect(rig.alerted()).toMatchObject([{ subject: HOME, details: { label: 'CFO', companyLogin: true } }]);
  expect(toldPeople(rig)).toContain(`CFO: ${VPN}`);
  expect(toldPeople(rig)).not.toContain('cfo.home');
});

test('addresses with no leaks cost nothing, and are still watched after days', async () => {
  const addresses = Array.from({ length: 5 }, (_, index) => ({
    address: `p${index}@example.net`,
    label: `P${index}`,
  }));
  const rig = await startRig(
    { ...acme({ addresses }), ...SOURCES },
    { quota: { daily: 50, username: 5 } },
    undefined,
    { fast: true },
  );
  await rig.run(2 * DAY, 40 * MINUTE);
  expect(rig.vendor.stats.spent.username).toBe(0);
  rig.vendor.data.addStealer('example.net', { username: 'p3@example.net' });
  await rig.run(7 * MINUTE);
  expect(rig.alerted()).toMatchObject([{ subject: 'p3@example.net' }]);
  expect(rig.notices('hook', 'health')).toEqual([]);
});

test('a small username quota is kept to, is reported, and holds up no domain', async () => {
  const addresses = Array.from({ length: 15 }, (_, index) => ({
    address: `p${index}@example.net`,
    label: `P${index}`,
  }));
  const settings = { ...acme({ addresses }), sources: onlySources('stealer') };
  const rig = await startRig(settings, { quota: { username: 10 } }, undefined, { fast: true });
  for (const { address } of addresses)
    rig.vendor.data.addStealer('example.net', { username: address, log_date: '2024-01-01' });
  await rig.run(HOUR);
  rig.vendor.data.addStealer('example.com');
  await rig.run(10 * MINUTE);
  expect(rig.alerted()).toHaveLength(1);
  expect(statusOf(rig.context, operator()).problems.map(({ key }) => key)).toEqual(['reserve/username']);

  await rig.run(3 * DAY, 2 * HOUR);
  expect(allFindings(rig, { baseline: true })).toHaveLength(15);
  expect(rig.vendor.stats.quotaRefusals).toBe(0);
});

test('outside the plan, addresses are said once', async () => {
  const rig = await startRig({ ...WATCHING, ...SOURCES }, {}, undefined, { fast: true });
  const refusal = { status: 403, body: JSON.stringify({ error: UPGRADE }) };
  rig.vendor.onRequest(({ path }) => (/username/.test(path) ? refusal : undefined));
  await rig.run(26 * HOUR, 30 * MINUTE);
  expect(await rig.sweep()).toEqual([]);
  expect(rig.notices('hook', 'health').map(({ problem }) => problem.key)).toEqual(['off/addresses']);
});

test('erasure leaves the address in no file, and no log ever held it', async () => {
  const rig = await startCaseRig({ ...WATCHING, ...SOURCES });
  leakEverywhere(rig.vendor);
  await rig.app.monitor.sweep('everything');
  const { stdout } = await rig.cli('purge', '--subject', HOME, '--yes');
  expect(stdout).toMatch(/5 findings.*still a watched address/s);
  expect(filesHolding(rig, 'cfo.home')).toEqual([]);

  await rig.sweep();
  expect(rig.alerted()).toEqual([]);
  expect(rig.log()).not.toMatch(/cfo\.home/i);
});
