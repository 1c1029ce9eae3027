import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { publicAccount } from '../../src/accounts/account.ts';
import { closingWarning, followDecisions } from '../../src/accounts/marking.ts';
import { countAccounts, listAccounts } from '../../src/accounts/queries.ts';
import { exposureAt, exposureMoves, verifiedChanges } from '../../src/accounts/record.ts';
import { timelineOf } from '../../src/accounts/timeline.ts';
import { planErasure, wipeFiles } from '../../src/app/erase.ts';
import { personOf } from '../../src/base/text/match.ts';
import { DAY, HOUR } from '../../src/base/time.ts';
import { isReadyToClose } from '../../src/cases/case.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { getCase, lastCaseId } from '../../src/cases/table.ts';
import { undo } from '../../src/cases/undo.ts';
import { databasePath } from '../../src/db/database.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import { operator } from '../../src/targets/actor.ts';
import { SCHEMA_10 } from '../support/released.ts';
import { ANALYST, ANN, BOB, CYD, SITES, startAccountsRig } from './support.ts';

const { m365, vpn, xero, shop } = SITES;

function close(rig, caseId, status = 'resolved') {
  rig.decide(caseId, status);
  followDecisions(rig.context);
}

describe('with a directory', () => {
  test('history shows who works here and has not changed their password, the worst first', async () => {
    const rig = await startAccountsRig('entra', {
      history({ list }) {
        list(BOB, shop, 100);
        list('CORP\\sales+x@example.com', m365, 100);
        list(ANN, shop, 200);
        list(CYD, m365, 500);
        list('left@example.com', m365, 100);
        list('le**@example.com', shop, 100);
      },
    });
    expect(rig.account(CYD)).toMatchObject({ state: 'exposed', verifiedBy: null, checkedAt: null });
    await rig.after();

    expect(Object.entries(rig.states())).toEqual([
      [ANN, 'exposed high'],
      [expect.any(String), 'exposed medium'],
      [expect.any(String), 'exposed medium'],
      ['left@example.com', 'gone'],
      [CYD, 'changed'],
    ]);
    expect(rig.case(1)).toMatchObject({ exposed: 3, accountCount: 5, status: 'open' });
    expect(publicAccount(rig.account('Sales@example[.]com'))).toMatchObject({
      account: ANN,
      organisation: 'acme',
      lastLeakedAt: '2026-09-27T00:00:00Z',
      passwordChangedAt: '2025-12-01T09:00:00Z',
      checkedAt: expect.stringMatching(/^2027-01-05T10/),
      logins: [
        { site: 'login.microsoftonline.com', class: 'company', state: 'exposed' },
        { site: null, class: 'private', state: 'exposed' },
      ],
      cases: ['C-1'],
    });
    expect(rig.alerted()).toEqual([]);
  });

  test('a work login outlives the change, and then the infection is ready but stays open', async () => {
    const rig = await startAccountsRig('entra');
    rig.infect(ANN, [m365, xero]);
    await rig.after();
    rig.changePassword(ANN);
    await rig.after();
    expect(rig.account(ANN).logins.map(({ app, state }) => `${app} ${state}`)).toEqual([
      'Xero exposed',
      'Microsoft 365 changed',
    ]);
    const [change, ...others] = verifiedChanges(rig.context.db, ANALYST, {}, 0, Infinity);
    expect([Math.round((change.changedAt - change.alertedAt) / HOUR), others]).toEqual([1, []]);

    rig.mark([ANN], 'resolved', 1);
    expect(rig.states()).toEqual({ [ANN]: 'done' });
    expect([rig.case(1).status, isReadyToClose(rig.case(1))]).toEqual(['open', true]);
    expect(eventsOfCase(rig.context.db, 1).slice(-2)).toMatchObject([
      { actor: 'analyst-1', account: ANN },
      { note: expect.stringContaining('ready to close') },
    ]);
    expect(
      timelineOf(rig.context, ANALYST, rig.account(ANN))
        .map(({ type }) => type)
        .sort(),
    ).toEqual(['changed', 'checked', 'leaked', 'marked']);

    close(rig, 1);
    close(rig, 1, 'open');
    expect([rig.case(1).status, rig.states()]).toEqual(['open', { [ANN]: 'done' }]);
  });

  test('resolving what the directory contradicts warns, and leaves the account exposed', async () => {
    const rig = await startAccountsRig('entra');
    rig.list(ANN, m365);
    rig.list(BOB, shop);
    await rig.after();
    close(rig, 1);
    expect(rig.states()).toEqual({ [ANN]: 'exposed high', [BOB]: 'done' });
    expect(closingWarning(rig.context, ANALYST, 1)).toMatch(/password of ann@example.*com has not changed/);
    close(rig, 1, 'dismissed');
    expect([rig.exposed(), closingWarning(rig.context, ANALYST, 1)]).toEqual([0, null]);
  });

  test('a case resolves itself, and comes back when a disabled account is enabled with its old password', async () => {
    const rig = await startAccountsRig('entra');
    rig.list(ANN, m365);
    rig.list(BOB, shop);
    await rig.after();
    rig.changePassword(ANN);
    rig.user(BOB).enabled = false;
    await rig.after(DAY);
    expect(eventsOfCase(rig.context.db, 1).at(-1)).toMatchObject({
      type: 'resolved',
      note: 'No account is exposed any more: 1 disabled or gone, 1 with a changed password',
    });

    rig.user(BOB).enabled = true;
    await rig.after(DAY);
    expect(rig.states()).toEqual({ [ANN]: 'changed', [BOB]: 'exposed medium' });
    expect(rig.case(1)).toMatchObject({ status: 'open', exposed: 1 });
    expect(rig.said().at(-1)).toContain('enabled again');
  });

  test('a resolved case comes back with an enabled account that has a work login too, and outlasts an erasure', async () => {
    const rig = await startAccountsRig('entra');
    for (const url of [m365, xero]) rig.list(ANN, url);
    rig.list(BOB, shop);
    await rig.after();
    rig.user(ANN).enabled = false;
    await rig.after();
    close(rig, 1);
    rig.user(ANN).enabled = true;
    await rig.after(DAY);
    expect(rig.case(1)).toMatchObject({ status: 'open', exposed: 1 });
    await rig.cli('purge', '--subject', BOB, '--yes');
    expect(rig.case(1)).toMatchObject({ status: 'open', exposed: 1 });
  });

  test("erasing an infection's last open finding resolves neither it nor the rest of its machine", async () => {
    const rig = await startAccountsRig(null);
    rig.infect(ANN, [m365], 1, { log_id: 7, extraCredentials: [{ url: vpn, username: 'CORP\\svc' }] });
    rig.vendor.data.addStealer('example.com', { log_id: 7, username: BOB, url: shop });
    await rig.after();
    rig.mark([ANN], 'resolved');
    await rig.cli('purge', '--subject', BOB, '--yes');
    expect(rig.case(1)).toMatchObject({ status: 'open', count: 1, exposed: 1 });
  });

  test("a tagged address that is an account of its own is not cleared by the plain one's change", async () => {
    const admin = 'ann+admin@example.com';
    const rig = await startAccountsRig('entra', {
      history({ list, directory, clock }) {
        directory.addUser({
          login: admin,
          passwordChangedAt: clock.now() - 900 * DAY,
          createdAt: clock.now() - 2000 * DAY,
        });
        list(admin, m365, 500);
        list(ANN, m365, 500);
      },
    });
    await rig.after();
    expect(rig.states()).toEqual({ [admin]: 'exposed high', [ANN]: 'changed' });
  });

  test('a tagged account is found after the plain one has changed, is marked apart, and ends when it is deleted', async () => {
    const admin = 'ann+admin@example.com';
    const rig = await startAccountsRig('entra', { history: ({ list }) => list(ANN, m365, 500) });
    const passwordChangedAt = rig.clock.now() - 900 * DAY;
    const user = rig.directory.addUser({ login: admin, passwordChangedAt, createdAt: passwordChangedAt });
    await rig.after();
    const mend = rig.directory.onRequest(() => 'server-error');
    rig.list(admin, vpn, 500);
    await rig.after();
    mend();
    await rig.after();
    expect(rig.states()).toEqual({ [admin]: 'exposed high', [ANN]: 'changed' });

    rig.clock.advance(DAY);
    for (const name of [ANN, admin]) rig.list(name, xero);
    await rig.after();
    rig.mark([ANN], 'dismissed');
    expect(rig.account(admin).logins.find(({ app }) => app === 'Xero').state).toBe('exposed');
    expect(rig.account(ANN).logins.find(({ app }) => app === 'Xero').state).toBe('dismissed');

    rig.directory.users.splice(rig.directory.users.indexOf(user), 1);
    const calls = rig.directory.requests.length;
    await rig.after();
    expect(Object.keys(rig.states())).toEqual([ANN]);
    expect(rig.directory.requests.length - calls).toBeLessThan(20);
  });

  test('a guess is not cleared by the account that it resembles', async () => {
    const rig = await startAccountsRig('entra');
    rig.list(ANN, shop, 5);
    rig.list('ann+**@example.com', m365, 5);
    await rig.after();
    rig.changePassword(ANN);
    await rig.after(DAY);
    expect(rig.exposed()).toBe(1);
  });

  test('an alias that goes to a colleague takes its leaks along', async () => {
    const rig = await startAccountsRig('entra');
    rig.list(ANN, shop);
    rig.list('sales@example.com', m365);
    await rig.after();
    expect(rig.states()).toEqual({ [ANN]: 'exposed high' });
    [rig.user(ANN).aliases, rig.user(BOB).aliases] = [[], ['sales@example.com']];
    await rig.after();
    expect(rig.states()).toEqual({ [BOB]: 'exposed high', [ANN]: 'exposed medium' });
  });
});

