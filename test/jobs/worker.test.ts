import { Queue } from 'bullmq';
import { expect, it, onTestFinished, vi } from 'vitest';
import { connectRedis } from '../../jobs/redis.ts';
import { openDatabase } from '../../src/db/database.ts';
import { instanceIdOf } from '../../src/db/instance.ts';
import { bytesUnder, DOMAIN, notices, startSite } from '../e2e/site.ts';
import { onlySources } from '../support/rig.ts';

const GENERAL = ['accounts', 'deliver', 'digest', 'poll', 'prune'];
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 100 });

/** A site on Redis, and its queue as a dashboard would see it. */
async function startQueue(settings = {}) {
  const site = await startSite({ engine: 'bullmq' });
  // Slow enough that no result is pushed out of those kept before a test has read it.
  site.configure({ sources: { ...onlySources(), combolist: { every: '1s' } }, ...settings });
  const db = openDatabase(site.dataDir);
  const home = await connectRedis(site.redis.url, instanceIdOf(db));
  db.close();
  const queue = new Queue('jobs', home).on('error', () => {});
  onTestFinished(() => home.connection.disconnect());
  const named = async (state, name) => (await queue.getJobs([state])).filter((job) => job?.name === name);
  return {
    site,
    queue,
    results: async (name) => (await named('completed', name)).map(({ returnvalue }) => returnvalue),
    failures: async (name) => (await named('failed', name)).map(({ failedReason }) => failedReason),
    schedulers: async () =>
      Object.fromEntries((await queue.getJobSchedulers()).map(({ key, every }) => [key, every])),
  };
}

it('has a scheduler for each source and domain, follows the config, and removes those of a release', async () => {
  const addresses = [{ address: 'chief@example.net', label: 'The Chief' }];
  const { site, queue, schedulers } = await startQueue({
    sources: onlySources('stealer', 'lookalikes', 'feed'),
    organisations: { acme: { domains: ['example.org'], staffHosts: ['vpn.example.org'], addresses } },
  });
  for (const name of ['poll', 'deliver', 'retired']) await queue.upsertJobScheduler(name, { every: 1000 });
  const first = await site.work();
  await first.logged(/Worker started/);
  const lists = ['stealer/example.com', 'stealer/example.org', 'host-stealer/vpn.example.org'];
  // A scheduler is gone for a moment while its job is brought forward.
  await eventually(async () => {
    expect(Object.keys(await schedulers()).sort()).toEqual(
      [...GENERAL, ...lists, 'address-stealer/example.org', 'lookalikes', 'feed'].sort(),
    );
    expect(await schedulers()).toMatchObject({
      poll: 60_000,
      deliver: 60_000,
      'stealer/example.com': 300_000,
    });
  });

  // No tick comes for a minute, so the baseline and its summary are work that was brought forward.
  await site.baseline();
  await first.stop();
  expect(bytesUnder(site.redis.folder)).not.toMatch(/chief/i);

  site.configure({ organisations: {}, domains: ['example.net'], sources: onlySources('combolist') });
  await (await site.work()).logged(/Worker started/);
  await eventually(async () =>
    expect(Object.keys(await schedulers()).sort()).toEqual([...GENERAL, 'combolist/example.net'].sort()),
  );
});

it('returns each finding once between two workers, fails with the cause, and names nobody', async () => {
  const { site, results, failures } = await startQueue();
  const job = `combolist/${DOMAIN}`;
  const total = async (name, field) => (await results(name)).reduce((sum, one) => sum + (one[field] ?? 0), 0);
  await Promise.all([site.work(), site.work()]);
  await site.baseline();
  await site.alert('victim-1');
  await site.alert('victim-2');
  await eventually(async () => expect(await total(job, 'found')).toBe(2));
  await eventually(async () => expect(await total('deliver', 'delivered')).toBe(site.hook.accepted().length));

  site.hook.replyWith({ status: 503, body: 'no room for victim-3' });
  site.vendor.data.addCombolist(DOMAIN, { username: `victim-3@${DOMAIN}` });
  await eventually(async () =>
    expect(await failures('deliver')).toContain(
      '0 delivered, but the channel hook did not take one (HTTP 503)',
    ),
  );
  site.vendor.onRequest(() => ({ status: 500 }));
  await eventually(async () =>
    expect(await failures(job)).toContain('the vendor cannot be reached (HTTP 500)'),
  );
  expect(bytesUnder(site.redis.folder)).not.toMatch(new RegExp(`victim|${site.vendor.key}`));
});

it('goes on with its own timers while the queue is paused, and returns to Redis after', async () => {
  const { site, queue, results } = await startQueue();
  await site.work();
  await site.baseline();
  await queue.pause();
  expect((await site.told('redis', 'started')).detail).toContain('paused');
  await site.alert('meanwhile');

  const before = (await results(`combolist/${DOMAIN}`)).length;
  await queue.resume();
  await site.told('redis', 'ended');
  await eventually(async () => expect((await results(`combolist/${DOMAIN}`)).length).toBeGreaterThan(before));
  expect(notices(site.hook).filter((notice) => notice.startsWith('redis'))).toEqual([
    'redis started',
    'redis ended',
  ]);
});
