import { getEventListeners, setMaxListeners } from 'node:events';
import { expect, test, vi } from 'vitest';
import { keepLeak, leaksOf } from '../../src/accounts/leaks.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { contain } from '../../src/directories/containment/contain.ts';
import { previewContainment } from '../../src/directories/containment/preview.ts';
import { outcomePhrase } from '../../src/directories/containment/wording.ts';
import { unlessAborted } from '../../src/directories/directory.ts';
import { ANALYST, ANN, BOB, CYD, SITES, startAccountsRig } from '../accounts/support.ts';
import { ALL_PRODUCTS, fail, startDirectoryRig, USER } from './support.ts';

const { m365, shop } = SITES;

test.each(ALL_PRODUCTS)(
  '%s: a change shows within an hour if it is serious, and else within a day',
  async (type) => {
    const rig = await startAccountsRig(type);
    rig.list(ANN, m365);
    rig.list(BOB, shop);
    await rig.after();
    for (const login of [ANN, BOB]) rig.changePassword(login);
    await rig.after(MINUTE);
    expect(rig.states()).toEqual({ [ANN]: 'changed', [BOB]: 'exposed medium' });
    await rig.after(21 * HOUR);
    expect(rig.exposed()).toBe(0);
  },
);

test.each(ALL_PRODUCTS)(
  '%s: an account that is renamed stays exposed until its password changes',
  async (type) => {
    const rig = await startAccountsRig(type);
    const renamed = 'robert@example.com';
    rig.list(BOB, m365);
    await rig.after();
    rig.user(BOB).login = renamed;
    for (let round = 0; round < 2; round++) {
      await rig.after();
      expect([rig.states(), rig.case(1).status]).toEqual([{ [renamed]: 'exposed high' }, 'open']);
    }
    rig.changePassword(renamed);
    await rig.after();
    expect(rig.states()).toEqual({ [renamed]: 'changed' });
  },
);

test("an account that is renamed into another organisation's domain is neither gone nor named", async () => {
  const rig = await startAccountsRig('entra', { domains: ['example.org'] });
  rig.list(BOB, m365);
  await rig.after();
  rig.user(BOB).login = 'robert@example.org';
  for (const wait of [HOUR, DAY]) await rig.after(wait);
  expect(rig.states()).toEqual({ [BOB]: 'exposed high' });
});

test('an alias stays with its account until another has it, and a deleted account is gone', async () => {
  const rig = await startAccountsRig('entra');
  rig.list('sales@example.com', m365);
  await rig.after();
  rig.user(ANN).aliases = [];
  await rig.after();
  expect(rig.states()).toEqual({ [ANN]: 'exposed high' });
  rig.user(BOB).aliases = ['sales@example.com'];
  await rig.after();
  expect(rig.states()).toEqual({ [BOB]: 'exposed high' });
  rig.directory.users.splice(0, 2);
  await rig.after();
  expect(Object.values(rig.states())).toEqual(['gone']);
});

test.each([
  ['at once', 0],
  ['later', 2],
])(
  "an address that goes to a newcomer %s leaves its leak to the former holder's password",
  async (_, rounds) => {
    const rig = await startAccountsRig('entra');
    rig.list(BOB, m365);
    await rig.after();
    rig.user(BOB).login = 'robert@example.com';
    for (let round = 0; round < rounds; round++) await rig.after();
    rig.directory.addUser({ login: BOB });
    rig.changePassword(BOB);
    for (const wait of [HOUR, 2 * DAY]) await rig.after(wait);
    expect([rig.exposed(), rig.case(1).status]).toEqual([1, 'open']);

    // The newcomer's own leak at the same site is news, and ends with the newcomer's password alone.
    rig.list(BOB, `${m365}common`);
    await rig.after();
    rig.changePassword('robert@example.com');
    await rig.after();
    expect([1, 2].map((id) => rig.case(id).status)).toEqual(['resolved', 'open']);
    rig.changePassword(BOB);
    await rig.after();
    expect(rig.exposed()).toBe(0);
  },
);

