import { describe, expect, it, onTestFinished } from 'vitest';
import { createRedactor } from '../../../src/base/text/redact.ts';
import { MINUTE } from '../../../src/base/time.ts';
import { loadYaml, MINIMAL, refusal } from '../../config/workspace.ts';
import { createCertificates } from '../../support/certificates.ts';
import { entraRefusal, startEntra } from '../../support/entra.ts';
import { startMailbox } from '../../support/mailbox.ts';
import { startProxy } from '../../support/proxy.ts';
import { controlTimeouts, open } from './destinations.ts';
import { alert, infection, message, NOW } from './notices.ts';

const USER = 'leakbell@example.com';
const DELIVERED = { result: 'delivered' };

async function openOAuth({ oauth = {}, tls = undefined, env = {} } = {}) {
  const entra = await startEntra();
  const mailbox = await startMailbox({ oauth: { user: USER, tokens: entra.valid }, tls });
  onTestFinished(() => Promise.all([entra.close(), mailbox.close()]));
  const time = { now: NOW };
  const settings = { type: 'email', smtp: mailbox.url, from: USER, to: 'soc@example.org' };
  const clock = { now: () => time.now };
  const channel = await open({ ...settings, oauth: { ...entra.oauth, ...oauth } }, { clock }, env);
  return { entra, mailbox, time, channel, send: () => channel.send(message(alert([infection]))) };
}

describe('a token', () => {
  it('is kept between mails, and renewed before it expires', async () => {
    const { entra, mailbox, time, channel, send } = await openOAuth();
    expect(await channel.verify()).toEqual(DELIVERED);
    for (const minutes of [54, 56, 57]) {
      time.now = NOW + minutes * MINUTE;
      expect(await send()).toMatchObject(DELIVERED);
    }
    const [first, second] = entra.issued;
    expect(mailbox.logins.map(({ token }) => token)).toEqual([first, first, second, second]);
    expect(mailbox.mails).toHaveLength(3);
  });

  it('is used until it expires while it cannot be renewed', async () => {
    const { entra, time, send } = await openOAuth();
    await send();
    entra.receiver.replyNext(503, 503);
    time.now = NOW + 58 * MINUTE;
    expect(await send()).toMatchObject(DELIVERED);
    time.now = NOW + 60 * MINUTE;
    expect(await send()).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.stringContaining('HTTP 503'),
    });
    expect(await send()).toMatchObject(DELIVERED);
  });

  it('is replaced at once when it has been revoked, and the mail is sent once', async () => {
    const { entra, mailbox, channel, send } = await openOAuth();
    await channel.verify();
    entra.valid.clear();
    expect(await send()).toMatchObject(DELIVERED);
    expect([entra.issued.length, mailbox.mails.length]).toEqual([2, 1]);
  });

  it('is replaced once when it is refused while new, and no more', async () => {
    const { entra, mailbox, send } = await openOAuth();
    mailbox.replyNext('auth', 535);
    expect(await send()).toMatchObject(DELIVERED);
    mailbox.replyWith((stage) => (stage === 'auth' ? 535 : 250));
    expect(await send()).toMatchObject({ result: 'refused' });
    expect([entra.issued.length, mailbox.mails.length]).toEqual([3, 1]);
  });

  it('is asked for through the proxy', async () => {
    const proxy = await startProxy();
    onTestFinished(proxy.close);
    const { entra, send } = await openOAuth({ env: { HTTP_PROXY: proxy.url } });
    expect(await send()).toMatchObject(DELIVERED);
    expect(proxy.forwarded).toEqual([new URL(entra.receiver.url).host]);
  });

  it('is not sent past an untrusted certificate', async () => {
    const tls = createCertificates();
    onTestFinished(tls.remove);
    const { mailbox, send } = await openOAuth({ tls });
    expect(await send()).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.stringContaining('not trusted'),
    });
    expect(mailbox.logins).toEqual([]);
  });
});

