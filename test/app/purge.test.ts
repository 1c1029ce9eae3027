import { rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { saveAnswers } from '../../src/accounts/answers.ts';
import { itemBacklogs } from '../../src/alerts/outbox/items.ts';
import { undeliveredMessages } from '../../src/alerts/outbox/messages.ts';
import { planErasure } from '../../src/app/erase.ts';
import { DAY, HOUR } from '../../src/base/time.ts';
import { triageHistory } from '../../src/cases/marks.ts';
import { countedTallies, sumTallies } from '../../src/findings/totals.ts';
import { takeCue } from '../../src/polling/cues.ts';
import { queueAllDigests } from '../../src/reports/digest/digests.ts';
import { ANN, SITES, startAccountsRig } from '../accounts/support.ts';
import { allFindings, filesHolding, PAGER, plant, watchingRig } from '../findings/stored.ts';
import { startRig } from '../support/rig.ts';

const PERSON = 'gone.user@example.com';
const PAGES = 'https://leakbell.example.net';
const CHANNELS = { hook: { type: 'webhook' }, chat: { type: 'slack', digest: true }, pager: PAGER };
const ANSWERS = { 'people-file': { at: 0, hasLeft: false, changedAt: null } };
const purgePerson = (rig) => rig.cli('purge', '--subject', ' Gone.User@example[.]com', '--yes');
const subjectsOf = (findings) => findings.map(({ subject }) => subject).sort();
const alertedGroups = (rig) => rig.notices('chat', 'alert').flatMap(({ groups }) => groups);

async function recover(rig) {
  const before = rig.receiver.requests.length;
  rig.receiver.replyWith(200);
  await rig.run(HOUR, HOUR / 4);
  return rig.receiver.requests
    .slice(before)
    .map(({ body }) => body.toLowerCase())
    .join('\n');
}

describe('purging a person', () => {
  test('only shows what would go without --yes', async () => {
    const rig = await watchingRig();
    plant(rig, { subject: PERSON }, { subject: PERSON.toUpperCase() }, {});
    const { status, stdout } = await rig.cli('purge', '--subject', PERSON);
    expect(status).toBe(0);
    expect(stdout).toMatch(/2 findings[\s\S]*Add --yes[\s\S]*Backups.*leakbell\.db\.schema-N\.bak/);
    expect(allFindings(rig)).toHaveLength(3);
  });

  test('leaves no byte of them while a worker runs, and everybody else is still alerted', async () => {
    const rig = await watchingRig({ channels: CHANNELS });
    const { data } = rig.vendor;
    rig.receiver.replyWith({ status: 500, body: `cannot index ${PERSON}` });
    const machine = { hostname: 'GONE-LAPTOP', os_username: 'goneuser', ip: '203.0.113.201' };
    const [shared] = data.addInfection('example.com', {
      logins: 2,
      url: 'https://vpn.example.com/',
      ...machine,
    });
    shared.username = PERSON.toUpperCase();
    data.addCombolist('example.com', { username: PERSON });
    data.addCombolist('example.com', {
      username: 'b.user@example.com',
      url: 'https://app.example/gone.user',
    });
    data.addBreachAccount('example.com', { email: 'Gone.User@Example.com' });
    await rig.sweep();
    queueAllDigests(rig.context);
    const others = allFindings(rig).filter(({ subject }) => subject.toLowerCase() !== PERSON);
    const colleague = others.find(({ kind }) => kind === 'stealer');
    await rig.cli('ack', allFindings(rig, { account: PERSON })[0].id, '--note', 'on sick leave');
    for (const note of [`Shares a desk with ${PERSON}`, 'Reimaged gone-laptop', 'Ticket 4711'])
      await rig.cli('ack', colleague.id, '--note', note);
    const secrets = ['gone.user', 'on sick leave', ...Object.values(machine)];
    for (const secret of secrets) expect(filesHolding(rig, secret), secret).not.toEqual([]);
    const tried = rig.attempts.filter(({ notice }) => notice.type === 'findings').map(({ id }) => id);

    expect(await purgePerson(rig)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('3 findings'),
    });
    for (const secret of secrets) expect(filesHolding(rig, secret), secret).toEqual([]);
    expect(triageHistory(rig.context.db, colleague.seq).map(({ note }) => note)).toEqual([
      '[erased]',
      '[erased]',
      'Ticket 4711',
    ]);
    expect(sumTallies(countedTallies(rig.context.db, {}))).toBe(2);

    expect(await recover(rig)).not.toContain('gone');
    expect(subjectsOf(rig.alerted())).toEqual(subjectsOf(others));
    expect(subjectsOf(alertedGroups(rig).flatMap(({ findings }) => findings))).toEqual(subjectsOf(others));
    expect(rig.notices('chat', 'digest')).toHaveLength(1);
    expect(tried).not.toContain(rig.attempts.findLast(({ notice }) => notice.type === 'findings').id);
  });

  test('removes alerts that still wait to be sealed, and resolves an incident that was only theirs', async () => {
    const rig = await watchingRig({ channels: CHANNELS });
    rig.vendor.data.addStealer('example.com', { username: PERSON });
    await rig.sweep();
    rig.vendor.data.addCombolist('example.com', { username: PERSON });
    await rig.app.monitor.sweep('everything');

    expect((await purgePerson(rig)).stdout).toContain('3 waiting alerts');
    expect(itemBacklogs(rig.context.db)).toEqual([]);
    expect(await recover(rig)).not.toContain('gone');
    expect(rig.notices('pager', 'resolved')).toHaveLength(1);
  });

  test('shows the findings that an alert had only counted, once those on show are erased', async () => {
    const rig = await watchingRig({
      http: { listen: '0', token: 'Zq7Tk2SecretToken9Xw4Lm8Zq7Tk2Secret', publicUrl: PAGES },
    });
    rig.vendor.data.addCombolist('example.com', { username: 'told.before@example.com' });
    await rig.sweep();
    rig.receiver.replyWith(500);
    rig.vendor.data.addCombolist('example.com', {
      username: 'b.user@example.com',
      url: 'https://app.example/',
    });
    for (let site = 0; site < 12; site++)
      rig.vendor.data.addCombolist('example.com', { username: PERSON, url: `https://s${site}.example.com/` });
    await rig.sweep();
    await purgePerson(rig);
    await recover(rig);

    expect(alertedGroups(rig).slice(1)).toMatchObject([
      {
        count: 1,
        severity: 'medium',
        findings: [{ subject: 'b.user@example.com' }],
        link: `${PAGES}/cases/C-1`,
      },
    ]);
  });

  test.each(['login', 'windows', 'chat.provider.example', 'setup.exe', 'user7'])(
    "whose username is %s leaves other people's findings and alerts as they are",
    async (username) => {
      const rig = await watchingRig();
      rig.receiver.replyWith(500);
      for (const url of ['https://vpn.example.com/login', 'https://chat.provider.example/user7']) {
        const machine = { malware_path: 'C:\\Windows\\setup.exe', os_username: 'user7' };
        rig.vendor.data.addStealer('example.com', { username: 'b.user@example.com', url, ...machine });
      }
      await rig.sweep();
      const { db } = rig.context;
      await rig.cli('ack', allFindings(rig)[0].id, '--note', 'Reset the Windows login');
      const others = () => [
        allFindings(rig, { kinds: ['stealer'] }),
        triageHistory(db, 2),
        undeliveredMessages(db, 10),
      ];
      const before = others();
      plant(rig, { subject: username });

      const { stdout } = await rig.cli('purge', '--subject', username, '--yes');
      expect(stdout).toMatch(/:\n {2}1 finding\n {2}1 case\n\n[\s\S]*is no address/);
      expect(others()).toEqual(before);
      expect(allFindings(rig)).toHaveLength(2);
    },
  );

  test('counts what it erased, when rows arrive and alerts leave meanwhile', async () => {
    const rig = await watchingRig();
    const { data } = rig.vendor;
    data.addCombolist('example.com', { username: PERSON });
    await rig.app.monitor.sweep('everything');
    const { extent, carryOut } = planErasure(rig.context, { subject: PERSON });
    expect(extent).toMatchObject({ findings: 1, otherFindings: 0, notes: 0, items: 2, messages: 0 });

    rig.receiver.replyWith(({ path }) => (path === '/hook' ? 500 : 200));
    data.addBreachAccount('example.com', { email: PERSON });
    data.addCombolist('example.com', { url: 'https://app.example/gone.user' });
    await rig.sweep();
    await rig.cli('ack', allFindings(rig, { account: PERSON })[0].id, '--note', 'on sick leave');
    expect(await carryOut()).toEqual({
      findings: 2,
      cases: 1,
      history: 1,
      otherFindings: 1,
      notes: 1,
      items: 0,
      messages: 1,
      records: 0,
    });
  });

  test('is not undone by the next full read', async () => {
    const rig = await watchingRig({ api: { probe: false } });
    rig.vendor.data.addStealer('example.com', { username: PERSON });
    await rig.sweep();
    await purgePerson(rig);
    rig.clock.advance(8 * DAY);
    rig.vendor.data.addStealer('example.com', { username: 'b.user@example.com', log_date: '2020-01-01' });
    await rig.sweep();

    expect(subjectsOf(allFindings(rig))).toEqual(['b.user@example.com']);
    expect(filesHolding(rig, PERSON)).toEqual([]);
  });

  test('exits 1 while a reader keeps the log, and finishes when run again', async () => {
    const rig = await watchingRig();
    plant(rig, { subject: PERSON });
    const reader = new Sqlite(join(rig.folder, 'data/leakbell.db'));
    reader.exec('BEGIN; SELECT count(*) FROM findings');
    expect(await purgePerson(rig)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('is reading'),
    });
    expect(filesHolding(rig, PERSON)).not.toEqual([]);

    reader.close();
    expect((await purgePerson(rig)).status).toBe(0);
    expect(filesHolding(rig, PERSON)).toEqual([]);
  });
});

