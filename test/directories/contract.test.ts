import { describe, expect, it } from 'vitest';
import { createRedactor } from '../../src/base/text/redact.ts';
import { DAY, HOUR } from '../../src/base/time.ts';
import { directorySecrets } from '../../src/directories/clients/registry.ts';
import { ADMIN, ALL_PRODUCTS, connect, fail, isChange, signal, USER } from './support.ts';

/** What each can do, and a login of its own that it refuses. */
const PARTICULARS = {
  entra: { actions: ['revoke-sessions', 'require-reset'], wrong: { clientSecret: 'an-old-client-secret' } },
  okta: { actions: ['revoke-sessions', 'require-reset'], wrong: { token: 'an-old-token-of-okta' } },
  google: { actions: ['revoke-sessions', 'require-reset'], wrong: { admin: 'left@example.com' } },
  'active-directory': { actions: ['require-reset'], wrong: { password: 'an-old-password' } },
};

describe.each(ALL_PRODUCTS)('%s', (type) => {
  const { actions, wrong } = PARTICULARS[type];

  it('finds an account by its sign-in name or an alias, and tells whether it is enabled or an admin', async () => {
    const { standIn, logins, read, id } = await connect(type);
    standIn.addUser({ login: 'Left@Example.com', enabled: false });
    standIn.addUser({ login: "o'neil@example.com" });

    expect(await read(USER)).toMatchObject({
      id,
      signInName: USER,
      enabled: true,
      admin: false,
      resetObjection: null,
    });
    expect(await read(ADMIN)).toMatchObject({ admin: true, primaryAddress: ADMIN });
    expect(await read('left@example.com')).toMatchObject({ enabled: false });
    expect(await logins('sales@example.com')).toEqual([USER]);
    expect(await logins("o'neil@example.com")).toEqual(["o'neil@example.com"]);
    expect(await logins('nobody@example.com')).toEqual([]);
  });

  // Google lets no two accounts share an address.
  it.skipIf(type === 'google')(
    'gives every holder of an alias, but only the account that signs in with a name',
    async () => {
      const { standIn, logins } = await connect(type);
      standIn.addUser({ login: 'other@example.com', aliases: ['sales@example.com'] });
      standIn.addUser({ login: 'second@example.com', aliases: [ADMIN] });
      expect(await logins('sales@example.com')).toEqual([USER, 'other@example.com']);
      expect(await logins(ADMIN)).toEqual([ADMIN]);
    },
  );

  it('matches nobody by text that has a meaning in a path or a filter', async () => {
    const { logins, id } = await connect(type);
    const names = [
      `x' or mail eq '${USER}`,
      `x" or profile.login eq "${USER}`,
      `x\\" or profile.login eq "${USER}`,
      `x)(mail=${USER}`,
      `x)(objectclass=*`,
      'a.*@example.com',
      '\\61.user@example.com',
      `${USER}/roles?x=@example.com`,
      `${USER}#@example.com`,
      `x&$top=1&limit=1@example.com`,
      '%61.user@example.com',
      '../users@example.com',
      '..',
      'me',
      id,
    ];
    for (const name of names) expect((await logins(name)) ?? [], name).toEqual([]);
  });

  it("dates a change of password, and takes neither the account's creation nor a required reset for one", async () => {
    const { client, clock, user, dates } = await connect(type);
    user.createdAt = user.passwordChangedAt = clock.now() - 30 * DAY;
    expect(await dates()).toEqual([undefined, user.createdAt]);
    await client.act('require-reset', user.id);
    expect(await dates()).toEqual([undefined, user.createdAt]);

    clock.advance(HOUR);
    Object.assign(user, { passwordChangedAt: clock.now(), mustChangePassword: false });
    expect(await dates()).toEqual([clock.now(), clock.now()]);
  });

  it('does what it offers, and shows a required reset', async () => {
    const { client, standIn, clock, user, id } = await connect(type);
    const shows = () => Promise.all(actions.map((action) => client.shows(action, id, clock.now(), signal)));
    user.sessionsEndedAt = clock.now() - DAY;
    expect(client.actions).toEqual(actions);
    expect(await shows()).not.toContain(true);
    for (const action of actions) await client.act(action, id);
    expect(standIn.changes.map(({ action, login }) => [action, login])).toEqual(
      actions.map((one) => [one, USER]),
    );
    expect(await shows()).toEqual(actions.map((action) => action === 'require-reset' || type === 'entra'));
  });

  it('tells whether a failed call may have been carried out, and works again afterwards', async () => {
    const { client, standIn, logins, id } = await connect(type);
    for (const [fault, kind, done] of [
      ['throttle', 'busy', 0],
      ['lost-reply', 'lost', 1],
    ]) {
      fail(standIn, fault, isChange, 1);
      await expect(client.act('require-reset', id)).rejects.toMatchObject({ kind });
      expect(standIn.changes).toHaveLength(done);
      expect(await logins(USER)).toEqual([USER]);
    }
    await expect(client.act('require-reset', standIn.users[1].id)).rejects.toMatchObject({ kind: 'refused' });
  });

  it('takes no outage for an empty directory, and stops waiting when told to', async () => {
    const { client, standIn, logins } = await connect(type);
    const stop = fail(standIn, 'server-error');
    await expect(logins(USER)).rejects.toMatchObject({ kind: expect.stringMatching(/busy|lost/) });
    stop();
    await logins(USER);
    const waiting = new AbortController();
    standIn.onRequest(() => {
      waiting.abort();
      return 'stall';
    });
    await expect(client.find(USER, waiting.signal)).rejects.toMatchObject({
      kind: expect.stringMatching(/busy|lost/),
    });
  });

  it('names the setting of a refused login, and no secret', async () => {
    const { logins, standIn } = await connect(type, {}, (settings) => ({ ...settings, ...wrong }));
    const { kind, message } = await logins(USER).catch((error) => error);
    expect([kind, message]).toEqual(['refused', expect.stringContaining(Object.keys(wrong)[0])]);
    expect(createRedactor(directorySecrets({ ...standIn.settings, ...wrong }))(message)).toBe(message);
  });

  it('names each right that is missing, and changes nothing', async () => {
    const { client, standIn, clock } = await connect(type);
    const account = await client.anyAccount(signal);
    const missing = async () =>
      (await client.checkPermissions(account, signal))
        .filter((one) => one.isGranted === false)
        .map((one) => one.permission);
    expect(await missing()).toEqual([]);

    const named = new Set(
      (await client.checkPermissions(account, signal)).map(({ permission }) => permission),
    );
    // What an API token of Okta may change shows only by acting.
    const testable = [...standIn.granted].filter((one) => named.has(one) && one !== 'okta.users.manage');
    for (const permission of testable) standIn.granted.delete(permission);
    clock.advance(HOUR);
    expect(await missing()).toEqual(testable);
    expect([testable.length > 0, standIn.changes]).toEqual([true, []]);
  });
});
