import { expect, test } from 'vitest';
import { refang } from '../../src/base/text/inert-text.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { coverageOf } from '../../src/health/coverage/current.ts';
import { statusOf } from '../../src/health/status.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { checkNext } from '../../src/polling/wake.ts';
import { UPGRADE } from '../../src/simulator/operations/operation.ts';
import { operator } from '../../src/targets/actor.ts';
import { domainTarget } from '../../src/targets/target.ts';
import { startCaseRig, withCases } from '../cases/support.ts';
import { allFindings, filesHolding } from '../findings/stored.ts';
import { onlySources } from '../support/rig.ts';
import { startFastRig } from '../support/watch.ts';
import { acme, daysAgo, HOME, notesOf, VPN } from './support.ts';

const atVpn = (username, more = {}) => ({ url: `https://${VPN}/login`, username, ...more });
const startHostRig = (beforeBaseline?, more = {}) =>
  startCaseRig(acme({ staffHosts: [VPN], ...more }), beforeBaseline, { fast: true });
const subjects = (rig) =>
  rig
    .alerted()
    .map(({ subject }) => subject)
    .sort();

test('a login at a staff host is a company login under any username, and other hosts stay unread', async () => {
  const rig = await startCaseRig(acme({ staffHosts: [VPN] }));
  const { data } = rig.vendor;
  data.addConsumer('example.com', atVpn('auser', { log_date: daysAgo(rig, 400) }));
  data.addConsumerCombolist('example.com', atVpn('CORP\\buser'));
  for (const host of ['shop.example.com', `guest.${VPN}`, 'example.com']) {
    data.addConsumer('example.com', { url: `https://${host}/` });
    data.addConsumerCombolist('example.com', { url: `https://${host}/` });
  }
  await rig.sweep();
  await rig.sweep();

  expect(rig.alerted()).toMatchObject([
    { kind: 'stealer', subject: 'auser', severity: 'critical', domain: 'example.com', organisation: 'acme' },
    { kind: 'combolist', subject: 'CORP\\buser', severity: 'high', details: { companyLogin: true } },
  ]);
  expect(rig.alerted()[0].reasons).toContain(`Login for ${VPN}, a staff host`);
  expect(filesHolding(rig, 'mailbox.example')).toEqual([]);
});

test("another host's rows are not stored even if the vendor sends them", async () => {
  const rig = await startHostRig();
  rig.vendor.onRequest(({ body }) => void delete body.subdomain);
  rig.vendor.data.addConsumerCombolist('example.com');
  rig.vendor.data.addConsumerCombolist('example.com', atVpn('auser'));
  await rig.sweep();
  expect(allFindings(rig).map(({ subject }) => subject)).toEqual(['auser']);
});

test('a host outside the watched domains is asked for under its own registrable domain', async () => {
  const rig = await startCaseRig(acme({ staffHosts: ['SSO.Example.NET'] }));
  rig.vendor.data.addConsumer('example.net', { url: 'https://sso.example.net/', username: 'auser' });
  await rig.sweep();
  expect(rig.alerted()).toMatchObject([
    { subject: 'auser', domain: 'example.com', details: { companyLogin: true } },
  ]);
});

test.each([{}, { ownSiteIsConsumer: true }, { lastLeaks: 'refused' }])(
  'a row that corporate leaks lists too is one finding and one alert, with the quirks %j',
  async (quirks) => {
    const rig = await startHostRig();
    Object.assign(rig.vendor.quirks, quirks);
    for (let round = 0; round < 4; round++) {
      rig.vendor.data.addStealer('example.com', atVpn(`user${round}@example.com`));
      rig.vendor.data.addCombolist('example.com', atVpn(`user${round}@example.com`));
      await rig.run(67 * MINUTE, 5 * MINUTE);
    }
    const ids = rig.alerted().map(({ id }) => id);
    expect([ids.length, allFindings(rig).length]).toEqual([8, 8]);
    expect(notesOf(rig).filter((key) => key.startsWith('distrust'))).toEqual([]);

    await rig.restart(acme());
    await rig.sweep();
    expect(rig.alerted().map(({ id }) => id)).toEqual(ids);
  },
);

test('a machine with an address at the domain and a bare name at the host is one alert', async () => {
  const rig = await startHostRig();
  await rig.run(HOUR, 10 * MINUTE);
  const { log_id, hostname } = rig.vendor.data.addStealer('example.com');
  rig.vendor.data.addConsumer('example.com', atVpn('auser', { log_id, hostname }));
  await rig.run(10 * MINUTE, SECOND);
  expect(rig.notices('chat', 'alert')).toMatchObject([{ groups: [{ count: 2 }] }]);
});

