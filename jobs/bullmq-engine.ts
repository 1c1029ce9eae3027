import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { isAhead, isNear, SECOND } from '../src/base/time.ts';
import type { Engine, Timer } from './job.ts';
import { connectRedis, describeRedisFailure, type QueueHome, withTimeout } from './redis.ts';

const QUEUE = 'jobs';
const NOT_STARTING = 'Jobs do not start: see whether the queue has been paused';
/** Of completed jobs, and as many of failed ones. */
const JOBS_KEPT = 500;
/** Redis is checked once in so many looks for due work, and its schedulers once in so many checks. */
const LOOKS_PER_CHECK = 10;
const CHECKS_PER_REVIEW = 12;
/** How far the clocks of two workers may differ. */
const CLOCK_SKEW = 30 * SECOND;
/** A tick this late is not coming: its job was evicted, or a worker ended before it had scheduled it. */
const LOST_TICK = 3 * SECOND;
/** Planned intervals move a little all the time, and each change of a scheduler runs its job. */
const INTERVAL_DRIFT = 0.05;
/** Two waits are counted in pauses of this length: for a job to start, and at a stop for results to be stored. */
const PAUSE_MS = 20;
const PAUSES_TO_START = 200;
const PAUSES_TO_FINISH = 50;

export interface BullmqOptions {
  url: string;
  instanceId: string;
  /** Asked again from time to time, since intervals change. The names stay the same. */
  timers(): Timer[];
  /** The names of those that have work now. It is asked every `lookEveryMs`. */
  due(): Promise<string[]>;
  lookEveryMs: number;
  /** More than the runs that can be busy at once, or a tick would wait behind them. */
  concurrency: number;
  signal: AbortSignal;
  onFailure(reason: string): void;
  onWorking(wasEmptied: boolean): void;
}

/**
 * One job scheduler for each timer. A job that has work before its tick is brought forward, so no job is made just to
 * look for work. Redis holds nothing that is needed, so whatever happens to it, it is just set up again.
 * Resolves once the first attempt at that has been reported, and runs until `signal` aborts.
 */
export async function startBullmqEngine(options: BullmqOptions): Promise<Engine> {
  const { url, instanceId, signal, lookEveryMs } = options;
  let session: Session | null = null;

  async function closeSession(): Promise<void> {
    await session?.close();
    session = null;
  }

  async function look(isCheck: boolean): Promise<void> {
    try {
      // A dropped connection is no failure as long as another can be made.
      const wasLost = session?.isLost();
      if (wasLost) await closeSession();
      if (isCheck || wasLost) {
        session ??= openSession(await connectRedis(url, instanceId, signal), options);
        options.onWorking(await session.check());
      }
      await session?.startDue();
    } catch (error) {
      if (!signal.aborted) options.onFailure(describeRedisFailure(error));
      await closeSession();
    }
  }

  async function supervise(): Promise<void> {
    for (let looks = 1; await sleep(lookEveryMs, true, { signal }).catch(() => false); looks++)
      await look(looks % LOOKS_PER_CHECK === 0);
    await session?.finish();
    await closeSession();
  }

  await look(true);
  return { stopped: supervise() };
}

type Session = ReturnType<typeof openSession>;

function openSession(home: QueueHome, options: BullmqOptions) {
  const { concurrency, signal } = options;
  const { connection } = home;
  const byName = () => new Map(options.timers().map((timer) => [timer.name, timer]));
  let timers = byName();
  let [checks, active] = [0, 0];

  const queue = new Queue(QUEUE, { ...home, streams: { events: { maxLen: JOBS_KEPT } } });
  const worker = new Worker(
    QUEUE,
    async ({ name }) => timers.get(name)?.fire() ?? { skipped: "not in this worker's config" },
    {
      ...home,
      concurrency,
      removeOnComplete: { count: JOBS_KEPT },
      removeOnFail: { count: JOBS_KEPT },
      // Short, since after a lost connection this delay keeps the process alive even once the worker is closed.
      runRetryDelay: SECOND / 2,
    },
  );
  worker.on('active', () => active++);
  worker.on('completed', () => active--);
  worker.on('failed', () => active--);
  // `check` reports what is wrong with Redis. Without a listener, these would end the process.
  queue.on('error', () => {});
  worker.on('error', () => {});
  const ask = <Answer>(command: Promise<Answer>) => withTimeout(command, signal);

  /** Its job runs at once, and its interval counts from now. Answers that job's id. */
  async function restart({ name, everyMs }: Timer): Promise<string> {
    // Removed first, since an upsert that changes nothing would leave it as it is.
    await ask(queue.removeJobScheduler(name));
    const template = { name, opts: { stackTraceLimit: 0 } };
    const { id = '' } = await ask(queue.upsertJobScheduler(name, { every: everyMs }, template));
    return id;
  }

  async function runNow(timer: Timer): Promise<void> {
    const id = await restart(timer);
    for (let pauses = 0; ['waiting', 'delayed'].includes(await ask(queue.getJobState(id))); pauses++) {
      if (pauses === PAUSES_TO_START) throw new Error(NOT_STARTING);
      await sleep(PAUSE_MS, undefined, { signal });
    }
  }

  /** Removes the schedulers of another config or release, and restarts those that are missing, stuck or outdated. */
  async function review(): Promise<void> {
    timers = byName();
    const now = Date.now();
    const schedulers = (await ask(queue.getJobSchedulers())).filter(Boolean);
    const inOrder = new Set<string>();
    for (const { key, every = 0, next = 0 } of schedulers) {
      const everyMs = timers.get(key)?.everyMs;
      if (everyMs === undefined) await ask(queue.removeJobScheduler(key));
      else if (
        isNear(every, INTERVAL_DRIFT * everyMs, everyMs) &&
        next > now - LOST_TICK &&
        !isAhead(next, now, every + CLOCK_SKEW)
      )
        inOrder.add(key);
    }
    for (const timer of timers.values()) if (!inOrder.has(timer.name)) await restart(timer);
  }

  return {
    isLost: () => connection.status !== 'ready',

    /** Answers whether Redis has lost all that this session had set up. */
    async check(): Promise<boolean> {
      const isFirst = checks === 0;
      const isEmpty = (await ask(connection.set(queue.toKey('set-up'), 1, 'NX'))) !== null;
      if (await ask(queue.isPaused())) throw new Error(NOT_STARTING);
      // A Redis may answer and still start no job, so one has to start before it is relied on.
      const [trial] = timers.values();
      if (isFirst && trial) await runNow(trial);
      // The first plans are far off, until replies have shown the quota and what a poll costs.
      if (checks < CHECKS_PER_REVIEW || checks % CHECKS_PER_REVIEW === 0 || isEmpty) await review();
      checks += 1;
      return isEmpty && !isFirst;
    },

    async startDue(): Promise<void> {
      const due = (await options.due()).flatMap((name) => timers.get(name) ?? []);
      await Promise.all(due.map(runNow));
    },

    /** Gives the runs under way a moment to store their results. BullMQ starts any other again, as stalled. */
    async finish(): Promise<void> {
      worker.pause(true).catch(() => {});
      for (let pauses = 0; active > 0 && pauses < PAUSES_TO_FINISH; pauses++) await sleep(PAUSE_MS);
    },

    /** Disconnects without waiting for replies, which a frozen Redis would never send. */
    async close(): Promise<void> {
      const closed = Promise.allSettled([worker.close(true), queue.close()]);
      connection.disconnect();
      await withTimeout(closed).catch(() => {});
    },
  };
}
