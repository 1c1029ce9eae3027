import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findAccounts } from '../../src/accounts/queries.ts';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { operator } from '../../src/targets/actor.ts';
import { onlySources } from '../support/rig.ts';
import { ADMIN, fail, PRODUCTS, startDirectoryRig, startStandIn, USER } from './support.ts';

/** A combolist row for each, which is medium by itself. Answers the severities. */
async function leak(rig, usernames, overrides = {}) {
  for (const username of usernames)
    rig.vendor.data.addCombolist(username.split('@')[1], { username, ...overrides });
  await rig.sweep();
  return usernames.map((username) => rig.rated(username).severity);
}

describe.each(PRODUCTS)('with %s', (type) => {
  it('an admin is raised, and a disabled account or a later password is lowered', async () => {
    const rig = await startDirectoryRig(type);
    const now = rig.clock.now();
    rig.directory.addUser({ login: 'left@example.com', enabled: false });
    rig.directory.addUser({ login: 'changed@example.com', passwordChangedAt: now - DAY });
    rig.directory.addUser({ login: 'future@example.com', passwordChangedAt: now + 400 * DAY });
    rig.directory.addUser({ login: 'left+admin@example.com', admin: true });
    const expected = {
      [ADMIN]: 'high',
      'Sales@example.com': 'medium',
      'left@example.com': 'low',
      'left+shop@example.com': 'low',
      'left+admin@example.com': 'high',
      'changed@example.com': 'low',
      'future@example.com': 'medium',
    };
    expect(await leak(rig, Object.keys(expected), { log_date: utcDay(now - 5 * DAY) })).toEqual(
      Object.values(expected),
    );

    expect(rig.rated(ADMIN).reasons.slice(1)).toEqual([
      `Directory: enabled, admin${type === 'entra' ? ', no MFA' : ''}`,
      'Raised: a privileged account',
    ]);
    expect(rig.rated(ADMIN).details.directory).toEqual({
      account: 'enabled',
      sure: true,
      admin: true,
      ...(type === 'entra' && { mfa: false }),
    });
    expect(rig.rated('left@example.com').reasons.at(-1)).toBe('Lowered: the account is disabled');
    const { caseId } = newestFindings(rig.context.db, { account: 'changed@example.com' }, 1)[0];
    const { stdout: text } = await rig.cli('cases', `C-${caseId}`);
    expect(text).toMatch(
      new RegExp(`changed@example.* enabled, has MFA, password changed ${utcDay(now - DAY)}`),
    );
  });

  it('an infection that was not surely harmless is not lowered, and its alert says what the directory knows', async () => {
    const rig = await startDirectoryRig(type);
    Object.assign(rig.directory.users[0], { enabled: false, passwordChangedAt: rig.clock.now() });
    for (const username of [USER, 'nobody@example.com'])
      rig.vendor.data.addStealer('example.com', {
        username,
        url: 'https://login.xero.com/',
        log_date: utcDay(rig.clock.now() - 90 * DAY),
      });
    await rig.sweep();
    expect(rig.alerted().map(({ severity }) => severity)).toEqual(['high', 'high']);
    expect(rig.said().join()).toMatch(/Xero · (.* )?disabled/);
    expect(rig.changed()).toEqual([]);
  });

  it('a name that is ambiguous, or missing from a domain that the directory lacks, lowers nothing', async () => {
    const rig = await startDirectoryRig(type, { domains: ['example.com', 'example.org'] });
    for (const login of ['one@example.com', 'two@example.com'])
      rig.directory.addUser({ login, aliases: ['shared@example.com'], enabled: false });
    expect(await leak(rig, ['shared@example.com', 'nobody@example.org', 'nobody@example.com'])).toEqual([
      'medium',
      'medium',
      type === 'entra' ? 'low' : 'medium',
    ]);
    expect(rig.rated('nobody@example.org').reasons.at(-1)).toBe('Directory: not found, but it may exist');
  });

  it('a bare name is never lowered, nor taken for an account at another company', async () => {
    const rig = await startDirectoryRig(type, { staffHosts: ['vpn.example.com'] });
    rig.directory.addUser({ login: 'jdoe@example.com', samName: 'jdoe', enabled: false });
    rig.directory.addUser({ login: 'root@other.example', samName: 'root', admin: true });
    for (const username of ['CORP\\jdoe', 'root'])
      rig.vendor.data.addConsumerCombolist('example.com', { url: 'https://vpn.example.com/', username });
    await rig.sweep();
    expect(rig.rated('CORP\\jdoe')).toMatchObject({
      severity: 'high',
      details: { directory: { account: 'disabled', sure: false } },
    });
    expect(rig.rated('root')).toMatchObject({
      severity: 'high',
      details: { directory: { account: 'missing', sure: false } },
    });
  });
});

