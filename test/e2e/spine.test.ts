import { statSync } from 'node:fs';
import { Webhook } from 'standardwebhooks';
import { describe, expect, it } from 'vitest';
import { DAY, utcDay } from '../../src/base/time.ts';
import { KINDS } from '../../src/findings/kinds/kinds.ts';
import { PLANTED_PASSWORD } from '../../src/simulator/simulator.ts';
import { SOURCE_NAMES } from '../../src/vendor/sources/registry.ts';
import { bodies, bytesUnder, DOMAIN, ENGINES, notices, pathsUnder, SECRETS, startSite } from './site.ts';

const HISTORY = { stealer: 30, combolist: 120, breaches: 40, lookalikes: 5, posts: 2 };

/** One record of each kind, dated long ago where the vendor lists by date. Answers a word that names each. */
function plantEachKind({ data }) {
  const longAgo = utcDay(Date.now() - 900 * DAY);
  data.addStealer(DOMAIN, { username: `newstealer@${DOMAIN}`, log_date: longAgo });
  data.addCombolist(DOMAIN, { username: `newcombo@${DOMAIN}`, log_date: longAgo });
  data.addBreachAccount(DOMAIN, {
    email: `newbreach@${DOMAIN}`,
    database_name: 'Example Forum',
    breach_date: longAgo,
  });
  data.addLookalike(DOMAIN, {
    detected_domain: 'newlookalike.example',
    discovered_at: `${longAgo} 10:00:00`,
  });
  data.addPost({ victim_domain: DOMAIN, title: 'newpost' });
  data.addNews({ title: `newarticle on ${DOMAIN}` });
  return ['newstealer', 'newcombo', 'newbreach', 'newlookalike', 'newpost', 'newarticle'];
}

