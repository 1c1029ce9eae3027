import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { describeCertificateFailure } from '../src/base/http/network-failure.ts';
import { SECOND } from '../src/base/time.ts';

const PATIENCE_SECONDS = 5;

const ADVICE: [RegExp, string][] = [
  [/^READONLY/, 'this is a replica; give an address that always leads to the primary'],
  [/unknown command .eval/i, "this server runs no scripts; if it is a Sentinel, give the primary's address"],
  [/SELECT is not allowed/, 'a cluster has one database; take the number off the end of the URL'],
];

/** What BullMQ needs to find an instance's queues. */
export interface QueueHome {
  connection: Redis;
  prefix: string;
}

/**
 * Connects to the server that holds an instance's keys. The connection is never made again: once it is
 * lost, its commands fail at once, where they would otherwise wait without end. Rejects with the cause
 * if Redis cannot be reached, refuses the password or does not answer.
 */
export async function connectRedis(
  address: string,
  instanceId: string,
  stop?: AbortSignal,
): Promise<QueueHome> {
  const url = new URL(address);
  // The braces put every key in one slot of a cluster, and so on one node.
  const prefix = `leakbell:{${instanceId}}`;
  let connection = await connect(url, serverNameOf(url), stop);

  try {
    // A node that does not hold that slot refuses, and names the one that does.
    const [, host, port] = await withTimeout(connection.eval('return 1', 1, prefix), stop).then(
      () => [],
      (error: Error) => /^MOVED \d+ (.*):(\d+)$/.exec(error.message) ?? Promise.reject(error),
    );
    if (port) {
      connection.disconnect();
      // A node that gives no host means the same one.
      const node = Object.assign(
        new URL(url),
        { port },
        host && { hostname: isIP(host) === 6 ? `[${host}]` : host },
      );
      connection = await connect(node, serverNameOf(node) ?? serverNameOf(url), stop);
    }
    return { connection, prefix };
  } catch (error) {
    connection.disconnect();
    throw error;
  }
}

async function connect(url: URL, servername: string | undefined, stop?: AbortSignal): Promise<Redis> {
  const redis = new Redis(url.href, {
    // Left to itself, ioredis sends no server name, which hosted services choose the database by.
    tls: url.protocol === 'rediss:' ? { servername } : undefined,
    lazyConnect: true,
    retryStrategy: () => null,
    maxRetriesPerRequest: null,
    connectTimeout: 0,
    disconnectTimeout: 0,
  });
  // A failed `connect` says only that the connection is closed; the cause comes as an event.
  const failure = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    await withTimeout(Promise.race([failure, redis.connect().then(() => redis.ping())]), stop);
    return redis;
  } catch (error) {
    redis.disconnect();
    // A host with several addresses fails with all their errors, and no message of its own.
    throw error instanceof AggregateError ? error.errors[0] : error;
  }
}

/** TLS allows no IP address as a server name. */
function serverNameOf({ hostname }: URL): string | undefined {
  return isIP(hostname) || hostname.startsWith('[') ? undefined : hostname;
}

/** Redis's own words, after the fix where one is known. */
export function describeRedisFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const advice =
    describeCertificateFailure(error) ?? ADVICE.find(([pattern]) => pattern.test(error.message))?.[1];
  return advice ? `${advice} (${error.message})` : error.message;
}

/** Counts ticks, not time: waiting for a locked database stalls this process, and that is not Redis's fault. */
export function withTimeout<Result>(command: Promise<Result>, stop?: AbortSignal): Promise<Result> {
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
