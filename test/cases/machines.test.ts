import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planErasure, wipeFiles } from '../../src/app/erase.ts';
import { removeFindings } from '../../src/app/retention.ts';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { databasePath } from '../../src/db/database.ts';
import { actionsOffered } from '../../src/directories/containment/preview.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { operator } from '../../src/targets/actor.ts';
import { AUTO, startDirectoryRig, USER } from '../directories/support.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { serve } from '../web/site.ts';
import { withCases } from './support.ts';

const ADMIN = 'CORP\\domainadmin';
const NOT_YET = 'not checked yet';
const CHANNELS = {
  hook: { type: 'webhook' },
  chat: { type: 'slack' },
  pager: { type: 'pagerduty', routingKey: 'a'.repeat(32), alerts: { minSeverity: 'critical' } },
};
const IGNORE_TESTS = { ignore: [{ subject: 'test-*' }] };

const atVpn = (username) => ({ url: 'https://vpn.example.com/login', username });
const staff = (amount) => Array.from({ length: amount }, (_, index) => `user${index}@example.com`);

/** Notes the ids of each call for machines, and fails the calls while `fault` is set. */
function watchCalls(rig) {
  const byId = { calls: [], fault: undefined };
  rig.vendor.onRequest(({ path, body }) => {
    if (!path.includes('by_id')) return undefined;
    byId.calls.push([body.query].flat());
    return byId.fault;
  });
  return byId;
}

async function start(settings = {}, vendorOptions = {}) {
  const rig = await startRig(
    { sources: onlySources('stealer'), channels: CHANNELS, ...settings },
    { quota: { daily: 100_000 }, ...vendorOptions },
  );
  await rig.sweep();
  return Object.assign(withCases(rig), {
    byId: watchCalls(rig),
    /** An old infection, which its one listed login would only make `high`. */
    infect: (others = [], fields = {}) =>
      rig.vendor.data.addInfection('example.com', {
        logins: 1,
        log_date: '2022-02-02',
        url: 'https://shop.example.net/',
        username: USER,
        extraCredentials: others.map(atVpn),
        ...fields,
      })[0],
    async sweepAfter(ms) {
      rig.clock.advance(ms);
      await rig.sweep();
    },
  });
}

/** The first infection has alerted without its machine, and the vendor works again. */
async function startUnread(others, settings = {}, fields = {}) {
  const rig = await start(settings);
  rig.byId.fault = 'server-error';
  rig.infect(others, fields);
  await rig.sweep();
  rig.byId.fault = undefined;
  return rig;
}

const usernamesOn = async (rig, id = 'C-1') => (await rig.cases(id)).accounts.map(({ username }) => username);

