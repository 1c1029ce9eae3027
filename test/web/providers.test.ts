import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { startRig } from '../support/rig.ts';
import { listening, serve, textOf } from './site.ts';

// Each provider's habits, which `oidc-provider` in single-sign-on.test.ts does not have.

const CLIENT = { clientId: 'leakbell', clientSecret: 'secret' };
const [EMAIL, OTHER_EMAIL] = ['analyst1@example.com', 'analyst2@example.com'];
const USERS = { 'analyst-1': { email: EMAIL }, 'analyst-2': { email: OTHER_EMAIL } };
const IN = 'signed in';

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

async function start({ userInfoStatus = 200, registeredFor = 'post', oidc = {} } = {}) {
  const [secretsSent, scopes] = [[], []];
  let idToken = {};
  const provider = createServer(async (request, reply) => {
    const send = (status, body, headers = {}) =>
      reply.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (request.url === '/userinfo')
      return send(userInfoStatus, { sub: idToken.sub }, { 'www-authenticate': 'Bearer' });
    if (request.url !== '/token')
      return send(200, {
        issuer,
        authorization_endpoint: `${issuer}/auth`,
        token_endpoint: `${issuer}/token`,
        userinfo_endpoint: `${issuer}/userinfo`,
        token_endpoint_auth_methods_supported: ['client_secret_basic', 'client_secret_post'],
      });
    secretsSent.push((await text(request)).includes('client_secret=') ? 'post' : 'basic');
    if (secretsSent.at(-1) !== registeredFor) return send(401, { error: 'invalid_client' });
    const iat = Math.floor(Date.now() / 1000);
    const claims = encoded({ iss: issuer, iat, exp: iat + 600, ...idToken });
    send(200, {
      token_type: 'Bearer',
      access_token: 'a-token',
      id_token: `${encoded({ alg: 'RS256' })}.${claims}.AA`,
    });
  });
  const issuer = `http://127.0.0.1:${await listening(provider)}`;
  const configOf = (users, changes = {}) => ({
    users,
    http: { listen: '0', oidc: { issuer, ...CLIENT, ...oidc, ...changes } },
  });
  const rig = await startRig(configOf(USERS));
  const site = await serve(rig);

  /** Answers `IN`, or the page that says why not. */
  async function signIn(claims = {}) {
    const asked = new URL((await site.get('/oidc/start')).headers.get('location')).searchParams;
    scopes.push(asked.get('scope'));
    idToken = {
      sub: 'first',
      email: EMAIL,
      aud: asked.get('client_id'),
      nonce: asked.get('nonce'),
      ...claims,
    };
    const page = await site.get(`/oidc/callback?code=a-code&state=${asked.get('state')}`);
    return page.status === 303 ? IN : textOf(page.text);
  }
  return {
    rig,
    signIn,
    secretsSent,
    scopes,
    reload: (users, changes?) => site.reload(configOf(users, changes)),
  };
}

it.each([401, 503])(
  'takes the address in the ID token when userinfo answers %i, and never blames the secret',
  async (status) => {
    const { signIn } = await start({ userInfoStatus: status });
    expect(await signIn()).toBe(IN);
    expect(await signIn({ email: undefined })).toContain('the request for your user info failed');
  },
);

it.each([
  ['post', ['post', 'post']],
  ['basic', ['post', 'basic', 'basic']],
])('sends the secret as a client that is registered for %s must', async (registeredFor, expected) => {
  const { signIn, secretsSent } = await start({ registeredFor });
  expect([await signIn(), await signIn(), secretsSent]).toEqual([IN, IN, expected]);
});

it("names trustUnverified for Okta's unverified staff, which then lets them in", async () => {
  const { signIn, reload } = await start();
  expect(await signIn({ email_verified: false })).toContain('http.oidc.trustUnverified');
  await reload(USERS, { trustUnverified: true });
  expect(await signIn({ email_verified: false })).toBe(IN);
});

it('names claim for an Entra ID account with no mailbox, which then lets it in', async () => {
  const { signIn, reload, scopes } = await start();
  const claims = { email: undefined, preferred_username: 'Analyst1@example.com' };
  expect(await signIn(claims)).toContain('http.oidc.claim');
  await reload(USERS, { claim: 'preferred_username' });
  expect([await signIn(claims), scopes]).toEqual([IN, ['openid email', 'openid email profile']]);
});

it("takes no other address for a user's, though its lower case is the same", async () => {
  const { signIn, reload } = await start();
  await reload({ desk: { email: 'desk@example.com' } });
  expect(await signIn({ email: 'des\u212A@example.com' })).toContain('not among the users');
  expect(await signIn({ email: 'desK@example.com' })).toBe(IN);
});

describe("a user's first sign-in binds them to the provider's subject", () => {
  it('so another account with their address is refused, also after a restart and under a new user name', async () => {
    const { rig, signIn, reload } = await start();
    expect(await signIn()).toBe(IN);
    await reload({ renamed: USERS['analyst-1'] });
    expect(await signIn({ sub: 'second' })).toMatch(
      /bound to another account at the provider.* the subject .*second/,
    );
    expect(await signIn()).toBe(IN);
    expect(JSON.stringify(rig.context.db.sql('SELECT * FROM state').all())).not.toMatch(/analyst1|"first/);
  });

  it('so their account cannot take the address of a user who has never signed in', async () => {
    const { signIn } = await start();
    await signIn();
    expect(await signIn({ email: OTHER_EMAIL })).toContain('bound to another user');
    expect(await signIn({ sub: 'second', email: OTHER_EMAIL })).toBe(IN);
  });

  it('unless the config names a subject, which needs no address and outlasts its removal', async () => {
    const { signIn, reload } = await start();
    await signIn();
    await reload({ 'analyst-1': { email: EMAIL, subject: 'second' } });
    expect(await signIn()).toContain('bound to another account');
    expect(await signIn({ sub: 'second', email: undefined })).toBe(IN);
    await reload(USERS);
    expect([await signIn(), await signIn({ sub: 'second' })]).toEqual([
      expect.stringContaining('bound to'),
      IN,
    ]);
  });

  it('and binds anew for a new address or a new client', async () => {
    const { signIn, reload } = await start();
    await signIn();
    await reload({ 'analyst-1': { email: 'successor@example.com' } });
    expect(await signIn({ sub: 'second', email: 'successor@example.com' })).toBe(IN);
    await reload(USERS, { clientId: 'another-client' });
    expect(await signIn({ sub: 'third' })).toBe(IN);
  });
});
