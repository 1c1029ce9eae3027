import { once } from 'node:events';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { createCertificates } from '../support/certificates.ts';
import { startEntra } from '../support/entra.ts';
import { startMailbox } from '../support/mailbox.ts';
import { startProxy } from '../support/proxy.ts';
import { startReceiver } from '../support/receiver.ts';
import { bytesUnder, DOMAIN, notices, startSite } from './site.ts';

describe('in a corporate network', () => {
  const { key, cert, caFile, remove } = createCertificates();
  const tls = { key, cert };
  afterAll(remove);

  /** A site where the vendor, Slack, the webhook, the heartbeat and SMTP all use a private CA. */
  async function startCorporateSite(proxyOptions = {}) {
    const site = await startSite({ channels: ['chat', 'mail', 'hook'], tls });
    const [proxy, heartbeat] = await Promise.all([startProxy(proxyOptions), startReceiver({ tls })]);
    const front = createServer(tls, (outer) => {
      const inner = connect(Number(new URL(site.vendor.url).port), '127.0.0.1');
      outer.on('error', () => inner.destroy()).pipe(inner);
      inner.on('error', () => outer.destroy()).pipe(outer);
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(async () => void (await Promise.all([proxy.close(), heartbeat.close(), front.close()])));
    const url = `https://127.0.0.1:${front.address().port}`;
    site.configure({ api: { ...site.config.api, url }, heartbeat: heartbeat.url });
    const hosts = [url, site.chat.url, site.hook.url, heartbeat.url].map((one) => new URL(one).host);
    return { site, proxy, heartbeat, hosts };
  }

  it('every HTTP call goes through HTTPS_PROXY, and a private CA holds for HTTP and SMTP', async () => {
    const { site, proxy, heartbeat, hosts } = await startCorporateSite();
    const env = { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: caFile };
    expect((await site.start(['once'], { env }).exited).status).toBe(0);

    expect(new Set(proxy.tunnels)).toEqual(new Set(hosts));
    expect([site.chat, site.hook, heartbeat].map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
    expect([...site.mail.mails, ...site.mail.logins].map(({ secure }) => secure)).toEqual([true, true]);
  });

  it('every HTTP call obeys NO_PROXY', async () => {
    const { site, proxy, heartbeat } = await startCorporateSite({ refuseWith: 403 });
    const env = { HTTPS_PROXY: proxy.url, NO_PROXY: 'example.net, 127.0.0.1', NODE_EXTRA_CA_CERTS: caFile };
    expect((await site.start(['once'], { env }).exited).status).toBe(0);

    expect(proxy.tunnels).toEqual([]);
    expect([site.chat, site.hook, heartbeat].map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
  });

  it("a proxy's 403 is reported as that, not as a bad key, and parks nothing", async () => {
    const { site, proxy } = await startCorporateSite({ refuseWith: 403 });
    const env = { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: caFile };
    const { status, stderr } = await site.start(['once'], { env }).exited;

    expect(status).toBe(1);
    expect(stderr).toMatch(/Poll failed/);
    expect(stderr).not.toMatch(/API key|parked/i);
    expect(site.mail.mails.map(({ text }) => text).join()).toContain('the proxy refused the connection');
  });

  it('a proxy that speaks TLS forwards plain http, under its own name', async () => {
    const [site, proxy] = await Promise.all([startSite(), startProxy({ tls })]);
    onTestFinished(proxy.close);
    const url = site.hook.url.replace('127.0.0.1', 'siem.localhost');
    site.configure({ channels: { hook: { type: 'webhook', url } } });
    const env = { http_proxy: proxy.url, no_proxy: '127.0.0.0/8', NODE_EXTRA_CA_CERTS: caFile };
    expect((await site.start(['once'], { env }).exited).status).toBe(0);
    expect([proxy.tunnels, proxy.forwarded]).toEqual([[], [new URL(url).host]]);
  });

  it('mail goes out with OAuth, and no secret or token is printed, stored or announced', async () => {
    const [site, entra] = await Promise.all([startSite(), startEntra()]);
    const mailbox = await startMailbox({ oauth: { user: 'leakbell@example.com', tokens: entra.valid }, tls });
    onTestFinished(() => Promise.all([entra.close(), mailbox.close()]));
    const mail = {
      type: 'email',
      smtp: mailbox.url,
      oauth: entra.oauth,
      from: 'leakbell@example.com',
      to: 'soc@example.org',
    };
    site.configure({ channels: { ...site.config.channels, mail } });
    const cli = (...args) => site.start(args, { env: { NODE_EXTRA_CA_CERTS: caFile } }).exited;
    const echo = () => ({ code: 535, text: `5.7.3 ${entra.issued.at(-1)} ${entra.oauth.clientSecret}` });
    mailbox.replyWith((stage) => (stage === 'auth' ? echo() : 250));

    for (const args of [['check', '--live'], ['test-channel', 'mail'], ['once']]) {
      const { stdout, stderr } = await cli(...args);
      expect(stdout + stderr).toContain('5.7.3 [secret] [secret]');
    }
    expect((await site.cli('outbox')).stdout).toContain('5.7.3 [secret] [secret]');
    const announced = site.hook.requests.map(({ body }) => body).join();
    expect(announced).toContain('service principal');
    const everything = site.printed() + bytesUnder(site.dataDir) + announced;
    for (const secret of [entra.oauth.clientSecret, ...entra.issued])
      expect(everything).not.toContain(secret.slice(-20));

    mailbox.replyWith(() => 250);
    await site.cli('outbox', 'retry');
    expect((await cli('once')).status).toBe(0);
    expect(mailbox.mails[0]).toMatchObject({ secure: true, recipients: ['soc@example.org'] });
  });

  it('a certificate for another name is reported with the names that it has', async () => {
    const other = createCertificates('DNS:siem.example.net,IP:192.0.2.7');
    onTestFinished(other.remove);
    const site = await startSite({ tls: other });
    const { stderr } = await site.start(['once'], { env: { NODE_EXTRA_CA_CERTS: other.caFile } }).exited;
    expect(stderr).toMatch(/for another name.*it is for siem\.example\.net and 192\.0\.2\.7/);
    expect(site.hook.requests).toEqual([]);
  });

  it('nothing is sent to a server whose certificate is not trusted, and the fix is named', async () => {
    const { site } = await startCorporateSite();
    const { status, stderr } = await site.cli('once');

    expect(status).toBe(1);
    for (const subject of ['1 poll left', 'Channel chat', 'Channel mail', 'Channel hook'])
      expect(stderr).toMatch(new RegExp(`${subject}.*NODE_EXTRA_CA_CERTS`));
    expect(stderr).not.toMatch(/API key/i);
    expect([site.chat.requests, site.hook.requests, site.mail.logins]).toEqual([[], [], []]);
    expect(site.vendor.stats.requests).toBe(0);
  });
});

describe('past the stated limits', () => {
  it('an endless reply is cut off and reported, and the next poll works', async () => {
    const site = await startSite();
    const stop = site.vendor.onRequest(() => {
      stop();
      return 'endless';
    });
    expect(await site.cli('once')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('larger than the limit'),
    });
    expect((await site.cli('once')).status).toBe(0);
    expect(notices(site.hook)).toEqual(['unreadable-reply started', 'unreadable-reply ended']);
  });

  it('the same page for ever is given up on after a few requests, and reported', async () => {
    const site = await startSite({ vendor: { quirks: { samePageForever: true, limitCap: 20 } } });
    site.vendor.data.addHistory(DOMAIN, { combolist: 100 });
    expect(await site.cli('once')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('sends page 1 again'),
    });
    expect(site.vendor.stats.requests).toBeLessThan(12);
    expect(notices(site.hook)).toEqual(['unreadable-reply started']);
  });
});