it('the directory wins over the people file where both know, and the file fills in the rest', async () => {
  const rig = await startDirectoryRig('entra');
  const rows = [
    `${USER},left,no`,
    'gone@example.com,active,no',
    'unknown@example.com,active,yes',
    'boss@example.com,active,yes',
  ];
  writeFileSync(join(rig.folder, 'people.csv'), ['email,status,privileged', ...rows].join('\n'));
  await rig.restart({ peopleFile: 'people.csv' });
  rig.directory.addUser({ login: 'gone@example.com', enabled: false });
  const { id } = rig.directory.addUser({ login: 'boss@example.com' });
  fail(rig.directory, { status: 404 }, ({ path }) => path.endsWith(`Details/${id}`));
  expect(await leak(rig, [USER, 'gone@example.com', 'unknown@example.com', 'boss@example.com'])).toEqual([
    'medium',
    'low',
    'high',
    'high',
  ]);
});

it.each(PRODUCTS)(
  "%s's word that somebody is no admin leaves the people file's privileged mark",
  async (type) => {
    const rig = await startDirectoryRig(type);
    writeFileSync(join(rig.folder, 'people.csv'), `email,privileged\n${USER},yes\n${ADMIN},no`);
    await rig.restart({ peopleFile: 'people.csv' });
    expect(await leak(rig, [USER, ADMIN])).toEqual(['high', 'high']);
    expect(rig.rated(USER)).toMatchObject({
      details: { directory: { admin: false } },
      reasons: expect.arrayContaining(['Raised: a privileged account']),
    });
  },
);

it('a case still shows an admin after a later lookup could not read the roles', async () => {
  const rig = await startDirectoryRig('okta');
  const { log_id, hostname } = rig.infect(ADMIN);
  await rig.sweep();
  fail(rig.directory, 'server-error', ({ path }) => path.endsWith('/roles'));
  rig.vendor.data.addStealer('example.com', { log_id, hostname, username: ADMIN });
  await rig.sweep();
  expect(rig.rated(ADMIN).details.directory.admin).toBeUndefined();
  expect((await rig.cases('C-1')).accounts).toMatchObject([{ directory: { admin: true } }]);
});

it('history, ignored findings, private addresses and other organisations are not looked up for an alert', async () => {
  const addresses = [{ address: 'cfo@home.example', label: 'CFO' }];
  const ignore = [{ subject: 'svc@example.com' }];
  const rig = await startDirectoryRig('okta', { addresses }, { ignore }, (data) =>
    data.addHistory('example.com', { stealer: 20, combolist: 20 }),
  );
  const other = await startStandIn('okta');
  await rig.reconfigure({ addresses }, { globex: { domains: ['example.org'], directory: other.settings } });
  await rig.sweep();
  rig.vendor.data.addCombolist('example.com', { username: 'svc@example.com' });
  await leak(rig, ['cfo@home.example', 'somebody@example.org']);
  expect(rig.directory.requests).toEqual([]);
  expect(other.requests[0].path).toContain('somebody');
});

it('what a baseline finds as news is looked up', async () => {
  const rig = await startDirectoryRig('entra', {}, {}, (data) =>
    data.addCombolist('example.com', { username: ADMIN }),
  );
  expect(rig.rated(ADMIN).severity).toBe('high');
});

it('a dump of many pages asks for fifty accounts, company logins first', async () => {
  const rig = await startDirectoryRig(
    'entra',
    {},
    { sources: onlySources('combolist'), channels: { chat: { type: 'slack' } } },
  );
  rig.vendor.quirks.limitCap = 500;
  for (let index = 0; index < 1500; index++) {
    const login = index === 1400 ? { username: ADMIN, url: 'https://vpn.example.com/' } : {};
    rig.vendor.data.addCombolist('example.com', login);
  }
  await rig.sweep();
  const asked = rig.directory.requests.filter(({ path }) => path.includes('/users/'));
  expect(asked).toHaveLength(50);
  expect(rig.directory.requests.length).toBeLessThan(110);
  expect((await rig.cli('cases', 'C-2')).stdout).toContain('1,450 of 1,451: Not checked in the directory');
  expect(newestFindings(rig.context.db, { account: ADMIN }, 1)[0].severity).toBe('critical');
});

