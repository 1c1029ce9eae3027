import { EventEmitter } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY, utcDay } from '../../src/base/time.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import { startDirectory } from '../../src/simulator/directories/stand-in.ts';
import { startSimulator } from '../../src/simulator/simulator.ts';
import { startSlack } from '../../src/simulator/slack/stand-in.ts';
import { type Bin, startBin } from '../../test/support/bin.ts';
import { startMailbox } from '../../test/support/mailbox.ts';
import { startReceiver } from '../../test/support/receiver.ts';
import { startRedis } from '../../test/support/redis.ts';
import type { PlantedInfection } from './audit-actions.ts';
import { PRESSER, pressAtEachConnection } from './presses.ts';

export type EngineName = 'embedded' | 'bullmq';
export type Stage = Awaited<ReturnType<typeof openStage>>;

const DOMAINS = ['example.com', 'example.org'] as const;
const SOURCES = ['stealer', 'combolist', 'breaches', 'lookalikes', 'feed'];
const THROTTLE_MS = 2;
const QUOTA = 1_000_000_000;
const HISTORY = { stealer: 500, combolist: 200, breaches: 50 };
const REMOVED_EACH_TIME = 2;
/** Of all records. A little less than an organisation's share of those to contain, so the limit is reached late in a run. */
const SHARE_PER_HOUR = 0.08;
const EXCEPTED_ENDING = '7';
const ACTION_FAULTS = ['lost-reply', 'lost-reply', 'server-error', 'reset', 'throttle', 'expiry'] as const;
const SLACK_FAULTS = ['lost-reply', 'fatal', 'reset', 'server-error', 'throttle'] as const;
/** Slack takes a message a second, so it gets one case in a hundred, each in a message of its own. */
export const FOR_SLACK = { kind: 'post', organisation: 'client-0' };

