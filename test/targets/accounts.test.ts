import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../src/base/time.ts';
import { findingId } from '../../src/findings/identity.ts';
import { capturedUrl } from '../../src/vendor/rows/captured-url.ts';
import { startCaseRig } from '../cases/support.ts';
import { allFindings, filesHolding } from '../findings/stored.ts';
import { startReleasedRig } from '../support/released.ts';
import { daysAgo, toldPeople, VPN } from './support.ts';

describe('the accounts of an infection', () => {
  const login = (username, host) => ({ username, url: `https://${host}/` });
  const infect = ({ data }, more = []) =>
    data.addInfection('example.com', {
      logins: 14,
      username: 'a.user@example.com',
      privateLogins: 3,
      extraCredentials: [
        login('CORP\\svc-backup', 'files.example.com'),
        { username: 'corp\\SVC-backup', url: 'TERMSRV/rdp.example.com' },
        login('CORP\\a.user+vpn@example.com', VPN),
        login('boss@example.com', 'login.microsoftonline.com'),
        login('lonely', 'private-9.us.auth0.com'),
        ...more,
      ],
    });

  test('are all in its alert and its case, with their hosts, and private sites are not', async () => {
    const rig = await startCaseRig();
    infect(
      rig.vendor,
      Array.from({ length: 25 }, (_, index) => login(`svc${index}`, 'db.example.com')),
    );
    await rig.sweep();

    const { accounts } = await rig.cases('C-1');
    expect(accounts).toHaveLength(28);
    expect(accounts.slice(0, 3)).toEqual([
      { username: 'a.user@example.com', hosts: [VPN] },
      { username: 'CORP\\svc-backup', hosts: ['files.example.com', 'rdp.example.com'] },
      { username: 'boss@example.com', hosts: ['login.microsoftonline.com'] },
    ]);
    expect(toldPeople(rig)).toContain('svc-backup: files.example.com, rdp.example.com');
    for (const { username } of accounts.slice(2)) expect(toldPeople(rig)).toContain(username);
    expect(toldPeople(rig)).not.toMatch(/private-\d|mailbox\.example|and \d+ more/);
  });

  test('are all listed without the infection record too', async () => {
    const rig = await startCaseRig();
    rig.vendor.account.tier = 'enterprise';
    const rows = rig.vendor.data.addInfection('example.com', { logins: 15, url: `https://${VPN}/` });
    await rig.sweep();
    for (const { username } of rows) expect(toldPeople(rig)).toContain(`${username}: ${VPN}`);
  });

  test.each(['boss@example.com', 'CORP\\svc-backup'])(
    'lose %s to an erasure, in a waiting alert too',
    async (subject) => {
      const rig = await startCaseRig();
      infect(rig.vendor);
      rig.receiver.replyWith(503);
      await rig.sweep();
      await rig.cli('purge', '--subject', subject, '--yes');
      expect(filesHolding(rig, subject.replace(/.*\\/, ''))).toEqual([]);
      expect((await rig.cases('C-1')).accounts).toHaveLength(2);
    },
  );
});

