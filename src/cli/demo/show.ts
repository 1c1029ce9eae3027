import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runWorker } from '../../../jobs/worker.ts';
import { paint } from '../../alerts/cards/paint.ts';
import { backlogs } from '../../alerts/outbox/outbox.ts';
import type { Io } from '../../app/io.ts';
import type { App } from '../../app/wiring.ts';
import { openApp } from '../../app/wiring.ts';
import { count } from '../../base/text/wording.ts';
import { SECOND } from '../../base/time.ts';
import { loadConfig } from '../../config/load.ts';
import { lastFindingSeq } from '../../findings/seen-set.ts';
import { summariseBaselines } from '../../polling/baseline/baselines.ts';
import { startDirectory } from '../../simulator/directories/stand-in.ts';
import type { Simulator } from '../../simulator/simulator.ts';
import { startSimulator } from '../../simulator/simulator.ts';
import { CommandFailure } from '../errors.ts';
import { listen } from '../listen.ts';
import { print } from '../output.ts';
import { stopOnSignal } from '../stop-on-signal.ts';
import { formatTable } from '../table.ts';
import {
  DEMO_ACCOUNTS,
  DEMO_DOMAINS,
  demoSettings,
  plantBeyondDomains,
  plantHiddenInfection,
  plantHistory,
  plantNews,
} from './data.ts';
import { demoUsers, plantWork } from './team.ts';

const THROTTLE_MS = 20;
const PATIENCE = 30 * SECOND;
const LOOK_EVERY_MS = 50;

export function showDemo(io: Io, { serve }: { serve: boolean }): Promise<void> {
  return withStage(io, async (app, vendor) => {
    const { context, monitor, stop } = app;
    stopOnSignal(stop);
    plantHistory(vendor, context.clock.now());
    heading(io, '1. The baseline: years of history become one summary, and no alerts');
    const worker = runWorker(context, monitor, null);
    try {
      await narrate(app, vendor, io);
      if (serve) await servePages(app, io, worker);
    } finally {
      stop();
      await worker;
    }
  });
}

/**
 * A simulated vendor and directory, and a worker's dependencies in a temporary folder. The config is read with an
 * empty environment, so no channel, key or proxy of the user's can come into it.
 */
async function withStage(io: Io, use: (app: App, vendor: Simulator) => Promise<void>): Promise<void> {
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

async function narrate(app: App, vendor: Simulator, io: Io): Promise<void> {
  const { clock, db } = app.context;
  async function expectFindings(planted: number): Promise<void> {
    const before = lastFindingSeq(db);
    await sweepAndDeliver(app);
    const found = lastFindingSeq(db) - before;
    if (found !== planted)
      throw new CommandFailure(`The demo planted ${count(planted, 'finding')}, and found ${found}.`);
  }
  await sweepAndDeliver(app);

  heading(
    io,
    "2. The vendor lists something of each kind: each is alerted, and the infection's sessions are ended",
  );
  await expectFindings(plantNews(vendor, clock.now()));

  heading(io, '3. It removes three old rows and lists three new ones, two of them the same login');
  await expectFindings(plantHiddenInfection(vendor, clock.now()));

  heading(io, '4. Beyond the domains: a bare username at the VPN, a private address and a supplier');
  await expectFindings(plantBeyondDomains(vendor));

  heading(io, '5. Another sweep of every source');
  const requestsBefore = vendor.stats.requests;
  await expectFindings(0);
  print(
    io,
    `${count(vendor.stats.requests - requestsBefore, 'request')}, and nothing repeated.`,
    'That was the real worker against a simulated vendor and directory. To watch your own domains, run "leakbell init".',
  );
}

async function servePages(app: App, io: Io, untilStopped: Promise<void>): Promise<void> {
  await plantWork(app.context);
  const web = await listen(app);
  const { users } = app.config;
  const rows = users.map(({ name, role, scope, token }) => [
    name,
    role,
    scope?.join(', ') ?? 'everything',
    token ?? '',
  ]);
  print(
    io,
    `\nPages: ${web?.url}/\nToken: ${users[0]?.token}`,
    'That token is the first of these. Sign out to try another.',
    formatTable(['user', 'role', 'sees', 'token'], rows),
    'Press Ctrl-C to stop. Nothing is kept.',
  );
  await untilStopped.finally(web?.close);
}

function heading(io: Io, text: string): void {
  print(io, `${io.color ? paint(`== ${text}`, 'bold') : `== ${text}`}\n`);
}

/** Checks every stream now, as "leakbell once" would beside the worker, and waits until all is printed. */
async function sweepAndDeliver({ context, monitor }: App): Promise<void> {
  const { clock, signal } = context;
  const deadline = clock.now() + PATIENCE;
  async function pause(): Promise<void> {
    if (signal.aborted || clock.now() > deadline) throw new CommandFailure('The demo did not finish.');
    await clock.sleep(LOOK_EVERY_MS);
  }
  while ((await monitor.sweep('everything')).length > 0) await pause();
  // The show does not wait for the directory to be asked about all of history.
  context.db.write(() => summariseBaselines(context, 'now'));
  while (backlogs(context).length > 0) await Promise.all([monitor.deliverDue(), pause()]);
}
