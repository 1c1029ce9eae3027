import { z } from 'zod';
import type { Context } from '../src/app/context.ts';
import type { Monitor } from '../src/app/monitor.ts';
import { DAY, isNear, MINUTE, SECOND } from '../src/base/time.ts';
import { instanceIdOf } from '../src/db/instance.ts';
import { defineSlot, field } from '../src/db/slot.ts';
import { shortestInterval } from '../src/polling/watched.ts';
import { startEmbeddedEngine } from './embedded-engine.ts';
import { type Engine, type Job, JobFailure, type JobResult, type Timer, UNEXPECTED } from './job.ts';
import { dueJobs, jobsOf } from './list.ts';
import { listJobs } from './poll.ts';

const redisEmptiedSlot = defineSlot('redis-emptied', z.object({ at: field.amount }));

const HEALTH_TICK = 30 * SECOND;
const SHORTEST_TICK_MS = 25;
/** On Redis each tick is a job, so ticks are few, and SQLite is looked at for work that cannot wait for one. */
const SHORTEST_REDIS_TICK = MINUTE;
const REDIS_LOOK = SECOND / 2;

const STOPPING = { skipped: 'the worker is stopping' };

const health: Job = {
  name: 'health',
  tickMs: HEALTH_TICK,
  async run(monitor) {
    await monitor.checkHealth();
    return {};
  },
};

/** Runs the job list until `context.signal` aborts, and then waits for the runs that are under way. */
export async function runWorker(context: Context, monitor: Monitor, redisUrl: string | null): Promise<void> {
  const { log, signal } = context;
  const running = new Set<Promise<unknown>>();

  function timerOf(job: Job, everyMs = tickFor(context, job.tickMs)): Timer {
    async function fire(): Promise<JobResult> {
      if (signal.aborted) return STOPPING;
      const work = job.run(monitor);
      running.add(work);
      try {
        return await work;
      } catch (error) {
        if (signal.aborted) return STOPPING;
        if (error instanceof JobFailure) throw error;
        log.error({ job: job.name, error: String(error) }, 'A job failed');
        throw new JobFailure(UNEXPECTED);
      } finally {
        running.delete(work);
      }
    }
    return { name: job.name, everyMs, fire };
  }

  monitor.start();
  const engine = redisUrl
    ? await startOnRedis(context, monitor, redisUrl, timerOf)
    : startEmbeddedEngine(
        jobsOf(context).map((job) => timerOf(job)),
        signal,
      );
  // On a timer of this process under both engines, so that it can report Redis. It starts
  // after the engine, or a restart would announce the recovery of a Redis that is still down.
  const healthChecks = startEmbeddedEngine([timerOf(health)], signal);
  log.info(
    { engine: redisUrl ? 'bullmq' : 'embedded', domains: context.settings.domains.size },
    'Worker started',
  );

  await Promise.all([engine.stopped, healthChecks.stopped]);
  await Promise.allSettled(running);
  log.info({}, 'Worker stopped');
}

function tickFor({ settings }: Context, tickMs: number): number {
  return Math.max(SHORTEST_TICK_MS, Math.min(tickMs, shortestInterval(settings)));
}

/** While Redis fails, the embedded engine runs the jobs. */
async function startOnRedis(
  context: Context,
  monitor: Monitor,
  url: string,
  timerOf: (job: Job, everyMs?: number) => Timer,
): Promise<Engine> {
  const { startBullmqEngine } = await import('./bullmq-engine.ts');
  const { faults } = monitor;
  const general = jobsOf(context).map((job) =>
    timerOf(job, tickFor(context, Math.max(job.tickMs, SHORTEST_REDIS_TICK))),
  );
  let lists = listJobs(context);
  let fallback: AbortController | null = null;

  function stopFallback(): void {
    fallback?.abort();
    fallback = null;
  }

  const { stopped } = await startBullmqEngine({
    url,
    instanceId: instanceIdOf(context.db),
    timers() {
      try {
        lists = listJobs(context);
      } catch {
        // The intervals stay as they were. A failing database is for the jobs to report, and no fault of Redis.
      }
      return [...general, ...lists.map((job) => timerOf(job, Math.max(job.tickMs, SHORTEST_TICK_MS)))];
    },
    due: () => dueJobs(context, monitor),
    lookEveryMs: Math.min(REDIS_LOOK, tickFor(context, Infinity) / 4),
    // Each channel can keep one delivery run busy.
    concurrency: 2 * (general.length + lists.length) + context.channels.length,
    signal: context.signal,
    onFailure(reason) {
      faults.report('redis', 'redis', reason);
      if (fallback) return;
      fallback = new AbortController();
      startEmbeddedEngine(
        jobsOf(context).map((job) => timerOf(job)),
        fallback.signal,
      );
    },
    onWorking(wasEmptied) {
      stopFallback();
      faults.clear('redis');
      if (wasEmptied) noteEmptied(context);
    },
  });
  return { stopped: stopped.finally(stopFallback) };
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
