import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { removeFromCases } from '../../src/cases/changes.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { databasePath } from '../../src/db/database.ts';
import { actionErasures, actionsOf } from '../../src/directories/containment/action-table.ts';
import { contain } from '../../src/directories/containment/contain.ts';
import { actionsOffered, previewContainment } from '../../src/directories/containment/preview.ts';
import { domainEraser, subjectEraser } from '../../src/findings/eraser.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { operator } from '../../src/targets/actor.ts';
import { onlySources } from '../support/rig.ts';
import { ADMIN, fail, isChange, PRODUCTS, startDirectoryRig, USER } from './support.ts';

const ANALYST = operator('analyst-1');

async function infected(type, usernames = [USER], acme = { contain: {} }) {
  const rig = await startDirectoryRig(type, acme);
  rig.infect(...usernames);
  await rig.sweep();
  return Object.assign(rig, {
    act: (action, ref = {}) => contain(rig.context, ANALYST, { caseId: 1, ...ref }, action),
  });
}

function removeFirstCase({ context }) {
  const seqs = newestFindings(context.db, { caseId: 1 }, Number.MAX_SAFE_INTEGER).map(({ seq }) => seq);
  context.db.write(() => removeFromCases(context, seqs));
}

describe.each(PRODUCTS)('leakbell contain, with %s,', (type) => {
  it('shows first, and acts on --yes', async () => {
    const rig = await infected(type, [USER, 'sales@example.com', 'CORP\\jdoe', 'breakglass@example.com'], {
      contain: { except: 'breakglass*' },
    });
    rig.directory.addUser({ login: 'jdoe@example.com', samName: 'jdoe' });
    const preview = await rig.cli('contain', 'c-1');
    expect(preview).toMatchObject({ status: 0, stderr: '' });
    expect(preview.stdout).toMatch(/a.user@example\[.\]com +enabled, has MFA +would be done/);
    expect(preview.stdout).toMatch(/corp\\jdoe \(jdoe@example\[.\]com\) +a possible match is enabled/);
    expect(preview.stdout).toMatch(
      /refused: it is in contain.except.*does not end access tokens.*Add --yes/s,
    );
    expect([rig.changed(), rig.outcomes()]).toEqual([[], []]);

    const done = await rig.cli('contain', 'C-1', '--yes', '--as', 'analyst-1');
    expect(done.status).toBe(0);
    expect(done.stdout).toContain('does not end access tokens');
    expect(done.stdout).not.toMatch(/\bsafe/i);
    expect(rig.changed()).toEqual([USER, 'jdoe@example.com']);
    expect((await rig.history('C-1')).slice(2)).toEqual(Array(3).fill('contained by analyst-1'));
    expect((await rig.cases('C-1')).status).toBe('open');
    expect((await rig.cli('contain', 'C-1')).stdout).toMatch(/would be done · last done .* ago by analyst-1/);
  });

  it('requires a reset, and fails when the directory refuses that for an admin', async () => {
    const rig = await infected(type, [USER, ADMIN]);
    const { status, stdout, stderr } = await rig.cli('contain', 'C-1', '--action', 'require-reset', '--yes');
    expect([status, stderr]).toEqual([1, 'leakbell: The directory failed or refused for 1 account.\n']);
    expect(stdout).toMatch(
      /refused: .* role .*\((Authorization_RequestDenied|E0000006)\).*that may be the thief/s,
    );
    expect(rig.directory.changes).toMatchObject([{ action: 'require-reset', login: USER }]);
  });

  it.each([
    ['lost-reply', 'done'],
    ['reset', 'unknown'],
  ])('never sends a reset twice: after a %s it is %s', async (fault, state) => {
    const rig = await infected(type);
    fail(rig.directory, fault, isChange, 1);
    expect((await rig.act('require-reset')).accounts).toMatchObject([{ state }]);
    await rig.sweep();
    expect(rig.directory.requests.filter(isChange)).toHaveLength(1);
  });
});

