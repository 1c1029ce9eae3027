import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { organisationsWithActions } from '../../src/directories/containment/action-table.ts';
import { contain } from '../../src/directories/containment/contain.ts';
import { operator } from '../../src/targets/actor.ts';
import { HOURLY } from '../reports/support.ts';
import { VIRTUAL_START } from '../support/virtual-clock.ts';
import { ADMIN, AUTO, fail, isChange, PRODUCTS, startDirectoryRig, startStandIn, USER } from './support.ts';

const DONE = `End sessions for ${USER}: done`;

function addStaff(rig, amount, prefix = 'staff') {
  return Array.from(
    { length: amount },
    (_, index) => rig.directory.addUser({ login: `${prefix}${index}@example.com` }).login,
  );
}

describe.each(PRODUCTS)('with %s', (type) => {
  it('a new infection has its sessions ended, one alert says so, and the case stays open', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO });
    const before = rig.said().length;
    rig.infect();
    await rig.run(10 * MINUTE);

    expect(rig.directory.changes).toMatchObject([{ action: 'revoke-sessions', login: USER }]);
    const [alert, ...more] = rig.said().slice(before);
    expect(more).toEqual([]);
    expect(alert).toMatch(/a.user@example.com: vpn.example.com · sessions ended/);
    expect(alert).not.toMatch(/revoke sessions|\bsafe/i);
    expect(await rig.cases('C-1')).toMatchObject({
      status: 'open',
      events: [{ type: 'opened' }, { type: 'contained', actor: 'leakbell', note: DONE }, { type: 'alerted' }],
    });
  });

  it('an account is contained once for a case, under whatever name it comes again', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO });
    const { log_id, hostname } = rig.infect(USER, 'sales@example.com');
    await rig.sweep();
    await rig.restart();
    const [colleague] = addStaff(rig, 1);
    for (const username of ['A.User+shop@example.com', USER, colleague])
      rig.vendor.data.addStealer('example.com', { log_id, hostname, username });
    await rig.sweep();
    expect(rig.changed()).toEqual([USER, colleague]);
    expect(rig.outcomes()).toHaveLength(2);
    expect(JSON.parse(rig.said().at(-1)).text.match(/sessions ended/g)).toHaveLength(3);

    rig.infect();
    await rig.sweep();
    expect(rig.changed()).toEqual([USER, colleague, USER]);
  });

  it('what the rails leave alone is reported with the reason', async () => {
    const except = ['Breakglass-*', 'second'];
    const rig = await startDirectoryRig(
      type,
      { contain: { ...AUTO, except, perHour: 9 } },
      { ignore: [{ subject: 'svc@example.com' }] },
    );
    const { addUser } = rig.directory;
    addUser({ login: 'breakglass-1@example.com' });
    addUser({ login: 'breakglass-2@example.com', aliases: ['emergency@example.com'] });
    addUser({ login: 'second@example.com' });
    addUser({ login: 'jdoe@example.com', samName: 'jdoe' });
    for (const login of ['svc@example.com', 'customer@mailbox.example']) addUser({ login });
    for (const login of ['one@example.com', 'two@example.com'])
      addUser({ login, aliases: ['shared@example.com'] });
    const reasons = {
      'breakglass-1@example.com': 'it is in contain.except',
      'emergency@example.com': 'it is in contain.except',
      'second@example.com': 'it is in contain.except',
      jdoe: 'a bare name',
      'svc@example.com': 'an ignore rule covers it',
      'customer@mailbox.example': "no username at one of the organisation's domains",
      'shared@example.com': 'several accounts have that name',
      'nobody@example.com': 'no account of that name',
    };
    rig.infect(USER, ...Object.keys(reasons));
    await rig.sweep();

    expect(rig.changed()).toEqual([USER]);
    for (const [name, reason] of Object.entries(reasons))
      expect(rig.outcomes().find((note) => note.includes(`for ${name}`))).toMatch(
        new RegExp(`: refused: .*${reason}`),
      );
    expect(rig.said().at(-1)).toMatch(
      /ended for 1 of 9 accounts, 8 left to you.*sessions not ended.*revoke sessions/,
    );
    expect(JSON.stringify(rig.directory.requests.map(({ path, query }) => path + query))).not.toContain(
      'mailbox',
    );
  });

  it('a lost reply is checked against the directory, or tried again as the same action', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO });
    fail(rig.directory, 'lost-reply', isChange, 1);
    rig.infect();
    await rig.sweep();
    expect(rig.outcomes()).toEqual([DONE]);
    expect(rig.changed()).toEqual(type === 'entra' ? [USER] : [USER, USER]);
  });

  it('an outcome that nothing confirms is unknown after five calls, ever further apart', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO }, { sources: HOURLY });
    fail(rig.directory, 'reset', isChange);
    rig.infect();
    await rig.sweep();
    await rig.run(18 * MINUTE, 2 * MINUTE);
    expect(rig.outcomes()).toEqual([]);
    await rig.run(15 * MINUTE, 3 * MINUTE);
    expect(rig.directory.requests.filter(isChange)).toHaveLength(5);
    expect(rig.outcomes()).toEqual([`End sessions for ${USER}: unknown: the connection was cut off`]);
    expect(rig.said().join()).toContain('unknown: the connection was cut off');
  });

  it('a call that keeps failing holds up no other account, is a problem, and works in the end', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO }, { sources: HOURLY });
    const { id } = rig.directory.users[0];
    const recover = fail(rig.directory, 'server-error', (one) => isChange(one) && one.path.includes(id));
    const [colleague] = addStaff(rig, 1);
    rig.infect(USER, colleague);
    await rig.sweep();
    expect(rig.changed()).toEqual([colleague]);
    await rig.run(14 * MINUTE, 2 * MINUTE);
    expect(rig.problems()).toEqual(['started contain/acme']);
    recover();
    await rig.run(15 * MINUTE, 3 * MINUTE);
    expect(rig.changed()).toEqual([colleague, USER]);
    expect(rig.problems()).toEqual(['started contain/acme', 'ended contain/acme']);
  });

  it('a refusal for somebody who is no admin is a problem until sessions are next ended', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO });
    fail(rig.directory, { status: 403 }, isChange, 1);
    rig.infect();
    await rig.sweep();
    await rig.run(3 * MINUTE);
    expect(rig.problems()).toEqual(['started contain/acme']);
    await contain(rig.context, operator('analyst-1'), { caseId: 1 }, 'revoke-sessions');
    await rig.run(2 * MINUTE);
    expect(rig.problems()).toEqual(['started contain/acme', 'ended contain/acme']);
  });

  it('a call that could not connect was not sent', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO });
    const client = rig.context.directories.get('acme');
    await client.anyAccount(AbortSignal.timeout(5000));
    await rig.directory.close();
    const call = () => client.act('revoke-sessions', rig.directory.users[0].id).catch((error) => error);
    // The first may still meet the connection that was kept open.
    await call();
    expect(await call()).toMatchObject({
      kind: 'busy',
      message: expect.stringContaining('connection was refused'),
    });
  });

  it('throttling is waited out, and a refusal is reported and not tried again', async () => {
    const rig = await startDirectoryRig(type, { contain: AUTO });
    const { id } = rig.directory.users[1];
    fail(rig.directory, 'throttle', isChange, 2);
    fail(rig.directory, { status: 403 }, (request) => isChange(request) && request.path.includes(id));
    rig.infect(USER, ADMIN);
    await rig.sweep();
    await rig.app.monitor.checkAccounts();
    const { length } = rig.directory.requests;
    await rig.run(10 * MINUTE);
    expect(rig.changed()).toEqual([USER]);
    expect(rig.outcomes()).toEqual([
      DONE,
      expect.stringMatching(/admin@example.com: refused: .*(User.RevokeSessions.All|okta.users.manage)/),
    ]);
    expect(rig.directory.requests).toHaveLength(length);
    expect(rig.directory.requests.filter(isChange)).toHaveLength(4);
    expect(rig.problems()).toEqual([]);
  });
});