describe('a failure names its cause', () => {
  it.each([
    [{ clientSecret: 'Wrong~secret.77d0' }, /client secret was refused.*AADSTS7000215/],
    [{ clientId: 'Wrong~secret.77d0' }, /no such application.*AADSTS700016/],
  ])('%j, before the mail server is called', async (oauth, cause) => {
    const { mailbox, send } = await openOAuth({ oauth });
    const outcome = await send();
    expect(outcome).toEqual({ result: 'refused', isUnsent: true, reason: expect.stringMatching(cause) });
    expect(outcome.reason).not.toMatch(/consent|77d0/);
    expect(mailbox.logins).toEqual([]);
  });

  it.each([
    [entraRefusal(401, 'invalid_client', 7000222), 'refused', 'secret has expired'],
    [entraRefusal(400, 'invalid_request', 90002), 'refused', 'no such tenant'],
    [entraRefusal(400, 'invalid_grant', 53003), 'refused', 'AADSTS53003'],
    [{ status: 401, body: '{"error":"invalid_client"}' }, 'refused', 'client secret was refused'],
    [entraRefusal(400, 'temporarily_unavailable', 90033), 'retry', 'failing or busy'],
    [429, 'retry', 'failing or busy'],
    [{ status: 200, body: '<h1>Sign in</h1>' }, 'retry', 'check tokenUrl'],
    [{ status: 200, body: '{"access_token":"a\\r\\nQUIT"}' }, 'retry', 'check tokenUrl'],
    [{ status: 307, headers: { location: '/token' } }, 'retry', 'HTTP 307'],
    ['endless', 'retry', 'HTTP 500'],
    ['reset', 'retry', 'cut off'],
  ])('the answer %j', async (reply, result, words) => {
    const { entra, send } = await openOAuth();
    entra.receiver.replyNext(reply);
    expect(await send()).toEqual({ result, isUnsent: true, reason: expect.stringContaining(words) });
    expect(await send()).toMatchObject(DELIVERED);
  });

  it('no answer', async () => {
    const expire = controlTimeouts();
    const { entra, send } = await openOAuth();
    entra.receiver.replyNext('hang');
    const attempt = send();
    await entra.receiver.waitFor();
    expire();
    expect(await attempt).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.stringContaining('in time'),
    });
  });

  it('missing consent, which works as soon as it is given', async () => {
    const { entra, send } = await openOAuth();
    entra.roles = [];
    const outcome = await send();
    expect(outcome).toEqual({
      result: 'refused',
      isUnsent: true,
      reason: expect.stringContaining('grant admin consent'),
    });
    expect(outcome.reason).not.toMatch(/secret|password/);
    entra.roles = ['SMTP.SendAsApp'];
    expect(await send()).toMatchObject(DELIVERED);
  });

  it.each([
    [535, '5.7.3 Authentication unsuccessful', 'refused', 'register the service principal'],
    [535, '5.7.139 SmtpClientAuthentication is disabled for the Tenant', 'refused', 'Authenticated SMTP'],
    [454, '4.7.0 Temporary failure', 'retry', 'for now'],
  ])('%i %s, with consent', async (code, text, result, words) => {
    const { mailbox, send } = await openOAuth();
    mailbox.replyWith((stage) => (stage === 'auth' ? { code, text } : 250));
    expect(await send()).toEqual({ result, isUnsent: true, reason: expect.stringContaining(words) });
  });
});

describe('secrets', () => {
  it.each(['auth', 'from', 'recipient', 'data'])(
    'that a server repeats at %s are hidden, also cut short',
    async (stage) => {
      const { entra, mailbox, send } = await openOAuth();
      mailbox.replyWith((at) => {
        const token = entra.issued.at(-1);
        const onTheWire = btoa(`user=${USER}\x01auth=Bearer ${token}\x01\x01`);
        const text = [entra.oauth.clientSecret, token, onTheWire.slice(0, 200), token.slice(-100)].join(' ');
        return at === stage ? { code: 550, text } : 250;
      });
      expect((await send()).reason).toMatch(/550( \[secret\]){4}\)$/);
    },
  );

  it('include the client secret for the logs, as a form spells it too', () => {
    const oauth = {
      tenant: 'example.com',
      clientId: 'app',
      clientSecret: 'a~b+c.d',
      tokenUrl: 'http://127.0.0.1',
    };
    const mail = { type: 'email', smtp: 'smtp://a@127.0.0.1', from: USER, to: USER, oauth };
    const { secrets } = loadYaml(`${MINIMAL}channels: ${JSON.stringify({ mail })}`);
    expect(createRedactor(secrets)('a~b+c.d a%7Eb%2Bc.d')).toBe('[secret] [secret]');
  });
});

it('a config lists a password beside oauth with its other mistakes', () => {
  const oauth = { tenant: 'example.com', clientId: 'app', tokenUrl: 'http://login.example.com' };
  const mail = { type: 'email', smtp: 'smtp://a:hunter2@127.0.0.1', from: USER, to: USER, oauth };
  const text = refusal(() => loadYaml(`${MINIMAL}channels: ${JSON.stringify({ mail })}`));
  for (const words of [
    'smtp must hold the mailbox and no password',
    'clientSecret is required',
    'tokenUrl must use https',
  ])
    expect(text).toContain(words);
  expect(text).not.toContain('hunter2');
});