// On BullMQ, so that Redis is among the places that are searched for secrets.
it('history is a summary, each new record one alert, a restart silent, and no secret kept', async () => {
  const site = await startSite({
    engine: 'bullmq',
    asShipped: true,
    sources: [...SOURCE_NAMES],
    channels: ['chat', 'mail', 'hook'],
    vendor: { quirks: { ignoreMasking: true } },
  });
  const { vendor, chat, mail, hook, redis } = site;
  vendor.data.addHistory(DOMAIN, HISTORY);
  vendor.data.addHistory('example.org', HISTORY);
  vendor.data.addCombolist(DOMAIN, {
    username: `yesterday@${DOMAIN}`,
    log_date: utcDay(Date.now() - DAY),
  });
  const people = () => [chat.requests.map(({ body }) => body), mail.mails.map(({ text }) => text)];
  const isSummary = (text) => /baseline/i.test(text);
  const everybodyGets = (word) =>
    Promise.all([
      chat.waitFor(({ body }) => body.includes(word) && !isSummary(body)),
      mail.waitFor(({ text }) => text.includes(word) && !isSummary(text)),
      hook.waitFor(({ body, json }) => body.includes(word) && json.type === 'findings'),
    ]);
  const summaries = (count) =>
    Promise.all([
      chat.waitFor(() => people()[0].filter(isSummary).length >= count),
      mail.waitFor(() => people()[1].filter(isSummary).length >= count),
      hook.waitFor(() => bodies(hook, 'baseline').length >= count),
    ]);

  const first = site.start(['run', '--verbose']);
  expect(await first.logged(/Worker started/)).toContain('"engine":"bullmq"');
  await Promise.all([summaries(1), everybodyGets('yesterday')]);
  expect(site.subjects()).toEqual([`yesterday@${DOMAIN}`]);

  const words = ['yesterday', ...plantEachKind(vendor)];
  await Promise.all(words.map(everybodyGets));
  const stopped = await first.stop();
  expect(stopped.status).toBe(0);
  const log = stopped.stderr.trim().split('\n');
  expect(log.map((line) => JSON.parse(line).msg).at(-1)).toBe('Worker stopped');

  site.configure({ domains: [DOMAIN, 'example.org'] });
  const second = site.start(['run', '--verbose']);
  await summaries(2);
  // Killed, so that the write-ahead log is among the bytes that are searched.
  await site.polls(30);
  await expect.poll(async () => (await site.cli('outbox')).stdout, { timeout: 60_000 }).toMatch(/Nothing/);
  await second.stop('SIGKILL');
  const files = pathsUnder(site.dataDir);
  expect(files.filter((path) => path.endsWith('-wal'))).toHaveLength(1);
  expect([site.dataDir, ...files].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  const stored = bytesUnder(site.dataDir);
  expect((await site.cli('once')).status).toBe(0);

  expect(bodies(hook, 'baseline').map(({ domains }) => domains)).toEqual([[DOMAIN], ['example.org']]);
  expect(
    site
      .alerted()
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(['combolist', ...KINDS].sort());
  expect(notices(hook)).toEqual([]);
  for (const texts of people()) {
    const alerts = texts.filter((text) => !isSummary(text));
    expect(texts.filter(isSummary)).toHaveLength(2);
    expect(words.map((word) => alerts.filter((text) => text.includes(word)).length)).toEqual(
      words.map(() => 1),
    );
    expect(alerts.filter((text) => !words.some((word) => text.includes(word)))).toEqual([]);
  }
  for (const { body, headers } of hook.requests) new Webhook(SECRETS.webhook).verify(body, headers);
  expect(vendor.stats).toMatchObject({ throttled: 0, invalid: 0 });

  const places = {
    stored,
    redis: bytesUnder(redis.folder),
    printed: site.printed(),
    posted: [...chat.requests, ...hook.requests].map(({ body }) => body).join(),
    mailed: mail.mails.map(({ raw, text, html }) => raw + text + html).join(),
  };
  expect(places.stored).toContain('newstealer');
  expect(places.redis).toContain('leakbell:');
  const secrets = [PLANTED_PASSWORD, vendor.key, ...Object.values(SECRETS)];
  const leaks = Object.entries(places).flatMap(([place, text]) =>
    secrets.filter((secret) => text.includes(secret)).map((secret) => `${secret} in ${place}`),
  );
  expect(leaks).toEqual([]);
});

describe.each(ENGINES)('on the %s engine', (engine) => {
  it('SIGTERM lets a delivery under way finish, and does not wait for the vendor', async () => {
    const site = await startSite({ engine });
    const worker = await site.run();
    expect(await worker.logged(/Worker started/)).toContain(`"engine":"${engine}"`);
    let isStalled = false;
    site.vendor.onRequest(() => {
      isStalled = site.hook.requests.some(({ body }) => body.includes('last@'));
      return isStalled ? 'stall' : undefined;
    });
    site.hook.replyWith(() => {
      if (isStalled) void worker.stop();
      return isStalled ? 200 : 503;
    });
    await site.alert('last');

    const { status, stderr } = await worker.exited;
    expect(status).toBe(0);
    expect(stderr).not.toMatch(/Poll failed|"level":"error"/);
    expect((await site.cli('outbox')).stdout).toContain('Nothing waits');
    expect(site.subjects()).toEqual([`last@${DOMAIN}`]);
  });

  it('two workers, with `once` and `lookup` beside them, repeat nothing and draw no 429', async () => {
    const site = await startSite({ engine, sources: ['stealer', 'combolist'] });
    site.vendor.data.addHistory(DOMAIN, { stealer: 20, combolist: 20 });
    const [first, second] = await Promise.all([site.run(), site.run()]);
    const beside = Promise.all([site.cli('once'), site.cli('lookup', 'corporate', DOMAIN, '--json')]);
    const names = [];
    for (let isBusy = true; isBusy || names.length < 5; ) {
      names.push(`beside${names.length}`);
      await site.alert(names.at(-1));
      isBusy = await Promise.race([beside.then(() => false), new Promise((end) => setImmediate(end, true))]);
    }
    const [once, lookup] = await beside;
    expect(once.status, once.stderr).toBe(0);
    expect(lookup.status, lookup.stderr).toBe(0);
    expect(lookup.stdout).toContain(`@${DOMAIN}`);
    // Before a stop, since a request that it gives up may reach a busy vendor together with the other worker's next.
    expect(site.vendor.stats).toMatchObject({ throttled: 0, invalid: 0 });

    expect((await first.stop()).status).toBe(0);
    await site.alert('alone');
    expect((await second.stop()).status).toBe(0);
    expect(site.subjects()).toEqual([...names, 'alone'].map((name) => `${name}@${DOMAIN}`));
    expect(bodies(site.hook, 'baseline')).toHaveLength(1);
    expect(notices(site.hook)).toEqual([]);
  });
});