describe('from marks alone', () => {
  test('two people tick different accounts, and a later leak is to do again', async () => {
    const rig = await startAccountsRig(null);
    for (const name of [ANN, BOB, CYD]) rig.list(name, shop);
    await rig.after();
    rig.mark([ANN], 'resolved', 1);
    rig.mark(['BOB+x@example.com'], 'dismissed', 1, operator('analyst-2'));
    expect(() => rig.mark([CYD, 'nobody@example.com'], 'resolved', 1)).toThrow(
      /no account nobody@example.*com in C-1/,
    );
    expect(rig.states({ caseId: 1 })).toEqual({ [CYD]: 'exposed medium', [ANN]: 'done', [BOB]: 'dismissed' });

    rig.list(ANN, vpn);
    await rig.after();
    expect(rig.states()).toMatchObject({ [ANN]: 'exposed high' });
    expect(rig.states({ caseId: 1 })).toMatchObject({ [ANN]: 'done' });
    rig.mark([ANN, CYD], 'resolved');
    expect([rig.exposed(), rig.case(1).status, rig.case(2).status]).toEqual([0, 'resolved', 'resolved']);
    rig.mark([CYD], 'open');
    expect([rig.exposed(), rig.case(1).status]).toEqual([1, 'open']);
  });

  test('undoing the closing of an acknowledged case exposes its accounts again', async () => {
    const rig = await startAccountsRig(null);
    rig.list(ANN, shop);
    await rig.after();
    close(rig, 1, 'acknowledged');
    const done = rig.decide(1, 'resolved');
    followDecisions(rig.context);
    expect(rig.exposed()).toBe(0);
    undo(rig.context, ANALYST, done);
    followDecisions(rig.context);
    expect(rig.exposed()).toBe(1);
  });

  test('the worker follows a decision on a case that is too large to follow at once', async () => {
    const rig = await startAccountsRig(null, {
      history({ list }) {
        for (let index = 0; index < 1001; index++)
          list(`user${index}@example.com`, index % 2 ? shop : vpn, 50 + (index % 7));
      },
    });
    const pages = [listAccounts(rig.context, ANALYST, {}, 600)];
    pages.push(listAccounts(rig.context, ANALYST, {}, 600, pages[0].next));
    expect(new Set(pages.flatMap(({ items }) => items.map(({ name }) => name))).size).toBe(1001);
    expect(Object.keys(rig.states({ caseId: 1 }))).toHaveLength(1001);
    expect(() => listAccounts(rig.context, ANALYST, {}, 10, 'x')).toThrow(/not a place/);

    close(rig, 1);
    await rig.app.monitor.checkAccounts();
    expect(countAccounts(rig.context, ANALYST, { states: ['done'] })).toMatchObject({
      bySeverity: { high: 501, medium: 500 },
    });
  });

  test('the people file joins aliases and shows changes, and a broken one changes nothing', async () => {
    const path = join(tmpdir(), `leakbell-people-${process.pid}.csv`);
    const write = (...rows) =>
      writeFileSync(path, ['email,proxyAddresses,status,password changed', ...rows].join('\n'));
    write(`${ANN},smtp:sales@example.com,active,2025-01-01`, `${BOB},,active,2025-01-01`);
    onTestFinished(() => rmSync(path));
    const rig = await startAccountsRig(null, {
      peopleFile: path,
      history({ list }) {
        list('sales@example.com', m365, 100);
        list(ANN, shop, 100);
        list(BOB, shop, 100);
      },
    });
    expect(rig.states()).toEqual({ [ANN]: 'exposed high', [BOB]: 'exposed medium' });
    writeFileSync(path, 'nothing of use');
    await rig.after();
    expect(rig.exposed()).toBe(2);
    write(`${ANN},smtp:sales@example.com,active,2026-12-01`, `${BOB},,disabled,2025-01-01`);
    await rig.after();
    expect(rig.states()).toEqual({ [ANN]: 'changed', [BOB]: 'gone' });
    expect([rig.account(ANN).verifiedBy, rig.case(1).status]).toEqual(['people-file', 'resolved']);

    const admin = 'ann+admin@example.com';
    write(`${ANN},,active,2026-12-01`, `${admin},,active,2025-01-01`);
    rig.list(admin, m365, 100);
    await rig.after();
    expect(rig.states()).toMatchObject({ [ANN]: 'changed', [admin]: 'exposed high' });
  });
});