describe('purging a domain', () => {
  const BOTH = { domains: ['example.com', 'former.example'] };
  const purgeDomain = (rig) => rig.cli('purge', '--domain', 'https://Former.example/', '--yes');

  test('leaves no byte of it once it is unwatched, and adding it again floods nobody', async () => {
    const rig = await startRig({ ...BOTH, channels: CHANNELS });
    const { data } = rig.vendor;
    rig.receiver.replyWith(500);
    data.addHistory('former.example', { stealer: 20, combolist: 2100, breaches: 5, lookalikes: 3, posts: 2 });
    await rig.sweep();
    data.addStealer('former.example');
    data.addStealer('example.com', { username: 'b.user@example.com', url: 'https://vpn.former.example/' });
    const stopRefusing = rig.vendor.onRequest(({ body }) =>
      body.query === 'former.example' && body.type === 'combolist'
        ? { status: 400, body: '{"error":"former.example is restricted"}' }
        : undefined,
    );
    await rig.sweep();
    queueAllDigests(rig.context);
    await rig.restart({ domains: ['example.com'] });

    expect((await purgeDomain(rig)).stdout).toContain('2,131 findings');
    expect(filesHolding(rig, 'former')).toEqual([]);
    expect(await recover(rig)).not.toContain('former');
    expect(subjectsOf(rig.alerted())).toEqual(['b.user@example.com']);

    stopRefusing();
    data.addHistory('former.example', { combolist: 30 });
    await rig.restart(BOTH);
    await rig.sweep();
    expect(rig.alerted()).toHaveLength(1);
    expect(allFindings(rig, { domains: ['former.example'] }).map(({ baseline }) => baseline)).toEqual(
      Array(30).fill(true),
    );
  });

  test('says that a watched one stays watched, and goes on alerting on it', async () => {
    const rig = await watchingRig(BOTH);
    rig.vendor.data.addStealer('former.example', { username: 'gone.user@former.example' });
    await rig.sweep();
    expect((await purgeDomain(rig)).stdout).toContain('is still watched');
    expect(filesHolding(rig, 'gone.user')).toEqual([]);

    rig.vendor.data.addStealer('former.example', {
      username: 'b.user@former.example',
      log_date: '2020-01-01',
    });
    await rig.sweep();
    expect(rig.alerted().at(-1).subject).toBe('b.user@former.example');
  });

  test("keeps the other domains' groups that a folded alert had only counted", async () => {
    const rig = await watchingRig(BOTH);
    const { data } = rig.vendor;
    rig.receiver.replyWith(({ body }) => (body.includes('folded') ? 500 : 200));
    for (let index = 0; index < 22; index++) data.addStealer('former.example');
    data.addCombolist('example.com', { username: 'b.user@example.com' });
    await rig.sweep();
    await purgeDomain(rig);
    await recover(rig);

    expect(rig.notices('chat', 'alert').slice(10)).toMatchObject([
      { folded: true, groups: [{ findings: [{ subject: 'b.user@example.com' }] }], omitted: { groups: 0 } },
    ]);
  });
});

