import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { timelineOf } from '../../src/accounts/timeline.ts';
import { backlogs } from '../../src/alerts/outbox/outbox.ts';
import { DAY } from '../../src/base/time.ts';
import { loadConfig } from '../../src/config/load.ts';
import { databasePath } from '../../src/db/database.ts';
import { PLANTED_PASSWORD } from '../../src/simulator/simulator.ts';
import { OBJECTIONS } from '../../src/tell/recipient.ts';
import { ANALYST, ANN, BOB, CYD, SITES, startAccountsRig } from '../accounts/support.ts';
import { fieldIn, serve, TEAM } from '../web/site.ts';
import { CONTACT, startTellRig } from './support.ts';

const { m365, xero, shop } = SITES;
const CLINIC = 'https://clinic.example.org/';

async function withLeaks(type, rows, ...options) {
  const rig = await startTellRig(type, ...options);
  for (const [username, url, daysOld] of rows) rig.list(username, url, daysOld);
  await rig.after();
  return rig;
}

test('each person is mailed their own logins once, at their primary address, and the team hears no private site', async () => {
  const rig = await withLeaks('entra', [
    [ANN, m365],
    ['sales@example.com', CLINIC, 2],
    ['ann+x@example.com', xero],
    [BOB, shop],
  ]);
  await Promise.all([rig.queue(), rig.queue()]);
  await rig.app.monitor.flush();
  expect((await rig.tell())[ANN]).toMatch(/^told already/);

  expect(rig.mailed().sort()).toEqual([ANN, BOB]);
  const { text, raw, html, parsed } = rig.letters().find(({ recipients }) => recipients[0] === ANN);
  expect(text).toContain(
    '- Microsoft 365 (login[.]microsoftonline[.]com), 5 Jan 2027\n- Xero (login[.]xero[.]com), 5 Jan 2027\n- clinic[.]example[.]org, 3 Jan 2027\n',
  );
  expect(text).toMatch(new RegExp(`Acme Ltd .*1\\. Change your work password.* ask ${CONTACT}\\.`, 's'));
  expect([html, parsed.to.text]).toEqual(['', ANN]);
  for (const foreign of ['bob', 'shop', 'soc@', '://', PLANTED_PASSWORD]) expect(raw).not.toContain(foreign);

  expect(rig.events()).toContainEqual(['told', ANN, 'analyst-1', null]);
  expect(timelineOf(rig.context, ANALYST, rig.account(ANN))).toContainEqual(
    expect.objectContaining({ text: 'Told by mail', actor: 'analyst-1', caseId: 1 }),
  );
  expect(rig.heard()).toContain('told');
  expect(rig.heard()).not.toContain('clinic');
});

test('the directory is asked afresh, and nobody is mailed in doubt', async () => {
  const [DEE, EVE, FAY] = ['dee', 'eve', 'fay'].map((name) => `${name}@example.com`);
  const rig = await startTellRig('entra');
  rig.directory.addUser({ login: DEE, createdAt: rig.clock.now() - 10 * DAY });
  for (const login of [EVE, FAY]) rig.directory.addUser({ login, aliases: ['team@example.com'] });
  for (const name of [ANN, BOB, 'team@example.com', 'c**@example.com', 'nobody@example.com'])
    rig.list(name, xero);
  rig.list('sales@example.com', CLINIC);
  rig.list(DEE, xero, 30);
  await rig.after();
  rig.user(BOB).enabled = false;
  rig.user(CYD).aliases.push('sales@example.com');

  expect(await rig.tell()).toEqual({
    [ANN]: `to ${ANN}`,
    [BOB]: OBJECTIONS.left,
    [DEE]: OBJECTIONS.earlier,
    'team@example.com': OBJECTIONS.shared,
    'c**@example.com': OBJECTIONS.guess,
    'nobody@example.com': OBJECTIONS.unknown,
  });
  expect(rig.mailed()).toEqual([ANN]);
  expect(rig.letters()[0].text).not.toContain('clinic');
});

