import { z } from 'zod';
import type { Context } from '../src/app/context.ts';
import type { Monitor } from '../src/app/monitor.ts';
import { DAY, isNear, SECOND } from '../src/base/time.ts';
import { instanceIdOf } from '../src/db/instance.ts';
import { defineSlot, field } from '../src/db/slot.ts';
import { shortestInterval } from '../src/polling/watched.ts';
import { startEmbeddedEngine } from './embedded-engine.ts';
import type { Engine, Timer } from './job.ts';
import { JOBS } from './list.ts';

const redisEmptiedSlot = defineSlot('redis-emptied', z.object({ at: field.amount }));

const HEALTH_TICK = 30 * SECOND;
const REDIS_TICK = 5 * SECOND;
const SHORTEST_TICK_MS = 25;

/** Runs the job list until `context.signal` aborts, and then waits for the runs that are under way. */
export async function runWorker(context: Context, monitor: Monitor, redisUrl: string | null): Promise<void> {
  const { log, signal } = context;
  const running = new Set<Promise<unknown>>();

  function timer(name: string, tickMs: number, run: () => Promise<unknown>): Timer {
    return {
      name,
      everyMs: tickFor(context, tickMs),
      async fire() {
        if (signal.aborted) return;
        const work = run().catch((error) => log.error({ job: name, error: String(error) }, 'A job failed'));
        running.add(work);
        await work;
        running.delete(work);
      },
    };
  }

  monitor.start();
  const timers = JOBS.map((job) => timer(job.name, job.tickMs, () => job.run(monitor)));
  const engine = redisUrl
    ? await startOnRedis(context, monitor, redisUrl, timers)
    : startEmbeddedEngine(timers, signal);
  // On a timer of this process under both engines, so that health and word of it outlive Redis. It starts
  // after the engine, or a restart would announce the recovery of a Redis that is still down.
  const health = startEmbeddedEngine(
    [
      timer('health', HEALTH_TICK, async () => {
        await monitor.checkHealth();
        await monitor.deliverDue();
      }),
    ],
    signal,
  );
  log.info(
    { engine: redisUrl ? 'bullmq' : 'embedded', domains: context.settings.domains.size },
    'Worker started',
  );

  await Promise.all([engine.stopped, health.stopped]);
  await Promise.all(running);
  log.info({}, 'Worker stopped');
}

function tickFor({ settings }: Context, tickMs: number): number {
  return Math.max(SHORTEST_TICK_MS, Math.min(tickMs, shortestInterval(settings)));
}

async function startOnRedis(
  context: Context,
  { faults }: Monitor,
  url: string,
  timers: Timer[],
): Promise<Engine> {
  const { startBullmqEngine } = await import('./bullmq-engine.ts');
  return startBullmqEngine(timers, {
    url,
    instanceId: instanceIdOf(context.db),
    // Each channel can keep one delivery run busy.
    concurrency: 2 * timers.length + context.channels.length,
    checkEveryMs: tickFor(context, REDIS_TICK),
    signal: context.signal,
    onFailure: (reason) => faults.report('redis', 'redis', reason),
    onWorking(wasEmptied) {
      faults.clear('redis');
      if (wasEmptied) noteEmptied(context);
    },
  });
}

/** Once a day at most, since a Redis that evicts keys would be found empty again and again. */
function noteEmptied(context: Context): void {
  const { db, clock, log } = context;
  const title = 'Redis had lost the job schedulers, so they were set up again';
  const advice =
    'No data is kept there, and polling goes on. If this recurs, set its maxmemory-policy to noeviction.';
  const noted = redisEmptiedSlot(db);
  try {
    db.write(() => {
      if (isNear(noted.get().at, DAY, clock.now())) return log.warn({}, title);
      noted.set({ at: clock.now() });
      context.note({ key: 'redis-emptied', title, advice });
    });
  } catch {
    // Not a fault of its own, which nothing would ever clear: the jobs report a failing database.
    log.warn({}, title);
  }
}
