import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ConfigError } from '../../src/config/config-error.ts';
import { loadConfig } from '../../src/config/load.ts';

export const MINIMAL = 'api: { key: the-api-key }\ndomains: [example.com]\n';

/** A folder that holds `files` until the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function loadYaml(yaml, env = {}) {
  return loadConfig({ env, cwd: folderWith({ 'leakbell.yaml': yaml }) });
}

/** The ConfigError's message, without the temporary folder's name. */
export function refusal(load) {
  try {
    load();
  } catch (error) {
    if (error instanceof ConfigError) return error.message.replace(/\S*leakbell-config-\w+\//g, '');
    throw error;
  }
  throw new Error('The config was accepted');
}
