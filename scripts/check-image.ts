// Builds the Dockerfile with buildah, on stand-ins for its bases, and runs the worker and its health check
// from the result. It needs root, buildah and debootstrap, but no registry of images: npm run check:image
import assert from 'node:assert/strict';
import { chownSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { MINUTE, SECOND } from '../src/base/time.ts';
import { startSimulator } from '../src/simulator/simulator.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { startRedis } from '../test/support/redis.ts';
import { type Buildah, buildahIn, exec } from './image/buildah.ts';
import { makeStandIns } from './image/stand-ins.ts';
import { stop } from './set-up/steps.mjs';

const ROOT = join(import.meta.dirname, '..');
const IMAGE = 'localhost/leakbell';
const DOMAIN = 'example.com';
const USER = 1000;
/** A chroot has this machine's /dev/shm, so the image's pulse file outlives it. */
const PULSE = '/dev/shm/leakbell-pulse';

async function build(buildah: Buildah, folder: string): Promise<void> {
  console.log('image: making the stand-ins');
  const bases = Object.entries(await makeStandIns(buildah, folder));
  const args = bases.map(([name, image]) => `--build-arg=${name}=${image}`);
  // Only Docker's format keeps a HEALTHCHECK.
  const status = await buildah.show(
    'build',
    '--format=docker',
    '--pull-never',
    `--tag=${IMAGE}`,
    ...args,
    ROOT,
  );
  assert.equal(status, 0, 'The build failed');
}

async function until(expected: string, isTrue: () => unknown): Promise<void> {
  for (const end = Date.now() + 3 * MINUTE; !(await isTrue()); await setTimeout(2 * SECOND))
    assert.ok(Date.now() < end, `Expected within three minutes: ${expected}`);
  console.log(`image: ${expected}`);
}

async function runWorker(buildah: Buildah, folder: string): Promise<void> {
  const { config } = JSON.parse(await buildah.ask('inspect', '--type=image', IMAGE)).Docker;
  const container = await buildah.ask('from', '--pull-never', IMAGE);
  const ownerOfData = await buildah.ask(
    'run',
    '--isolation=chroot',
    container,
    '--',
    'stat',
    '-c',
    '%u',
    '/data',
  );
  assert.equal(Number(ownerOfData), USER, 'A new volume would not be writable');

  const [data, settings] = ['data', 'settings'].map((name) => join(folder, name));
  for (const path of [data, settings]) {
    mkdirSync(path);
    chownSync(path, USER, USER);
  }
  const volumes = [`--volume=${data}:/data`, `--volume=${settings}:/etc/leakbell:ro`];
  const run = (...command: string[]) => buildah.show('run', ...volumes, container, '--', ...command);
  const isHealthy = async () => (await run(...config.Healthcheck.Test.slice(1))) === 0;
  rmSync(PULSE, { force: true });
  assert.equal(await isHealthy(), false, 'The health check passed with no worker');

  const [vendor, receiver, redis] = await Promise.all([
    startSimulator({ throttleMs: 0, quota: { daily: 1_000_000, feed: 1_000_000 } }),
    startReceiver(),
    startRedis(),
  ]);
  const yaml = {
    redis: redis.url,
    api: { key: vendor.key, url: vendor.url, throttle: '1ms' },
    domains: [DOMAIN],
    sources: { stealer: { every: '2s' } },
    channels: { receiver: { type: 'webhook', url: receiver.url } },
  };
  writeFileSync(join(settings, 'leakbell.yaml'), JSON.stringify(yaml));
  vendor.data.addHistory(DOMAIN, { stealer: 5, combolist: 50 });
  const wasSent = (text: string) => () => receiver.requests.some(({ body }) => body.includes(text));

  // "buildah run" ignores the entry point, so it is given. A chroot shares our process ids.
  const exited = run(
    'sh',
    '-c',
    'echo $$ > /data/pid && exec "$@"',
    'sh',
    ...config.Entrypoint,
    ...config.Cmd,
  );
  const signal = (name: string) => process.kill(Number(readFileSync(join(data, 'pid'), 'utf8')), name);
  let isRunning = true;
  void exited.then(() => {
    isRunning = false;
  });
  try {
    await until('the worker sent a baseline', wasSent('"baseline"'));
    const { username } = vendor.data.addStealer(DOMAIN, { username: `a.user@${DOMAIN}` });
    await until('the worker sent an alert', wasSent(username));
    assert.equal(statSync(join(data, 'leakbell.db')).uid, USER);
    assert.equal(await run('leakbell', 'status'), 0);
    await until('the health check passed', isHealthy);
    signal('SIGSTOP');
    await until('the health check failed with the worker frozen', async () => !(await isHealthy()));
    signal('SIGCONT');
    await until('the health check passed again', isHealthy);
    signal('SIGTERM');
    await until('the worker stopped on SIGTERM', () => !isRunning);
    assert.equal(await exited, 0);
  } finally {
    if (isRunning) signal('SIGKILL');
    await Promise.all([exited, vendor.close(), receiver.close(), redis.close()]);
    rmSync(PULSE, { force: true });
  }
}

if (process.getuid?.() !== 0) stop('This needs root on Linux.');
for (const program of ['buildah', 'debootstrap', 'redis-server'])
  await exec(program, ['--version']).catch(() => stop(`This needs ${program}: apt-get install ${program}`));
const folder = mkdtempSync(join(tmpdir(), 'leakbell-image-'));
try {
  const buildah = buildahIn(folder);
  await build(buildah, folder);
  await runWorker(buildah, folder);
} finally {
  // A mount that an interrupted debootstrap left behind must not be emptied.
  await exec('rm', ['-rf', '--one-file-system', folder]);
}
