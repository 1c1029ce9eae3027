import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/base/time.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith } from '../config/workspace.ts';
import { onlySources, startRig } from '../support/rig.ts';

const ACME = { domains: ['example.com', 'example.org'], accountDomains: ['acme.onmicrosoft.com'] };
const OLD = { log_date: '2020-02-02' };

async function start(settings = {}) {
  const rig = await startRig({
    domains: ['example.net'],
    organisations: { acme: ACME },
    sources: onlySources('stealer', 'combolist'),
    channels: { hook: { type: 'webhook' } },
    ...settings,
  });
  await rig.run(10 * MINUTE);
  const alerted = async (channel) => {
    await rig.run(HOUR + 5 * MINUTE, 5 * MINUTE);
    return rig
      .alerted(channel)
      .map(({ domain, severity }) => `${domain} ${severity}`)
      .sort();
  };
  return { rig, data: rig.vendor.data, alerted };
}

describe('an organisation', () => {
  test('has a company login at the VPN on its other domain, which to anybody else is private', async () => {
    const { data, alerted } = await start();
    for (const domain of ['example.com', 'example.net'])
      data.addStealer(domain, { ...OLD, url: 'https://vpn.example.org/' });
    expect(await alerted()).toEqual(['example.com critical', 'example.net high']);
  });

  test('owns the accounts at its account domains, which are not polled', async () => {
    const { rig, data, alerted } = await start();
    const asked = new Set();
    rig.vendor.onRequest(({ body }) => void (body.type && asked.add(body.query)));
    const extraCredentials = [
      { url: 'https://login.microsoftonline.com/', username: 'admin@acme.onmicrosoft.com' },
    ];
    for (const domain of ['example.com', 'example.net'])
      data.addInfection(domain, {
        ...OLD,
        logins: 1,
        url: 'https://shop.provider.example/',
        extraCredentials,
      });
    expect(await alerted()).toEqual(['example.com critical', 'example.net high']);
    expect([...asked].sort()).toEqual(['example.com', 'example.net', 'example.org']);
  });

  test('is a scope that a channel can take', async () => {
    const { data, alerted } = await start({
      channels: { client: { type: 'webhook', scope: { organisations: ['acme'] } } },
    });
    for (const domain of ['example.com', 'example.org', 'example.net']) data.addStealer(domain);
    expect(await alerted('client')).toEqual(['example.com critical', 'example.org critical']);
  });

  test('takes in a watched domain with no new baseline and no repeat', async () => {
    const { rig, data, alerted } = await start({ domains: ACME.domains, organisations: {} });
    data.addStealer('example.com');
    await alerted();
    await rig.restart({ domains: [], organisations: { acme: ACME } });
    data.addStealer('example.org');
    expect(await alerted()).toEqual(['example.com critical', 'example.org critical']);
    expect(rig.notices('hook', 'baseline')).toHaveLength(1);
  });
});

describe("an organisation's people file", () => {
  async function startWithFiles() {
    const scoped = (key) => ({ type: 'webhook', health: true, scope: { organisations: [key] } });
    const started = await start({
      channels: { hook: { type: 'webhook' }, acme: scoped('acme'), other: scoped('example.net') },
    });
    const write = (name, text) => writeFileSync(join(started.rig.folder, name), text);
    write('all.csv', 'email,status\nshared@example.com,left\nshared@example.net,left\n');
    write('acme.csv', 'email,privileged\nshared@example.com,yes\n');
    await started.rig.restart({
      peopleFile: 'all.csv',
      organisations: { acme: { ...ACME, peopleFile: 'acme.csv' } },
    });
    return { ...started, write };
  }

  test('ranks its findings in place of the top-level one', async () => {
    const { rig, data, alerted } = await startWithFiles();
    for (const domain of ['example.com', 'example.net'])
      data.addCombolist(domain, { username: `shared@${domain}`, url: 'https://shop.provider.example/' });
    expect(await alerted()).toEqual(['example.com high', 'example.net low']);
    expect((await rig.cli('check')).stdout).toMatch(
      /Organisations: acme \(2 domains\).*from the people file of acme:/s,
    );
  });

  test('is a problem while it is broken, of which no other client hears', async () => {
    const { rig, write } = await startWithFiles();
    write('acme.csv', 'name\nnobody\n');
    await rig.run(MINUTE);
    expect(rig.notices('acme', 'health')).toMatchObject([
      { problem: { key: 'people-file/acme', domains: ACME.domains } },
    ]);
    expect(rig.notices('other', 'health')).toEqual([]);
    expect(await rig.cli('check')).toMatchObject({ status: 2, stderr: expect.stringContaining('acme.csv') });
  });
});

describe('the config', () => {
  const load = (yaml) =>
    loadConfig({ env: {}, cwd: folderWith({ 'leakbell.yaml': `api: { key: a-key }\n${yaml}` }) });

  test('gives each domain what its organisation has, and needs no top-level domains', () => {
    const { domains } = load(`organisations:
  acme: { domains: [example.com, { name: example.org, tags: [shop], loginHosts: [sso.example.net] }], tags: retail, keywords: Acme }`);
    expect(domains).toMatchObject([
      { name: 'example.com', tags: ['retail'], keywords: ['Acme'], loginHosts: ['sso.example.net'] },
      { name: 'example.org', tags: ['retail', 'shop'], organisation: { key: 'acme', name: 'acme' } },
    ]);
  });

  test.each([
    [
      'organisations:\n  a: { domains: example.com }\n  b: { domains: WWW.Example.com }',
      /:4: organisations\.b\.domains has example\.com, which is also in the organisation a/,
    ],
    ['domains: example.com\norganisations:\n  a: { domains: example.com }', /also in the top-level domains/],
    ['organisations:\n  a: { name: A }', /organisations\.a\.domains is required/],
    ['organisations:\n  Acme Ltd: { domains: example.com }', /must be a key of up to 64 lower-case/],
    ['organisations: {}', /domains is required/],
    [
      'organisations:\n  acme: { domains: example.com }\nchannels:\n  out: { type: console, scope: { organisations: acne } }',
      /is not an organisation: did you mean acme\?/,
    ],
  ])('refuses %j', (yaml, message) => {
    expect(() => load(yaml)).toThrow(message);
  });
});
