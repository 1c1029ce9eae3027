import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bodies, DOMAIN, SECRETS, type Site, startSite } from './site.ts';

/** The whole config of a site with every channel, as variables. */
function variablesOf({ vendor, config, redis }: Site) {
  return {
    WHITEINTEL_API_KEY: vendor.key,
    WHITEINTEL_API_URL: vendor.url,
    LEAKBELL_DOMAINS: DOMAIN,
    LEAKBELL_DATA_DIR: 'state',
    SLACK_WEBHOOK_URL: config.channels.chat.url,
    WEBHOOK_URL: config.channels.hook.url,
    WEBHOOK_SECRET: config.channels.hook.secret,
    SMTP_URL: config.channels.mail.smtp,
    EMAIL_FROM: 'leakbell@example.com',
    EMAIL_TO: 'soc@example.org',
    ...(redis && { REDIS_URL: redis.url }),
  };
}

it('runs from the environment alone, and stops on SIGINT', async () => {
  const site = await startSite({ engine: 'bullmq', channels: ['chat', 'mail', 'hook'] });
  rmSync(join(site.folder, 'leakbell.yaml'));
  // The first request, since the throttle is five seconds without a file.
  site.vendor.data.addLookalike(DOMAIN, { detected_domain: 'fromenv.example' });
  const worker = site.start(['run'], { env: variablesOf(site) });
  await Promise.all([site.chat, site.hook].map((one) => one.waitFor(({ body }) => body.includes('fromenv'))));
  await site.mail.waitFor(({ text }) => text.includes('fromenv'));

  expect(await worker.stop('SIGINT')).toMatchObject({ status: 0, stderr: expect.stringContaining('bullmq') });
  expect(site.hook.requests[0].headers['webhook-signature']).toMatch(/^v1,/);
  expect(existsSync(join(site.folder, 'state', 'leakbell.db'))).toBe(true);
});

it('exits 2 on a config mistake, naming the key and touching nothing', async () => {
  const site = await startSite();
  site.configure({ retention: 'for ever' });
  expect(await site.start(['run']).exited).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('retention'),
  });
  expect(site.vendor.stats.requests).toBe(0);
  expect(existsSync(site.dataDir)).toBe(false);
});

it('`once` polls everything, `once --due` only what is due, and `status` and `plan` tell how it went', async () => {
  const site = await startSite({ engine: 'bullmq' });
  const { vendor } = site;
  await site.redis.kill();
  site.configure({ sources: { ...site.config.sources, combolist: { every: '1h' } } });
  expect((await site.cli('once')).status).toBe(0);

  vendor.data.addCombolist(DOMAIN, { username: `later@${DOMAIN}` });
  const { requests } = vendor.stats;
  const [due, status, plan] = await Promise.all([
    site.cli('once', '--due'),
    site.cli('status', '--json'),
    site.cli('plan', '--json'),
  ]);
  expect([due.status, status.status, plan.status]).toEqual([0, 0, 0]);
  expect(JSON.parse(status.stdout)).toMatchObject({ healthy: true, problems: [] });
  expect(JSON.parse(plan.stdout).sources).toMatchObject([{ source: 'combolist' }]);
  expect(vendor.stats.requests).toBe(requests);

  expect((await site.cli('once')).status).toBe(0);
  expect(site.subjects()).toEqual([`later@${DOMAIN}`]);
});

it('`status` exits 1 before the first poll, and like `once` when the key is refused', async () => {
  const site = await startSite();
  expect(await site.cli('status')).toMatchObject({ status: 1, stderr: expect.stringContaining('no poll') });

  site.vendor.account.key = 'another-key';
  expect(await site.cli('once')).toMatchObject({ status: 1, stderr: expect.stringMatching(/API key/i) });
  expect(await site.cli('status')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('refuses the API key'),
  });
});

it('`check --live` tries the vendor, Redis and SMTP, and names what fails', async () => {
  const site = await startSite({ engine: 'bullmq', channels: ['mail'] });
  const good = await site.cli('check', '--live');
  expect(good.status).toBe(0);
  for (const subject of ['combolist', 'redis', 'mail'])
    expect(good.stdout).toMatch(new RegExp(`^ok +${subject}`, 'm'));

  site.vendor.account.key = 'another-key';
  site.mail.replyNext('auth', 535);
  await site.redis.kill();
  const bad = await site.start(['check', '--live']).exited;
  expect(bad.status).toBe(1);
  for (const subject of ['vendor', 'redis', 'mail'])
    expect(bad.stdout).toMatch(new RegExp(`^FAILED +${subject}`, 'm'));
  expect(site.mail.mails).toEqual([]);
});