it('ending sessions in Okta also forgets the devices that may skip MFA', async () => {
  const rig = await startDirectoryRig('okta', { contain: AUTO });
  rig.infect();
  await rig.sweep();
  expect(rig.directory.users.map(({ hasRememberedDevices }) => hasRememberedDevices)).toEqual([false, true]);
});

it('a missing permission to end sessions is a problem until it is granted, though reads work', async () => {
  const rig = await startDirectoryRig('entra', { contain: AUTO });
  rig.directory.granted.delete('User.RevokeSessions.All');
  rig.infect(ADMIN);
  await rig.sweep();
  await rig.run(3 * MINUTE);
  expect(rig.problems()).toEqual(['started contain/acme']);
  rig.directory.granted.add('User.RevokeSessions.All');
  rig.clock.advance(HOUR);
  await rig.sweep();
  expect(rig.problems()).toEqual(['started contain/acme', 'ended contain/acme']);
});

describe('nothing is done', () => {
  it('unless auto is on, nor for what was found before it was, even when that case grows', async () => {
    const rig = await startDirectoryRig('entra', { contain: {} });
    const { log_id, hostname } = rig.infect();
    await rig.sweep();
    await rig.reconfigure({ contain: AUTO });
    rig.vendor.data.addStealer('example.com', { log_id, hostname, username: ADMIN });
    await rig.sweep();
    expect((await rig.cases()).map(({ count }) => count)).toEqual([2]);
    expect(rig.changed()).toEqual([]);
  });

  it('for history, an ignored finding, a combolist, or an infection until it is critical', async () => {
    const old = { username: USER, log_date: utcDay(VIRTUAL_START - 90 * DAY) };
    const rig = await startDirectoryRig(
      'entra',
      { contain: AUTO },
      { ignore: [{ subject: ADMIN }] },
      (data) =>
        data.addStealer('example.com', {
          ...old,
          url: 'https://vpn.example.com/',
          indexedAt: Date.parse(old.log_date),
        }),
    );
    rig.infect(ADMIN);
    rig.vendor.data.addCombolist('example.com', { username: USER, url: 'https://vpn.example.com/' });
    const { log_id, hostname } = rig.vendor.data.addStealer('example.com', old);
    await rig.sweep();
    expect(await rig.cases()).toHaveLength(4);
    expect(rig.changed()).toEqual([]);

    rig.vendor.data.addStealer('example.com', { ...old, log_id, hostname, url: 'https://sso.example.com/' });
    await rig.sweep();
    expect(rig.changed()).toEqual([USER]);
  });

  it("for the sandbox's data, by leakbell or by hand", async () => {
    const rig = await startDirectoryRig('entra', { contain: AUTO });
    await rig.restart({ api: { url: `${rig.vendor.url}/sandbox` } });
    await rig.sweep();
    const infection = (await rig.cases()).find(
      ({ kind, severity, history }) => kind === 'stealer' && severity === 'critical' && !history,
    );
    expect((await rig.cli('contain', infection.id, '--yes')).stderr).toContain('made-up data');
    expect(rig.directory.requests).toEqual([]);
  });

  it("in another organisation's directory, or to its people in a directory that they share", async () => {
    const rig = await startDirectoryRig('entra');
    const other = await startStandIn('okta');
    const theirs = ['boss@example.org', 'boss@eu.example.com'];
    for (const login of theirs) for (const directory of [rig.directory, other]) directory.addUser({ login });
    await rig.reconfigure(
      { contain: AUTO },
      { globex: { domains: ['example.org', 'eu.example.com'], directory: other.settings, contain: AUTO } },
    );
    await rig.sweep();
    rig.infect(USER, ...theirs);
    await rig.sweep();
    expect(rig.outcomes()).toEqual([expect.stringContaining(USER)]);
    expect([rig.changed(), other.requests]).toEqual([[USER], []]);
  });
});