it('a guest is left alone, and a synced account is not reset', async () => {
  const rig = await infected('entra', [USER, 'guest@example.com']);
  rig.directory.users[0].samName = 'auser';
  rig.directory.addUser({
    login: 'guest_example.com#EXT#@tenant.example',
    aliases: ['guest@example.com'],
    guest: true,
  });
  const { accounts } = await rig.act('require-reset');
  expect(accounts.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('Active Directory'),
    expect.stringContaining('a guest'),
  ]);
  expect(rig.directory.requests.filter(isChange)).toEqual([]);
  expect((await rig.cli('contain', 'C-1', '--action', 'require-reset', '--yes')).stderr).toContain(
    'No account was contained',
  );
});

it('a directory that is down is reported at once, and nothing is left to happen later', async () => {
  const rig = await infected('okta', [USER, ADMIN]);
  const recover = fail(rig.directory, 'server-error');
  const refused = { state: 'refused', reason: 'the directory is failing (HTTP 503)', hasFailed: true };
  expect((await rig.act('revoke-sessions')).accounts).toMatchObject([refused, refused]);
  recover();
  await rig.sweep();
  expect([rig.changed(), rig.outcomes().length]).toEqual([[], 2]);
});

it.each([
  ['after', 'done'],
  ['before', 'unknown: leakbell was stopped before the reply came'],
])(
  'the worker settles the reset of a command that died %s its call, and does no more',
  async (when, outcome) => {
    const rig = await infected('okta', [USER, ADMIN]);
    const client = rig.context.directories.get('acme');
    const { act } = client;
    client.act = async (...call) => {
      if (when === 'after') await act(...call);
      throw new Error('killed');
    };
    await expect(rig.act('require-reset')).rejects.toThrow('killed');
    await rig.restart();
    await rig.sweep();
    expect(rig.outcomes()).toEqual([`Require a new password for ${USER}: ${outcome}`]);
    expect((await rig.history('C-1')).at(-1)).toBe('contained by analyst-1');
    expect(rig.directory.requests.filter(isChange)).toHaveLength(when === 'after' ? 1 : 0);
  },
);

it('the worker does not send the reset of a command that died while throttled, and was run again', async () => {
  const rig = await infected('okta');
  fail(rig.directory, 'throttle', isChange, 1);
  const dying = { ...rig.context, clock: { ...rig.clock, sleep: () => Promise.reject(new Error('killed')) } };
  await expect(contain(dying, ANALYST, { caseId: 1 }, 'require-reset')).rejects.toThrow('killed');
  await rig.act('require-reset');
  await rig.sweep();
  expect(rig.changed()).toEqual([USER]);
  expect(rig.outcomes().at(-1)).toContain('refused: leakbell was stopped before it was sent');
});

it('role, scope and version are enforced, and of two like requests one acts', async () => {
  const rig = await infected('entra');
  const [viewer, outsider] = [
    { ...ANALYST, role: 'viewer' },
    { ...ANALYST, scope: ['example.org'], organisations: ['example.org'] },
  ];
  for (const command of [previewContainment, contain]) {
    await expect(command(rig.context, viewer, { caseId: 1 }, 'revoke-sessions')).rejects.toMatchObject({
      reason: 'forbidden',
    });
    await expect(command(rig.context, outsider, { caseId: 1 }, 'revoke-sessions')).rejects.toMatchObject({
      reason: 'unknown',
    });
  }
  expect(
    [ANALYST, viewer, outsider].map((actor) => actionsOffered(rig.context, actor, 1).length > 0),
  ).toEqual([true, false, false]);

  const { version } = await previewContainment(rig.context, ANALYST, { caseId: 1 }, 'revoke-sessions');
  // The virtual clock's sleep would not let the first request go on.
  const context = { ...rig.context, clock: { ...rig.clock, sleep: () => new Promise(setImmediate) } };
  const both = await Promise.allSettled(
    [1, 2].map(() => contain(context, ANALYST, { caseId: 1, version }, 'revoke-sessions')),
  );
  expect(both).toMatchObject([{ value: { version: version + 1 } }, { reason: { reason: 'stale' } }]);
  expect(rig.changed()).toEqual([USER]);
});

