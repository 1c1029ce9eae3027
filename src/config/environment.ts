import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { NO_PROXY_VARIABLES, PROXY_VARIABLES } from '../base/http/proxy.ts';
import { readText, UnreadableFile } from '../base/read-file.ts';
import { looksLikeName } from './config-error.ts';
import { parseEnvFile } from './env-file.ts';

const READ_ELSEWHERE = [
  ...Object.values(PROXY_VARIABLES).flat(),
  ...NO_PROXY_VARIABLES,
  'HOME',
  'XDG_STATE_HOME',
  'LEAKBELL_CONFIG',
];

export interface Environment {
  values: NodeJS.ProcessEnv;
  cwd: string;
  /** Where each variable that came from a `.env` was set. */
  origins: ReadonlyMap<string, { file: string; line: number }>;
  /** What the `.env` files give a value, whether or not the real environment overrides it. */
  written: { name: string; file: string; line: number }[];
  /** The names that have been looked up so far. */
  asked: Set<string>;
  /** What is wrong in the `.env` files, with file and line. */
  mistakes: string[];
}

export function processEnvironment(values: NodeJS.ProcessEnv, cwd: string): Environment {
  return { values: { ...values }, cwd, origins: new Map(), written: [], asked: new Set(), mistakes: [] };
}

/** Adds what the `.env` in `folder` sets and `environment` does not. */
export function withEnvFile(environment: Environment, folder: string): Environment {
  const file = join(folder, '.env');
  const values = { ...environment.values };
  const origins = new Map(environment.origins);
  const written = [...environment.written];
  const mistakes = [...environment.mistakes];
  try {
    // A folder of that name is usually a Python environment.
    if (!existsSync(file) || statSync(file).isDirectory()) return environment;
    const parsed = parseEnvFile(readText(file));
    for (const [name, { value, line }] of parsed.variables) {
      if (value.trim()) written.push({ name, file, line });
      if (environment.values[name] !== undefined || environment.values[`${name}_FILE`]) continue;
      values[name] = value;
      origins.set(name, { file, line });
    }
    for (const { line, name, cause } of parsed.mistakes) {
      mistakes.push(`${file}:${line}: ${name && looksLikeName(name) ? name : 'this line'} ${cause}`);
    }
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    mistakes.push(`${file} ${error.message}`);
  }
  return { ...environment, values, origins, written, mistakes };
}

/** Trimmed, from `NAME` or else the file that `NAME_FILE` names. Blank counts as unset. Throws UnreadableFile. */
export function readVariable(environment: Environment, name: string): string | undefined {
  const value = ownValue(environment, name);
  const file = pathVariable(environment, `${name}_FILE`);
  if (value || !file) return value;
  const content = readText(file).trim();
  if (content === '') throw new UnreadableFile('is empty');
  return content;
}

/** A path set in a `.env` is relative to that file, so that it means the same from any folder. */
export function pathVariable(environment: Environment, name: string): string | undefined {
  const path = ownValue(environment, name);
  const origin = environment.origins.get(name);
  return path && resolvePath(environment, origin ? dirname(origin.file) : environment.cwd, path);
}

export function resolvePath(environment: Environment, folder: string, path: string): string {
  return path.startsWith('~/') ? join(homeFolder(environment), path.slice(2)) : resolve(folder, path);
}

export function homeFolder({ values }: Environment): string {
  return values.HOME || homedir();
}

/** Where a `.env` sets a variable that nothing has asked for, as `file:line: NAME`. */
export function unreadVariables({ written, asked }: Environment): string[] {
  return written
    .filter(({ name }) => !asked.has(name) && !READ_ELSEWHERE.includes(name))
    .map(({ name, file, line }) => `${file}:${line}: ${looksLikeName(name) ? name : 'this variable'}`);
}

function ownValue({ values, asked }: Environment, name: string): string | undefined {
  asked.add(name);
  return (Object.hasOwn(values, name) && values[name]?.trim()) || undefined;
}
