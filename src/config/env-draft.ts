import { UnreadableFile } from '../base/read-file.ts';
import type { KeyPath, Mistake } from './config-error.ts';
import { type Draft, isMapping } from './draft.ts';
import { type Environment, readVariable } from './environment.ts';

/** The key that each variable stands for. A channel is named after its type. */
export const VARIABLES = {
  WHITEINTEL_API_KEY: ['api', 'key'],
  WHITEINTEL_API_URL: ['api', 'url'],
  LEAKBELL_DOMAINS: ['domains'],
  REDIS_URL: ['redis'],
  SLACK_WEBHOOK_URL: ['channels', 'slack', 'url'],
  SLACK_BOT_TOKEN: ['channels', 'slack', 'token'],
  SLACK_APP_TOKEN: ['channels', 'slack', 'appToken'],
  SLACK_CHANNEL: ['channels', 'slack', 'channel'],
  WEBHOOK_URL: ['channels', 'webhook', 'url'],
  WEBHOOK_SECRET: ['channels', 'webhook', 'secret'],
  SMTP_URL: ['channels', 'email', 'smtp'],
  EMAIL_FROM: ['channels', 'email', 'from'],
  EMAIL_TO: ['channels', 'email', 'to'],
} as const;

const SLACK_APP = ['SLACK_BOT_TOKEN', 'SLACK_APP_TOKEN', 'SLACK_CHANNEL'];

export function draftFromEnvironment(environment: Environment): Draft {
  const channels: Record<string, unknown> = {};
  const settings = { api: {}, channels };
  const mistakes: Mistake[] = [];
  for (const [name, path] of variablesInUse(environment)) {
    try {
      const value = readVariable(environment, name);
      if (value !== undefined) setAt(settings, path, value);
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      mistakes.push({ path, cause: `comes from the file that ${name}_FILE names, which ${error.message}` });
    }
  }
  for (const type of Object.keys(channels)) setAt(channels, [type, 'type'], type);
  return { settings, mistakes, locate: (path) => locate(environment, path) };
}

/** Other programs use the names of the app's variables too, so beside a channel that works they count only as a whole set. */
function variablesInUse({ values }: Environment) {
  const isSet = (name: string) => Boolean(values[name]?.trim() || values[`${name}_FILE`]?.trim());
  const all = Object.entries(VARIABLES);
  const others = all.filter(([name]) => !SLACK_APP.includes(name));
  const hasOtherChannel = others.some(([name, [section]]) => section === 'channels' && isSet(name));
  return hasOtherChannel && !SLACK_APP.every(isSet) ? others : all;
}

function setAt(target: Record<string, unknown>, [key = '', ...rest]: readonly string[], value: string): void {
  target[key] ??= rest.length > 0 ? {} : value;
  const child = target[key];
  if (isMapping(child)) setAt(child, rest, value);
}

function locate({ origins }: Environment, path: KeyPath): ReturnType<Draft['locate']> {
  const [name = path.join('.'), keys = path] =
    Object.entries(VARIABLES).find(([, keys]) => keys.every((key, depth) => path[depth] === key)) ?? [];
  const index = path[keys.length];
  const subject = typeof index === 'number' ? `${name} (entry ${index + 1})` : name;
  const origin = origins.get(name);
  return origin
    ? { line: origin.line, place: `${origin.file}:${origin.line}: ${subject}` }
    : { line: 0, place: subject };
}