it('says why a case cannot be contained', async () => {
  const addresses = [{ address: 'cfo@home.example', label: 'CFO' }];
  const rig = await startDirectoryRig(
    'okta',
    { addresses },
    { sources: onlySources('combolist', 'lookalikes') },
  );
  const { data } = rig.vendor;
  for (const add of [
    () => data.addLookalike('example.com'),
    () => data.addCombolist('home.example', { username: 'cfo@home.example' }),
    () => Array.from({ length: 101 }, () => data.addCombolist('example.com')),
  ]) {
    add();
    await rig.sweep();
  }
  const why = async (...args) => (await rig.cli('contain', ...args, '--yes')).stderr;
  expect(await why('C-3')).toContain('is for reading only');
  await rig.reconfigure({ directory: undefined });
  expect(await why('C-3')).toContain('has no directory');
  await rig.reconfigure({ addresses, contain: true });
  expect(await why('C-1')).toContain('it is not about accounts');
  expect(await why('C-2')).toContain('it has no company account');
  expect(await why('C-3')).toContain('it has over 100 accounts');
  expect(await why('C-4')).toContain('There is no case C-4');
  expect(await why('C-3', '--action', 'disable')).toContain('revoke-sessions, require-reset');
  expect(rig.changed()).toEqual([]);
});

it("erasure finds a person's actions and events under each of their names, and nobody else's", async () => {
  const rig = await infected('entra', ['sales@example.com', 'jdoe', ADMIN]);
  await contain(rig.context, operator('analyst1@example.net'), { caseId: 1 }, 'revoke-sessions');
  const notesOf = (eraser) =>
    eventsOfCase(rig.context.db, 1)
      .filter(({ seq }) => actionErasures(rig.context.db, eraser).events.includes(seq))
      .map(({ note }) => note);
  expect(notesOf(subjectEraser([USER], []))).toEqual([`End sessions for sales@example.com (${USER}): done`]);
  expect(notesOf(subjectEraser(['jdoe'], []))).toEqual([expect.stringContaining('for jdoe:')]);
  expect(notesOf(domainEraser('example.com', []))).toHaveLength(2);

  for (const account of [USER, 'jdoe', 'analyst1@example.net'])
    for (const write of actionErasures(rig.context.db, subjectEraser([account], [])).writes) write();
  expect(
    actionsOf(rig.context.db, 1)
      .map(({ username, signInName, actor }) => `${username} ${signInName} ${actor}`)
      .sort(),
  ).toEqual(['[erased] null [erased]', `${ADMIN} ${ADMIN} [erased]`, 'sales@example.com null [erased]']);
  removeFirstCase(rig);
  expect(actionsOf(rig.context.db, 1)).toEqual([]);
});

it('containment stops when its case is erased after the preview', async () => {
  const rig = await infected('entra', [USER, ADMIN]);
  rig.directory.onRequest((request) => void (isChange(request) && removeFirstCase(rig)));
  await expect(rig.act('revoke-sessions')).rejects.toThrow('There is no case C-1.');
  expect(rig.directory.changes).toHaveLength(1);
  expect(actionsOf(rig.context.db, 1)).toEqual([]);
});

it('purge takes a person out of the actions, their events and the messages that wait', async () => {
  const channels = { chat: { type: 'slack', updates: true }, hook: { type: 'webhook', updates: true } };
  const rig = await startDirectoryRig('entra', { contain: { auto: true } }, { channels });
  rig.receiver.replyWith(() => 503);
  rig.infect(ADMIN, USER);
  await rig.sweep();
  expect((await rig.cli('purge', '--subject', USER, '--yes')).status).toBe(0);
  expect(rig.outcomes().sort()).toEqual([`End sessions for ${ADMIN}: done`, '[erased]']);
  expect(readFileSync(databasePath(rig.context.db.dataDir), 'latin1')).not.toContain('a.user');
});

it("cases shows what the directory said and what was done, without the directory's secret", async () => {
  const rig = await infected('okta', [USER], { contain: { auto: true } });
  const config = join(rig.folder, 'leakbell.yaml');
  writeFileSync(config, readFileSync(config, 'utf8').replace(rig.directory.settings.token, '${UNSET_TOKEN}'));
  expect((await rig.cli('cases', 'C-1')).stdout).toMatch(
    /enabled, has MFA, checked (just now|\S+ ago) +sessions ended/,
  );
  expect((await rig.cases('C-1')).accounts).toMatchObject([
    { directory: { mfa: true }, sessions: { state: 'done' } },
  ]);
  expect((await rig.cli('contain', 'C-1')).stderr).toContain('needs UNSET_TOKEN');
});

