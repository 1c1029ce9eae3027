import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createHttp } from '../../src/base/http/http.ts';
import { DAY, HOUR, SECOND } from '../../src/base/time.ts';
import { createDirectory } from '../../src/directories/clients/registry.ts';
import { startReceiver } from '../support/receiver.ts';
import { createVirtualClock } from '../support/virtual-clock.ts';
import { ADMIN, fail, isChange, PRODUCTS, startStandIn, USER } from './support.ts';

const { signal } = new AbortController();

async function connect(type, options = {}, settingsOf = (settings) => settings) {
  const clock = createVirtualClock();
  const standIn = await startStandIn(type, { now: clock.now, ...options });
  const { fetch, close } = createHttp({});
  onTestFinished(close);
  const client = await createDirectory(settingsOf(standIn.settings), { fetch, clock });
  const logins = async (name) => (await client.find(name, signal))?.map(({ signInName }) => signInName);
  const signIns = () => standIn.requests.filter(({ path }) => path.endsWith('/token')).length;
  async function read(name = USER) {
    const [account] = await client.find(name, signal);
    return { ...account, ...(await client.detailsOf(account, signal)) };
  }
  return { clock, standIn, client, logins, read, signIns, id: standIn.users[0].id };
}

describe.each(PRODUCTS)('%s', (type) => {
  it('finds an account by its sign-in name or an alias, and tells what it knows', async () => {
    const { client, standIn, logins, read } = await connect(type);
    const { id } = Object.assign(standIn.users[1], { passwordChangedAt: Date.parse('2026-03-25T10:00:00Z') });
    standIn.addUser({ login: 'Left@Example.com', enabled: false });

    expect(await client.find(ADMIN, signal)).toMatchObject([
      { id, enabled: true, passwordChangedAt: 1774432800000 },
    ]);
    expect(await read(ADMIN)).toMatchObject({ admin: true });
    expect(await read(USER)).toMatchObject({ admin: false, mfa: true });
    expect(await client.find('left@example.com', signal)).toMatchObject([{ enabled: false }]);
    expect(await logins('sales@example.com')).toEqual([USER]);
    expect(await logins('nobody@example.com')).toEqual([]);
  });

  it('gives every holder of an alias, but only the account that signs in with a name', async () => {
    const { standIn, logins } = await connect(type);
    standIn.addUser({ login: 'other@example.com', aliases: ['sales@example.com'] });
    standIn.addUser({ login: 'second@example.com', aliases: ["o'neil@example.com"] });
    standIn.addUser({ login: "o'neil@example.com" });
    expect(await logins('sales@example.com')).toEqual([USER, 'other@example.com']);
    expect(await logins("o'neil@example.com")).toEqual(["o'neil@example.com"]);
  });

  it('keeps vendor text as text in every path and filter', async () => {
    const { standIn, logins, id } = await connect(type);
    const names = [
      `x' or mail eq '${USER}`,
      `x" or profile.login eq "${USER}`,
      `x\\" or profile.login eq "${USER}`,
      `${USER}/roles?x=@example.com`,
      `${USER}#@example.com`,
      `x&$top=1&limit=1@example.com`,
      '%61.user@example.com',
      '../users@example.com',
      '..',
      'me',
      id,
    ];
    for (const name of names) expect(await logins(name), name).toEqual([]);
    const paths = standIn.requests.map(({ path }) => path.replace(/^(\/v1\.0|\/api\/v1)\/users/, ''));
    expect(paths.filter((path) => !/^(|\/\w+|.*\/token)$/.test(path))).toEqual([]);
  });

  it('ends sessions and requires a reset', async () => {
    const { client, standIn, clock, id } = await connect(type);
    const shows = (action) => client.shows(action, id, clock.now(), signal);
    standIn.users[0].sessionsEndedAt = clock.now() - DAY;
    expect([await shows('revoke-sessions'), await shows('require-reset')]).toEqual([false, false]);
    await client.act('revoke-sessions', id);
    await client.act('require-reset', id);
    expect(standIn.changes.map(({ action }) => action)).toEqual(['revoke-sessions', 'require-reset']);
    expect([await shows('revoke-sessions'), await shows('require-reset')]).toEqual([type === 'entra', true]);
  });

  it.each([
    ['throttle', { kind: 'busy', retryAfterMs: 7 * SECOND }],
    ['server-error', { kind: 'lost' }],
    ['lost-reply', { kind: 'lost', message: 'the connection was cut off' }],
    [{ status: 200, body: '<html>', headers: { 'content-type': 'text/html' } }, { kind: 'lost' }],
    [
      { status: 403 },
      { kind: 'refused', message: expect.stringMatching(/User.RevokeSessions.All|okta.users.manage/) },
    ],
    [{ status: 404 }, { kind: 'refused', message: 'the directory no longer has the account' }],
  ])('tells whether a call that met %j may have been carried out', async (fault, expected) => {
    // The wait is measured on the directory's clock, which is an hour ahead.
    const { client, standIn, id } = await connect(type, {
      throttleSeconds: 7,
      now: () => Date.parse('2027-01-05T09:00:00Z') + HOUR,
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
});

describe('an Okta service application', () => {
  const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const ec = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = ({ privateKey }, type = 'pkcs8') => privateKey.export({ type, format: 'pem' });
  const signIn = ({ publicKey }, privateKey, app = {}) =>
    connect('okta', { app: { clientId: 'the-app', publicKey, ...app } }, ({ type, url }) => ({
      type,
      url,
      clientId: 'the-app',
      privateKey,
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

  it('names a wrong key, and a demand for DPoP', async () => {
    await expect((await signIn(rsa, pem(ec))).logins(USER)).rejects.toThrow(
      /check clientId, privateKey .*invalid_client/,
    );
    await expect((await signIn(rsa, pem(rsa), { requiresDpop: true })).logins(USER)).rejects.toThrow(
      /requires DPoP/,
    );
  });
});
