import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { promisify } from 'node:util';
import { createTransport } from 'nodemailer';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { renderEmail } from '../../../src/alerts/channels/email/render.ts';
import { outcomeOfFailure } from '../../../src/alerts/channels/email/smtp-outcome.ts';
import { smtpOptions } from '../../../src/alerts/channels/email/smtp-url.ts';
import { createCertificates } from '../../support/certificates.ts';
import { startMailbox } from '../../support/mailbox.ts';
import { controlTimeouts, open, openEmail, PASSWORD } from './destinations.ts';
import { alert, busyDigest, contentOf, finding, group, infection, LINK, message, NOW } from './notices.ts';

const news = alert([infection]);
const login = { user: 'mailer@example.com', pass: PASSWORD };

describe('a mail', () => {
  it('has both parts, and takes its id and date from the message', async () => {
    const { channel, mailbox } = await openEmail();
    await channel.send(message(news));
    const { subject, messageId, parsed, text, html } = await mailbox.waitFor();
    expect(subject).toBe('CRITICAL · Infostealer on FIN-LAPTOP-07 · a.user@example.com');
    expect(messageId).toBe('<msg-5d1c0e77@example.com>');
    expect(parsed.date).toEqual(new Date(NOW));
    expect(parsed.from.value).toEqual([{ name: 'leakbell', address: 'leakbell@example.com' }]);
    expect(parsed.headers.get('auto-submitted')).toBe('auto-generated');
    for (const part of [text, html]) expect(part).toContain('Microsoft 365, vpn.example.com');
  });

  it('does not let an encoded word in vendor text be decoded in the subject', async () => {
    const { channel, mailbox } = await openEmail();
    const subject = '=?utf-8?B?4oCuZXZpbA==?=';
    await channel.send(message(alert([group([finding('combolist', { subject })])])));
    expect((await mailbox.waitFor()).subject).not.toContain('\u202e');
  });

  it('loads nothing, and links only to leakbell', () => {
    const { html } = renderEmail(contentOf(busyDigest(), NOW));
    expect(html).not.toMatch(/<(img|link|script|iframe)|url\(|@import|src=/);
    expect(new Set(html.match(/https?:[^"]+/g))).toEqual(new Set([LINK]));
  });
});

describe('recipients', () => {
  const to = ['a@example.org', 'Later@Example.ORG', 'gone@example.org'];

  it('are settled one by one, and nobody gets the mail twice', async () => {
    const { channel, mailbox } = await openEmail({ to });
    mailbox.replyNext('recipient', 250, 450, 550);
    expect(await channel.send(message(news))).toEqual({
      result: 'retry',
      isUnsent: false,
      reason: expect.stringContaining('put off 1 recipient and refused 1 recipient'),
      recipients: { accepted: ['a@example.org'], refused: ['gone@example.org'] },
    });
    expect(await channel.send(message(news, ['a@example.org', 'gone@example.org']))).toEqual({
      result: 'delivered',
      recipients: { accepted: ['Later@example.org'], refused: [] },
    });
    expect(mailbox.mails.map(({ recipients }) => recipients)).toEqual([
      ['a@example.org'],
      ['Later@example.org'],
    ]);
    expect(mailbox.mails[1].raw).toBe(mailbox.mails[0].raw);
  });

  it('report a refusal even when all the others took the mail', async () => {
    const { channel, mailbox } = await openEmail({ to: ['a@example.org', 'gone@exämple.test'] });
    mailbox.replyNext('recipient', 250, 550);
    expect(await channel.send(message(news))).toMatchObject({
      result: 'refused',
      recipients: { accepted: ['a@example.org'], refused: ['gone@xn--exmple-cua.test'] },
    });
  });

  it('stay open when the server accepts them but not the mail', async () => {
    const { channel, mailbox } = await openEmail({ to });
    mailbox.replyNext('recipient', 250, 250, 550);
    mailbox.replyNext('data', 451);
    expect(await channel.send(message(news))).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.any(String),
    });
  });

  it('need no connection once all are settled', async () => {
    const { channel, mailbox } = await openEmail();
    expect(await channel.send(message(news, ['soc@example.org']))).toEqual({ result: 'delivered' });
    expect(mailbox.logins).toEqual([]);
  });
});

describe('the connection', () => {
  const certificates = createCertificates();
  afterAll(certificates.remove);

  it('is verified without sending', async () => {
    const { channel, mailbox } = await openEmail();
    expect(await channel.verify()).toEqual({ result: 'delivered' });
    const smtp = `smtp://mailer:wrong@127.0.0.1:${mailbox.port}`;
    const wrong = await open({ type: 'email', smtp, from: 'a@example.com', to: 'b@example.com' });
    expect(await wrong.verify()).toEqual({
      result: 'refused',
      isUnsent: true,
      reason: expect.stringContaining('user name and password'),
    });
    expect(mailbox.mails).toEqual([]);
  });

  it('is retried when the server is down, or never acknowledges', async () => {
    const expire = controlTimeouts();
    const { channel, mailbox } = await openEmail();
    mailbox.replyNext('data', 'hang');
    const attempt = channel.send(message(news));
    await mailbox.waitFor();
    expire();
    expect(await attempt).toEqual({
      result: 'retry',
      isUnsent: false,
      reason: expect.stringContaining('in time'),
    });
    await mailbox.close();
    expect(await channel.verify()).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.stringContaining('ECONNREFUSED'),
    });
  });

  it('sends no password to another host that offers no STARTTLS', async () => {
    const mailbox = await startMailbox({ login });
    onTestFinished(mailbox.close);
    // The options for a remote host, aimed at the local server.
    const remote = smtpOptions(mailbox.url.replace('127.0.0.1', 'mail.example.com'));
    const outcome = await createTransport({ ...remote, host: '127.0.0.1' })
      .verify()
      .catch(outcomeOfFailure);
    expect(outcome).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.stringContaining('did not start TLS'),
    });
    expect(mailbox.logins).toEqual([]);
  });

  it.each([false, true])(
    'sends no password past an untrusted certificate (TLS from the start: %s)',
    async (implicit) => {
      const { channel, mailbox } = await openEmail({}, { login, tls: { ...certificates, implicit } });
      expect(await channel.send(message(news))).toEqual({
        result: 'retry',
        isUnsent: true,
        reason: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
      });
      expect(mailbox.logins).toEqual([]);
    },
  );

  it('trusts a private CA from NODE_EXTRA_CA_CERTS', { timeout: 30_000 }, async () => {
    const mailboxes = await Promise.all(
      [false, true].map((implicit) => startMailbox({ login, tls: { ...certificates, implicit } })),
    );
    onTestFinished(() => Promise.all(mailboxes.map(({ close }) => close())));
    const script = `
      const { createMailer } = await import('./dist/src/alerts/channels/email/mailer.js');
      for (const smtp of process.argv.slice(1)) await createMailer({ smtp, from: { address: 'a@example.com' }, to: [] }).verify();`;
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: certificates.caFile };
    const urls = mailboxes.map(({ url }) => url);
    await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, ...urls], { env });
    for (const { logins } of mailboxes) expect(logins).toEqual([{ ...login, secure: true }]);
  });

  it("ignores a local relay's certificate when there is no password to protect", async () => {
    const { channel } = await openEmail({}, { tls: certificates });
    expect(await channel.send(message(news))).toMatchObject({ result: 'delivered' });
  });

  it.each([
    ['3f9c2a7be01d', 'example.com'],
    ['worker.example.net', 'worker.example.net'],
  ])('greets from the host %s as %s', async (hostname, greeting) => {
    const spy = vi.spyOn(os, 'hostname').mockReturnValue(hostname);
    syncBuiltinESMExports();
    onTestFinished(() => {
      spy.mockRestore();
      syncBuiltinESMExports();
    });
    const { channel, mailbox } = await openEmail();
    await channel.send(message(news));
    expect(await mailbox.waitFor()).toMatchObject({ greeting });
  });

  it.each([
    ['its name', 'relay.example.net'],
    ['its address', undefined],
  ])("gives the name in a relay's certificate when %s is not in it", async (_, servername) => {
    const tls = createCertificates('DNS:mail.example.net');
    onTestFinished(tls.remove);
    const mailbox = await startMailbox({ tls });
    onTestFinished(mailbox.close);
    // The options for a remote relay, aimed at the local server, whose CA is trusted.
    const remote = smtpOptions(`smtp://relay.example.net:${mailbox.port}`);
    const local = { host: '127.0.0.1', servername, tls: { ca: readFileSync(tls.caFile) } };
    const { result, reason } = await createTransport({ ...remote, ...local })
      .verify()
      .catch(outcomeOfFailure);
    expect(result).toBe('retry');
    expect(reason).toMatch(/for another name; put that name in the URL.*it is for mail\.example\.net/);
    expect(reason).not.toContain('NODE_EXTRA_CA_CERTS');
  });

  it.each([
    ['auth', 504, '5.7.4 Unrecognized authentication type', 'login method'],
    ['from', 504, '5.5.2 Need a fully-qualified address', 'check from'],
    ['auth', 534, '5.7.9 Application-specific password required', 'app password'],
    ['auth', 535, '5.7.139 Authentication unsuccessful, basic authentication is disabled', 'oauth'],
    ['auth', 550, '5.7.30 Basic authentication is not supported for Client Submission', 'oauth'],
    ['from', 550, '5.7.30 Basic authentication is not supported for Client Submission', 'oauth'],
  ])('does not blame the password when %s gets %i %s', async (stage, code, text, advice) => {
    const { channel, mailbox } = await openEmail();
    mailbox.replyNext(stage, { code, text });
    const { result, reason } = await channel.send(message(news));
    expect([result, reason.split(' (')[0]]).toEqual(['refused', expect.stringContaining(advice)]);
  });

  it('explains smtps:// on a STARTTLS port', async () => {
    const { mailbox } = await openEmail();
    const smtp = mailbox.url.replace('smtp:', 'smtps:');
    const channel = await open({ type: 'email', smtp, from: 'a@example.com', to: 'b@example.com' });
    expect(await channel.verify()).toEqual({
      result: 'retry',
      isUnsent: false,
      reason: expect.stringContaining('smtps:// is for port 465'),
    });
  });
});
