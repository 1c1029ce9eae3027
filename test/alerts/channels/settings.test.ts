import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { smtpOptions } from '../../../src/alerts/channels/email/smtp-url.ts';
import { CHANNEL_TYPES, channelSecrets } from '../../../src/alerts/channels/registry.ts';
import { open, parseSettings, settingsOf, TOKEN } from './destinations.ts';

const loaded = vi.hoisted(() => []);
vi.mock('nodemailer', (original) => loaded.push('nodemailer') && original());
vi.mock('@slack/webhook', (original) => loaded.push('@slack/webhook') && original());

const mail = { type: 'email', smtp: 'smtp://127.0.0.1', from: 'leakbell@example.com', to: 'soc@example.org' };
const oauth = {
  tenant: 'example.com',
  clientId: 'app',
  clientSecret: TOKEN,
  tokenUrl: 'http://127.0.0.1/token',
};
const hook = { type: 'webhook', url: 'https://siem.example.com/findings' };

describe('channel settings', () => {
  it.each([
    [{ type: 'slack', url: `hooks.example.com/${TOKEN}` }, 'starts with https://'],
    [{ type: 'slack', url: `http://hooks.example.com/${TOKEN}` }, 'only on loopback'],
    [{ type: 'teams', url: `http://127.0.0.1.example.com/${TOKEN}` }, 'only on loopback'],
    [{ type: 'teams', url: `https://teams.example.com/a ${TOKEN}` }, 'no spaces'],
    [{ type: 'pagerduty', routingKey: `key ${TOKEN}` }, 'no spaces'],
    [{ ...hook, url: `https://user:${TOKEN}@siem.example.com/` }, 'authorization header'],
    [{ ...hook, secret: `whsec_${TOKEN}!` }, 'base64'],
    [{ ...hook, secret: ' ' }, 'leave it out'],
    [{ ...hook, headers: { [`authorization: ${TOKEN}`]: '' } }, 'header name'],
    [{ ...hook, headers: { authorization: `${TOKEN}\r\nx: y` } }, 'one line'],
    [{ ...hook, headers: { 'Webhook-Signature': TOKEN } }, 'set by leakbell'],
    [{ ...mail, smtp: `https://${TOKEN}` }, 'smtp://'],
    [{ ...mail, smtp: `smtp://user:25/${TOKEN}@mail.example.com` }, 'percent-encode'],
    [{ ...mail, smtp: `smtp://user:${TOKEN}#1@mail.example.com` }, 'percent-encode'],
    [{ ...mail, smtp: `smtp://user:${TOKEN}@mail.example.com?ignoreTLS=true` }, 'nothing after the port'],
    [
      { ...mail, smtp: `smtps://user:${TOKEN}@mail.example.com/?tls.rejectUnauthorized=false` },
      'nothing after the port',
    ],
    [{ ...mail, smtp: `smtp://${TOKEN}@mail.example.com` }, 'both a user name and a password'],
    [{ ...mail, oauth }, 'must hold the mailbox'],
    [{ ...mail, smtp: `smtp://user:${TOKEN}@mail.example.com`, oauth }, 'no password with oauth'],
    [{ ...mail, oauth: { ...oauth, tenant: `${TOKEN}/..` } }, 'tenant) ID'],
    [{ ...mail, from: `${TOKEN}@example.com\r\nBcc: x@example.net` }, 'one address'],
    [{ ...mail, to: `a@example.org, ${TOKEN}` }, 'entry 2'],
    [{ ...mail, to: ' , ' }, 'at least one'],
  ])('name the mistake in %j without quoting it', (input, hint) => {
    const issues = JSON.stringify(parseSettings(input).error?.issues);
    expect(issues).toContain(hint);
    expect(issues).not.toContain(TOKEN);
  });

  it.each([
    ['a@example.org,b@example.org'],
    [' a@example.org ; b@EXAMPLE.org, a@example.org,'],
    ['"Team, Security" <a@example.org>, Desk <b@example.org>'],
    [['a@example.org', 'b@example.org']],
  ])('read the recipients %j', (to) => {
    expect(settingsOf({ ...mail, to }).to).toEqual(['a@example.org', 'b@example.org']);
  });

  it.each([
    ['smtp://mail.example.com', { port: 25, secure: false, requireTLS: false, ignoreTLS: false }],
    [
      'smtp://a@example.com:p%2Fw@mail.example.com',
      { port: 587, requireTLS: true, auth: { user: 'a@example.com', pass: 'p/w' } },
    ],
    ['SMTPS://a:b@mail.example.com/', { port: 465, secure: true }],
    ['smtp://a:b@mail.example.com:465', { secure: true }],
    ['smtp://a:b@[::1]:2525', { host: '::1', port: 2525, requireTLS: false }],
  ])('connect to %s as meant', (smtp, options) => {
    expect(smtpOptions(settingsOf({ ...mail, smtp }).smtp)).toMatchObject(options);
  });

  it('require TLS for a token as for a password', () => {
    const { smtp } = settingsOf({ ...mail, smtp: 'smtp://a%40example.com@mail.example.com', oauth });
    expect(smtpOptions(smtp)).toMatchObject({ port: 587, requireTLS: true, auth: { user: 'a@example.com' } });
  });

  it('allow a webhook plain http on a private network', () => {
    expect(parseSettings({ ...hook, url: 'http://siem:8080/in' }).success).toBe(true);
  });

  it('give up their secrets, but no ordinary word', () => {
    const url = `${hook.url}?sig=${TOKEN}`;
    const secrets = channelSecrets(
      settingsOf({ ...hook, url, secret: 'whsec_c2VjcmV0', headers: { authorization: 'Bearer abc123' } }),
    );
    expect(secrets).toEqual(expect.arrayContaining([url, TOKEN, 'c2VjcmV0', 'Bearer abc123', 'abc123']));
    expect(secrets).not.toContain('findings');
  });

  it.each(CHANNEL_TYPES)('describe every key of $type', ({ schema }) => {
    const { properties, additionalProperties } = z.toJSONSchema(schema, { io: 'input' });
    expect(additionalProperties).toBe(false);
    for (const property of Object.values(properties)) expect(property.description).toMatch(/\.$/);
  });

  it("load a channel's library only when the channel is created", async () => {
    await open({ type: 'console' });
    expect(loaded).toEqual([]);
    await open(mail);
    expect(loaded).toEqual(['nodemailer']);
    await open({ type: 'slack', url: 'http://127.0.0.1/' });
    expect(loaded).toEqual(['nodemailer', '@slack/webhook']);
  });
});
