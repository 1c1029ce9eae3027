import { expect, test } from 'vitest';
import { followDecisions } from '../../src/accounts/marking.ts';
import { createRater } from '../../src/accounts/rating.ts';
import { DAY } from '../../src/base/time.ts';
import { isReadyToClose } from '../../src/cases/case.ts';
import { ANN, BOB, CYD, SITES, startAccountsRig } from './support.ts';

const { m365, vpn, xero, shop } = SITES;
const CHANNELS = {
  hook: { type: 'webhook' },
  chat: { type: 'slack' },
  all: { type: 'slack', alerts: { minSeverity: 'low' } },
};

/** Lists a login a day later. Answers its severity, and whether people were told. */
async function relist(rig, username, url, daysOld = 0) {
  rig.clock.advance(DAY);
  const before = rig.said().length;
  rig.list(username, url, daysOld);
  await rig.after();
  return `${rig.last().severity} ${rig.said().length > before ? 'told' : 'quiet'}`;
}

test('a recycled row reaches only webhooks and channels that ask for low, opens no work and moves no date', async () => {
  const rig = await startAccountsRig('entra', {
    channels: CHANNELS,
    history: ({ list }) => list(ANN, m365, 100),
  });
  await rig.after();
  const [{ lastLeakedAt }, told] = [rig.account(ANN), rig.said('all').length];
  expect(await relist(rig, 'sales+x@example.com', m365)).toBe('low quiet');
  expect(rig.said('all')).toHaveLength(told + 1);
  expect(rig.case(2)).toMatchObject({ status: 'resolved', dueAt: null });
  expect(rig.account(ANN)).toMatchObject({ lastLeakedAt, cases: [1] });
});

test('a dead login is not news, unless it is the first at a host of our own', async () => {
  const rig = await startAccountsRig('entra');
  rig.user(BOB).enabled = false;
  expect(await relist(rig, BOB, m365)).toBe('low quiet');
  expect(await relist(rig, BOB, vpn)).toBe('high told');
  expect(rig.last().reasons[0]).toContain('passwords of its own');
  expect(await relist(rig, BOB, vpn)).toBe('low quiet');
  expect(await relist(rig, BOB, xero)).toBe('medium told');

  rig.user(BOB).enabled = true;
  await rig.after(DAY);
  expect(rig.case(1)).toMatchObject({ status: 'open', severity: 'high', exposed: 1 });
});

test('a resolved login whose password is unchanged is high, once', async () => {
  const rig = await startAccountsRig('entra');
  rig.infect(ANN, [shop, m365]);
  await rig.after();
  expect(await relist(rig, ANN, m365)).toBe('low quiet');
  rig.mark([ANN], 'resolved');
  expect(await relist(rig, ANN, m365)).toBe('high told');
  expect(rig.last().reasons[0]).toContain('unchanged');
  rig.mark([ANN], 'resolved');
  expect(await relist(rig, ANN, m365)).toBe('low quiet');
});

test('a row dated after the change is news once, and again after a new infection', async () => {
  const rig = await startAccountsRig('entra');
  rig.infect(ANN, [m365, xero]);
  rig.list(ANN, shop);
  await rig.after();
  rig.changePassword(ANN);
  expect(await relist(rig, ANN, m365, 5)).toBe('low quiet');
  expect(await relist(rig, ANN, shop)).toBe('low quiet');
  expect(await relist(rig, ANN, m365)).toBe('high told');
  expect(rig.last().reasons[0]).toContain('may be the new password');
  rig.changePassword(ANN);
  expect(await relist(rig, ANN, m365)).toBe('low quiet');

  rig.infect(ANN, [m365], 0);
  await rig.after();
  rig.changePassword(ANN);
  expect(await relist(rig, ANN, m365)).toBe('high told');
});

test('with no date known, a company or work login is news once after it was resolved', async () => {
  const rig = await startAccountsRig(null);
  for (const url of [m365, xero, shop]) rig.list(ANN, url);
  await rig.after();
  rig.decide(1, 'resolved');
  followDecisions(rig.context);
  expect(await relist(rig, ANN, xero, 5)).toBe('low quiet');
  expect(await relist(rig, ANN, shop)).toBe('low quiet');
  expect(await relist(rig, ANN, xero)).toBe('medium told');
  expect(await relist(rig, ANN, m365)).toBe('high told');
  expect(await relist(rig, ANN, m365)).toBe('low quiet');
});

test('a resolving that a clock dated ahead does not keep later rows quiet', async () => {
  const rig = await startAccountsRig(null);
  rig.list(ANN, m365);
  await rig.after();
  rig.clock.advance(300 * DAY);
  rig.mark([ANN], 'resolved');
  rig.clock.advance(-300 * DAY);
  expect(await relist(rig, ANN, m365)).toBe('high told');
});

test('repeats alone do not keep a company login quiet once its leak is pruned', async () => {
  const rig = await startAccountsRig(null, { retention: '30d' });
  rig.list(ANN, m365);
  await rig.after();
  rig.mark([ANN], 'resolved');
  rig.clock.advance(20 * DAY);
  expect(await relist(rig, ANN, m365, 25)).toBe('low quiet');
  rig.clock.advance(15 * DAY);
  await rig.app.monitor.prune();
  expect(await relist(rig, ANN, m365)).toBe('high told');
});