describe('a machine that could not be read', () => {
  test('says so, is read after a restart, and then raises its case and pages', async () => {
    const rig = await startUnread([ADMIN]);
    expect(rig.said().at(-1)).toContain(NOT_YET);
    expect(rig.alerted()).toMatchObject([{ severity: 'high', details: { machine: 'waiting' } }]);
    expect((await rig.cli('cases', 'C-1')).stdout).toContain(NOT_YET);
    expect(rig.paged()).toEqual([]);

    await rig.restart();
    await rig.sweepAfter(MINUTE);
    expect(await rig.cases('C-1')).toMatchObject({
      severity: 'critical',
      machine: 'read',
      reasons: ['Login for vpn.example.com, on a watched domain'],
    });
    expect(rig.said().at(-1)).toMatch(/Severity rose from high to critical.*domainadmin/);
    expect(rig.said().at(-1)).not.toContain(NOT_YET);
    expect(rig.paged()).toEqual(['trigger 1']);

    await rig.sweepAfter(DAY);
    expect(rig.alerted().map(({ subject }) => subject)).toEqual([USER, ADMIN]);
    expect(rig.byId.calls).toHaveLength(2);
  });

  test('reopens a case that was resolved in the meantime', async () => {
    const rig = await startUnread([ADMIN]);
    await rig.decide(1, 'resolved');
    await rig.sweepAfter(MINUTE);
    expect(await rig.cases('C-1')).toMatchObject({ status: 'open', severity: 'critical' });
  });

  test('raises its case for a company login without a username', async () => {
    const rig = await startUnread(['']);
    await rig.sweepAfter(MINUTE);
    expect(await rig.cases('C-1')).toMatchObject({
      severity: 'critical',
      reasons: ['The machine held company logins for vpn.example.com'],
    });
    expect(rig.paged()).toEqual(['trigger 1']);
  });

  test('alerts nobody again if it holds nothing more', async () => {
    const rig = await startUnread([]);
    const said = rig.said();
    await rig.sweepAfter(MINUTE);
    expect([rig.said(), rig.alerted().length]).toEqual([said, 1]);
    const { severity, machine, events } = await rig.cases('C-1');
    expect([severity, machine, events.at(-1).note]).toEqual([
      'high',
      'read',
      'The machine was checked, and adds no account to reset',
    ]);
  });

  test('is read after a poll that had too many, the newest first', async () => {
    const rig = await start();
    const ids = Array.from(
      { length: 17 },
      (_, day) => rig.infect([ADMIN], { log_date: `2022-02-${10 + day}` }).log_id,
    );
    await rig.sweep();
    expect(rig.byId.calls.map((call) => call.length)).toEqual([5, 5, 5, 2]);
    expect(rig.byId.calls.flat()).toEqual(ids.toReversed());
    expect((await rig.cases()).map(({ severity }) => severity)).toEqual(ids.map(() => 'critical'));
  });

  test('is read once there are credits again', async () => {
    const rig = await start({}, { quota: { daily: 50 } });
    rig.vendor.spend('daily', rig.vendor.remaining('daily') - 9);
    rig.infect([ADMIN]);
    await rig.sweep();
    expect(rig.byId.calls).toEqual([]);
    expect(rig.said().join()).toContain(NOT_YET);
    await rig.run(2 * DAY, HOUR);
    expect(await usernamesOn(rig)).toEqual([ADMIN, USER]);
  });

  test('is asked for less and less often in an outage, and is not given up', async () => {
    const rig = await startUnread([ADMIN]);
    rig.byId.fault = 'server-error';
    await rig.run(DAY, 20 * MINUTE);
    expect(rig.byId.calls.length).toBeLessThan(15);
    rig.byId.fault = undefined;
    await rig.sweepAfter(6 * HOUR);
    expect(await usernamesOn(rig)).toEqual([ADMIN, USER]);
  });

  test('is not held up by another whose record fails every call', async () => {
    const rig = await start();
    const broken = rig.infect([], { log_date: '2022-03-03' }).log_id;
    rig.infect([ADMIN]);
    rig.vendor.onRequest(({ path, body }) =>
      path.includes('by_id') && [body.query].flat().includes(broken) ? 'server-error' : undefined,
    );
    await rig.run(3 * HOUR, 10 * MINUTE);
    expect(rig.alerted().map(({ subject }) => subject)).toEqual([USER, USER, ADMIN]);
  });

  test('is given up if the vendor has no record of it', async () => {
    const rig = await start();
    rig.byId.fault = 'server-error';
    const row = rig.infect();
    await rig.sweep();
    rig.byId.fault = undefined;
    rig.vendor.data.remove(row);
    await rig.run(DAY, HOUR);
    expect([(await rig.cases('C-1')).machine, rig.byId.calls.length]).toEqual(['unavailable', 10]);
  });

  test('is not waited for on a plan that cannot read machines', async () => {
    const rig = await start({}, { tier: 'enterprise' });
    rig.infect([ADMIN]);
    await rig.run(3 * DAY, 3 * HOUR);
    expect(rig.byId.calls).toHaveLength(1);
    expect(rig.said().join()).toContain('Infostealer on');
    expect(rig.said().join()).not.toContain(NOT_YET);
    expect((await rig.cases('C-1')).machine).toBe('outside-plan');
  });

  test('has its accounts contained once it is read', async () => {
    const rig = await startDirectoryRig('entra', { contain: AUTO });
    const byId = watchCalls(rig);
    byId.fault = 'server-error';
    rig.infect(USER, 'admin@example.com');
    await rig.sweep();
    expect(rig.changed()).toEqual([USER]);
    byId.fault = undefined;
    rig.clock.advance(MINUTE);
    await rig.sweep();
    expect(rig.changed()).toEqual([USER, 'admin@example.com']);
    expect(rig.rated('admin@example.com').details.directory).toMatchObject({ admin: true });
  });

  test('does not bring back somebody who was erased in the meantime', async () => {
    const rig = await start();
    rig.byId.fault = 'server-error';
    const { log_id } = rig.infect([ADMIN], { ...atVpn('gone@example.com'), os_username: 'gone.user' });
    rig.vendor.data.addStealer('example.com', { log_id, log_date: '2022-02-02', username: USER });
    await rig.sweep();
    await planErasure(rig.context, { subject: 'gone@example.com' }).carryOut();
    rig.byId.fault = undefined;
    await rig.sweepAfter(MINUTE);
    expect((await usernamesOn(rig)).sort()).toEqual([ADMIN, USER]);
    expect((await rig.cli('findings', '--json')).stdout).not.toContain('gone');
  });
});