/** A vendor, two webhook receivers, a mail server, Slack, two directories and perhaps Redis, all on loopback and all able to misbehave. */
export async function openStage(engine: EngineName, seed: number, records: number) {
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-chaos-'));
  const vendor = await startSimulator({
    seed,
    throttleMs: THROTTLE_MS,
    quota: { daily: QUOTA, feed: QUOTA },
  });
  const [hook, updates, mailbox] = await Promise.all([startReceiver(), startReceiver(), startMailbox()]);
  const slack = await startSlack({ members: [{ id: PRESSER.id }] });
  const redis = engine === 'bullmq' ? await startRedis() : null;
  const directories = {
    'example.com': await startDirectory({ type: 'entra', throttleSeconds: 1 }),
    'example.org': await startDirectory({ type: 'okta', throttleSeconds: 1 }),
  };
  const contain = { auto: true, except: `*${EXCEPTED_ENDING}`, perHour: Math.ceil(SHARE_PER_HOUR * records) };
  const organisations = DOMAINS.map((domain, index) => [
    `client-${index}`,
    { domains: [domain], directory: directories[domain].settings, contain },
  ]);
  const config = {
    dataDir: 'data',
    redis: redis?.url,
    api: { key: vendor.key, url: vendor.url, throttle: `${THROTTLE_MS}ms` },
    organisations: Object.fromEntries(organisations),
    sources: Object.fromEntries(SOURCES.map((source) => [source, { every: '100ms' }])),
    deadlines: { critical: '5s' },
    users: { [PRESSER.name]: { slack: PRESSER.id, role: 'responder' } },
    channels: {
      slack: {
        ...slack.settings,
        bundle: false,
        alerts: { kinds: [FOR_SLACK.kind] },
        scope: { organisations: [FOR_SLACK.organisation] },
      },
      updates: { type: 'webhook', url: updates.url, alerts: false, updates: true },
      hook: { type: 'webhook', url: hook.url },
      mail: { type: 'email', smtp: mailbox.url, from: 'a@example.com', to: 'soc@example.org', digest: false },
    },
  };
  writeFileSync(join(folder, 'leakbell.yaml'), JSON.stringify(config));
  for (const domain of DOMAINS) vendor.data.addHistory(domain, HISTORY);

  // Separate, so that the records do not depend on how many requests happened to be made.
  const [dice, recordDice] = [seededRandom(seed + 1), seededRandom(seed + 2)];
  const injected = { vendor: 0, webhook: 0, updates: 0, mail: 0, slack: 0, lookup: 0, action: 0 };
  /** Emits a key of `injected` when a request has arrived and is not yet answered. */
  const traffic = new EventEmitter();
  const weather = { isStormy: false };

  function strikes(server: keyof typeof injected, chance: number): boolean {
    traffic.emit(server);
    const isStruck = weather.isStormy && dice.fraction() < chance;
    if (isStruck) injected[server] += 1;
    return isStruck;
  }
  vendor.onRequest(() => {
    if (!strikes('vendor', 0.08)) return undefined;
    return dice.pick([
      'server-error',
      'server-error',
      'truncated',
      'truncated',
      'reset',
      'throttle',
    ] as const);
  });
  // A reset comes after the whole request has been read: the receiver has it, and the sender cannot know.
  hook.replyWith(() => (strikes('webhook', 0.15) ? dice.pick([500, 503, 429, 'reset'] as const) : 200));
  updates.replyWith(() => (strikes('updates', 0.05) ? dice.pick([503, 'reset'] as const) : 200));
  mailbox.replyWith((stage) => (stage === 'data' && strikes('mail', 0.15) ? 451 : 250));
  slack.onRequest((method) =>
    method.startsWith('chat.') && strikes('slack', 0.15) ? dice.pick(SLACK_FAULTS) : undefined,
  );
  const pressed = pressAtEachConnection(slack, dice.pick);
  for (const directory of Object.values(directories)) {
    let lastToken: string | undefined;
    directory.onRequest(({ method, path, headers }) => {
      if (method === 'GET' || path.endsWith('/token'))
        return strikes('lookup', 0.005)
          ? dice.pick(['server-error', 'reset', 'throttle'] as const)
          : undefined;
      const fault = strikes('action', 0.1) ? dice.pick(ACTION_FAULTS) : undefined;
      // Never the token that replaces one: to refuse two in a row is to refuse the application, which ends an action.
      if (fault === 'expiry' && headers.authorization === lastToken) directory.expireTokens();
      lastToken = headers.authorization;
      return fault === 'expiry' ? undefined : fault;
    });
  }

  const planted: string[] = [];
  const infections: PlantedInfection[] = [];
  const roughness = { duplicates: 0, removed: 0 };
  function plantOne(): string {
    const { data } = vendor;
    const name = `planted${planted.length}`;
    const domain = recordDice.pick(DOMAINS);
    const username = `${name}@${domain}`;
    const now = Date.now();
    const today = utcDay(now);
    const date = utcDay(now - recordDice.pick([0, 0, 0, recordDice.between(30, 1400)]) * DAY);
    // Both have the account, so that a call to the wrong one would work. A leak of a dead password would be no news.
    for (const directory of Object.values(directories))
      directory.addUser({ login: username, passwordChangedAt: now - 2000 * DAY });
    const roll = recordDice.fraction();
    if (roll < 0.3) {
      const repeats = recordDice.fraction() < 0.2 ? 1 : 0;
      roughness.duplicates += repeats;
      data.addInfection(domain, { username, log_date: date, logins: 1, repeats });
      infections.push({
        username,
        domain,
        isCritical: date === today,
        isExcepted: name.endsWith(EXCEPTED_ENDING),
      });
      return username;
    }
    if (roll < 0.7) return data.addCombolist(domain, { username, log_date: date }).username;
    if (roll < 0.94) {
      const breach = { database_name: `Example Forum ${date}`, breach_date: date };
      return data.addBreachAccount(domain, { email: username, ...breach }).email;
    }
    if (roll < 0.98) return data.addLookalike(domain, { detected_domain: `${name}.example` }).detected_domain;
    // Plain words and a number, since a title loses any word that could be a password.
    return data.addPost({ victim_domain: domain, title: `Part ${planted.length}` }).title;
  }

  const processes = new Set<Bin>();
  return {
    dataDir: join(folder, 'data'),
    vendor,
    hook,
    updates,
    mailbox,
    slack,
    pressed,
    redis,
    traffic,
    weather,
    injected,
    planted,
    directories,
    perHour: contain.perHour,
    infections,
    /** Those that a command has confirmed. */
    notes: [] as string[],
    roughness,

    /** On the other lists a removal can hide a row until the next full read, which is days away. */
    removeOldStealerRows(): void {
      for (const domain of DOMAINS)
        roughness.removed += vendor.data.removeRandomOld(domain, 'stealer', REMOVED_EACH_TIME).length;
    },

    plantUpTo(total: number): void {
      while (planted.length < total) planted.push(plantOne());
    },

    start(...args: string[]): Bin {
      const bin = startBin(args, { cwd: folder });
      processes.add(bin);
      void bin.exited.then(() => processes.delete(bin));
      return bin;
    },

    async close(): Promise<void> {
      await Promise.all([...processes].map((bin) => bin.stop('SIGKILL')));
      await Promise.all(
        [vendor, hook, updates, mailbox, slack, redis, ...Object.values(directories)].map((server) =>
          server?.close(),
        ),
      );
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