it('past the limit it stops, tells people once, and does not come back to the rest', async () => {
  const rig = await startDirectoryRig('okta', { contain: AUTO });
  const staff = addStaff(rig, 9);
  rig.infect(...staff.slice(0, 7));
  await rig.sweep();
  expect(rig.said().join()).toMatch(/ended for 5 of 7 accounts, 2 left to you/);
  expect((await rig.cli('cases', 'C-1')).stdout).toContain('the limit of 5 accounts an hour was reached');
  await rig.restart();
  rig.infect(staff[7]);
  await rig.sweep();
  expect(rig.changed()).toEqual(staff.slice(0, 5));
  expect(rig.problems()).toEqual(['note contain-limit/acme']);

  rig.clock.advance(HOUR);
  rig.infect(staff[8]);
  await rig.sweep();
  expect(rig.changed()).toEqual([...staff.slice(0, 5), staff[8]]);
});

it('a flood of names that match nobody makes a bounded number of calls', async () => {
  const rig = await startDirectoryRig('okta', { contain: AUTO }, { channels: { hook: { type: 'webhook' } } });
  for (let index = 0; index < 300; index++) rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  expect(rig.directory.requests.length).toBeLessThanOrEqual(2 * (50 + 105));
  expect(organisationsWithActions(rig.context.db)).toEqual([]);
  expect(rig.outcomes(300)[0]).toContain('the limit of 105 lookups an hour');
});

