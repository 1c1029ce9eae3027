import { expect, it } from 'vitest';
import type { Bin } from '../support/bin.ts';
import { DOMAIN, notices, SECRETS, startSite } from './site.ts';

const onRedis = () => startSite({ engine: 'bullmq' });

/** As `docker stop` does by default. Answers the exit status, which is null if it had to be killed. */
async function stopOrKill(worker: Bin) {
  const grace = setTimeout(() => worker.stop('SIGKILL'), 10_000);
  const { status } = await worker.stop();
  clearTimeout(grace);
  return status;
}

it('reports a Redis that is down at start once, across a restart, and works without it', async () => {
  const site = await onRedis();
  await site.redis.kill();
  const first = site.start(['run']);
  expect((await site.told('redis', 'started')).detail).toContain('ECONNREFUSED');
  expect(await site.cli('status')).toMatchObject({ status: 1, stdout: expect.stringContaining('Redis') });
  await site.baseline();
  await site.alert('without');
  expect((await first.stop()).status).toBe(0);

  await site.start(['run']).logged(/Worker started/);
  await site.redis.restart();
  await site.told('redis', 'ended');
  await site.alert('after');
  expect(notices(site.hook)).toEqual(['redis started', 'redis ended']);
});

it('resumes after Redis is lost, emptied or restarted, and says so', async () => {
  const site = await onRedis();
  const worker = await site.run();
  await site.redis.kill();
  await site.told('redis', 'started');
  await site.alert('meanwhile');
  await site.redis.restart();
  await site.told('redis', 'ended');
  await site.alert('restarted');

  for (const name of ['emptied', 'again']) {
    await site.redis.command('FLUSHALL');
    await site.polls(3);
    await site.alert(name);
  }
  await site.told('redis-emptied', 'note');
  expect(notices(site.hook)).toEqual(['redis started', 'redis ended', 'redis-emptied note']);

  await site.redis.restart({ emptied: true });
  await site.alert('both');
  await site.redis.command('CLIENT', 'KILL', 'TYPE', 'normal');
  await site.alert('dropped');
  await site.redis.kill();
  await site.hook.waitFor(() => notices(site.hook).at(-1) === 'redis started');
  expect(await stopOrKill(worker)).toBe(0);
  expect(site.subjects()).toEqual(
    ['meanwhile', 'restarted', 'emptied', 'again', 'both', 'dropped'].map((name) => `${name}@${DOMAIN}`),
  );
});

it('quietly replaces a tick that was lost, and reports a Redis that has no memory for it', async () => {
  const site = await onRedis();
  await site.work();
  await site.baseline();
  const loseTicks = "for _, key in ipairs(redis.call('KEYS', '*:delayed')) do redis.call('DEL', key) end";
  await site.redis.command('EVAL', loseTicks, '0');
  await site.alert('healed');
  expect(notices(site.hook)).toEqual([]);

  await site.redis.command('CONFIG', 'SET', 'maxmemory', '1');
  expect((await site.told('redis', 'started')).detail).toContain('OOM');
  await site.redis.command('CONFIG', 'SET', 'maxmemory', '0');
  await site.alert('roomy');
});

it('reports a Redis that answers nothing, and stops without it', async () => {
  const site = await onRedis();
  const worker = await site.run();
  site.redis.freeze();
  expect((await site.told('redis', 'started')).detail).toBe('Redis does not answer');
  await site.alert('frozen');
  site.redis.thaw();
  await site.told('redis', 'ended');
  await site.alert('thawed');

  site.redis.freeze();
  expect(await stopOrKill(worker)).toBe(0);
});

it.each([
  ['no password', '', /NOAUTH/],
  ['a wrong password', ':wrong-password-77d0@', /WRONGPASS/],
])('reports that Redis refuses %s, until it takes it', async (_, login, cause) => {
  const site = await onRedis();
  site.configure({ redis: site.redis.url.replace(`:${SECRETS.redis}@`, login) });
  const worker = site.start(['run']);
  expect((await site.told('redis', 'started')).detail).toMatch(cause);

  await site.redis.command('CONFIG', 'SET', 'requirepass', login.slice(1, -1));
  await site.told('redis', 'ended');
  await site.alert('admitted');
  expect((await worker.stop()).status).toBe(0);
  expect(site.printed() + site.hook.requests.map(({ body }) => body)).not.toContain('wrong-password');
});
