import { hash } from 'node:crypto';
import { dirname, isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { SourceName } from '../findings/finding.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { watchedAt } from '../targets/watched.ts';
import { isWatchedBy, SETTING_NAMES, SOURCE_NAMES, settingOf, sourceOf } from '../vendor/sources/registry.ts';
import { resolveApiKeys } from './api-keys.ts';
import { resolveChannels } from './channels.ts';
import type { Config } from './config.ts';
import type { Draft } from './draft.ts';
import { type Environment, homeFolder, pathVariable, resolvePath, unreadVariables } from './environment.ts';
import { allDomains } from './organisations.ts';
import { publicUrl, type Settings } from './schema.ts';
import { secretsOf } from './secrets.ts';
import { resolveUsers } from './users.ts';

// Whether pages are served is read without the tokens, which somebody who only lists cases may not have set.
const withPages = z
  .looseObject({
    http: z.looseObject({ publicUrl }),
    users: z.record(z.string(), z.unknown()).default({}),
  })
  .refine(({ http, users }) => 'token' in http || Object.keys(users).length > 0);

/** @param written the settings before they were checked, with those that the command has no need of */
export function resolveConfig(
  settings: Settings,
  written: Draft['settings'],
  file: string | null,
  environment: Environment,
): Config {
  const { throttle, key = '', quota, webhookSecret, ...api } = settings.api;
  const { http } = settings;
  const besideConfig = (path: string | undefined) =>
    path && file ? resolvePath(environment, dirname(file), path) : null;
  const { domains, sources } = resolveSources(settings.sources, allDomains(settings));
  const config = {
    file,
    fingerprint: hash('sha256', JSON.stringify(written)).slice(0, 8),
    env: environment.values,
    dataDir: besideConfig(settings.dataDir) ?? defaultDataDir(environment),
    redis: settings.redis ?? null,
    api: { ...api, throttleMs: throttle },
    apiKeys: resolveApiKeys({ key, quota, webhookSecret }, settings.organisations),
    domains,
    sources,
    channels: resolveChannels(settings.channels, domains),
    hasChannels: Object.keys(settings.channels).length > 0,
    deadlines: {
      usual: settings.deadlines,
      own: new Map(
        Object.entries(settings.organisations).flatMap(([key, { deadlines }]) =>
          deadlines ? [[key, deadlines] as const] : [],
        ),
      ),
    },
    ignore: settings.ignore,
    peopleFile: besideConfig(settings.peopleFile),
    ownPeopleFiles: Object.entries(settings.organisations).flatMap(([organisation, { peopleFile }]) => {
      const path = besideConfig(peopleFile);
      return path ? { organisation, path } : [];
    }),
    directories: Object.entries(settings.organisations).flatMap(([organisation, { directory }]) =>
      directory ? { organisation, settings: directory } : [],
    ),
    retentionMs: settings.retention,
    heartbeat: settings.heartbeat ?? null,
    http: http ? { ...http.listen, publicUrl: http.publicUrl ?? null, oidc: http.oidc ?? null } : null,
    users: resolveUsers(settings.users, http?.token, domains),
    pagesUrl: withPages.safeParse(written).data?.http.publicUrl.replace(/\/+$/, '') ?? null,
    // Last, once every variable that is needed has been read.
    unreadVariables: unreadVariables(environment),
  };
  return { ...config, secrets: secretsOf(config) };
}

/**
 * A source is on if anything is watched by it. One that is on for only some domains is marked off on the others,
 * so that later code need not know the general setting.
 */
function resolveSources(
  settings: Settings['sources'],
  given: WatchedDomain[],
): Pick<Config, 'sources' | 'domains'> {
  const isOn = (name: SourceName) => Boolean(settings[name] ?? sourceOf(name).onByDefault);
  const onlyForSome = SETTING_NAMES.filter(
    (name) => !isOn(name) && given.some(({ sources }) => sources?.[name]),
  );
  const off = Object.fromEntries(onlyForSome.map((name) => [name, false]));
  const domains = given.map((domain) =>
    onlyForSome.length > 0 ? { ...domain, sources: { ...off, ...domain.sources } } : domain,
  );
  const watched = domains.flatMap(watchedAt);

  const sources: Config['sources'] = {};
  for (const name of SOURCE_NAMES) {
    const isWanted = isOn(settingOf(name)) || onlyForSome.includes(name);
    // A command that needs no domains still shows its sources.
    const isUsed =
      domains.length === 0 ? name === settingOf(name) : watched.some((one) => isWatchedBy(name, one));
    if (!isWanted || !isUsed) continue;
    const { everyMs, warnAfterMs } = sourceOf(name);
    const setting = settings[settingOf(name)];
    const { every = everyMs, warnAfter } = typeof setting === 'object' ? setting : {};
    const byDefault = Math.max(warnAfterMs, 2 * every);
    const least = name === settingOf(name) ? 0 : byDefault;
    sources[name] = { everyMs: every, warnAfterMs: Math.max(warnAfter ?? byDefault, least) };
  }
  return { sources, domains };
}

function defaultDataDir(environment: Environment): string {
  // The XDG specification says to ignore a relative path.
  const { XDG_STATE_HOME = '' } = environment.values;
  const stateHome = isAbsolute(XDG_STATE_HOME)
    ? XDG_STATE_HOME
    : join(homeFolder(environment), '.local/state');
  return pathVariable(environment, 'LEAKBELL_DATA_DIR') ?? join(stateHome, 'leakbell');
}