describe('as stealers write them', () => {
  // biome-ignore format: one case a line
  test.each([
    ['TERMSRV/RDP.example.com:3389', 'rdp.example.com'],
    ['Domain:target=TERMSRV/rdp.example.com', 'rdp.example.com'],
    ['Domain:target=files.example.com', 'files.example.com'],
    ['LegacyGeneric:target=git:https://a.user@git.example.com', 'git.example.com'],
    ['cifs/files.example.com', 'files.example.com'],
    ['\\\\files.example.com\\share', 'files.example.com'],
    ['https//vpn.example.com/', VPN],
    ['https:/vpn.example.com', VPN],
    ['http:\\\\vpn.example.com', VPN],
    ['https://https://vpn.example.com/', VPN],
    ['hxxps://vpn.example.com', VPN],
    ['://vpn.example.com/a', VPN],
    ['https://evil.example/TERMSRV/vpn.example.com', 'evil.example'],
    ['LegacyGeneric:target=Office:SSPI:a.user@example.com', undefined],
    ['MicrosoftAccount:target=SSO_POP_User:user=a@example.com', undefined],
    ['https://https//vpn.example.com', VPN],
    ['Domain:target=hunter2', undefined],
    ['intranet:8080', 'intranet'],
    ['Domain:target=INTRANET:8080', 'intranet'],
    ['\\\\files\\share', 'files'],
    ['Microsoft_WinInet_mail.example.com:443', 'mail.example.com'],
    ['https://Microsoft_WinInet_mail.example.com/', 'mail.example.com'],
    ['LegacyGeneric:target=Microsoft_WinInet_intranet:80/Staff only', 'intranet'],
  ])('%s is at %s', (url, site) => {
    expect(capturedUrl(url).site).toBe(site);
  });

  test('the number after a bare name is not kept, since it may be a PIN', () => {
    expect(JSON.stringify(capturedUrl('jdoe:4711'))).not.toContain('4711');
  });

  // biome-ignore format: one case a line
  test.each([
    ['TERMSRV/rdp.example.com', 'termsrv'],
    ['Microsoft_WinInet_rdp.example.com:443', 'microsoft_wininet_rdp.example.com'],
    ['LegacyGeneric:target=Microsoft_WinInet_rdp.example.com:443', ''],
    ['LegacyGeneric:target=Microsoft_WinInet_rdp.example.com:443', 'microsoft_wininet_rdp.example.com'],
  ])('%s, stored under the site "%s", does not alert again, and a new row is a company login', async (url, site) => {
    const row = { username: 'a@example.com', url, log_id: 7, log_date: '2024-01-01' };
    const rig = await startReleasedRig({}, (connection) => {
      const insert = connection.prepare('INSERT INTO seen VALUES (?, NULL)');
      insert.run(findingId('stealer', 'example.com', ['7', row.username, site]));
    });
    await rig.sweep();
    const before = rig.alerted().length;
    rig.vendor.data.addStealer('example.com', row);
    rig.vendor.data.addStealer('example.com', { ...row, log_id: 8 });
    await rig.sweep();
    expect(rig.alerted().slice(before)).toMatchObject([
      { details: { logId: 8, site: 'rdp.example.com', companyLogin: true } },
    ]);
  });

  test.each([
    ['addStealer', { log_id: 7 }],
    ['addCombolist', {}],
  ])(
    "a login at a repaired site is news beside the same account's login at no site: %s",
    async (add, more) => {
      const rig = await startCaseRig();
      for (const url of ['', 'intranet:8080', 'wiki:8080']) {
        rig.vendor.data[add]('example.com', { username: 'a@example.com', url, ...more });
        await rig.sweep();
      }
      expect(rig.alerted().map(({ details }) => details.site ?? null)).toEqual([null, 'intranet', 'wiki']);
    },
  );

  test('a prefix or a tag is the same person to the people file, ignore rules and erasure, and another finding', async () => {
    const rig = await startCaseRig({ ignore: [{ subject: 'test@example.com' }] });
    writeFileSync(join(rig.folder, 'people.csv'), 'email,privileged\nboss@example.com,yes\n');
    await rig.restart({ peopleFile: 'people.csv' });
    const names = [
      'boss+shop@example.com',
      'CORP\\Boss@example.com',
      'bossy@example.com',
      'test+1@example.com',
    ];
    for (const username of names) rig.vendor.data.addCombolist('example.com', { username });
    await rig.sweep();
    expect(Object.fromEntries(rig.alerted().map(({ subject, severity }) => [subject, severity]))).toEqual({
      [names[0]]: 'high',
      [names[1]]: 'high',
      [names[2]]: 'medium',
    });

    await rig.cli('purge', '--subject', 'boss@example.com', '--yes');
    expect(
      allFindings(rig)
        .map(({ subject }) => subject)
        .sort(),
    ).toEqual(names.slice(2));
  });

  test('an upgrade files stored findings under the person, and keeps their ids', async () => {
    let id: string;
    const rig = await startReleasedRig({}, (connection) => {
      const tag = 'UPDATE findings SET subject = :name, account = :name WHERE seq = 1 RETURNING id';
      id = connection.prepare(tag).pluck().get({ name: 'boss+shop@example.com' });
    });
    expect(allFindings(rig, { account: 'boss@example.com' })).toMatchObject([
      { id, subject: 'boss+shop@example.com' },
    ]);
  });
});

describe('a combolist row for a login that was seen before', () => {
  async function ratingsAfter(status, ...daysOld) {
    const rig = await startCaseRig();
    const login = { username: 'a.user@example.com', url: `https://${VPN}/` };
    rig.vendor.data.addCombolist('example.com', { ...login, log_date: daysAgo(rig, 100) });
    await rig.sweep();
    rig.decide(1, status);
    rig.clock.advance(5 * DAY);
    for (const days of daysOld) {
      rig.vendor.data.addCombolist('example.com', { ...login, log_date: daysAgo(rig, days) });
      await rig.sweep();
    }
    return rig.alerted().slice(1);
  }

  test('is a first sighting if it is dated after the reset, says why, and only once', async () => {
    const [older, after, again] = await ratingsAfter('resolved', 20, 2, 1);
    expect([older, after, again].map(({ severity }) => severity)).toEqual(['low', 'high', 'low']);
    expect(after.reasons.join()).toContain('may be the new password');
  });

  test.each(['acknowledged', 'dismissed'])('is a repeat if its case was only %s', async (status) => {
    expect(await ratingsAfter(status, 1)).toMatchObject([{ severity: 'low' }]);
  });
});