test('purge --org leaves no byte of a client that had a directory, an action and a cue', async () => {
  const rig = await startAccountsRig('entra', { acme: { contain: { auto: true } } });
  rig.infect(ANN, [SITES.m365]);
  await rig.after();
  expect(rig.directory.changes).toHaveLength(1);
  takeCue(rig.context, rig.clock.now(), { type: 'corporate', value: 'example.com', usernames: [] });
  saveAnswers(rig.context.db, { organisation: 'acme', name: 'only.looked.up' }, ANSWERS);
  await rig.restart({ domains: ['example.org'], organisations: {} });
  expect((await rig.cli('purge', '--org', 'acme', '--yes')).status).toBe(0);
  for (const text of ['acme', 'example.com', 'only.looked.up'])
    expect(filesHolding(rig, text), text).toEqual([]);
});

test('purge leaves no byte of a person who was only on a machine, or of a note on their account', async () => {
  const rig = await startAccountsRig(null);
  rig.infect(ANN, [SITES.m365], 1, { extraCredentials: [{ url: SITES.vpn, username: PERSON }] });
  await rig.after();
  expect((await rig.cli('resolve', '--account', PERSON, '--note', 'on sick leave')).status).toBe(0);
  await purgePerson(rig);
  for (const text of [PERSON, 'on sick leave']) expect(filesHolding(rig, text), text).toEqual([]);
});

test('purge leaves no byte of the person at whom a review of accounts was stopped', async () => {
  const rig = await startAccountsRig(null);
  rig.list(PERSON, SITES.m365);
  await rig.after();
  rig.context.db
    .sql("UPDATE state SET value = json_set(value, '$.acme.afterName', ?) WHERE key = 'accounts-reviews'")
    .run(PERSON);
  await purgePerson(rig);
  expect(filesHolding(rig, PERSON)).toEqual([]);
});

test('purge refuses an unclear target, and a data folder with no database', async () => {
  const rig = await watchingRig();
  const unclear = [[], ['--subject', ' '], ['--subject', 'a', '--subject', 'b'], ['--domain', 'com']];
  for (const args of [...unclear, ['--subject', 'a', '--domain', 'example.com']])
    expect((await rig.cli('purge', ...args, '--yes')).status, args.join(' ')).toBe(2);
  rmSync(join(rig.folder, 'data/leakbell.db'));
  expect(await purgePerson(rig)).toMatchObject({ status: 1, stderr: expect.stringContaining('no database') });
});
