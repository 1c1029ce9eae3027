import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Io } from '../../app/io.ts';
import { type App, openApp } from '../../app/wiring.ts';
import { loadConfig } from '../../config/load.ts';
import { startDirectory } from '../../simulator/directories/stand-in.ts';
import { type Simulator, startSimulator } from '../../simulator/simulator.ts';
import { DEMO_ACCOUNTS, DEMO_DOMAINS, demoSettings } from './data.ts';
import { demoUsers } from './team.ts';

const THROTTLE_MS = 20;

/**
 * A simulated vendor and directory, and a worker's dependencies in a temporary folder. The config is read with an
 * empty environment, so no channel, key or proxy of the user's can come into it.
 */
export async function withStage(io: Io, use: (app: App, vendor: Simulator) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-demo-'));
  // On exit, since a closed pipe ends the process without unwinding.
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const vendor = await startSimulator({
    throttleMs: THROTTLE_MS,
    quota: { daily: 500, feed: 100 },
    watchlist: DEMO_DOMAINS,
  });
  const directory = await startDirectory({ type: 'entra', users: DEMO_ACCOUNTS });
  try {
    const file = join(folder, 'leakbell.yaml');
    const settings = {
      dataDir: 'data',
      api: { key: vendor.key, url: vendor.url, throttle: `${THROTTLE_MS}ms` },
      ...demoSettings(directory.settings),
      http: { listen: '0' },
      users: demoUsers(),
    };
    writeFileSync(file, JSON.stringify(settings));
    const app = await openApp(loadConfig({ file, env: {}, cwd: folder }), io, { logLevel: 'warn' });
    await use(app, vendor).finally(app.close);
  } finally {
    await Promise.all([vendor.close(), directory.close()]);
  }
}
