import { expect, it } from 'vitest';
import { DAY } from '../../src/base/time.ts';
import { serve, TEAM, textOf } from '../web/site.ts';
import { connect, signal, startDirectoryRig, USER } from './support.ts';

// What only a real domain controller can show is in scripts/check-active-directory.ts.

const TYPE = 'active-directory';

it('offers a new password and never the end of sessions, and knows its own domain in a name', async () => {
  const rig = await startDirectoryRig(TYPE, { contain: {} }, { users: TEAM.users });
  rig.directory.addUser({ login: 'jd@corp.example', samName: 'jdoe' });
  rig.directory.addUser({ login: 'backup@example.com', neverExpires: true });
  rig.infect(USER, 'CORP\\jdoe', 'LAPTOP\\jdoe', 'backup@example.com');
  await rig.sweep();

  const analyst = await (await serve(rig)).as('acme-soc');
  const page = textOf((await analyst.get('/cases/C-1')).text);
  expect([page.includes('Require a new password…'), page.includes('End sessions')]).toEqual([true, false]);
  expect(await rig.cli('contain', 'C-1', '--yes')).toMatchObject({
    stderr: expect.stringContaining(
      'Active Directory cannot do revoke-sessions. Choose the action require-reset',
    ),
  });

  const { stdout } = await rig.cli('contain', 'C-1', '--action', 'require-reset', '--yes');
  expect(stdout).toMatch(/corp\\jdoe \(jd@corp\[.\]example\) +enabled +done/);
  expect(stdout).toMatch(/laptop\\jdoe +not found, but it may exist +refused/);
  expect(stdout).toMatch(/backup@.* refused: its password is set never to expire/);
  expect(rig.changed()).toEqual([USER, 'jd@corp.example']);
});

it('reports a refused password as a problem at once, and never logs it', async () => {
  const rig = await startDirectoryRig(TYPE);
  const password = 'a-password-that-was-changed';
  await rig.reconfigure({ directory: { ...rig.directory.settings, password } });
  rig.infect();
  await rig.sweep();
  expect(rig.problems()).toEqual([expect.stringContaining('directory/acme')]);
  expect(rig.log()).toContain('check user and password');
  expect(rig.log()).not.toContain(password);
});

it('takes pwdLastSet for no change where the real date cannot be read', async () => {
  const { standIn, user, dates, clock } = await connect(TYPE);
  standIn.granted.clear();
  user.passwordChangedAt = clock.now() - DAY;
  expect(await dates()).toEqual([undefined, user.passwordChangedAt]);
});

it('signs in once for many calls, and never with a blank password', async () => {
  const { standIn, logins } = await connect(TYPE);
  await Promise.all([logins(USER), logins('a.user'), logins('a.user@corp.example')]).then((found) =>
    expect(found).toEqual([[USER], [USER], [USER]]),
  );
  expect(standIn.requests.filter(({ method }) => method === 'BIND')).toHaveLength(1);
  await expect(connect(TYPE, {}, (settings) => ({ ...settings, password: '' }))).rejects.toThrow('is blank');
});

it('takes a wrong baseDn for a failure, and not for an empty directory', async () => {
  const { client } = await connect(TYPE, {}, (settings) => ({
    ...settings,
    baseDn: 'OU=Nobody,DC=corp,DC=example',
  }));
  await expect(client.find(USER, signal)).rejects.toMatchObject({
    kind: 'refused',
    message: expect.stringContaining('check baseDn'),
  });
});
