import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DAY, HOUR, SECOND } from '../../src/base/time.ts';
import { startReceiver } from '../support/receiver.ts';
import { ADMIN, connect, fail, isChange, PRODUCTS, signal, USER } from './support.ts';

describe.each(PRODUCTS)('%s', (type) => {
  it('keeps vendor text out of paths', async () => {
    const { standIn, logins } = await connect(type);
    for (const name of [`${USER}/roles?x=@example.com`, `${USER}#@example.com`, '../users@example.com', '..'])
      await logins(name);
    const paths = standIn.requests.map(({ path }) => path.replace(/^(\/v1\.0|\/api\/v1)\/users/, ''));
    expect(paths.filter((path) => !/^(|.*\/token)$/.test(path))).toEqual([]);
  });

  it('takes a date for no change while a required reset may have moved it', async () => {
    const { user, dates, clock } = await connect(type);
    Object.assign(user, { mustChangePassword: true, passwordChangedAt: clock.now() });
    expect(await dates()).toEqual([undefined, clock.now()]);
  });

  it("neither dates nor resets a federated user's password", async () => {
    const { user, dates, read, clock } = await connect(type);
    Object.assign(user, { signIn: 'federated', passwordChangedAt: clock.now() });
    expect(await dates()).toEqual([undefined, undefined]);
    expect((await read()).resetObjection).toContain('its password is kept elsewhere');
  });
});

it("Entra ID dates no password that may be a federated user's while it may not read domains", async () => {
  const { standIn, user, dates, clock } = await connect('entra');
  standIn.granted.delete('Domain.Read.All');
  Object.assign(user, { signIn: 'federated', passwordChangedAt: clock.now() });
  expect(await dates()).toEqual([undefined, undefined]);
});