it('an alert does not wait for a call that hangs, and an update follows it', async () => {
  const rig = await startDirectoryRig('entra', { contain: AUTO });
  const client = rig.context.directories.get('acme');
  const { act } = client;
  const alerted = new Promise((resolve) =>
    rig.receiver.replyWith(({ path }) => (path === '/chat' && resolve(null)) || 200),
  );
  client.act = (...call) => alerted.then(() => act(...call));
  rig.infect();
  await rig.sweep();
  expect(rig.said().slice(-2)).toEqual([
    expect.stringContaining('sessions not ended yet'),
    expect.stringMatching(/containment: .*: done/),
  ]);
});

describe('while the directory is down', () => {
  async function infectedInOutage(settings = {}) {
    const rig = await startDirectoryRig('entra', { contain: AUTO }, settings);
    const recover = fail(rig.directory, 'server-error', ({ path }) => path.startsWith('/v1.0'));
    rig.infect();
    await rig.sweep();
    return Object.assign(rig, { recover });
  }

  it('the alert goes out, and those who had it get an update once the sessions have ended', async () => {
    const channels = {
      chat: { type: 'slack' },
      posts: { type: 'slack', alerts: { kinds: ['post'] } },
      hook: { type: 'webhook', updates: true },
    };
    const rig = await infectedInOutage({ channels });
    expect(rig.said().at(-1)).toMatch(/Not checked in the directory.*sessions not ended yet/);
    rig.recover();
    await rig.restart();
    await rig.run(2 * MINUTE);
    expect(rig.changed()).toEqual([USER]);
    expect(rig.said().at(-1)).toMatch(
      /containment: End sessions for a.user@example.com: done.*does not end access tokens/,
    );
    expect(rig.notices('posts', 'updates')).toEqual([]);
    expect(rig.notices('hook', 'case').map(({ event }) => event.note)).toEqual([DONE]);

    await rig.decide(1, 'acknowledged');
    await rig.run(MINUTE);
    expect(rig.notices('chat', 'updates')).toHaveLength(1);
  });

  it('it is given up after an hour', async () => {
    const rig = await infectedInOutage();
    rig.clock.advance(HOUR);
    await rig.sweep();
    expect(rig.outcomes()).toEqual([
      `End sessions for ${USER}: refused: the directory is failing (HTTP 503)`,
    ]);
  });

  it.each([
    ['containment has been switched off', (rig) => rig.reconfigure({ contain: {} })],
    ['containment has been switched off', (rig) => rig.reconfigure({ directory: undefined })],
    ['it is in contain.except', (rig) => rig.reconfigure({ contain: { ...AUTO, except: USER } })],
    ['the case was closed first', (rig) => rig.decide(1, 'dismissed')],
  ])('what waits is dropped when %s', async (reason, change) => {
    const rig = await infectedInOutage();
    await change(rig);
    rig.recover();
    await rig.sweep();
    expect([rig.changed(), rig.outcomes()]).toEqual([[], [`End sessions for ${USER}: refused: ${reason}`]]);
  });

  it('a person who gets there first is not followed by leakbell', async () => {
    const rig = await infectedInOutage();
    rig.recover();
    await contain(rig.context, operator('analyst-1'), { caseId: 1 }, 'revoke-sessions');
    await rig.sweep();
    expect([rig.changed(), rig.outcomes()]).toEqual([[USER], [DONE]]);
  });
});