test('a host that is added later has a baseline of its own, and the domain goes on alerting', async () => {
  const rig = await startCaseRig(acme(), (data) => data.addHistory('example.com', { stealer: 30 }));
  const old = { log_date: daysAgo(rig, 300), indexedAt: rig.clock.now() - 300 * DAY };
  for (const name of ['a', 'b', 'c']) rig.vendor.data.addConsumer('example.com', atVpn(name, old));
  await rig.restart(acme({ staffHosts: [VPN] }));
  rig.vendor.data.addCombolist('example.com', atVpn('late@example.com', { log_date: old.log_date }));
  await rig.run(10 * MINUTE);
  await rig.sweep();

  expect(subjects(rig)).toEqual(['late@example.com']);
  expect(rig.notices('chat', 'baseline')).toHaveLength(2);
  expect(refang(rig.said().join())).toContain(`3 past findings for ${VPN}`);
  expect(
    rig
      .notices('chat', 'baseline')[1]
      .worst.map(({ findings }) => findings[0].subject)
      .sort(),
  ).toEqual(['a', 'b', 'c']);
});

test.each([
  ['a domain is added', { domains: ['example.com'] }, 'acme', { domains: ['example.org', 'example.com'] }],
  ['a domain is removed', { domains: ['example.com', 'example.org'] }, 'acme', { domains: ['example.com'] }],
  ['its key changes', { domains: ['example.com'] }, 'renamed', { domains: ['example.com'] }],
])("an organisation's host repeats no alert when %s", async (_, before, key, after) => {
  const rig = await startHostRig(undefined, before);
  const { data } = rig.vendor;
  const login = atVpn('b@example.org', { hostname: null, log_id: 5 });
  data.addConsumer('example.com', atVpn('auser', { hostname: null }));
  data.addConsumer('example.com', login);
  data.addStealer('example.org', login);
  await rig.sweep();
  await rig.restart({ organisations: { [key]: { staffHosts: [VPN], ...after } } });
  await rig.run(26 * HOUR, 2 * HOUR);
  expect(subjects(rig)).toEqual(['auser', 'b@example.org']);
});

test('a row in both lists is one finding although its username is no address', async () => {
  const rig = await startHostRig();
  rig.vendor.data.addCombolist('example.com', atVpn('example.com\\auser'));
  await rig.sweep();
  expect(allFindings(rig)).toHaveLength(1);
});

test("the domain's window tells of a new login at its host, whose own polls can then be rare", async () => {
  const rig = await startHostRig();
  await rig.run(10 * MINUTE);
  await rig.sweep();
  for (let index = 0; index < 40; index++) rig.vendor.data.addConsumer('example.com', atVpn(`user${index}`));
  checkNext(rig.context, { source: 'stealer', target: domainTarget('example.com') });
  await rig.run(MINUTE);

  expect(rig.alerted()).toHaveLength(40);
  // They are staff, so the window is not given up as crowded by customers.
  expect(planReport(rig.context).streams).toContainEqual(
    expect.objectContaining({ source: 'stealer', method: 'window', role: 'lead' }),
  );
});

test("a customer site is judged afresh once its addresses are said to be the organisation's own", async () => {
  const rig = await startHostRig((data) => {
    const old = { log_date: '2023-05-01', indexedAt: Date.parse('2023-05-01') };
    for (let index = 0; index < 1100; index++)
      data.addConsumer('example.com', atVpn(`u${index}@example.org`, old));
    data.addConsumer('example.com', atVpn('today@example.org'));
  });
  expect([notesOf(rig), allFindings(rig)]).toEqual([['customer-site'], []]);
  await rig.restart(acme({ staffHosts: [VPN], accountDomains: ['example.org'] }));
  await rig.run(5 * MINUTE);
  expect(subjects(rig)).toEqual(['today@example.org']);

  rig.vendor.data.addConsumer('example.com', atVpn('contractor@other.example'));
  await rig.run(26 * HOUR, 2 * HOUR);
  expect(subjects(rig)).toEqual(['contractor@other.example', 'today@example.org']);
});

test('an old-dated login is found in minutes although old rows were removed, and renumbering repeats nothing', async () => {
  let history = [];
  const rig = await startHostRig((data) => {
    const old = { log_date: '2024-03-01', indexedAt: Date.parse('2024-03-01') };
    history = Array.from({ length: 30 }, (_, index) =>
      data.addConsumer('example.com', atVpn(`old${index}`, old)),
    );
  });
  await rig.run(HOUR, 10 * MINUTE);
  rig.vendor.data.remove(...history.slice(0, 10));
  rig.vendor.data.addConsumer('example.com', atVpn('auser', { log_date: '2025-01-01' }));
  await rig.run(6 * MINUTE);
  expect(subjects(rig)).toEqual(['auser']);

  rig.vendor.data.renumberLogIds('example.com');
  await rig.run(2 * DAY, 2 * HOUR);
  rig.vendor.data.addConsumer('example.com', atVpn('buser'));
  await rig.run(6 * MINUTE);
  expect(subjects(rig)).toEqual(['auser', 'buser']);
});