describe('a directory that fails', () => {
  it('and never answers holds one page of a read, and the alert says that it was not checked', async () => {
    const rig = await startDirectoryRig('okta');
    rig.vendor.quirks.limitCap = 2;
    fail(rig.directory, 'stall');
    const usernames = Array.from({ length: 6 }, (_, index) => `user${index}@example.com`);
    expect(await leak(rig, usernames)).toEqual(usernames.map(() => 'medium'));
    expect(rig.directory.requests.length).toBeLessThanOrEqual(2);
    expect(rig.said().at(-1)).toContain('Not checked in the directory');
  });

  it('is not asked for any other list until a probe finds it working', async () => {
    const rig = await startDirectoryRig('okta');
    const recover = fail(rig.directory, 'server-error');
    rig.infect();
    await leak(rig, [ADMIN]);
    expect(rig.directory.requests).toHaveLength(1);
    recover();
    await rig.run(2 * MINUTE);
    expect(await leak(rig, [ADMIN], { url: 'https://other.example/' })).toEqual(['high']);
  });

  it('by throttling is left alone for as long as it asks, across a restart', async () => {
    const rig = await startDirectoryRig('entra');
    const headers = { 'retry-after': '1800' };
    fail(rig.directory, { status: 429, headers }, ({ method }) => method === 'GET', 1);
    await leak(rig, [USER]);
    const { length } = rig.directory.requests;
    await rig.restart();
    expect(await leak(rig, [ADMIN])).toEqual(['medium']);
    expect(rig.directory.requests).toHaveLength(length);
    rig.clock.advance(HOUR);
    expect(await leak(rig, [ADMIN], { url: 'https://other.example/' })).toEqual(['high']);
  });

  it('for ten minutes is a problem of its organisation alone, which ends by itself', async () => {
    const client = { type: 'webhook', health: true, scope: { domains: ['example.org'] } };
    const rig = await startDirectoryRig('okta');
    await rig.restart({ domains: ['example.org'], channels: { hook: { type: 'webhook' }, client } });
    const recover = fail(rig.directory, 'server-error');
    await leak(rig, [USER]);
    await rig.run(5 * MINUTE);
    expect(rig.problems()).toEqual([]);
    await rig.run(7 * MINUTE);
    expect(rig.notices('hook', 'health')).toMatchObject([
      { problem: { domains: ['example.com'], detail: 'the directory is failing (HTTP 503)' } },
    ]);
    recover();
    await rig.run(2 * MINUTE);
    expect(rig.problems()).toEqual(['started directory/acme', 'ended directory/acme']);
    expect(rig.notices('client', 'health')).toEqual([]);
  });

  it('to take the secret is a problem within a day, without any finding, and the secret shows nowhere', async () => {
    const rig = await startDirectoryRig('entra');
    await rig.reconfigure({ directory: { ...rig.directory.settings, clientSecret: 'Wrong~secret-value' } });
    rig.clock.advance(DAY);
    await rig.sweep();
    expect(rig.problems()).toEqual(['started directory/acme']);
    expect(rig.said().join()).toContain('the client secret was refused');
    expect(rig.log() + JSON.stringify(rig.attempts)).not.toContain('secret-value');
  });
});

it('an address whose domain is written in Unicode is found under its punycode, and is not taken for gone', async () => {
  const [domain, username] = ['xn--bcher-kva.example', 'ann@bücher.example'];
  const rig = await startDirectoryRig('entra', { domains: [domain] });
  rig.directory.addUser({ login: `ann@${domain}` });
  rig.vendor.data.addCombolist(domain, { username });
  await rig.sweep();
  expect(rig.rated(username).details.directory).toMatchObject({ account: 'enabled', sure: true });
  expect(findAccounts(rig.context, operator(), username)).toMatchObject([
    { name: `ann@${domain}`, state: 'exposed' },
  ]);
});
