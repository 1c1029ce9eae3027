import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFailed, onTestFinished } from 'vitest';
import { type SimulatorOptions, startSimulator } from '../../src/simulator/simulator.ts';
import { type Bin, type BinOptions, SHIPPED_MAIN, startBin } from '../support/bin.ts';
import { BUNDLED_MAIN } from '../support/bundle.ts';
import { type MailboxOptions, startMailbox } from '../support/mailbox.ts';
import { pinDate, sameDateArgs } from '../support/pinned-date.ts';
import { createArrivals, type Receiver, startReceiver } from '../support/receiver.ts';
import { startRedis } from '../support/redis.ts';
import { runCommand } from '../support/rig.ts';
import { startWorker } from '../support/worker.ts';

export const ENGINES = ['embedded', 'bullmq'] as const;
export const DOMAIN = 'example.com';
export const SECRETS = {
  slack: 'T0000/B0000/slack-token-7c1f9e2ab4',
  webhook: 'c2lnbmluZy1rZXktZm9yLXRoZS13ZWJob29r',
  header: 'header-token-90ab17c3',
  smtp: 'smtp-password-3be8d1',
  redis: 'redis-password-51c7aa',
};

const SOURCES = ['stealer', 'combolist', 'breaches', 'lookalikes', 'feed', 'news'];
const THROTTLE_MS = 5;
/** The planner paces credits over a day, so polling several times a second takes this many. */
const QUOTA = 100_000_000;

type Section = Record<string, unknown>;

export interface SiteOptions {
  engine?: (typeof ENGINES)[number];
  sources?: string[];
  channels?: ('chat' | 'mail' | 'hook')[];
  vendor?: SimulatorOptions;
  /** For the receivers and the mailbox. */
  tls?: MailboxOptions['tls'];
  /** The time at which every clock begins. */
  startsAt?: number;
  /** Runs the files that users get, and not the bundle of them, which starts sooner. */
  asShipped?: boolean;
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/** A folder with a config, and everything that it names, running on loopback until the test ends. */
export async function startSite(options: SiteOptions = {}) {
  const { engine = 'embedded', sources = ['combolist'], channels = ['hook'], tls } = options;
  pinDate(options.startsAt);
  const program = [...sameDateArgs(), options.asShipped ? SHIPPED_MAIN : BUNDLED_MAIN];
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-e2e-'));
  const [vendor, chat, hook, mail, redis] = await Promise.all([
    startSimulator({ throttleMs: THROTTLE_MS, quota: { daily: QUOTA, feed: QUOTA }, ...options.vendor }),
    startReceiver({ tls }),
    startReceiver({ tls }),
    startMailbox({ login: { user: 'leakbell', pass: SECRETS.smtp }, tls }),
    engine === 'bullmq' ? startRedis({ password: SECRETS.redis }) : null,
  ]);
  const processes: Bin[] = [];
  const commands: Bin['output'][] = [];
  const workers: Awaited<ReturnType<typeof startWorker>>[] = [];
  const requests = createArrivals<{ path: string; body: Section }>();
  vendor.onRequest((request) => void requests.add(request));

  const available = {
    chat: { type: 'slack', url: `${chat.url}/services/${SECRETS.slack}` },
    mail: {
      type: 'email',
      smtp: mail.url,
      from: 'leakbell@example.com',
      to: 'soc@example.org',
      digest: false,
    },
    hook: {
      type: 'webhook',
      url: `${hook.url}/in`,
      secret: `whsec_${SECRETS.webhook}`,
      headers: { authorization: `Bearer ${SECRETS.header}` },
    },
  };
  const config = {
    dataDir: 'data',
    redis: redis?.url,
    api: { key: vendor.key, url: vendor.url, throttle: `${THROTTLE_MS}ms` },
    domains: [DOMAIN],
    sources: Object.fromEntries(SOURCES.map((name) => [name, sources.includes(name) && { every: '200ms' }])),
    channels: Object.fromEntries(channels.map((name) => [name, available[name]])),
  };
  const configure = (changes: Section) =>
    writeFileSync(join(folder, 'leakbell.yaml'), JSON.stringify(Object.assign(config, changes)));
  configure({});

  function start(args: string[], more: Partial<BinOptions> = {}): Bin {
    const bin = startBin(args, { cwd: folder, program, ...more });
    processes.push(bin);
    return bin;
  }
  const printed = () =>
    [...processes.map(({ output }) => output), ...commands]
      .map(({ stdout, stderr }) => stdout + stderr)
      .join('\n');
  onTestFailed(() => console.error(processes.map(({ output }) => output.stderr.slice(-2000)).join('\n')));
  onTestFinished(async () => {
    await Promise.all(processes.map((bin) => bin.stop('SIGKILL')));
    // A delivery that hangs ends only when its server closes.
    const stopped = workers.map((worker) => worker.stop());
    await Promise.all([...stopped, ...[vendor, chat, hook, mail, redis].map((server) => server?.close())]);
    rmSync(folder, { recursive: true, force: true });
  });

  /** Waits until the webhook has the summary of a baseline. */
  const baseline = () => hook.waitFor(({ json }) => json?.type === 'baseline');
  /** The findings that the webhook took, repeats included. */
  const alerted = () => bodies(hook, 'findings').flatMap(({ findings }) => findings);

  return {
    folder,
    dataDir: join(folder, 'data'),
    vendor,
    chat,
    hook,
    mail,
    redis,
    config,
    configure,
    /** The built command. It is for where signals, limits, variables or the exit itself matter. */
    start,
    /** A command in this process. */
    async cli(...args: string[]) {
      const result = await runCommand(folder, args);
      commands.push(result);
      return result;
    },
    /** A worker in this process. */
    async work() {
      const worker = await startWorker(folder);
      workers.push(worker);
      return worker;
    },
    /** All that every process and command has written. */
    printed,
    alerted,
    subjects: (): string[] => alerted().map(({ subject }) => subject),

    baseline,

    /** Starts the built worker, and waits for its baseline. */
    async run(more?: Partial<BinOptions>) {
      const worker = start(['run'], more);
      await worker.logged(/Worker started/);
      await baseline();
      return worker;
    },

    /** Lists a new login at the vendor, and waits until the webhook has taken it. */
    async alert(name: string) {
      const { username } = vendor.data.addCombolist(DOMAIN, { username: `${name}@${DOMAIN}` });
      await hook.waitFor(({ body, status }) => status === 200 && body.includes(`"${username}"`));
    },

    /** Waits for a health notice on the webhook, and answers it. */
    async told(key: string, state: string) {
      const { json } = await hook.waitFor(({ json }) => json?.data.key === key && json.data.state === state);
      return json.data;
    },

    /** Waits until the vendor has had so many more requests. */
    async polls(count: number) {
      const total = requests.items.length + count;
      await requests.waitFor((_, index) => index + 1 >= total);
    },
  };
}

/** The `data` of each webhook body of one type that a receiver took. */
export function bodies(receiver: Receiver, type: string) {
  return receiver.accepted().flatMap(({ json }) => (json?.type === type ? [json.data] : []));
}

/** The health notices that a receiver took, as in `redis started`. */
export function notices(receiver: Receiver): string[] {
  return bodies(receiver, 'health').map(({ key, state }) => `${key} ${state}`);
}

export function pathsUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
}

export function bytesUnder(folder: string): string {
  const files = pathsUnder(folder).filter((path) => statSync(path).isFile());
  return files.map((path) => readFileSync(path, 'latin1')).join('\n');
}
