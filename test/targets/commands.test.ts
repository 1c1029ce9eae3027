import { describe, expect, test } from 'vitest';
import { refang } from '../../src/base/text/inert-text.ts';
import { MINUTE } from '../../src/base/time.ts';
import { routingReport } from '../../src/cli/routing-report.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { startCaseRig } from '../cases/support.ts';
import { loadYaml, refusal } from '../config/workspace.ts';
import { pinDate } from '../support/pinned-date.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { acme, HOME, VPN } from './support.ts';

describe('watchlist', () => {
  const settings = {
    api: { throttle: '0ms' },
    domains: [
      'example.com',
      'example.org',
      'example.net',
      { name: 'quiet.example', sources: { lookalikes: false } },
    ],
    sources: onlySources('lookalikes'),
  };
  const others = Array.from({ length: 120 }, (_, index) => `theirs-${index}.example`);
  const start = (options = {}) =>
    startRig(settings, { throttleMs: 0, watchlist: [...others, 'WWW.Example.com'], ...options }, pinDate());

  test('compares every page with the config, says what adding would take, and changes nothing', async () => {
    const rig = await start();
    const { status, stdout } = await rig.cli('watchlist');
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /example.com +yes +active\nexample.org +yes +MISSING.*theirs-119.example +no.*2 paid slots/s,
    );
    expect(stdout).not.toContain('quiet.example');
    expect(rig.vendor.account.freeSlots).toBe(10);
  });

  test('--add-missing adds each once, removes nothing, and ends the problem', async () => {
    const rig = await start();
    await rig.sweep();
    expect(statusOf(rig.context, operator()).problems).toMatchObject([
      { key: 'watchlist', domains: ['example.org', 'example.net'] },
    ]);
    expect((await rig.cli('watchlist', '--add-missing')).stdout).toMatch(
      /takes 2 paid slots.*Added example.net; 8 slots left/s,
    );
    expect((await rig.cli('watchlist', '--add-missing')).stdout).toContain(
      'Every domain is on the watchlist',
    );
    expect(rig.vendor.account.watchlist).toHaveLength(123);
    await rig.run(MINUTE);
    expect(statusOf(rig.context, operator()).problems).toEqual([]);
  });

  test('explains a 402, and says what was not added', async () => {
    const rig = await start({ freeSlots: 1 });
    const { status, stdout, stderr } = await rig.cli('watchlist', '--add-missing');
    expect([status, stdout]).toEqual([1, expect.stringContaining('Added example.org')]);
    expect(stderr).toMatch(/No paid slot is left.*402.*Not added: example.net/s);
  });

  test('adds nothing if the list cannot be read whole, or the key is refused', async () => {
    const rig = await start();
    const stop = rig.vendor.onRequest(({ body }) => void Object.assign(body, { page: 1 }));
    expect((await rig.cli('watchlist', '--add-missing')).stderr).toContain('could not be read whole');
    stop();
    rig.vendor.account.key = 'another';
    expect((await rig.cli('watchlist', '--add-missing')).stderr).toContain('refused the API key');
    expect(rig.vendor.account.freeSlots).toBe(10);
  });
});

test('check, plan and status name every target, and no private address', async () => {
  const targets = {
    staffHosts: [VPN],
    addresses: [{ address: HOME, label: 'CFO' }],
    suppliers: ['supplier.example'],
  };
  const rig = await startRig(
    { ...acme(targets), api: { throttle: '0ms' } },
    { throttleMs: 0, watchlist: ['example.com'] },
    pinDate(),
  );
  await rig.sweep();
  const [check, plan, status] = [
    await rig.cli('check', '--live'),
    await rig.cli('plan', '--streams'),
    await rig.cli('status', '--streams'),
  ];

  expect([check.status, plan.status, status.status]).toEqual([0, 0, 0]);
  expect(check.stdout).toMatch(/hosts: vpn.example.com\nPrivate addresses: CFO\nSuppliers: supplier.example/);
  expect(check.stdout).toMatch(/ok +host-stealer +in your plan.*ok +address-breaches +in your plan/s);
  for (const { stdout } of [plan, status])
    expect(stdout).toMatch(/host-stealer +vpn.example.com +window.*address-stealer +CFO +whole/s);
  expect(plan.stdout).toContain('1 supplier,');
  expect(refang((await rig.cli('digest')).stdout)).toContain(
    'example.com, 1 staff host, 1 private address and 1 supplier',
  );
  expect(check.stdout + plan.stdout + status.stdout).not.toContain(HOME);
});