describe('stored accounts', () => {
  test('an exposed account outlives the retention of its findings, and the record outlives both', async () => {
    const rig = await startAccountsRig(null, { retention: '30d' });
    const { db } = rig.context;
    rig.infect(ANN, [m365, xero]);
    rig.list(BOB, shop);
    await rig.after();
    const leakedBy = rig.clock.now() + 1;
    rig.clock.advance(HOUR);
    rig.mark([BOB], 'resolved');
    rig.clock.advance(40 * DAY);
    await rig.app.monitor.prune();
    expect(rig.states()).toEqual({ [ANN]: 'exposed critical' });
    expect(rig.account(ANN)).toMatchObject({ cases: [], logins: [{ class: 'company' }, { class: 'work' }] });

    expect(planErasure(rig.context, { subject: ANN }).extent).toMatchObject({ findings: 0, records: 2 });
    rig.mark([ANN], 'resolved');
    rig.clock.advance(40 * DAY);
    await rig.app.monitor.prune();
    expect(rig.states()).toEqual({});
    expect([0, leakedBy, rig.clock.now()].map((time) => exposureAt(db, ANALYST, {}, time).total)).toEqual([
      0, 2, 0,
    ]);
    expect(exposureMoves(db, ANALYST, {}, 0, Infinity)).toMatchObject({
      exposed: 2,
      ended: { done: 2, removed: 0 },
    });
  });

  test('erasing a person leaves none of their names, and no figure of the past changes', async () => {
    const rig = await startAccountsRig('entra');
    rig.list('sales@example.com', m365);
    rig.infect(BOB, [vpn], 1, { extraCredentials: [{ url: xero, username: ANN }] });
    rig.list(CYD, shop);
    await rig.after();
    rig.mark([ANN], 'resolved');
    rig.clock.advance(HOUR);
    await planErasure(rig.context, { subject: ANN }).carryOut();
    await wipeFiles(rig.context);

    expect(Object.keys(rig.states())).toEqual([BOB, CYD]);
    expect(readFileSync(databasePath(rig.context.db.dataDir), 'latin1')).not.toMatch(/(ann|sales)@example/);
    expect(exposureAt(rig.context.db, ANALYST, {}, rig.clock.now()).total).toBe(3);
  });

  test('accounts follow a renamed organisation, and no other client sees them', async () => {
    const rig = await startAccountsRig(null, {
      history: ({ list }) => list(ANN, 'https://crm.example.net/', 100),
    });
    const clientOf = (key) => ({ ...ANALYST, scope: [], organisations: [key] });
    await rig.restart({
      organisations: {
        apex: { ...rig.own, workApps: ['crm.example.net'] },
        birch: { domains: ['example.org'] },
      },
    });
    await rig.after();
    expect(rig.account(ANN)).toMatchObject({ organisation: 'apex', logins: [{ class: 'work' }] });
    expect([rig.exposed(clientOf('apex')), rig.exposed(clientOf('birch'))]).toEqual([1, 0]);
    expect(rig.states({ caseId: 1 }, clientOf('birch'))).toEqual({});
    expect(exposureAt(rig.context.db, clientOf('birch'), {}, Infinity).total).toBe(0);
    expect(() => rig.mark([ANN], 'resolved', undefined, clientOf('birch'))).toThrow(/no account/);
  });

  test("a release's data gains its accounts, with no alert and no figure for the time before", async () => {
    const rig = await SCHEMA_10.startRig();
    const { db } = rig.context;
    const { items } = listAccounts(rig.context, ANALYST, {}, 10_000);
    const open = newestFindings(db, { kinds: ['stealer'], statuses: ['open'] }, 10_000);
    expect(open.length).toBeGreaterThan(0);
    expect(items.map(({ name }) => name)).toEqual(
      expect.arrayContaining(open.map(({ subject }) => personOf(subject))),
    );
    expect(exposureAt(db, ANALYST, {}, SCHEMA_10.frozenAt - DAY)).toBeNull();
    expect(exposureAt(db, ANALYST, {}, Infinity).total).toBe(
      items.filter(({ state }) => state === 'exposed').length,
    );
    expect(exposureMoves(db, ANALYST, {}, 0, Infinity).exposed).toBe(0);
  });

  test.each([1, 2])('the counts agree with the accounts, whatever happens (seed %i)', async (seed) => {
    const { pick, between } = seededRandom(seed);
    const name = () =>
      pick([ANN, BOB, CYD, 'sales@example.com', 'CORP\\bob+x@example.com', 'left@example.com']);
    const site = () => pick([m365, vpn, xero, shop]);
    const status = () => pick(['resolved', 'dismissed', 'open']);
    const rig = await startAccountsRig('entra', {
      retention: '30d',
      history({ list }) {
        for (let row = 0; row < 8; row++) list(name(), site(), between(40, 800));
      },
    });
    const { db } = rig.context;
    const caseIds = () =>
      Array.from({ length: lastCaseId(db) }, (_, index) => index + 1).filter((id) => getCase(db, id));
    const steps = [
      () => rig.list(name(), site(), between(0, 5)),
      () => rig.list(name(), site(), between(0, 5)),
      () => rig.infect(name(), [site()], 1, { extraCredentials: [{ url: site(), username: name() }] }),
      () => rig.changePassword(pick([ANN, BOB, CYD])),
      () => Object.assign(rig.user(pick([ANN, BOB])), { enabled: pick([true, false]) }),
      () => caseIds().length > 0 && rig.decide(pick(caseIds()), status()),
      () => rig.account(ANN) && rig.mark([ANN], status()),
      () => planErasure(rig.context, { subject: name() }).carryOut(),
    ];
    const isExposed = (state) => state.startsWith('exposed');
    for (let step = 0; step < 30; step++) {
      await pick(steps)();
      await rig.after(2 * DAY);
      await rig.app.monitor.prune();
      const states = Object.values(rig.states());
      const { total, bySeverity } = countAccounts(rig.context, ANALYST, { states: ['exposed'] });
      expect([total, bySeverity.high]).toEqual([
        states.filter(isExposed).length,
        states.filter((one) => one === 'exposed high').length,
      ]);
      expect(countAccounts(rig.context, ANALYST, {}).total).toBe(states.length);
      expect(exposureAt(db, ANALYST, {}, Infinity)).toEqual({ total, bySeverity });
      for (const caseId of caseIds())
        expect(rig.case(caseId).exposed).toBe(Object.values(rig.states({ caseId })).filter(isExposed).length);
    }
  });
});