test.each([
  ['was renamed', (rig) => Object.assign(rig.user(BOB), { login: 'robert@example.com' })],
  ['was deleted', (rig) => rig.directory.users.splice(1, 1)],
])('whoever takes over the address of an account that %s is not told of its leaks', async (_, free) => {
  const rig = await withLeaks('entra', [
    [BOB, CLINIC],
    ['bob+x@example.com', shop],
  ]);
  free(rig);
  rig.user(CYD).aliases = [BOB];
  expect(await rig.tell()).toEqual({ [BOB]: OBJECTIONS.earlier });
  for (const wait of [DAY, DAY]) await rig.after(wait);
  expect([await rig.tell(), rig.mailed()]).toEqual([{ [CYD]: OBJECTIONS.earlier }, []]);
});

test('an address that the people file gives to a colleague leaves its earlier leaks as they were, and mails nobody', async () => {
  const sales = 'sales@example.com';
  const rig = await startTellRig(null);
  const header = 'email,aliases,status,passwordChanged';
  await rig.withPeople(header, `${ANN},${sales},active,`, `${BOB},,left,`, `${CYD},,active,`);
  for (const [name, url] of [
    [sales, CLINIC],
    [BOB, xero],
    [BOB, shop],
  ])
    rig.list(name, url, 30);
  await rig.after();
  await rig.withPeople(header, `${ANN},,active,`, `${CYD},${sales};${BOB},active,2027-01-01`);
  await rig.after();
  expect(rig.account(CYD).logins.map(({ state }) => state)).toEqual(['exposed', 'exposed', 'gone']);
  expect([await rig.tell(rig.account(CYD).logins[0].cases[0]), rig.mailed()]).toEqual([
    { [CYD]: OBJECTIONS.earlier },
    [],
  ]);
});

test("a primary address that is a colleague's, a team's, or outside the organisation, gets nothing", async () => {
  const rig = await withLeaks('okta', [
    [ANN, shop],
    [BOB, shop],
    [CYD, shop],
  ]);
  // The stand-in gives a user's first alias as their address.
  rig.user(ANN).aliases = ['helpdesk@example.com'];
  rig.user(BOB).aliases = [ANN];
  rig.user(CYD).aliases = ['cyd@mailbox.example'];
  expect(await rig.tell()).toEqual({
    [ANN]: OBJECTIONS.shared,
    [BOB]: OBJECTIONS.shared,
    [CYD]: OBJECTIONS.foreign,
  });
  expect(rig.mailed()).toEqual([]);
});

test("an alias of another organisation's account gets nothing, though the people file lists it", async () => {
  const rig = await withLeaks('entra', [['pat@example.com', xero]], {}, { domains: ['example.org'] });
  rig.directory.addUser({ login: 'pat@example.org', aliases: ['pat@example.com'] });
  await rig.withPeople('email', 'pat@example.com');
  expect([await rig.tell(), rig.mailed()]).toEqual([{ 'pat@example.com': OBJECTIONS.unknown }, []]);
});

test('while the directory is down nobody is mailed, whatever it last said', async () => {
  const rig = await withLeaks('entra', [[ANN, shop]]);
  rig.directory.onRequest(() => 'server-error');
  expect(await rig.tell()).toEqual({ [ANN]: OBJECTIONS['directory-failed'] });
  expect(rig.mailed()).toEqual([]);
});

