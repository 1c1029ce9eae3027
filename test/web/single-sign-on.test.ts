import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { expect, it } from 'vitest';
import { eventsOfCase } from '../../src/cases/history.ts';
import { startRig } from '../support/rig.ts';
import { useChromium } from './chromium.ts';
import { listening, plantCases, serve, TEAM, TOKEN } from './site.ts';

const CLIENT = { clientId: 'leakbell', clientSecret: 'the-secret-of-the-client' };
const KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
const ACCOUNTS = {
  analyst: { email: 'Analyst1@Example.com', email_verified: true },
  client: { email: 'it@example.com' },
  unverified: { email: 'analyst1@example.com', email_verified: false },
  stranger: { email: 'stranger@example.net', email_verified: true },
  nameless: {},
};
const USERS = {
  'analyst-1': { email: 'analyst1@example.com', role: 'responder' },
  'acme-it': { email: 'it@example.com', scope: { organisations: 'acme' } },
};

const openPage = useChromium();

/** A real provider, whose sign-in page has a button for each account, and a site that trusts it. */
async function start(change = (oidc) => oidc) {
  const server = createServer();
  // Another site than the pages' 127.0.0.1, as a provider is.
  const issuer = `http://localhost:${await listening(server)}`;
  const http = { listen: '0', oidc: change({ issuer, ...CLIENT }) };
  const rig = await startRig({ ...TEAM, http, users: USERS });
  plantCases(rig, {}, { domain: 'example.org' });
  const site = await serve(rig);
  const lifetime = () => 600;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: [`${site.url}/oidc/callback`],
      },
    ],
    claims: { email: ['email', 'email_verified'] },
    jwks: { keys: [KEY] },
    cookies: { keys: ['only-for-the-tests'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: {
      AccessToken: lifetime,
      Grant: lifetime,
      IdToken: lifetime,
      Interaction: lifetime,
      Session: lifetime,
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS[sub] }) }),
  });
  const answer = provider.callback();
  const asked = [];
  const hooks = { beforeToken: async () => {} };
  server.on('request', async (request, reply) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (pathname === '/auth') asked.push(Object.fromEntries(searchParams));
    if (pathname === '/token') await hooks.beforeToken();
    if (!pathname.startsWith('/interaction')) return answer(request, reply);
    const accountId = searchParams.get('account');
    const buttons = [...Object.keys(ACCOUNTS), 'cancel'].map(
      (name) => `<button name="account" value="${name}">${name}</button>`,
    );
    if (!accountId)
      return reply.setHeader('content-type', 'text/html').end(`<form>${buttons.join('')}</form>`);
    if (accountId === 'cancel')
      return provider.interactionFinished(request, reply, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope('openid email');
    await provider.interactionFinished(request, reply, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  async function setOut(path = '/') {
    const page = await openPage();
    await page.goto(site.url + path);
    await page.getByRole('link', { name: 'Use single sign-on' }).click();
    return page;
  }
  async function signInAs(account, path) {
    const page = await setOut(path);
    await page.getByRole('button', { name: account }).click();
    await page.waitForURL(`${site.url}/**`);
    return page;
  }
  return { rig, site, server, provider, asked, hooks, setOut, signInAs };
}

const alertOn = (page) => page.getByRole('alert').innerText();

it('lets a listed user in with PKCE, state and nonce, at the page that they asked for, until they are removed', async () => {
  const { rig, site, asked, signInAs } = await start();
  const page = await signInAs('analyst', '/cases/C-2');
  expect(page.url()).toBe(`${site.url}/cases/C-2`);
  const random = expect.stringMatching(/^[\w-]{43}$/);
  expect(asked).toMatchObject([
    {
      response_type: 'code',
      code_challenge_method: 'S256',
      code_challenge: random,
      state: random,
      nonce: random,
    },
  ]);
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByRole('status').waitFor();
  expect(eventsOfCase(rig.context.db, 2).at(-1)).toMatchObject({ actor: 'analyst-1', type: 'acknowledged' });

  const client = await signInAs('client', '/cases/C-2');
  expect(await client.locator('h1').innerText()).toBe('No such case');
  await site.reload({ users: { 'acme-it': USERS['acme-it'] } });
  await Promise.all([page.reload(), client.reload()]);
  expect([await page.title(), await client.title()]).toEqual([
    'Sign in · leakbell',
    'No such case · leakbell',
  ]);
  expect(rig.log()).not.toContain(CLIENT.clientSecret);
});

it('keeps out whoever is unverified, not listed or without an address, and says why', async () => {
  const { site, signInAs } = await start();
  for (const [account, reason] of Object.entries({
    unverified: 'The provider has not verified analyst1@example[.]com.',
    stranger: 'stranger@example[.]net is not among the users of this leakbell.',
    nameless: 'The provider gave no "email" for you.',
    cancel: 'The provider refused the sign-in (access_denied).',
  })) {
    const page = await signInAs(account);
    expect(await alertOn(page)).toContain(reason);
    expect((await page.context().cookies(site.url)).map(({ name }) => name)).toEqual([]);
  }
});

it('refuses a code that has expired, and one that was meant for another browser', async () => {
  const { provider, hooks, signInAs } = await start();
  const codes = [];
  provider.on('authorization_code.saved', (code) => codes.push(code));
  hooks.beforeToken = () =>
    provider.AuthorizationCode.adapter.upsert(codes[0].jti, { ...codes[0], iat: 1, exp: 2 }, 600);
  const page = await signInAs('analyst', '/cases');
  expect(await alertOn(page)).toBe('The sign-in took too long, or was used already. Try again.');

  const other = await openPage();
  await other.goto(page.url());
  expect(await alertOn(other)).toContain('or began in another browser');
  await page.getByRole('link', { name: 'Use single sign-on' }).click();
  await page.getByRole('heading', { name: 'Cases', exact: true }).waitFor();
});

it('names a wrong issuer and a wrong secret', async () => {
  const wrongIssuer = await start((oidc) => ({
    ...oidc,
    issuer: oidc.issuer.replace('localhost', '127.0.0.1'),
  }));
  expect(await alertOn(await wrongIssuer.setOut())).toContain('another issuer than http.oidc.issuer');
  const wrongSecret = await start((oidc) => ({ ...oidc, clientSecret: 'an-old-secret' }));
  expect(await alertOn(await wrongSecret.signInAs('analyst'))).toContain(
    'Check http.oidc.clientId and clientSecret',
  );
});

it('says that the provider is down, while a token still signs in', async () => {
  const { site, server, setOut } = await start();
  server.close().closeAllConnections();
  const page = await setOut('/cases/C-1');
  expect(await alertOn(page)).toContain('The provider cannot be reached: the connection was refused');
  await page.getByLabel('Token').fill(TOKEN);
  await page.keyboard.press('Enter');
  await page.waitForURL(`${site.url}/cases/C-1`);
});