describe('an ignore rule', () => {
  const TESTER = { username: 'test-1@example.com' };

  async function expectAlertForAdmin(rig) {
    expect(rig.alerted()).toMatchObject([{ subject: ADMIN, severity: 'critical' }]);
    expect(rig.said().at(-1)).toContain('domainadmin');
    expect(rig.paged()).toEqual(['trigger 1']);
    expect((await rig.cases('--status', 'open')).map(({ severity }) => severity)).toEqual(['critical']);
  }

  test('does not cover another account on the machine', async () => {
    const rig = await start(IGNORE_TESTS);
    const { log_id } = rig.infect(['test-2', ADMIN], TESTER);
    await rig.sweep();
    await expectAlertForAdmin(rig);

    rig.vendor.data.addStealer('example.com', { log_id, username: 'test-3@example.com' });
    await rig.sweep();
    await expectAlertForAdmin(rig);
  });

  test('does not cover one on a machine that is read late', async () => {
    const rig = await startUnread([ADMIN], IGNORE_TESTS, TESTER);
    expect(rig.alerted()).toEqual([]);
    await rig.sweepAfter(MINUTE);
    await expectAlertForAdmin(rig);
  });

  test('keeps a machine quiet that has only ignored accounts, whenever it is read', async () => {
    const rig = await startUnread(['test-2'], IGNORE_TESTS, TESTER);
    rig.infect(['TEST-2'], TESTER);
    await rig.sweepAfter(MINUTE);
    expect(await rig.cases('C-1')).toMatchObject({ status: 'dismissed', machine: 'read' });
    expect(await rig.cases('C-2')).toMatchObject({ status: 'dismissed', machine: 'read' });
    expect([rig.alerted(), rig.paged()]).toEqual([[], []]);
  });
});

describe('a machine with many accounts', () => {
  test('has them all on its case, and a message gives their number', async () => {
    const rig = await start();
    rig.infect(staff(149));
    await rig.sweep();
    const site = await serve(rig);
    await site.signIn();
    const all = [USER, ...staff(149)];
    const named = (text) => all.filter((username) => text.includes(username.split('.com')[0]));

    expect(await usernamesOn(rig)).toEqual(all);
    expect((await site.api('/cases/C-1')).json.accounts).toHaveLength(150);
    expect(named((await rig.cli('cases', 'C-1')).stdout)).toEqual(all);
    expect(named(await site.text('/cases/C-1'))).toEqual(all);
    expect(await site.text('/cases?q=user148')).toContain('C-1');
    const said = JSON.parse(rig.said().at(-1)).text;
    expect(said.match(/^• /gm).length + Number(/and (\d+) more/.exec(said)[1])).toBe(150);
    expect(rig.alerted()[0].details.companyAccounts).toHaveLength(149);
    expect((await site.api('/findings')).json.items[0].details.companyAccounts).toHaveLength(149);
  });

  test('has an automatic action for each, and a person may contain them all', async () => {
    const rig = await startDirectoryRig('entra', { contain: { auto: true, perHour: 200 } });
    rig.infect(...staff(149), USER);
    await rig.sweep();
    expect([rig.outcomes().length, rig.changed()]).toEqual([150, [USER]]);
    expect(actionsOffered(rig.context, operator(), 1)).toContain('revoke-sessions');
  });

  test('costs bytes in proportion to them, in the webhook and in the findings', async () => {
    async function bytesFor(amount) {
      const rig = await start();
      const { log_id } = rig.infect();
      for (const username of staff(amount))
        rig.vendor.data.addStealer('example.com', { log_id, ...atVpn(username) });
      await rig.sweep();
      expect(rig.alerted()).toHaveLength(amount + 1);
      return [rig.said('hook').join().length, JSON.stringify(newestFindings(rig.context.db, {}, 999)).length];
    }
    const [few, many] = [await bytesFor(15), await bytesFor(150)];
    expect(many[0] / few[0]).toBeLessThan(11);
    expect(many[1] / few[1]).toBeLessThan(11);
  });
});

test("a machine's logins go with an erased person, and with their case", async () => {
  const rig = await start();
  rig.infect([ADMIN, 'CORP\\svc-backup']);
  await rig.sweep();
  const { db } = rig.context;
  const stored = async () => {
    await wipeFiles(rig.context);
    return readFileSync(databasePath(db.dataDir), 'latin1');
  };

  await planErasure(rig.context, { subject: ADMIN }).carryOut();
  expect(await stored()).not.toContain('domainadmin');
  expect(await stored()).toContain('svc-backup');
  db.write(() => removeFindings(rig.context, [1], 'erasure'));
  expect(await stored()).not.toContain('svc-backup');
});