test.each([
  ['before', 0],
  ['after', 2],
])('an address that has passed to a newcomer is not contained, %s the next lookup', async (_, rounds) => {
  const rig = await startAccountsRig('entra', { acme: { contain: {} } });
  const containing = async (caseId) =>
    (await contain(rig.context, ANALYST, { caseId }, 'require-reset')).accounts;
  rig.infect(BOB, [m365]);
  await rig.after();
  rig.user(BOB).login = 'robert@example.com';
  rig.directory.addUser({ login: BOB });
  for (let round = 0; round < rounds; round++) await rig.after();
  expect(await containing(1)).toMatchObject([
    { state: 'refused', reason: 'the name has passed to another account since the leak' },
  ]);
  expect(rig.directory.changes).toEqual([]);

  await rig.after(3 * DAY);
  rig.infect(BOB, [m365]);
  await rig.after();
  expect(await containing(2)).toMatchObject([{ state: 'done', signInName: BOB }]);
});

/** Bob's account is deleted. After some lookups, his address goes to a newcomer, or to Cyd as an alias. */
test.each([
  ['entra', 'a newcomer', 0, 2],
  ['entra', 'a newcomer', 2, 0],
  ['entra', 'a colleague', 0, 2],
  ['entra', 'a colleague', 2, 2],
  ['active-directory', 'a colleague', 2, 0],
])(
  "%s: a leaver's address that goes to %s is contained only by name, with a caution (lookups before: %i, after: %i)",
  async (type, heir, before, after) => {
    const rig = await startAccountsRig(type, { acme: { contain: {} } });
    rig.infect(BOB, [m365]);
    await rig.after();
    const { users, addUser, changes } = rig.directory;
    users.splice(users.indexOf(rig.user(BOB)), 1);
    for (let round = 0; round < before; round++) await rig.after();
    if (heir === 'a newcomer') addUser({ login: BOB, createdAt: rig.clock.now() });
    else rig.user(CYD).aliases = [BOB];
    for (let round = 0; round < after; round++) await rig.after(8 * DAY);

    const reason = expect.stringContaining("may be somebody else's");
    const whole = await contain(rig.context, ANALYST, { caseId: 1 }, 'require-reset');
    expect([whole.accounts, changes]).toMatchObject([[{ state: 'refused', reason }], []]);
    const named = { caseId: 1, accounts: [BOB] };
    const { accounts } = await previewContainment(rig.context, ANALYST, named, 'require-reset');
    expect(outcomePhrase(accounts[0], 0)).toMatch(/^would be done: .*may be somebody else's/);
    await contain(rig.context, ANALYST, named, 'require-reset');
    expect(changes).toHaveLength(1);
  },
);

test("neither an account that is newer than its infection nor the heir to a leaver's alias is contained automatically", async () => {
  const rig = await startAccountsRig('entra', { acme: { contain: { auto: true } } });
  const alias = 'sales@example.com';
  rig.list(alias, m365);
  await rig.after();
  rig.directory.users.shift();
  await rig.after();
  rig.user(CYD).aliases = [alias];
  rig.user(BOB).createdAt = rig.clock.now() - DAY;
  for (const name of [BOB, alias]) rig.infect(name, [m365], 10);
  await rig.after();
  expect(rig.directory.changes).toEqual([]);
  for (const caseId of [2, 3])
    expect(eventsOfCase(rig.context.db, caseId).map(({ note }) => note)).toContainEqual(
      expect.stringContaining("may be somebody else's"),
    );
});

test("the heir to an address is contained for their own login on a machine, which ends nothing of the former holder's", async () => {
  const rig = await startAccountsRig('entra', { acme: { contain: { auto: true } } });
  rig.list(BOB, m365);
  await rig.after();
  rig.user(BOB).login = 'robert@example.com';
  rig.user(CYD).aliases = [BOB];
  rig.infect(BOB, [m365], 10, { extraCredentials: [{ url: m365, username: CYD }] });
  await rig.after();
  expect(rig.directory.changes).toMatchObject([{ login: CYD }]);
  const { accounts } = await contain(rig.context, ANALYST, { caseId: 2 }, 'require-reset');
  expect(accounts.map(({ state }) => state)).toEqual(['refused', 'done']);
});

test("a deleted account's change of password counts for its own leaks, and not for those of the heir to its address", async () => {
  const rig = await startAccountsRig('entra');
  rig.list(BOB, m365, 100);
  rig.list(BOB, SITES.xero, 100);
  rig.changePassword(BOB);
  await rig.after();
  rig.directory.users.splice(1, 1);
  await rig.after(DAY);
  Object.assign(rig.user(CYD), { aliases: [BOB], passwordChangedAt: null });
  await rig.after(8 * DAY);
  rig.list(CYD, shop, 50);
  await rig.after();
  expect(rig.account(CYD).logins.map(({ site, state }) => [site, state])).toEqual([
    ['login.xero.com', 'exposed'],
    [null, 'exposed'],
    ['login.microsoftonline.com', 'changed'],
  ]);
});

test("a disabled former holder is looked at again, whatever the state of the address's other logins", async () => {
  const rig = await startAccountsRig('entra');
  for (const url of [m365, SITES.xero]) rig.list(BOB, url);
  await rig.after();
  Object.assign(rig.user(BOB), { login: 'robert@example.com', enabled: false });
  rig.directory.addUser({ login: BOB });
  rig.changePassword(BOB);
  for (let round = 0; round < 2; round++) await rig.after();
  rig.mark([BOB], 'resolved');
  expect(rig.states()).toEqual({ [BOB]: 'done' });
  rig.user('robert@example.com').enabled = true;
  await rig.after(DAY);
  expect(rig.states()).toEqual({ [BOB]: 'exposed high' });
});

test('marking an address leaves the kept leak of its tagged account exposed', async () => {
  const rig = await startAccountsRig('entra');
  const tagged = 'bob+admin@example.com';
  rig.directory.addUser({ login: tagged, passwordChangedAt: rig.clock.now() - 400 * DAY });
  for (const login of [BOB, tagged]) rig.list(login, SITES.xero);
  rig.list(tagged, m365);
  await rig.after();
  const { context } = rig;
  for (const name of [BOB, tagged])
    for (const leak of leaksOf(context, { organisation: 'acme', name }))
      keepLeak(context.db, { organisation: 'acme', leak });
  rig.mark([BOB], 'dismissed');
  rig.mark([tagged], 'dismissed', 1);
  expect(rig.states()).toEqual({ [BOB]: 'dismissed', [tagged]: 'exposed high' });
});

test('the summary of history starts with the infection whose account is still exposed', async () => {
  const rig = await startAccountsRig('entra', {
    history({ infect }) {
      infect('left@example.com', [m365], 200);
      infect(ANN, [m365], 300);
    },
  });
  await rig.after(MINUTE);
  const [{ worst }] = rig.notices('chat', 'baseline');
  expect(worst.map(({ findings }) => findings[0].subject)).toEqual([ANN, 'left@example.com']);
});

test('many waits on one signal raise no warning, and leave no listener', async () => {
  const { signal } = new AbortController();
  setMaxListeners(10, signal);
  const warn = vi.spyOn(process, 'emitWarning');
  await Promise.all(Array.from({ length: 15 }, () => unlessAborted(Promise.resolve(), signal, 'late')));
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
  await vi.waitFor(() => expect(getEventListeners(signal, 'abort')).toEqual([]));
});

test('a backlog is looked up at five calls a second, the worst first, for a minute at a time', async () => {
  const rig = await startAccountsRig('entra', {
    history({ list }) {
      for (let index = 0; index < 200; index++)
        list(`user${index}@example.com`, index % 2 ? shop : m365, 100);
    },
  });
  const calls = [];
  rig.directory.onRequest(({ path }) => void (path.endsWith('/token') || calls.push(path)));
  const startedAt = rig.clock.now();
  await rig.app.monitor.checkAccounts();
  const seconds = (rig.clock.now() - startedAt) / SECOND;
  expect(seconds).toBeGreaterThanOrEqual(60);
  expect(seconds).toBeLessThan(63);
  expect(calls.length).toBeLessThanOrEqual(5 * seconds + 1);
  expect(new Set(Object.values(rig.states({ states: ['exposed'] })))).toEqual(new Set(['exposed medium']));

  await rig.app.monitor.checkAccounts();
  expect([rig.exposed(), rig.case(1).status]).toEqual([0, 'resolved']);
});

test.each(['throttle', { status: 500 }])(
  'a directory that fails (%o) changes no state, and its answer ages',
  async (fault) => {
    const rig = await startAccountsRig('entra');
    rig.list(ANN, m365);
    rig.list('left@example.com', m365);
    await rig.after();
    const before = [rig.account(ANN), rig.account('left@example.com')];
    rig.changePassword(ANN);
    const mend = fail(rig.directory, fault);
    await rig.after(8 * DAY);
    const calls = rig.directory.requests.length;
    await rig.app.monitor.checkAccounts();
    expect(rig.directory.requests).toHaveLength(calls);
    expect([rig.account(ANN), rig.account('left@example.com')]).toEqual(before);

    mend();
    await rig.after(10 * MINUTE);
    expect(rig.states()).toEqual({ [ANN]: 'changed', 'left@example.com': 'gone' });
  },
);

test.each(['entra', 'okta'])('%s: every admin of a dump is recognised in the end', async (type) => {
  const rig = await startAccountsRig(type);
  const passwordChangedAt = rig.clock.now() - 400 * DAY;
  const users = Array.from({ length: 70 }, (_, index) =>
    rig.directory.addUser({ login: `user${index}@example.com`, admin: index % 2 === 1, passwordChangedAt }),
  );
  for (const { login } of users) rig.list(login, shop);
  await rig.after();
  expect(users.map(({ login }) => rig.account(login).directory.admin)).toEqual(
    users.map(({ admin }) => admin),
  );
  expect(users.map(({ login }) => rig.account(login).severity)).toEqual(
    users.map(({ admin }) => (admin ? 'high' : 'medium')),
  );
  expect(rig.notices('chat', 'alert').flatMap(({ groups }) => groups)).toMatchObject([{ count: 70 }]);
});

test('an admin whom only the background finds is rated as one, once, and people hear of it unless it is history', async () => {
  const rig = await startAccountsRig('okta', {
    history(rig) {
      rig.user(BOB).admin = true;
      rig.list(BOB, shop, 30);
    },
  });
  rig.user(ANN).admin = true;
  const mend = rig.directory.onRequest(() => 'server-error');
  rig.list(ANN, m365);
  await rig.after();
  expect(rig.states()).toEqual({ [ANN]: 'exposed high', [BOB]: 'exposed medium' });

  mend();
  await rig.after();
  await rig.after(DAY);
  expect(rig.states()).toEqual({ [ANN]: 'exposed critical', [BOB]: 'exposed high' });
  expect([1, 2].map((id) => rig.case(id).severity)).toEqual(['high', 'critical']);
  const entries = rig.notices('chat', 'alert').flatMap(({ groups }) => groups);
  expect(entries).toMatchObject([
    { severity: 'high' },
    { severity: 'critical', count: 1, update: { was: 'high' } },
  ]);
  expect(entries[1].findings[0].reasons.slice(-2)).toEqual([
    'Directory: enabled, admin, has MFA',
    'Raised: a privileged account',
  ]);
  expect(rig.alerted()).toHaveLength(1);
});

test('a dump of over 100 accounts is contained as far as it has company logins', async () => {
  const rig = await startDirectoryRig('entra', { contain: true });
  const { data } = rig.vendor;
  for (let index = 0; index < 160; index++)
    data.addCombolist('example.com', { username: `user${index}@example.com`, url: shop });
  data.addCombolist('example.com', { username: USER, url: m365 });
  await rig.sweep();
  const [{ id }] = (await rig.cases()).filter(({ count }) => count > 100);
  expect((await rig.cli('contain', id, '--yes')).stdout).toContain('only those with a company login');
  expect(rig.changed()).toEqual([USER]);
});

test('`once` looks up what is due, history included', async () => {
  const rig = await startDirectoryRig(
    'entra',
    {},
    { api: { throttle: '0ms' } },
    (data) => data.addCombolist('example.com', { username: USER, log_date: '2020-02-02' }),
    { throttleMs: 0 },
  );
  rig.directory.users[0].enabled = false;
  await rig.cli('once', '--due');
  expect(await rig.cases('C-1')).toMatchObject({ status: 'resolved', exposed: 0 });
});
