import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { SECOND } from '../src/core/time.ts';
import type { Engine, Timer } from './job.ts';
import { connectRedis, pingRedis } from './redis.ts';

const QUEUE = 'jobs';
/** BullMQ's commands wait for Redis without end. */
const COMMAND_PATIENCE = 5 * SECOND;
/** A tick this late is not coming: its job was evicted, or the worker's connection has gone deaf. */
const LOST_TICK = 15 * SECOND;

export interface BullmqOptions {
  url: string;
  /** Keeps instances that share a Redis apart. */
  instanceId: string;
  /** More than the runs that can be busy at once, or a tick would wait behind them. */
  concurrency: number;
  checkEveryMs: number;
  onFailure(reason: string): void;
  onWorking(wasEmptied: boolean): void;
}

/** One job scheduler for each timer. Redis holds nothing else, so whatever happens to it, it is just set up again. */
export function startBullmqEngine(timers: Timer[], options: BullmqOptions): Engine {
  const stopping = new AbortController();

  async function supervise(): Promise<void> {
    let session: Session | null = null;
    while (!stopping.signal.aborted) {
      try {
        if (!session) await patiently(pingRedis(options.url), stopping.signal);
        session ??= openSession(timers, options);
        options.onWorking(await patiently(session.schedule(), stopping.signal));
      } catch (error) {
        if (!stopping.signal.aborted)
          options.onFailure(error instanceof Error ? error.message : String(error));
        await session?.close();
        session = null;
      }
      await sleep(options.checkEveryMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
    await session?.close();
  }

  const supervision = supervise();
  return {
    async stop() {
      stopping.abort();
      await supervision;
    },
  };
}

type Session = ReturnType<typeof openSession>;

function openSession(timers: Timer[], { url, instanceId, concurrency }: BullmqOptions) {
  const connection = connectRedis(url, { maxRetriesPerRequest: null });
  const shared = { connection, prefix: `leakbell:${instanceId}` };
  const queue = new Queue(QUEUE, { ...shared, streams: { events: { maxLen: 100 } } });
  const worker = new Worker(
    QUEUE,
    async ({ name }) => void (await timers.find((timer) => timer.name === name)?.fire()),
    {
      ...shared,
      concurrency,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
    },
  );
  // `schedule` reports what is wrong with Redis. Without a listener, these would end the process.
  queue.on('error', () => {});
  worker.on('error', () => {});
  let isScheduled = false;

  return {
    /** Answers whether schedulers that this session had set up were gone. */
    async schedule(): Promise<boolean> {
      const schedulers = await queue.getJobSchedulers();
      let wasEmptied = false;
      for (const { name, everyMs } of timers) {
        const scheduler = schedulers.find((candidate) => candidate?.key === name);
        if (isScheduled && scheduler) {
          if (Date.now() - (scheduler.next ?? 0) > everyMs + LOST_TICK)
            throw new Error(`The ${name} job has stopped ticking`);
          continue;
        }
        wasEmptied ||= isScheduled;
        // Removed first, so that it runs at once and not where an earlier worker left off.
        if (scheduler) await queue.removeJobScheduler(name);
        await queue.upsertJobScheduler(name, { every: everyMs }, { name });
      }
      isScheduled = true;
      return wasEmptied;
    },

    async close(): Promise<void> {
      await patiently(Promise.all([worker.close(true), queue.close()])).catch(() => {});
      connection.disconnect();
    },
  };
}

function patiently<Result>(command: Promise<Result>, stop?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error('Redis does not answer'));
    const timeout = setTimeout(giveUp, COMMAND_PATIENCE);
    stop?.addEventListener('abort', giveUp);
    command.then(resolve, reject).finally(() => {
      clearTimeout(timeout);
      stop?.removeEventListener('abort', giveUp);
    });
    timeout.unref();
  });
}
