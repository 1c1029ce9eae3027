import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { isAhead, SECOND } from '../src/base/time.ts';
import type { Engine, Timer } from './job.ts';
import { connectRedis, describeRedisFailure, type QueueHome, withTimeout } from './redis.ts';

const QUEUE = 'jobs';
/** A tick this late is not coming: its job was evicted, or a worker ended before it had scheduled it. */
const LOST_TICK = 3 * SECOND;
/** How far the clocks of two workers may differ. */
const CLOCK_SKEW = 30 * SECOND;

export interface BullmqOptions {
  url: string;
  instanceId: string;
  /** More than the runs that can be busy at once, or a tick would wait behind them. */
  concurrency: number;
  checkEveryMs: number;
  signal: AbortSignal;
  onFailure(reason: string): void;
  onWorking(wasEmptied: boolean): void;
}

/**
 * One job scheduler for each timer. Redis holds nothing else, so whatever happens to it, it is just set
 * up again. Resolves once the first attempt at that has been reported, and runs until `signal` aborts.
 */
export async function startBullmqEngine(timers: Timer[], options: BullmqOptions): Promise<Engine> {
  const { url, instanceId, signal, checkEveryMs } = options;
  let session: Session | null = null;

  async function closeSession(): Promise<void> {
    await session?.close();
    session = null;
  }

  async function check(): Promise<void> {
    try {
      // A dropped connection is no failure as long as another can be made.
      if (session?.isLost()) await closeSession();
      session ??= openSession(await connectRedis(url, instanceId, signal), timers, options);
      options.onWorking(await withTimeout(session.schedule(), signal));
    } catch (error) {
      if (!signal.aborted) options.onFailure(describeRedisFailure(error));
      await closeSession();
    }
  }

  async function supervise(): Promise<void> {
    while (await sleep(checkEveryMs, true, { signal }).catch(() => false)) await check();
    await closeSession();
  }

  await check();
  return { stopped: supervise() };
}

type Session = ReturnType<typeof openSession>;

function openSession(home: QueueHome, timers: Timer[], options: BullmqOptions) {
  const { concurrency, checkEveryMs } = options;
  const { connection } = home;
  const queue = new Queue(QUEUE, { ...home, streams: { events: { maxLen: 100 } } });
  const worker = new Worker(
    QUEUE,
    async ({ name }) => void (await timers.find((timer) => timer.name === name)?.fire()),
    {
      ...home,
      concurrency,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      // Closing does not end this pause after a lost connection, so the process lives until it is over.
      runRetryDelay: SECOND / 2,
    },
  );
  // `schedule` reports what is wrong with Redis. Without a listener, these would end the process.
  queue.on('error', () => {});
  worker.on('error', () => {});
  let isScheduled = false;
  const stateOf = watchTicks(checkEveryMs);

  return {
    isLost: () => connection.status !== 'ready',

    /** Answers whether all the schedulers that this session had set up were gone. */
    async schedule(): Promise<boolean> {
      const schedulers = (await queue.getJobSchedulers()).filter(Boolean);
      // A single one may be missing because another worker is starting.
      const wasEmptied = isScheduled && schedulers.length === 0;
      for (const { name, everyMs } of timers) {
        const scheduler = schedulers.find(({ key }) => key === name);
        const next = scheduler?.next ?? 0;
        const isSet = isScheduled && scheduler && !isAhead(next, Date.now(), everyMs + CLOCK_SKEW);
        const state = isSet ? stateOf(name, next) : 'missing';
        if (state === 'ticking') continue;
        // Removed first, since an upsert that changes nothing would leave a stuck one as it is.
        if (scheduler) await queue.removeJobScheduler(name);
        await queue.upsertJobScheduler(name, { every: everyMs }, { name });
        // Only now, because a Redis that refuses those commands gives a better reason.
        if (state === 'stuck again') throw new Error(`The ${name} job has stopped ticking`);
      }
      isScheduled = true;
      return wasEmptied;
    },

    /** Says no goodbyes, which a Redis that is frozen would never answer. */
    async close(): Promise<void> {
      const closed = Promise.allSettled([worker.close(true), queue.close()]);
      connection.disconnect();
      await withTimeout(closed).catch(() => {});
    },
  };
}

/** Lateness is counted in checks, so that a stall of this process counts once. */
function watchTicks(checkEveryMs: number) {
  const seen = new Map<string, { next: number | null; lateChecks: number; wasStuck: boolean }>();
  return function stateOf(name: string, next: number): 'ticking' | 'stuck' | 'stuck again' {
    const before = seen.get(name) ?? { next: null, lateChecks: 0, wasStuck: false };
    const isTicking = next >= Date.now() || (before.next !== null && before.next !== next);
    const lateChecks = isTicking ? 0 : before.lateChecks + 1;
    if (lateChecks < 2 || lateChecks * checkEveryMs < LOST_TICK) {
      seen.set(name, { next, lateChecks, wasStuck: before.wasStuck && !isTicking });
      return 'ticking';
    }
    seen.set(name, { next: null, lateChecks: 0, wasStuck: true });
    return before.wasStuck ? 'stuck again' : 'stuck';
  };
}
