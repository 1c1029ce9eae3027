import { Redis } from 'ioredis';
import { SECOND } from '../src/core/time.ts';

const PATIENCE_SECONDS = 5;

/**
 * A connection that is never made again: once it is lost, its commands fail at once, where they would
 * otherwise wait without end. Rejects with the cause if Redis cannot be reached, refuses the password
 * or does not answer.
 */
export async function connectRedis(url: string, stop?: AbortSignal): Promise<Redis> {
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => null,
    maxRetriesPerRequest: null,
    connectTimeout: 0,
    disconnectTimeout: 0,
  });
  // A failed `connect` says only that the connection is closed; the cause comes as an event.
  const failure = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    await patiently(Promise.race([failure, redis.connect().then(() => redis.ping())]), stop);
    return redis;
  } catch (error) {
    redis.disconnect();
    // A host with several addresses fails with all their errors, and no message of its own.
    throw error instanceof AggregateError ? error.errors[0] : error;
  }
}

export async function pingRedis(url: string): Promise<void> {
  (await connectRedis(url)).disconnect();
}

/** Counts ticks, not time: waiting for a locked database stalls this process, and that is not Redis's fault. */
export function patiently<Result>(command: Promise<Result>, stop?: AbortSignal): Promise<Result> {
  let giveUp = () => {};
  let seconds = 0;
  const ticks = setInterval(() => ++seconds === PATIENCE_SECONDS && giveUp(), SECOND);
  return new Promise<Result>((resolve, reject) => {
    giveUp = () => reject(new Error('Redis does not answer'));
    command.then(resolve, reject);
    stop?.addEventListener('abort', giveUp);
    if (stop?.aborted) giveUp();
  }).finally(() => {
    clearInterval(ticks);
    stop?.removeEventListener('abort', giveUp);
  });
}