test('a people file says whose an address is, and without one only a personal address is written to', async () => {
  const names = ['a.lee@example.com', BOB, CYD, 'info@example.com', 'dee@example.com'];
  const rig = await withLeaks(
    null,
    names.map((name) => [name, xero]),
  );
  expect(await rig.preview(1, [BOB, 'info@example.com'])).toEqual({
    [BOB]: expect.stringContaining('no directory or people file has verified'),
    'info@example.com': OBJECTIONS.shared,
  });
  await rig.withPeople(
    'aliases,email,status',
    `a.lee@example.com;info@example.com,${ANN},active`,
    `info@example.com,${BOB},left`,
    `,${CYD},perhaps`,
  );
  expect(Object.values(await rig.tell())).toEqual(
    expect.arrayContaining([
      `to ${ANN}`,
      OBJECTIONS.left,
      OBJECTIONS.unclear,
      OBJECTIONS.shared,
      OBJECTIONS.unknown,
    ]),
  );
  expect(rig.mailed()).toEqual([ANN]);
});

test("a bounce parks nothing, is no outage, and keeps the server's words from the team", async () => {
  const rig = await withLeaks('entra', [
    [ANN, CLINIC],
    [BOB, shop],
    [CYD, shop],
  ]);
  rig.mailbox.replyWith((stage, address) => (stage === 'recipient' && address === BOB ? 452 : undefined));
  rig.mailbox.replyNext('data', { code: 554, text: '5.7.1 clinic.example.org is listed' });
  await rig.tell(1, [ANN, BOB, CYD]);
  expect([rig.mailed(), backlogs(rig.context)]).toEqual([[CYD], []]);
  expect(rig.events()[0]).toEqual([
    'updated',
    ANN,
    'leakbell',
    'The notice was not delivered: the mail server refused the mail (554 5.7.1)',
  ]);
  expect(rig.heard()).not.toContain('clinic');

  rig.mailbox.replyWith(() => 250);
  await rig.after();
  expect(rig.mailed()).toEqual([CYD, BOB]);
  await rig.tell();
  expect(rig.mailed()).toEqual([CYD, BOB, ANN]);
});

/** Ann's and Bob's notices are in the outbox. */
async function withWaiting() {
  const rig = await withLeaks('entra', [
    [ANN, xero],
    [BOB, CLINIC],
  ]);
  await rig.queue();
  return rig;
}

test('a waiting notice is withdrawn when its person leaves', async () => {
  const rig = await withWaiting();
  rig.user(ANN).enabled = false;
  await rig.after(DAY);
  expect(rig.mailed()).toEqual([BOB]);
});

test.each([
  ['--subject', BOB, [ANN]],
  ['--domain', 'example.com', []],
  ['--org', 'acme', []],
])('purge %s takes a waiting notice, and every trace of it', async (flag, name, left) => {
  const rig = await withWaiting();
  expect((await rig.cli('purge', flag, name, '--yes')).status).toBe(0);
  expect(readFileSync(databasePath(rig.context.db.dataDir), 'latin1')).not.toMatch(/bob@|clinic/);
  await rig.app.monitor.flush();
  expect(rig.mailed()).toEqual(left);
});

test('a waiting notice goes to no team channel that has taken the name of the mail channel', async () => {
  const rig = await withWaiting();
  const { tell } = rig.own;
  const mail = { type: 'email', smtp: rig.mailbox.url, from: 'it@example.com', to: 'soc@example.com' };
  await rig.restart({
    organisations: { acme: { ...rig.own, tell: { ...tell, via: 'mail' } } },
    channels: { inbox: { type: 'slack' }, mail },
  });
  await rig.app.monitor.flush();
  expect([rig.said('inbox'), backlogs(rig.context)]).toMatchObject([[], [{ parked: 2 }]]);
});

test('what waited in a restored backup, or is found again after it, is not sent again', async () => {
  const rig = await withLeaks('entra', [], { auto: true });
  rig.infect(ANN, [m365]);
  await rig.after();
  await rig.queue();
  await rig.cli('backup', 'backup.db');
  rig.list(BOB, shop);
  await rig.after();
  expect(rig.mailed()).toEqual([ANN, BOB]);

  const path = databasePath(rig.context.db.dataDir);
  rig.context.db.close();
  for (const side of ['wal', 'shm']) rmSync(`${path}-${side}`, { force: true });
  copyFileSync(join(rig.folder, 'backup.db'), path);
  await rig.restart();
  await rig.after();
  expect([rig.account(BOB).state, rig.mailed()]).toEqual(['exposed', [ANN, BOB]]);
});

