import { expect, it, onTestFinished, vi } from 'vitest';
import { startBullmqEngine } from '../../jobs/bullmq-engine.ts';
import { DAY } from '../../src/base/time.ts';
import { createArrivals } from '../support/receiver.ts';
import { startRedis } from '../support/redis.ts';

it('goes on ticking when a clock that ran three days ahead is corrected', async () => {
  const redis = await startRedis();
  const realNow = Date.now;
  const ahead = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 3 * DAY);
  const ticks = createArrivals<number>();
  const stop = new AbortController();
  const onFailure = vi.fn();
  const checks = createArrivals<boolean>();
  const timer = { name: 'tick', everyMs: 200, fire: async () => ticks.add(Date.now()) };
  const engine = await startBullmqEngine([timer], {
    url: redis.url,
    instanceId: 'test',
    concurrency: 2,
    checkEveryMs: 100,
    signal: stop.signal,
    onFailure,
    onWorking: checks.add,
  });
  onTestFinished(async () => {
    ahead.mockRestore();
    stop.abort();
    await engine.stopped;
    await redis.close();
  });
  await ticks.waitFor((_, index) => index === 1);

  ahead.mockRestore();
  const before = ticks.items.length;
  await ticks.waitFor((_, index) => index === before + 3);
  expect(onFailure).not.toHaveBeenCalled();
  expect(checks.items).not.toContain(true);
});
