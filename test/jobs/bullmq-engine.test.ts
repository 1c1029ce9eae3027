import { expect, it, onTestFinished, vi } from 'vitest';
import { startBullmqEngine } from '../../jobs/bullmq-engine.ts';
import { DAY, HOUR } from '../../src/base/time.ts';
import { createArrivals } from '../support/receiver.ts';
import { startRedis } from '../support/redis.ts';

async function startEngine(everyMs: number, due = async () => []) {
  const redis = await startRedis();
  const [ticks, checks] = [createArrivals<number>(), createArrivals<boolean>()];
  const stop = new AbortController();
  const onFailure = vi.fn();
  const engine = await startBullmqEngine({
    url: redis.url,
    instanceId: 'test',
    timers: () => [{ name: 'tick', everyMs, fire: async () => void ticks.add(Date.now()) }],
    due,
    lookEveryMs: 2,
    concurrency: 2,
    signal: stop.signal,
    onFailure,
    onWorking: checks.add,
  });
  onTestFinished(async () => {
    stop.abort();
    await engine.stopped;
    await redis.close();
  });
  return { redis, ticks, checks, onFailure };
}

it('goes on ticking when a clock that ran three days ahead is corrected', async () => {
  const realNow = Date.now;
  const ahead = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 3 * DAY);
  onTestFinished(() => ahead.mockRestore());
  const { ticks, checks, onFailure } = await startEngine(100);
  await ticks.waitFor((_, index) => index === 1);

  ahead.mockRestore();
  const before = ticks.items.length;
  await ticks.waitFor((_, index) => index === before + 3);
  expect(onFailure).not.toHaveBeenCalled();
  expect(checks.items).not.toContain(true);
});

it('makes no job while nothing is due, and starts one ahead of its tick when something is', async () => {
  const due = [];
  const { redis, ticks, checks } = await startEngine(HOUR, async () => due.splice(0));
  const made = () => redis.command('GET', 'leakbell:{test}:jobs:id');
  await checks.waitFor((_, index) => index === 1);
  const before = await made();
  await checks.waitFor((_, index) => index === 14);
  expect([await made(), ticks.items.length]).toEqual([before, 1]);

  due.push('tick');
  await ticks.waitFor((_, index) => index === 1);
});
