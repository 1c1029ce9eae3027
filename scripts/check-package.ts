// Installs leakbell outside the checkout, from its tarball and from its git URL (so, from the last commit),
// and has each copy do the main job: npm run check:package
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { startSimulator } from '../src/simulator/simulator.ts';
import { startReceiver } from '../test/support/receiver.ts';

const ROOT = join(import.meta.dirname, '..');
const DOMAIN = 'example.com';
const exec = promisify(execFile);

/** What "npm run" adds would point the installs below at this checkout. */
const { npm_config_local_prefix, ...env } = process.env;
const npm = (cwd: string, ...args: string[]) => exec('npm', args, { cwd, env });

async function install(project: string, from: string): Promise<void> {
  mkdirSync(project);
  const manifest = { private: true, allowScripts: { 'better-sqlite3': true } };
  writeFileSync(join(project, 'package.json'), JSON.stringify(manifest));
  await npm(project, 'install', '--allow-git=root', from);
}

async function doMainJob(project: string): Promise<void> {
  const vendor = await startSimulator({ throttleMs: 0 });
  const receiver = await startReceiver();
  const config = {
    dataDir: 'data',
    api: { key: vendor.key, url: vendor.url, throttle: '1ms' },
    domains: [DOMAIN],
    channels: { receiver: { type: 'webhook', url: receiver.url } },
  };
  writeFileSync(join(project, 'leakbell.yaml'), JSON.stringify(config));

  async function sentByOneRun() {
    const before = receiver.requests.length;
    const bin = join(project, 'node_modules/.bin/leakbell');
    await exec(bin, ['once'], { cwd: project, env: { PATH: env.PATH } });
    return receiver.requests.slice(before).map(({ json }) => ({
      type: json.type,
      subjects: json.data.findings?.map(({ subject }: { subject: string }) => subject) ?? [],
    }));
  }

  try {
    vendor.data.addHistory(DOMAIN, { stealer: 5, combolist: 50, breaches: 10, lookalikes: 2 });
    assert.deepEqual(await sentByOneRun(), [{ type: 'baseline', subjects: [] }]);
    const { username } = vendor.data.addStealer(DOMAIN, { username: `a.user@${DOMAIN}` });
    assert.deepEqual(await sentByOneRun(), [{ type: 'findings', subjects: [username] }]);
    assert.deepEqual(await sentByOneRun(), []);
  } finally {
    await Promise.all([vendor.close(), receiver.close()]);
  }
}

const folder = mkdtempSync(join(tmpdir(), 'leakbell-package-'));
try {
  const packed = await npm(ROOT, 'pack', '--silent', '--pack-destination', folder);
  const origins = { tarball: join(folder, packed.stdout.trim()), git: `git+${pathToFileURL(ROOT)}` };
  for (const [name, from] of Object.entries(origins)) {
    console.log(`${name}: installing`);
    await install(join(folder, name), from);
    await doMainJob(join(folder, name));
    console.log(`${name}: sent a baseline, then one alert for a new record, then nothing`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