test('check warns of a target that no source looks for', () => {
  const config = {
    api: { key: 'the-api-key' },
    ...acme({ suppliers: ['supplier.example'] }),
    sources: { feed: false },
  };
  expect(routingReport(loadYaml(JSON.stringify(config))).warnings).toContain(
    'No source that is on looks for supplier.example.',
  );
});

test('a mistyped host, address or supplier is a config error with its line', () => {
  const mistakesIn = (lines) =>
    refusal(() =>
      loadYaml(`api: { key: the-api-key }\norganisations:\n  acme:\n    domains: [example.com]\n${lines}`),
    )
      .split('\n  ')
      .slice(1);
  expect(
    mistakesIn(`    staffHosts: [vpn, "*.example.com"]
    addresses:
      - ${HOME}
      - { address: cfo.home, label: CFO }
      - { address: a@example, label: a@example.net }
      - { address: b@example.net }
    suppliers:
      - Supplier Logistics
      - { name: supplier.example }`),
  ).toEqual(
    [
      /:5: .*staffHosts\[0\] is a public suffix or a single word/,
      /:5: .*staffHosts\[1\] is a wildcard/,
      /:7: .*addresses\[0\] must be written { address/,
      /:8: .*addresses\[1\].address is not one whole email address/,
      /:9: .*addresses\[2\].address is not one whole email address/,
      /:9: .*addresses\[2\].label must not be an address/,
      /:10: .*addresses\[3\].label is required/,
      /:12: .*suppliers\[0\] must be one domain/,
      /:13: .*suppliers\[1\].domain is required/,
      /:13: .*suppliers\[1\].name is not a known key/,
    ].map((mistake) => expect.stringMatching(mistake)),
  );
  expect(
    mistakesIn(`    staffHosts: [login.microsoftonline.com, acme.okta.com]
    addresses: [{ address: cfo@example.com, label: CFO }]
    suppliers: [www.example.com]`),
  ).toEqual(
    [/:5: .*\[0\] is where all/, /:6: .*watched already/, /:7: .*own domains/].map((one) =>
      expect.stringMatching(one),
    ),
  );
});

test("an unknown suffix, and what is another organisation's, are config errors too", () => {
  const theirs = { staffHosts: ['portal.example.net'], addresses: [{ address: HOME, label: 'CFO' }] };
  const organisations = {
    acme: { domains: ['example.com'], ...theirs },
    beta: { domains: ['example.org'], ...theirs, staffHosts: ['portal.example.net', VPN, 'vpn.example.con'] },
  };
  expect(refusal(() => loadYaml(JSON.stringify({ api: { key: 'the-api-key' }, organisations })))).toMatch(
    /4 mistakes.*Hosts\[0\] belongs to the organisation acme.*Hosts\[1\] belongs.*Hosts\[2\] does not end.*addresses\[0\] belongs/s,
  );
});

test('a source can be off for one domain, or on for only one', async () => {
  const domains = [{ name: 'example.com', sources: { stealer: false, combolist: true } }, 'example.org'];
  const rig = await startCaseRig({ domains, sources: onlySources('stealer') });
  for (const domain of ['example.com', 'example.org']) {
    rig.vendor.data.addStealer(domain);
    rig.vendor.data.addCombolist(domain);
  }
  await rig.sweep();
  expect(
    rig
      .alerted()
      .map(({ kind, domain }) => `${kind} ${domain}`)
      .sort(),
  ).toEqual(['combolist example.com', 'stealer example.org']);
});
