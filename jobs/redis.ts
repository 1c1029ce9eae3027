import { Redis, type RedisOptions } from 'ioredis';
import { SECOND } from '../src/core/time.ts';

const TIMEOUT = 5 * SECOND;

/** A connection that keeps reconnecting, and leaves reporting its errors to whoever sends a command. */
export function connectRedis(url: string, options: RedisOptions = {}): Redis {
  const retryStrategy = (attempt: number) => Math.min(100 * attempt, 2 * SECOND);
  return new Redis(url, { connectTimeout: TIMEOUT, retryStrategy, ...options }).on('error', () => {});
}

/** Rejects with the cause if Redis cannot be reached, refuses the password or does not answer. */
export async function pingRedis(url: string): Promise<void> {
  const redis = connectRedis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: TIMEOUT });
  // A failed `connect` says only that the connection is closed; the cause comes as an event.
  const failure = new Promise<never>((_, reject) => redis.once('error', reject));
  try {
    await Promise.race([failure, redis.connect().then(() => redis.ping())]);
  } catch (error) {
    // A host with several addresses fails with all their errors, and no message of its own.
    throw error instanceof AggregateError ? error.errors[0] : error;
  } finally {
    redis.disconnect();
  }
}