test('a customer site gives one warning and no flood, and staff there are still reported', async () => {
  const addCustomers = (data, amount) => {
    for (let index = 0; index < amount; index++) data.addConsumer('example.com', { url: `https://${VPN}/` });
  };
  const rig = await startHostRig((data) => addCustomers(data, 2000), { accountDomains: ['example.org'] });
  addCustomers(rig.vendor.data, 50);
  for (const name of ['auser', 'b@example.org']) rig.vendor.data.addConsumer('example.com', atVpn(name));
  await rig.restart();
  await rig.run(2 * HOUR, 20 * MINUTE);
  await rig.poll(10 * MINUTE);

  expect(notesOf(rig)).toEqual(['customer-site']);
  expect(
    allFindings(rig)
      .map(({ subject }) => subject)
      .sort(),
  ).toEqual(['auser', 'b@example.org']);
  expect(subjects(rig)).toEqual(['auser', 'b@example.org']);
  expect(coverageOf(rig.context, ['example.com']).gaps[0].reason).toMatch(/customer site/);
});

test("outside the plan, hosts are said once, to their own organisation's channels, and the rest go on", async () => {
  const rig = withCases(
    await startFastRig({
      sources: onlySources('stealer', 'combolist'),
      ...acme({ staffHosts: [VPN, 'mail.example.com'] }),
      domains: ['example.org'],
      channels: {
        hook: { type: 'webhook' },
        other: { type: 'webhook', scope: { domains: ['example.org'] }, health: true },
      },
    }),
  );
  const refusal = { status: 403, body: JSON.stringify({ error: UPGRADE }) };
  rig.vendor.onRequest(({ path, body }) =>
    /consumer/.test(path) || body.breach_type === 'consumer' ? refusal : undefined,
  );
  await rig.run(26 * HOUR, 30 * MINUTE);
  rig.vendor.data.addStealer('example.com');
  expect(await rig.sweep()).toEqual([]);

  expect(rig.notices('hook', 'health').map(({ problem }) => problem.key)).toEqual(['off/staffHosts']);
  expect(rig.notices('other', 'health')).toEqual([]);
  expect(rig.alerted()).toHaveLength(1);
  expect(coverageOf(rig.context, ['example.com'])).toMatchObject({
    gaps: [],
    off: ['host-stealer', 'host-combolist'],
  });
});

test('a host that stops being served is a gap in coverage and a problem', async () => {
  const rig = await startHostRig();
  rig.vendor.onRequest(({ body }) => (body.subdomain || body.query === VPN ? { status: 500 } : undefined));
  await rig.run(4 * HOUR, 20 * MINUTE);
  expect(coverageOf(rig.context, ['example.com']).gaps.map(({ source }) => source)).toContain('host-stealer');
  expect(statusOf(rig.context, operator()).problems).toMatchObject([
    { key: 'stale', domains: ['example.com'] },
  ]);
});

test.each([
  { tiesReshuffle: true, limitCap: 20 },
  { windowSpellsDifferently: true, windowInWholeDays: 3 },
  { lastLeaks: 'always-empty' },
  { pastEnd: 'last-page' },
  { chargeEmptyReplies: true },
])(
  'each login at a host or of an address alerts exactly once amid duplicates and removals, with %j',
  async (quirks) => {
    const settings = {
      ...acme({ staffHosts: [VPN], addresses: [{ address: HOME, label: 'CFO' }] }),
      sources: onlySources('stealer'),
    };
    const rig = await startFastRig(settings, { quirks });
    const { data } = rig.vendor;
    const old = { log_date: '2024-03-01', indexedAt: Date.parse('2024-03-01') };
    const history = Array.from({ length: 45 }, (_, index) =>
      data.addConsumer('example.com', atVpn(`old${index}`, old)),
    );
    await rig.run(HOUR, 10 * MINUTE);

    const planted = [];
    for (let round = 0; round < 9; round++) {
      const dated = round % 2 === 0 ? {} : { log_date: '2025-06-01' };
      const row = data.addConsumer('example.com', atVpn(`user${round}`, dated));
      data.addConsumer('example.com', { ...row, url: `${row.url}/again` });
      const others = [
        data.addStealer('example.com', atVpn(`user${round}@example.com`, dated)),
        data.addStealer('example.net', { username: HOME, ...dated }),
      ];
      planted.push(...[row, ...others].map(({ username }) => username));
      data.remove(...history.splice(0, round % 3));
      await rig.run(3 * HOUR, HOUR);
    }
    await rig.run(DAY, 2 * HOUR);
    expect(subjects(rig)).toEqual(planted.sort());
    expect(rig.vendor.stats.quotaRefusals).toBe(0);
  },
);
