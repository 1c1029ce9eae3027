import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { proxySettings } from '../base/http/proxy.ts';
import { apiKeyMistakes, withoutOwnKeys, withoutWebhookSecrets } from './api-keys.ts';
import type { Config } from './config.ts';
import { ConfigError, isWithin, type KeyPath, type Mistake } from './config-error.ts';
import { withoutDirectories } from './directory.ts';
import { type Draft, isMapping, withoutKeys } from './draft.ts';
import { draftFromEnvironment } from './env-draft.ts';
import {
  type Environment,
  pathVariable,
  processEnvironment,
  resolvePath,
  withEnvFile,
} from './environment.ts';
import { draftFromFile } from './file-draft.ts';
import { referenceMistakes } from './references.ts';
import { resolveConfig } from './resolve.ts';
import { type Needs, schemaFor } from './schema.ts';
import { toMistakes, wordIssue } from './schema-mistakes.ts';

export const DEFAULT_FILE = 'leakbell.yaml';

const CONNECTION_KEYS = ['channels', 'redis', 'heartbeat', 'http', 'users'];

export interface LoadOptions {
  /** The `--config` flag. */
  file?: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** All are needed unless told otherwise. */
  needs?: Partial<Needs>;
}

/** Throws a ConfigError that lists every mistake. */
export function loadConfig(options: LoadOptions): Config {
  const needs = { key: true, domains: true, connections: true, ...options.needs };
  const { file, environment } = findSources(options);
  const whole = file ? draftFromFile(file, environment) : draftFromEnvironment(environment);
  const connected = needs.connections ? whole : withoutConnections(whole);
  const draft = needs.key ? connected : withoutOwnKeys(connected);

  const schema = schemaFor(needs, draft.settings);
  // With `api` left out, the mistake to report is its missing key.
  const result = schema.safeParse({ api: {}, ...draft.settings }, { error: wordIssue });
  const refused = [
    ...toMistakes(result.error?.issues ?? []),
    ...referenceMistakes(draft.settings),
    ...apiKeyMistakes(draft.settings, needs.key),
  ];
  const wrong = refused.filter(({ path }) => !draft.mistakes.some((unread) => isWithin(path, unread.path)));
  const mistakes = [
    ...draft.mistakes.filter(({ path }) => needs.key || !isWithin(path, ['api', 'key'])),
    ...wrong,
  ];
  const sendsRequests = needs.key || needs.connections;
  const inEnvironment = [...environment.mistakes, ...(sendsRequests ? proxyMistakes(environment) : [])];
  if (result.success && mistakes.length + inEnvironment.length === 0) {
    return resolveConfig(result.data, whole.settings, file, environment);
  }
  const isUnconfigured = !file && wrong.some(({ path }) => isAbsent(draft.settings, path));
  throw new ConfigError(
    [...inEnvironment, ...describe(mistakes, draft)],
    isUnconfigured ? adviceWithoutFile(options.cwd) : undefined,
  );
}

function withoutConnections(whole: Draft): Draft {
  return withoutWebhookSecrets(withoutDirectories(withoutKeys(whole, CONNECTION_KEYS)));
}

function findSources({ file: flag, env, cwd }: LoadOptions): {
  file: string | null;
  environment: Environment;
} {
  const real = processEnvironment(env, cwd);
  const named = flag === undefined ? pathVariable(real, 'LEAKBELL_CONFIG') : resolvePath(real, cwd, flag);
  if (named) return { file: named, environment: withEnvFile(real, dirname(named)) };

  const local = withEnvFile(real, cwd);
  const usual = join(cwd, DEFAULT_FILE);
  const file = pathVariable(local, 'LEAKBELL_CONFIG') ?? (existsSync(usual) ? usual : null);
  if (!file && existsSync(join(cwd, 'leakbell.yml'))) {
    throw new ConfigError([
      `leakbell.yml would go unread: rename it to ${DEFAULT_FILE}, or name it with --config`,
    ]);
  }
  return { file, environment: file && dirname(file) !== cwd ? withEnvFile(local, dirname(file)) : local };
}

function isAbsent(value: unknown, [key, ...rest]: KeyPath): boolean {
  return key !== undefined && isMapping(value) ? isAbsent(value[String(key)], rest) : value === undefined;
}

function describe(mistakes: Mistake[], draft: Draft): string[] {
  return mistakes
    .map(({ path, cause }) => ({ ...draft.locate(path), cause }))
    .sort((a, b) => a.line - b.line)
    .map(({ place, cause }) => `${place} ${cause}`);
}

function adviceWithoutFile(cwd: string): string {
  return `There is no ${DEFAULT_FILE} in ${cwd}, so settings come from the environment and .env. Set these there, or run "leakbell init".`;
}

/** The proxy variables that are in use and cannot be understood, each with the `.env` line that sets it. */
function proxyMistakes({ values, origins }: Environment): string[] {
  return proxySettings(values).flatMap((setting) => {
    if (!('mistake' in setting)) return [];
    const origin = origins.get(setting.variable);
    return `${origin ? `${origin.file}:${origin.line}: ` : ''}${setting.variable} ${setting.mistake}`;
  });
}