test('with no config the command prints the text to copy, and sends nothing', async () => {
  const rig = await startAccountsRig(null);
  rig.infect(ANN, [CLINIC], 1, { hostname: 'BOBS-LAPTOP', extraCredentials: [{ url: m365, username: BOB }] });
  await rig.after();
  const { status, stdout } = await rig.cli('tell', 'C-1', '--account', ANN);
  expect(stdout).toMatch(
    /Subject: .*clinic\[\.\]example\[\.\]org, 4 Jan 2027.*Have the device checked.*your IT team.*Nothing was sent/s,
  );
  expect([status, /bob/i.test(stdout)]).toEqual([0, false]);
  expect((await rig.cli('tell', 'C-1', '--yes')).stderr).toContain('has no "tell" in the config');
  expect((await rig.cli('tell', 'C-1', '--account', CYD)).stderr).toContain('There is no account');
});

test('--yes mails those whom the preview showed, and nobody who has joined the case since', async () => {
  const rig = await withLeaks(null, [[ANN, shop]]);
  await rig.cli('tell', 'C-1');
  rig.list(BOB, shop);
  await rig.after();
  const { status, stdout } = await rig.cli('tell', 'C-1', '--yes');
  expect(stdout).toMatch(/sent to ann@example.com.*not sent: the last preview/s);
  expect([status, rig.mailed()]).toEqual([1, [ANN]]);
});

test("a case's page mails on confirmation, and shows a user with a scope no private site", async () => {
  const users = { 'acme-soc': TEAM.users['acme-soc'], 'acme-it': TEAM.users['acme-it'] };
  const rig = await withLeaks(
    'entra',
    [
      [ANN, CLINIC],
      [BOB, shop],
    ],
    {},
    { users },
  );
  const site = await serve(rig);
  const [analyst, viewer] = [await site.as('acme-soc'), await site.as('acme-it')];
  expect((await analyst.get('/cases/C-1')).text).toContain('href="cases/C-1/tell"');
  const preview = await analyst.send('/cases/C-1', { mark: 'tell', account: ANN });
  expect(preview.text).toMatch(/1 private login, not named here.*Mail 1 person/s);
  expect(preview.text).not.toContain('clinic');

  const form = { offered: fieldIn(preview.text, 'offered') };
  expect([
    (await viewer.get('/cases/C-1/tell')).status,
    (await viewer.post('/cases/C-1/tell', form)).status,
  ]).toEqual([403, 403]);
  await analyst.post('/cases/C-1/tell', form);
  await rig.app.monitor.flush();
  expect(rig.letters()).toMatchObject([{ recipients: [ANN], text: expect.stringContaining('clinic') }]);
});

test.each([
  [{ via: 'chat' }, 'via is not the name of an email channel'],
  [{ via: 'theirs' }, 'via names a channel whose scope leaves out'],
  [{ via: 'theirs', contact: 'https://help.example.com' }, 'contact must not be a link'],
])('tell: %j is a mistake in the config', (tell, cause) => {
  const theirs = {
    type: 'email',
    smtp: 'smtp://127.0.0.1:1',
    from: BOB,
    to: BOB,
    scope: { domains: ['example.org'] },
  };
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-tell-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const config = {
    api: { key: 'a-key-for-tests', url: 'http://127.0.0.1:1' },
    domains: ['example.org'],
    organisations: { acme: { domains: ['example.com'], tell } },
    channels: { chat: { type: 'console' }, theirs },
  };
  writeFileSync(join(folder, 'leakbell.yaml'), JSON.stringify(config));
  expect(() => loadConfig({ env: {}, cwd: folder })).toThrow(cause);
});