describe('check --live', () => {
  async function check(type, acme, ...missing) {
    const rig = await startDirectoryRig(
      type,
      acme,
      { sources: onlySources('combolist'), api: { throttle: '1ms' } },
      undefined,
      { throttleMs: 0 },
    );
    for (const permission of missing) rig.directory.granted.delete(permission);
    const { status, stdout } = await rig.cli('check', '--live');
    expect(rig.directory.requests.filter(isChange)).toEqual([]);
    const lines = stdout.split('\n').filter((line) => line.includes('acme directory'));
    return { status, stdout, lines: lines.map((line) => line.replace(/ +acme directory +/, ' ')) };
  }

  it.each([
    ['google', 'admin.directory.user.security', 'to end sessions'],
    ['active-directory', 'Write pwdLastSet', 'to require a new password'],
  ])('fails when %s lacks %s', async (type, permission, purpose) => {
    const { status, lines } = await check(type, { contain: {} }, permission);
    expect([status, lines.filter((line) => !line.startsWith('ok'))]).toEqual([
      1,
      [expect.stringContaining(`FAILED ${permission}, ${purpose}, is missing`)],
    ]);
  });

  it('names each permission that Entra ID lacks', async () => {
    const { status, stdout, lines } = await check(
      'entra',
      { contain: { auto: true } },
      'AuditLog.Read.All',
      'User.RevokeSessions.All',
    );
    expect(stdout).toContain(
      'Directories: acme (entra, ends sessions by itself for up to 5 accounts an hour)',
    );
    expect(status).toBe(1);
    expect(lines).toEqual([
      'ok signed in to Entra ID, and read one user',
      expect.stringMatching(/^off AuditLog.Read.All, to tell who is an admin, is missing/),
      expect.stringMatching(/^ok Domain.Read.All, to tell when a password was changed, is granted/),
      'FAILED User.RevokeSessions.All, to end sessions, is missing',
      expect.stringMatching(
        /^ok User-PasswordProfile.ReadWrite.All, .* is granted: .*role, which was not checked/,
      ),
    ]);
  });

  it('names the others too when users cannot be read', async () => {
    const { status, lines } = await check(
      'entra',
      { contain: {} },
      'User.Read.All',
      'User.RevokeSessions.All',
    );
    expect(status).toBe(1);
    expect(lines.filter((line) => line.startsWith('FAILED')).join()).toMatch(
      /User.Read.All.*User.RevokeSessions.All/,
    );
  });

  it('asks only for reading where that is all that is allowed', async () => {
    expect(await check('entra', {}, 'User.RevokeSessions.All')).toMatchObject({
      status: 0,
      lines: { length: 3 },
    });
  });

  it('does not claim to know what an Okta API token may do', async () => {
    const { status, lines } = await check('okta', { contain: {} });
    expect([status, lines[2]]).toEqual([
      0,
      expect.stringMatching(/^off okta.users.manage, to end sessions, could not be tested/),
    ]);
  });
});

it('named accounts are contained in a case of any size, and an unknown name changes nothing', async () => {
  const rig = await startDirectoryRig('entra', { contain: {} }, {}, (data) => {
    const log_date = '2020-02-02';
    for (const username of ['sales@example.com', 'a.user+shop@example.com', 'admin@example.com'])
      data.addCombolist('example.com', { username, log_date });
    for (let index = 0; index < 101; index++) data.addCombolist('example.com', { log_date });
  });
  const contain = (...names) =>
    rig.cli('contain', 'C-1', '--yes', ...names.flatMap((name) => ['--account', name]));
  expect((await contain()).stderr).toContain('--account');
  expect((await contain('admin@example.com', 'nobody@example.com')).stderr).toContain('no account nobody@');
  expect(rig.changed()).toEqual([]);
  expect((await contain('Sales@example.com', 'a.user@example.com')).status).toBe(0);
  expect(rig.changed()).toEqual(['a.user@example.com']);
});
