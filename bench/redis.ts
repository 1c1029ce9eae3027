import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { runWorker } from '../jobs/worker.ts';
import { type App, openApp } from '../src/app/wiring.ts';
import { HOUR, MINUTE, SECOND } from '../src/base/time.ts';
import { loadConfig } from '../src/config/load.ts';
import { instanceIdOf } from '../src/db/instance.ts';
import { newestFindings } from '../src/findings/search.ts';
import { startSimulator } from '../src/simulator/simulator.ts';
import { fetchInProcess } from '../test/support/in-process.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { startRedis } from '../test/support/redis.ts';
import { capturedIo, onlySources } from '../test/support/rig.ts';
import { atMost, mean, rounded, show, type Target } from './report.ts';

const DOMAINS = [1, 2, 3, 4, 5].map((index) => `d${index}.example`);
const BASELINE = 10 * MINUTE;
const STEP = SECOND / 4;
/** Lets the commands of one step be answered before the next. */
const ROUND_TRIPS_PER_STEP = 3;
const ALERTS = 20;

export async function benchRedis(): Promise<Target[]> {
  const delays = await alertDelays();
  const { jobs, requests } = await idleHour();
  const worst = Math.max(...delays);
  show(
    'BullMQ on a real Redis, five domains',
    ['jobs in an idle hour', 'its requests', 'commit to alert: mean s', 'worst s'],
    [[jobs, requests, rounded(mean(delays)), rounded(worst)]],
  );
  return [atMost('jobs in an idle hour', jobs, 499), atMost("another's commit to its alert", worst, 2, ' s')];
}

async function openStage(throttleMs: number, settings: object = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-bench-'));
  const vendor = await startSimulator({ throttleMs, watchlist: DOMAINS, now: () => Date.now() });
  const [receiver, redis] = await Promise.all([startReceiver(), startRedis()]);
  for (const domain of DOMAINS)
    vendor.data.addHistory(domain, { stealer: 60, combolist: 240, breaches: 80, lookalikes: 4 });
  const config = {
    dataDir: 'data',
    redis: redis.url,
    api: { key: vendor.key, url: vendor.url, throttle: `${throttleMs}ms` },
    domains: DOMAINS,
    channels: { hook: { type: 'webhook', url: receiver.url } },
    ...settings,
  };
  writeFileSync(join(folder, 'leakbell.yaml'), JSON.stringify(config));
  const apps: App[] = [];
  return {
    vendor,
    receiver,
    redis,
    async open() {
      const options = { vendorFetch: fetchInProcess(vendor, fetch) };
      const app = await openApp(loadConfig({ env: {}, cwd: folder }), capturedIo(folder).io, options);
      apps.push(app);
      return app;
    },
    async close() {
      await Promise.all([...apps, vendor, receiver, redis].map((one) => one.close()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** In real time. A second connection to the database makes each commit, so the worker is not told of it. */
async function alertDelays(): Promise<number[]> {
  const stage = await openStage(1, { sources: onlySources('stealer') });
  const [worker, other] = [await stage.open(), await stage.open()];
  await other.monitor.sweep('everything');
  const stopped = runWorker(worker.context, worker.monitor, stage.redis.url);
  await stage.receiver.waitFor();

  const { db } = other.context;
  const { withLock } = db;
  const delays: number[] = [];
  db.withLock = (name, work) => (name === 'poll' ? work() : withLock(name, work));
  async function measure(): Promise<void> {
    for (let index = 0; index < ALERTS; index++) {
      // Past the channel's rate limit, and at another moment of the worker's rounds each time.
      await sleep(SECOND + 37 * index);
      const account = `user${index}@${DOMAINS[0]}`;
      stage.vendor.data.addStealer(DOMAINS[0], { username: account });
      const arrived = stage.receiver.waitFor(({ body }) => body.includes(account)).then(() => Date.now());
      await other.monitor.sweep('everything');
      delays.push(((await arrived) - newestFindings(db, { account }, 1)[0].firstSeenAt) / SECOND);
    }
  }
  // The lock is held throughout, or the worker might make the poll itself.
  while ((await withLock('poll', measure)) === 'busy') await sleep(10);
  worker.stop();
  await stopped;
  await stage.close();
  return delays;
}

/** The worker and BullMQ run on virtual timers. Redis does not, so the wait for a job is ended at each step. */
async function idleHour(): Promise<{ jobs: number; requests: number }> {
  const stage = await openStage(5 * SECOND);
  const app = await stage.open();
  const client = new Redis(stage.redis.url);
  const queue = `leakbell:{${instanceIdOf(app.context.db)}}:jobs`;
  const count = async () => [Number(await client.get(`${queue}:id`)), stage.vendor.stats.requests];

  async function pass(ms: number, isOver = () => false): Promise<void> {
    for (const end = Date.now() + ms; Date.now() < end && !isOver(); mock.timers.tick(STEP)) {
      await client.zadd(`${queue}:marker`, 0, '0');
      for (let trip = 0; trip < ROUND_TRIPS_PER_STEP; trip++) await client.ping();
    }
  }

  await import('../jobs/bullmq-engine.ts');
  mock.timers.enable({ apis: ['setTimeout', 'setInterval', 'Date'], now: Date.now() });
  syncBuiltinESMExports();
  let isStopped = false;
  const stopped = runWorker(app.context, app.monitor, stage.redis.url).then(() => {
    isStopped = true;
  });
  await pass(BASELINE);
  const before = await count();
  await pass(HOUR, () => app.monitor.faults.own().length > 0);
  const [jobs, requests] = (await count()).map((total, index) => total - before[index]);
  const [fault] = app.monitor.faults.own();

  app.stop();
  await pass(HOUR, () => isStopped);
  await stopped;
  mock.timers.reset();
  syncBuiltinESMExports();
  client.disconnect();
  await stage.close();
  if (fault) throw new Error(`The hour was not spent on Redis: ${fault.detail}`);
  return { jobs, requests };
}
