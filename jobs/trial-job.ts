import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Queue, Worker } from 'bullmq';
import { MINUTE, SECOND } from '../src/base/time.ts';
import { connectRedis, describeRedisFailure, withTimeout } from './redis.ts';

/**
 * Has a scheduler start one job, as the engine does and on the same server, but in a queue of its own,
 * which a running worker never sees. Answers why that failed, or null.
 */
export function runTrialJob(url: string, instanceId: string): Promise<string | null> {
  return trial(url, instanceId).then(() => null, describeRedisFailure);
}

async function trial(url: string, instanceId: string): Promise<void> {
  const home = await connectRedis(url, instanceId);
  const name = `check-${randomUUID()}`;
  const queue = new Queue(name, home);
  const worker = new Worker(name, async () => {}, { ...home, runRetryDelay: SECOND / 2 });
  // Without a listener, an error would end the process. The calls below report it.
  queue.on('error', () => {});
  worker.on('error', () => {});
  try {
    // Only once the worker is idle, or it could take the job without showing that it can wait for one.
    const scheduled = once(worker, 'drained').then(() =>
      queue.upsertJobScheduler('trial', { every: MINUTE }),
    );
    await withTimeout(Promise.all([once(worker, 'completed'), scheduled]));
  } finally {
    const removed = worker.close(true).then(() => queue.obliterate({ force: true }));
    await withTimeout(removed.finally(() => queue.close())).catch(() => {});
    home.connection.disconnect();
  }
}