it('`test-channel` sends a sample to all channels or to one, and says which did not take it', async () => {
  const site = await startSite({ channels: ['chat', 'mail', 'hook'] });
  const counts = () => [site.chat.requests, site.mail.mails, site.hook.requests].map(({ length }) => length);
  expect((await site.cli('test-channel')).status).toBe(0);
  expect(counts()).toEqual([1, 1, 1]);

  site.chat.replyNext({ status: 404, body: `no_service at /services/${SECRETS.slack}` });
  const [failed, unknown] = await Promise.all([
    site.cli('test-channel', 'chat'),
    site.cli('test-channel', 'pager'),
  ]);
  expect(failed).toMatchObject({ status: 1, stdout: expect.stringContaining('chat: FAILED: HTTP 404') });
  expect(unknown.status).toBe(2);
  expect(counts()).toEqual([2, 1, 1]);
  expect(site.printed()).not.toContain(SECRETS.slack);
  expect(site.vendor.stats.requests).toBe(0);
});

it('`digest` previews without sending, and sends with --send', async () => {
  const site = await startSite({ channels: ['mail'] });
  site.configure({ channels: { mail: { ...site.config.channels.mail, alerts: false, digest: true } } });
  site.vendor.data.addCombolist(DOMAIN, { username: `digested@${DOMAIN}` });
  expect((await site.cli('once')).status).toBe(0);
  const before = site.mail.mails.length;

  const preview = await site.cli('digest', '--html', 'digest.html');
  expect(preview).toMatchObject({ status: 0, stdout: expect.stringContaining('digested') });
  expect(readFileSync(join(site.folder, 'digest.html'), 'utf8')).toMatch(/<html.*digested/s);
  expect(site.mail.mails).toHaveLength(before);

  expect((await site.cli('digest', '--send')).status).toBe(0);
  expect(site.mail.mails.slice(before)).toMatchObject([{ text: expect.stringContaining('digested') }]);
});

it('`backup` works beside the worker, and a restore alerts only what came after it', async () => {
  const site = await startSite();
  site.vendor.data.addHistory(DOMAIN, { combolist: 50 });
  const worker = await site.run();
  await site.alert('before');
  await worker.logged(/"type":"findings".*Delivered/);
  expect((await site.start(['backup', 'copy.db']).exited).status).toBe(0);
  const copy = join(site.folder, 'copy.db');
  expect(statSync(copy).mode & 0o077).toBe(0);
  const [again, nowhere] = await Promise.all([
    site.cli('backup', 'copy.db'),
    site.cli('backup', 'missing/copy.db'),
  ]);
  expect([again.status, nowhere.status]).toEqual([2, 1]);
  await worker.stop();

  site.vendor.data.addCombolist(DOMAIN, { username: `after@${DOMAIN}` });
  rmSync(site.dataDir, { recursive: true });
  mkdirSync(site.dataDir);
  copyFileSync(copy, join(site.dataDir, 'leakbell.db'));
  expect((await site.cli('once')).status).toBe(0);
  expect(site.subjects()).toEqual([`before@${DOMAIN}`, `after@${DOMAIN}`]);
  expect(bodies(site.hook, 'baseline')).toHaveLength(1);
});

it("the demo uses nothing from the user's config, .env or environment", async () => {
  const site = await startSite({ channels: ['chat', 'mail', 'hook'] });
  const variables = variablesOf(site);
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(site.folder, '.env'), lines.join(''));
  const env = { ...variables, LEAKBELL_CONFIG: 'leakbell.yaml', HTTP_PROXY: site.hook.url };

  const { status, stdout } = await site.start(['demo'], { env }).exited;
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /baseline.*CRITICAL.*sessions ended.*removes three old rows.*ENG-LAPTOP-12.*nothing repeated/s,
  );
  expect([site.chat.requests, site.hook.requests, site.mail.logins]).toEqual([[], [], []]);
  expect(site.vendor.stats.requests).toBe(0);
  expect([site.dataDir, join(site.folder, 'state')].filter(existsSync)).toEqual([]);
});