describe.each([...PRODUCTS, 'google'])('%s over HTTP', (type) => {
  it.each([
    ['throttle', { kind: 'busy', retryAfterMs: type === 'google' ? SECOND : 7 * SECOND }],
    ['server-error', { kind: 'lost' }],
    [{ status: 200, body: '<html>', headers: { 'content-type': 'text/html' } }, { kind: 'lost' }],
    [
      { status: 403 },
      {
        kind: 'refused',
        message: expect.stringMatching(/User.RevokeSessions.All|okta.users.manage|user.security/),
      },
    ],
    [{ status: 404 }, { kind: 'refused', message: 'the directory no longer has the account' }],
  ])('tells whether a call that met %j may have been carried out', async (fault, expected) => {
    // The wait is measured on the directory's clock, which is half an hour ahead.
    const { client, standIn, id } = await connect(type, {
      throttleSeconds: 7,
      now: () => Date.parse('2027-01-05T09:00:00Z') + HOUR / 2,
    });
    fail(standIn, fault, isChange);
    await expect(client.act('revoke-sessions', id)).rejects.toMatchObject(expected);
  });

  it('makes a call once more when even its first token is refused, and no more', async () => {
    const { client, standIn, id } = await connect(type);
    fail(standIn, { status: 401 }, isChange, 1);
    await client.act('revoke-sessions', id);
    fail(standIn, { status: 401 }, isChange);
    await expect(client.act('revoke-sessions', id)).rejects.toMatchObject({ kind: 'refused' });
    expect([standIn.requests.filter(isChange).length, standIn.changes.length]).toEqual([4, 1]);
  });

  it('takes neither a web page nor a wrong address for an empty directory', async () => {
    const { standIn, logins } = await connect(type);
    for (const fault of [
      { status: 200, body: '<html>' },
      { status: 404, body: 'Not found' },
    ]) {
      const stop = fail(standIn, fault, ({ method }) => method === 'GET');
      await expect(logins(USER)).rejects.toThrow(/is not the directory's; check url/);
      stop();
    }
  });

  it('follows no redirect, and repeats nothing of a reply', async () => {
    const { standIn, logins } = await connect(type);
    const elsewhere = await startReceiver();
    onTestFinished(elsewhere.close);
    standIn.onRequest(({ method, headers: { authorization } }) => {
      const body = {
        errorCode: authorization,
        errorSummary: authorization,
        error: { code: authorization, message: authorization },
      };
      return method === 'GET' ? { status: 307, headers: { location: elsewhere.url }, body } : undefined;
    });
    await expect(logins(USER)).rejects.toThrow(
      /^the answer \(HTTP 307\) is not the directory's; check url and HTTPS_PROXY$/,
    );
    expect(elsewhere.requests).toEqual([]);
  });
});

describe('Entra ID', () => {
  it('signs in once for many calls, and again when its token has expired or is refused', async () => {
    const { standIn, clock, logins, signIns } = await connect('entra');
    await Promise.all([logins(USER), logins(ADMIN), logins(USER)]);
    expect(signIns()).toBe(1);
    standIn.expireTokens();
    expect(await logins(USER)).toEqual([USER]);
    clock.advance(HOUR);
    expect(await logins(USER)).toEqual([USER]);
    expect(signIns()).toBe(3);
  });

  it('uses a permission as soon as it has been granted', async () => {
    const { standIn, logins } = await connect('entra');
    standIn.granted.clear();
    await expect(logins(USER)).rejects.toThrow('the application needs admin consent for User.Read.All');
    standIn.granted.add('User.Read.All');
    expect(await logins(USER)).toEqual([USER]);
  });

  it('finds a name from Active Directory, and knows the domains at which it has accounts', async () => {
    const { standIn, client, logins } = await connect('entra', {}, (settings) => ({
      ...settings,
      url: `${settings.url}/v1.0`,
    }));
    standIn.users[0].samName = 'AUser';
    expect(await logins('auser')).toEqual([USER]);
    expect(await client.knowsAllAt('example.com', signal)).toBe(true);
    expect(await client.knowsAllAt('example.org', signal)).toBe(false);
  });

  it("recognises every admin of a dump within the report's limit", async () => {
    const { standIn, read } = await connect('entra');
    const users = Array.from({ length: 60 }, (_, n) =>
      standIn.addUser({ login: `user${n}@example.com`, admin: n % 2 === 1 }),
    );
    const told = [];
    for (const { login } of users) told.push((await read(login)).admin);
    expect(told).toEqual(users.map(({ admin }) => admin));
  });

  it('asks for each user if the admins cannot be listed, and says when to ask again', async () => {
    const { standIn, clock, read, logins } = await connect('entra');
    fail(standIn, { status: 400, body: { error: { code: 'BadRequest' } } }, ({ path }) =>
      path.endsWith('Details'),
    );
    const told = [];
    for (let n = 0; n < 7; n++)
      told.push(await read(ADMIN).then(({ admin, isPartial }) => admin ?? (isPartial && 'later')));
    expect(told).toEqual([true, true, true, true, true, 'later', 'later']);
    expect(standIn.requests.filter(({ path }) => path.includes('/reports/'))).toHaveLength(7);
    expect(await logins(USER)).toEqual([USER]);
    clock.advance(10 * SECOND);
    expect(await read(ADMIN)).toMatchObject({ admin: true });
  });

  it("does not make one lookup wait for another's list of admins", async () => {
    const { standIn, client, read } = await connect('entra');
    const [account] = await client.find(ADMIN, signal);
    const background = new AbortController();
    const isListing = ({ path }) => path.endsWith('Details');
    const asked = new Promise((resolve) => standIn.onRequest((one) => void (isListing(one) && resolve())));
    fail(standIn, 'stall', isListing, 1);
    const stalled = client.detailsOf(account, background.signal);
    await asked;
    expect(await read(ADMIN)).toMatchObject({ admin: true });
    background.abort();
    await stalled;
  });

  it("reads the report's row when it is wrapped", async () => {
    const { standIn, read, id } = await connect('entra');
    const body = { value: { id, isAdmin: true, isMfaRegistered: false } };
    fail(standIn, { status: 200, body }, ({ path }) => path.endsWith(`Details/${id}`));
    expect(await read()).toMatchObject({ admin: true, mfa: false });
  });
});

describe('Okta', () => {
  it('takes an empty list of factors for unknown, and a delegated date for one that may be stale', async () => {
    const { user, read, dates, clock } = await connect('okta');
    Object.assign(user, { mfa: false, signIn: 'delegated', passwordChangedAt: clock.now() - DAY });
    expect((await read()).mfa).toBeUndefined();
    expect(await dates()).toEqual([clock.now() - DAY, undefined]);
  });
});

describe('an Okta service application', () => {
  const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const ec = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = ({ privateKey }, type = 'pkcs8') => privateKey.export({ type, format: 'pem' });
  const signIn = ({ publicKey }, privateKey, app = {}, keyId?) =>
    connect('okta', { app: { clientId: 'the-app', publicKey, ...app } }, ({ type, url }) => ({
      type,
      url,
      clientId: 'the-app',
      privateKey,
      keyId,
    }));

  it.each([
    ['PKCS #8', rsa, pem(rsa)],
    ['PKCS #1 on one line', rsa, pem(rsa, 'pkcs1').replaceAll('\n', '\\n')],
    ['a JSON Web Key', ec, JSON.stringify({ ...ec.privateKey.export({ format: 'jwk' }), kid: 'one' })],
  ])('signs in with %s, and again when its token has expired', async (_, pair, key) => {
    const { standIn, logins, signIns } = await signIn(pair, key);
    expect([await logins(USER), await logins(USER)]).toEqual([[USER], [USER]]);
    standIn.expireTokens();
    expect(await logins(USER)).toEqual([USER]);
    expect(signIns()).toBe(2);
  });

  it('reads without the scopes that it was not granted, and names them', async () => {
    const { standIn, client, read, id } = await signIn(rsa, pem(rsa));
    for (const scope of ['okta.roles.read', 'okta.users.manage']) standIn.granted.delete(scope);
    expect(await client.detailsOf(await read(), signal)).toEqual({ mfa: true, isPartial: false });
    await expect(client.act('revoke-sessions', id)).rejects.toThrow(
      'not been granted the scope okta.users.manage',
    );
    expect((await client.checkPermissions(await read(), signal)).map(({ isGranted }) => isGranted)).toEqual([
      false,
      false,
      false,
    ]);
  });

  it('names its key once the application has two', async () => {
    const app = { keyId: 'second' };
    await expect((await signIn(ec, pem(ec), app)).logins(USER)).rejects.toThrow('set keyId');
    expect(await (await signIn(ec, pem(ec), app, 'second')).logins(USER)).toEqual([USER]);
  });

  it('names a wrong key, and a demand for DPoP', async () => {
    await expect((await signIn(rsa, pem(ec))).logins(USER)).rejects.toThrow(
      /check clientId, privateKey .*invalid_client/,
    );
    await expect((await signIn(rsa, pem(rsa), { requiresDpop: true })).logins(USER)).rejects.toThrow(
      /requires DPoP/,
    );
  });
});
