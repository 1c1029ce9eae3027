import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { PeopleFile } from '../accounts/person.ts';
import { buildAccountsAfterUpgrade } from '../accounts/review.ts';
import type { Channel } from '../alerts/channels/channel.ts';
import { createChannel } from '../alerts/channels/registry.ts';
import { createHttp, type Http } from '../base/http/http.ts';
import { createRedactor } from '../base/text/redact.ts';
import type { Clock } from '../base/time.ts';
import type { ApiKeyConfig, Config } from '../config/config.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { createDirectory } from '../directories/clients/registry.ts';
import { actionRecord } from '../directories/containment/record.ts';
import { maskTag } from '../findings/masked-names.ts';
import { note } from '../health/announce.ts';
import { sendHeartbeat } from '../health/health.ts';
import { isReadingInfections } from '../polling/watched.ts';
import { buttonsOf } from '../slack/buttons.ts';
import { listenToSlack } from '../slack/listen.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { type Client, createClient } from '../vendor/client/client.ts';
import type { ApiKey } from '../vendor/context.ts';
import { type Caller, createGate } from '../vendor/gate.ts';
import { withKey } from '../vendor/keys.ts';
import type { Context, Settings } from './context.ts';
import type { Io } from './io.ts';
import { createLogger, type LogLevel } from './logger.ts';
import { createMonitor, type Monitor } from './monitor.ts';
import { NOTICE_TYPES } from './notices.ts';
import { adoptUpgradedCases } from './organisations.ts';
import { renumberIfRestored } from './restore.ts';

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
};

/** The real dependencies, put together. */
export interface App {
  config: Config;
  context: Context;
  monitor: Monitor;
  /** For what a person asks the vendor: it may use the reserve. By default with the first key. */
  clientOf(key?: ApiKey): Client;
  /** Each secret that the vendor's webhook may be signed with, and the context of its key. */
  hooks: { secret: string; context: Context }[];
  /** Through the proxy, if there is one. */
  fetch: Http['fetch'];
  /** Answers the presses of Slack apps' buttons, until `stop`. */
  answerSlack(): Promise<void>;
  /** Aborts `context.signal`. */
  stop(): void;
  close(): Promise<void>;
}

export interface AppOptions {
  logLevel?: LogLevel;
  clock?: Clock;
  /** How the vendor is reached, if not over the network. */
  vendorFetch?: Http['fetch'];
  /** In place of the database in the config's data folder. The app closes it. */
  db?: Database;
  /** Those of the app that this one replaces. They keep their last good version of a file that is broken now. */
  peopleFiles?: PeopleFile[];
}

export async function openApp(config: Config, io: Io, options: AppOptions = {}): Promise<App> {
  const { logLevel = 'info', clock = systemClock } = options;
  const redact = createRedactor(config.secrets);
  const log = createLogger(io, redact, logLevel);
  const http = createHttp(config.env);
  const stopping = new AbortController();
  const { signal } = stopping;
  const keys = apiKeysOf(config);
  const context: Context = {
    channels: await openChannels(config, io, http, clock),
    notices: NOTICE_TYPES,
    note: (one) => note(context, one),
    buttonsOf: (channel, one) => buttonsOf({ ...context, users: config.users }, channel, one),
    peopleFiles: await openPeopleFiles(config, options.peopleFiles),
    directories: await openDirectories(config, http, clock),
    db: options.db ?? openDatabase(config.dataDir),
    actions: actionRecord,
    isReadingInfections: (organisation) => isReadingInfections(context, organisation),
    settings: settingsOf(config, [...keys.keys()]),
    clock,
    log,
    redact,
    signal,
  };
  renumberIfRestored(context);
  adoptUpgradedCases(context);
  buildAccountsAfterUpgrade(context);

  const clientFor =
    (caller: Caller) =>
    (key = context.settings.key) =>
      createClient({
        url: config.api.url,
        key: keys.get(key)?.key ?? '',
        fetch: options.vendorFetch ?? http.fetch,
        gate: createGate(withKey(context, key), caller),
        tag: (username) => maskTag(context.db, username),
        signal,
      });
  const heartbeat = async () => {
    if (config.heartbeat) await sendHeartbeat(config.heartbeat, http.fetch, log);
  };
  const monitor = createMonitor(context, { clientOf: clientFor('worker'), heartbeat });
  return {
    config,
    context,
    monitor,
    clientOf: clientFor('person'),
    hooks: [...keys].flatMap(([key, { webhookSecrets }]) =>
      webhookSecrets.map((secret) => ({ secret, context: withKey(context, key) })),
    ),
    fetch: http.fetch,
    answerSlack: () => listenToSlack({ ...context, users: config.users }, monitor.faults, http.dispatcher),
    stop: () => stopping.abort(),
    async close() {
      await http.close();
      context.db.close();
    },
  };
}

export function openChannels(
  config: Config,
  { stdout, color }: Io,
  { fetch }: Http,
  clock: Clock,
): Promise<Channel[]> {
  return Promise.all(
    config.channels.map(async ({ name, routing, settings }) => ({
      name,
      routing,
      ...(await createChannel(settings, NOTICE_TYPES, { fetch, clock, stdout, color })),
    })),
  );
}

async function openDirectories({ directories }: Config, { fetch }: Http, clock: Clock) {
  const opened = directories.map(
    async ({ organisation, settings }) =>
      [organisation, await createDirectory(settings, { fetch, clock })] as const,
  );
  return new Map(await Promise.all(opened));
}

export async function openPeopleFiles(
  { peopleFile, ownPeopleFiles }: Config,
  open: PeopleFile[] = [],
): Promise<PeopleFile[]> {
  const files = [...(peopleFile ? [{ organisation: null, path: peopleFile }] : []), ...ownPeopleFiles];
  // The CSV parser is loaded only for those who use it.
  if (files.length === 0) return [];
  const { openPeopleFile, versionOf } = await import('../accounts/people/file.ts');
  return files.map(({ organisation, path }) => ({
    organisation,
    path,
    read: open.find((file) => file.path === path)?.read ?? openPeopleFile(path),
    version: () => versionOf(path),
  }));
}

/** Contexts get each key without its secrets. */
function apiKeysOf({ apiKeys, domains }: Config): Map<ApiKey, ApiKeyConfig> {
  const idOf = (text: string) => hash('sha256', `leakbell key id ${text}`).slice(0, 8);
  const configOf = (domain: WatchedDomain) =>
    apiKeys.find(({ organisations }) => organisations.includes(organisationKeyOf(domain))) ?? apiKeys[0];
  return new Map(
    apiKeys.map((config) => {
      const { key, organisations, quota } = config;
      const own = new Set(domains.filter((domain) => configOf(domain) === config).map(({ name }) => name));
      const owner = organisations[0] ? idOf(organisations[0]) : '';
      return [{ id: idOf(key), organisations, owner, domains: own, quota }, config];
    }),
  );
}

function settingsOf(config: Config, keys: ApiKey[]): Settings {
  const [key] = keys;
  if (!key) throw new Error('The config has no API key');
  const { domains, sources, api, deadlines, ignore, retentionMs, pagesUrl, users } = config;
  const { throttleMs, reserve, probe } = api;
  return {
    domains: new Map(domains.map((domain) => [domain.name, domain])),
    sources,
    key,
    keys,
    throttleMs,
    reserve,
    probe,
    deadlines,
    ignore,
    retentionMs,
    pagesUrl,
    clients: new Set(users.flatMap(({ organisations }) => organisations ?? [])),
  };
}