test.each([
  ['the directory was down', (rig) => rig.directory.onRequest(() => ({ status: 500 }))],
  [
    'the account was disabled',
    (rig) => {
      rig.user(ANN).enabled = false;
      return () => Object.assign(rig.user(ANN), { enabled: true });
    },
  ],
])('a row dated after the change becomes news, though %s as it arrived', async (_, begin) => {
  const rig = await startAccountsRig('entra');
  rig.list(ANN, m365);
  await rig.after();
  rig.changePassword(ANN);
  const end = begin(rig);
  await relist(rig, ANN, m365);
  expect(rig.case(2)).toMatchObject({ status: 'resolved', severity: 'low' });
  end();
  await rig.after(DAY);
  expect(rig.states()).toEqual({ [ANN]: 'exposed high' });
  expect(rig.case(2)).toMatchObject({ status: 'open', severity: 'high' });
  expect(rig.said().join()).toMatch(/(exposed|enabled) again/);
});

test('the first row at a host of our own waits for a person, whatever else its case holds', async () => {
  const rig = await startAccountsRig('entra');
  rig.list(ANN, vpn, 500);
  rig.list(BOB, m365);
  await rig.after();
  rig.changePassword(BOB);
  await rig.after();
  expect(rig.case(1)).toMatchObject({ status: 'open', exposed: 0 });
});

test('an infection is lowered only if it is old and all is changed, or if none of its accounts exists', async () => {
  const rig = await startAccountsRig('entra');
  async function rated(...infection) {
    rig.infect(...infection);
    await rig.after();
    return rig.last().severity;
  }
  rig.user(BOB).passwordChangedAt = rig.clock.now() - DAY;
  expect(await rated(ANN, [m365, shop], 1000)).toBe('medium');
  expect(await rated('test@example.com', [shop], 1)).toBe('medium');
  expect(await rated('test@example.com', [shop, vpn], 1)).toBe('critical');
  expect(await rated(ANN, [m365, xero], 1000)).toBe('critical');
  expect(await rated(ANN, [m365], 300)).toBe('critical');
  expect(await rated(BOB, [m365], 60)).toBe('critical');
  expect(await rated(ANN, [m365], 1000, { extraCredentials: [{ url: vpn, username: 'CORP\\svc' }] })).toBe(
    'critical',
  );
  rig.vendor.onRequest(({ path }) => (path.includes('by_id') ? { status: 500 } : undefined));
  expect(await rated(CYD, [m365], 1000)).toBe('critical');
});

test('an account that only the machine shows is looked up before the infection is rated', async () => {
  const rig = await startAccountsRig('entra');
  rig.infect(ANN, [m365], 1000, { extraCredentials: [{ url: m365, username: BOB }] });
  await rig.after();
  expect(rig.last().severity).toBe('medium');
});

test('an infection in history is lowered by the same rule, and so only on a plan that cannot read machines', async () => {
  const rig = await startAccountsRig('entra');
  rig.infect(ANN, [m365], 1000);
  await rig.after();
  const sighting = rig.last();
  const page = { sightings: [sighting], now: rig.clock.now(), peopleAt: () => undefined };
  const rated = (logins) =>
    createRater(rig.context, { ...page, loginsOnMachine: () => logins })(sighting, true);
  expect([rated(null).severity, rated([]).severity]).toEqual(['critical', 'medium']);
});

test('an infection is lowered when its machine is read late, and raised when its account is enabled', async () => {
  const rig = await startAccountsRig('entra');
  rig.user(ANN).enabled = false;
  const mend = rig.vendor.onRequest(({ path }) => (path.includes('by_id') ? { status: 500 } : undefined));
  rig.infect(ANN, [m365], 100);
  rig.infect(BOB, [m365, xero], 1000);
  await rig.after();
  const cases = () => [ANN, BOB].map((name) => rig.case(rig.account(name).cases[0]).severity);
  expect(cases()).toEqual(['critical', 'critical']);
  mend();
  await rig.after();
  expect(cases()).toEqual(['medium', 'critical']);

  rig.user(ANN).enabled = true;
  await rig.after(DAY);
  expect(cases()).toEqual(['critical', 'critical']);
  expect(rig.said().join()).toContain('enabled again');
});

test.each([
  ['account', (rig) => rig.mark([ANN], 'resolved', 1)],
  ['case', (rig) => rig.decide(1, 'resolved')],
])(
  'logins that a late read of the machine adds are to do, though the %s was resolved',
  async (_, resolve) => {
    const rig = await startAccountsRig(null);
    const mend = rig.vendor.onRequest(({ path }) => (path.includes('by_id') ? { status: 500 } : undefined));
    rig.infect(ANN, [m365, xero, vpn]);
    await rig.after();
    resolve(rig);
    expect(isReadyToClose(rig.case(1))).toBe(false);
    mend();
    await rig.after();
    const states = Object.fromEntries(rig.account(ANN).logins.map(({ site, state }) => [site, state]));
    expect(states).toEqual({
      'login.microsoftonline.com': 'done',
      'login.xero.com': 'exposed',
      'vpn.example.com': 'exposed',
    });
    expect(rig.case(1)).toMatchObject({ status: 'open', exposed: 1 });
    expect(rig.said().at(-1)).toContain('Xero');
  },
);

test('a second log of a machine names the case that is in progress, and no closed one', async () => {
  const rig = await startAccountsRig(null);
  async function log(username) {
    rig.infect(username, [m365], 0, { hostname: 'FIN-LAPTOP-07' });
    await rig.after(DAY);
    return rig.last().details.sameMachineAs;
  }
  expect([await log(ANN), await log(BOB)]).toEqual([undefined, 'C-1']);
  expect(rig.case(2).reasons.join()).toContain('same machine as C-1');
  for (const id of [1, 2]) rig.decide(id, 'resolved');
  expect(await log(ANN)).toBeUndefined();
});
