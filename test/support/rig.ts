import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { onTestFinished } from 'vitest';
import type { Message, Outcome } from '../../src/alerts/channels/channel.ts';
import type { Notice } from '../../src/alerts/notice.ts';
import { openApp } from '../../src/app/wiring.ts';
import { MINUTE } from '../../src/base/time.ts';
import { runCli } from '../../src/cli/program.ts';
import { loadConfig } from '../../src/config/load.ts';
import { type SimulatorOptions, startSimulator } from '../../src/simulator/simulator.ts';
import { putEmptyDatabase } from './empty-database.ts';
import { fetchInProcess, openUnsharedDatabase } from './in-process.ts';
import { startReceiver } from './receiver.ts';
import { createVirtualClock } from './virtual-clock.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type Section = Record<string, unknown>;

export interface RigSettings extends Section {
  api?: Section;
  /** A channel with no `url` of its own posts to the rig's receiver, under its name. */
  channels?: Record<string, Section>;
}

interface RigOptions {
  /** For long runs: a store that nothing else can open. */
  fast?: boolean;
  /** For tests of the connection: every request to the vendor takes a socket, and not only one with a fault. */
  overSocket?: boolean;
}

export function capturedIo(cwd: string) {
  const output = { stdout: '', stderr: '' };
  const sink = (name: keyof typeof output) =>
    new Writable({
      write(chunk, _encoding, done) {
        output[name] += chunk;
        done();
      },
    });
  const io = {
    stdout: sink('stdout'),
    stderr: sink('stderr'),
    stdin: new PassThrough(),
    env: {},
    cwd,
    color: false,
  };
  return { io, output };
}

/** A command in this process, which saves the start of another. Answers what it printed, and its exit status. */
export async function runCommand(cwd: string, args: string[]) {
  const { io, output } = capturedIo(cwd);
  const before = SIGNALS.flatMap((signal) => process.listeners(signal));
  const status = await runCli(args, io);
  // A command leaves its handlers in place, since its process is about to end.
  for (const signal of SIGNALS)
    for (const handler of process.listeners(signal))
      if (!before.includes(handler)) process.off(signal, handler);
  return { status, ...output };
}

export function onlySources(...names: string[]) {
  const all = ['stealer', 'combolist', 'breaches', 'lookalikes', 'feed', 'news'];
  return Object.fromEntries(all.map((name) => [name, names.includes(name)]));
}

export type Rig = Awaited<ReturnType<typeof openRig>>;

/** `openRig`, closed when the test ends. */
export async function startRig(...options: Parameters<typeof openRig>) {
  const rig = await openRig(...options);
  onTestFinished(rig.close);
  return rig;
}

/** The real monitor, store, client and channels in this process, on a virtual clock, against the simulator. */
export async function openRig(
  given: RigSettings = {},
  vendorOptions: SimulatorOptions = {},
  start?: number,
  { fast = false, overSocket = false }: RigOptions = {},
) {
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-rig-'));
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });
  // A long run is often stopped by hand, and its folder is large.
  if (fast) process.once('exit', removeFolder);
  putEmptyDatabase(join(folder, 'data'));
  const clock = createVirtualClock(start);
  const vendor = await startSimulator({ now: clock.now, ...vendorOptions });
  const receiver = await startReceiver();
  const { io, output } = capturedIo(folder);
  const attempts: (Message & { channel: string; at: number; outcome: Outcome })[] = [];
  let settings = given;

  async function open() {
    const { api, channels = { hook: { type: 'webhook' }, chat: { type: 'slack' } }, ...rest } = settings;
    const posted = Object.entries(channels).map(([name, channel]) => [
      name,
      ['email', 'console'].includes(String(channel.type)) || channel.apiUrl
        ? channel
        : { url: `${receiver.url}/${name}`, ...channel },
    ]);
    const config = {
      dataDir: 'data',
      domains: ['example.com'],
      api: { key: vendor.key, url: vendor.url, ...api },
      channels: Object.fromEntries(posted),
      ...rest,
    };
    writeFileSync(join(folder, 'leakbell.yaml'), JSON.stringify(config));
    const loaded = loadConfig({ env: {}, cwd: folder });
    const opened = await openApp(loaded, io, {
      clock,
      vendorFetch: overSocket ? undefined : fetchInProcess(vendor, (url, init) => opened.fetch(url, init)),
      ...(fast && { db: openUnsharedDatabase(loaded.dataDir) }),
    });
    for (const channel of opened.context.channels) {
      const { name, send } = channel;
      channel.send = async (message) => {
        const outcome = await send(message);
        attempts.push({ ...message, channel: name, at: clock.now(), outcome });
        return outcome;
      };
    }
    opened.monitor.start();
    return opened;
  }
  let app = await open();

  /**
   * With every slot in use `pollDue` never runs out of work, so after `ms` it finds its lock taken, as
   * when another process has a turn.
   */
  async function poll(ms: number): Promise<'idle' | 'cut short'> {
    const { db } = app.context;
    const { withLock } = db;
    const until = clock.now() + ms;
    let ending: 'idle' | 'cut short' = 'idle';
    db.withLock = async (name, work) => {
      if (!name.startsWith('poll') || clock.now() < until) return withLock(name, work);
      ending = 'cut short';
      return 'busy';
    };
    try {
      await app.monitor.pollDue();
    } finally {
      db.withLock = withLock;
    }
    return ending;
  }

  function notices<Type extends Notice['type']>(channel: string, type: Type) {
    return attempts
      .filter((attempt) => attempt.channel === channel && attempt.outcome.result === 'delivered')
      .map(({ notice }) => notice)
      .filter((notice): notice is Extract<Notice, { type: Type }> => notice.type === type);
  }

  return {
    folder,
    clock,
    vendor,
    receiver,
    attempts,
    notices,
    poll,
    get app() {
      return app;
    },
    get context() {
      return app.context;
    },
    log: () => output.stderr,
    /** The findings that the webhook named `hook` was given. */
    alerted: (channel = 'hook') => notices(channel, 'findings').flatMap(({ findings }) => findings),

    /** What `leakbell once` does. Answers the streams that were left unfinished. */
    async sweep() {
      const startedAt = clock.now();
      const unfinished = await app.monitor.sweep('everything');
      await app.monitor.flush(() => app.monitor.checkHealth(startedAt));
      return unfinished;
    },

    /** What the worker does, for a length of virtual time. */
    async run(ms: number, tickMs = MINUTE) {
      for (const end = clock.now() + ms; clock.now() < end; ) {
        const ending = await poll(tickMs);
        await app.monitor.checkAccounts();
        await app.monitor.queueDueDigests();
        await app.monitor.checkHealth();
        await app.monitor.deliverDue();
        if (ending === 'idle') clock.advance(tickMs);
      }
    },

    async restart(changes: RigSettings = {}) {
      await app.close();
      settings = { ...settings, ...changes };
      app = await open();
    },

    /** A command beside the rig, on the same config and database but on the real clock. */
    cli: (...args: string[]) => runCommand(folder, args),

    async close() {
      await app.close();
      await Promise.all([vendor.close(), receiver.close()]);
      process.off('exit', removeFolder);
      removeFolder();
    },
  };
}
