import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { onlySources, startRig } from '../support/rig.ts';

const OLD_INFECTION = { logins: 2, log_date: '2022-02-02' };

async function start(vendorOptions = {}) {
  const rig = await startRig({ sources: onlySources('stealer') }, vendorOptions);
  const batches = [];
  rig.vendor.onRequest(
    ({ path, body }) => void (path.includes('by_id') && batches.push([body.query].flat())),
  );
  rig.vendor.data.addInfection('example.com', OLD_INFECTION);
  await rig.sweep();
  const infect = (fields = {}) =>
    rig.vendor.data.addInfection('example.com', { ...OLD_INFECTION, ...fields });
  return { rig, batches, infect, alerted: () => rig.alerted() };
}

describe('infection context', () => {
  test('makes an infection critical for a bare username at the VPN, and keeps only a count of private logins', async () => {
    const { rig, infect, alerted } = await start();
    const extraCredentials = [
      { url: 'https://vpn.example.com/login', username: 'auser' },
      { url: 'https://accounts.google.com/', username: 'somebody@mailbox.example' },
    ];
    infect({ privateLogins: 4, extraCredentials, country: 'DE', os_username: 'auser' });
    await rig.sweep();

    expect(alerted()[0]).toMatchObject({
      severity: 'critical',
      reasons: ['The machine held company logins for vpn.example.com'],
      details: { country: 'DE', osUser: 'auser', companyHosts: ['vpn.example.com'], otherLogins: 7 },
    });
    const stored = ['leakbell.db', 'leakbell.db-wal']
      .map((name) => readFileSync(join(rig.folder, 'data', name), 'latin1'))
      .join();
    expect(stored).toContain('vpn.example.com');
    expect(stored).not.toMatch(/private-\d|mailbox\.example|accounts\.google/);
  });

  test('is not fetched for history, and takes a call for five infections', async () => {
    const { rig, batches, infect, alerted } = await start();
    expect(batches).toEqual([]);
    for (let index = 0; index < 12; index++) infect();
    await rig.sweep();

    expect(batches.map((ids) => ids.length)).toEqual([5, 5, 2]);
    expect(alerted()).toHaveLength(24);
    expect(alerted().filter(({ details }) => details.country)).toHaveLength(24);
  });

  test('is left out, and not asked for again that day, on a plan without it', async () => {
    const { rig, batches, infect, alerted } = await start({ tier: 'enterprise' });
    for (let poll = 0; poll < 2; poll++) {
      infect();
      await rig.sweep();
    }
    expect(batches).toHaveLength(1);
    expect(alerted()).toHaveLength(4);
    expect(rig.notices('hook', 'health')).toEqual([]);
  });

  test.each(['server-error', 'truncated', 'proxy-page'])(
    'is left out when its call meets a %s',
    async (fault) => {
      const { rig, infect, alerted } = await start();
      rig.vendor.onRequest(({ path }) => (path.includes('by_id') ? fault : undefined));
      infect();
      expect(await rig.sweep()).toEqual([]);
      expect(alerted().map(({ severity }) => severity)).toEqual(['high', 'high']);
    },
  );

  test('is left out when credits are tight', async () => {
    const { rig, batches, infect, alerted } = await start({ quota: { daily: 50 } });
    rig.vendor.spend('daily', rig.vendor.remaining('daily') - 9);
    infect();
    await rig.sweep();
    expect(batches).toEqual([]);
    expect(alerted()).toHaveLength(2);
  });
});

test('a recent infection that a baseline finds has its machine read after it', async () => {
  const rig = await startRig({ sources: onlySources('stealer') });
  const extraCredentials = [{ url: 'https://vpn.example.com/', username: 'admin' }];
  rig.vendor.data.addInfection('example.com', {
    logins: 1,
    username: 'a.user@example.com',
    extraCredentials,
  });
  await rig.sweep();
  expect(rig.alerted().map(({ subject }) => subject)).toEqual(['a.user@example.com', 'admin']);
});

test('a stop before the context has come leaves the infection whole to the next worker', async () => {
  const rig = await startRig({ sources: onlySources('stealer') });
  await rig.sweep();
  const extraCredentials = [{ url: 'https://vpn.example.com/', username: 'admin' }];
  rig.vendor.data.addInfection('example.com', { logins: 1, extraCredentials });
  const forget = rig.vendor.onRequest(({ path }) => void (path.includes('by_id') && rig.app.stop()));
  await rig.app.monitor.sweep('everything');
  forget();
  await rig.restart();
  await rig.sweep();
  expect(rig.alerted()).toMatchObject([{ details: { companyHosts: ['vpn.example.com'] } }]);
});
