import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { jsonSchema } from '../../scripts/json-schema.ts';
import { openPeopleFile } from '../../src/accounts/people/file.ts';
import { formatDuration } from '../../src/base/time.ts';
import { VARIABLES } from '../../src/config/env-draft.ts';
import { loadConfig } from '../../src/config/load.ts';
import { configSchema } from '../../src/config/schema.ts';
import { google } from '../../src/simulator/directories/google.ts';
import { SETTING_NAMES, sourceOf } from '../../src/vendor/sources/registry.ts';
import { folderWith, MINIMAL } from '../config/workspace.ts';

const ROOT = join(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const reference = read('docs/configuration.md');

const FILLED_ENV = read('config/example.env')
  .replace(/^# (?=[A-Z_]+=)/gm, '')
  .replace(/^WHITEINTEL_API_KEY=$/m, '$&the-api-key');
// Only a real key passes, so the example file can have none.
const GOOGLE_KEY = google.settings('').credentials;
// The Slack app's tokens would replace the example file's webhook, and the others are named by one page alone.
const TOKENS = {
  SLACK_BOT_TOKEN: 'xoxb-example',
  SLACK_APP_TOKEN: 'xapp-example',
  ANALYST_TOKEN: 'the-token-of-an-analyst',
  ACME_TOKEN: 'the-token-of-a-client',
};
const load = (files, env = {}) =>
  loadConfig({ env: { GOOGLE_KEY, ...env }, cwd: folderWith({ '.env': FILLED_ENV, ...files }) });

function keysIn(node) {
  if (typeof node !== 'object' || node === null) return [];
  return [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysIn)];
}

// Blocks with none of the config's top-level keys are other YAML, such as a compose file.
const examples = readdirSync(ROOT)
  .concat(readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`))
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) => [...read(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => [page, parse(yaml)]))
  .filter(([, example]) => Object.keys(example).some((key) => key in configSchema.shape));

describe('the configuration reference', () => {
  const schemaKeys = new Set(keysIn(jsonSchema()));

  it('names every key and variable', () => {
    const named = [...reference.matchAll(/`([\w.]+)`/g)].flatMap(([, name]) => name.split('.'));
    expect([...schemaKeys, ...Object.keys(VARIABLES)].filter((key) => !named.includes(key))).toEqual([]);
  });

  it('lists no key that the schema lacks', () => {
    const tables = reference.match(/^\| Key \|.*?\n\n/gms).join('');
    const listed = [...tables.matchAll(/^\| `([\w.]+)`/gm)].flatMap(([, name]) => name.split('.'));
    expect(listed).toContain('retention');
    expect(listed.filter((key) => !schemaKeys.has(key))).toEqual([]);
  });

  it.each(SETTING_NAMES.map((name) => [name, sourceOf(name)]))(
    'gives the defaults of %s',
    (name, { kind, everyMs, onByDefault }) => {
      const row = reference.split('\n').find((line) => line.startsWith(`| \`${name}\``));
      expect(row).toContain(
        `| \`${kind}\` | \`${formatDuration(everyMs)}\` | ${onByDefault ? 'yes' : 'no'} |`,
      );
    },
  );
});

describe('the examples', () => {
  it.each(examples)('load: %s, block %#', (_page, example) => {
    const isWhole = example.api && (example.domains || example.organisations);
    const whole = stringify(isWhole ? example : { ...parse(MINIMAL), ...example });
    expect(load({ 'leakbell.yaml': whole }, TOKENS).domains).not.toEqual([]);
  });

  it('include a config with every top-level key', () => {
    const yaml = read('config/leakbell.example.yaml');
    expect(Object.keys(parse(yaml))).toEqual(Object.keys(configSchema.shape));
    expect(load({ 'leakbell.yaml': yaml }).channels).toHaveLength(5);
  });

  it('include a .env that works alone', () => {
    expect(load({}).channels.map(({ name }) => name)).toEqual(['slack', 'webhook', 'email']);
  });

  it('include a people file', () => {
    const reading = openPeopleFile(join(ROOT, 'config/people.example.csv'), () => Date.parse('2027-01-01'))();
    expect(reading).toMatchObject({ people: { size: 4 }, error: null });
  });

  it('include a JSON Schema that is up to date (npx tsx scripts/write-schema.ts)', () => {
    expect(JSON.parse(read('config/leakbell.schema.json'))).toEqual(jsonSchema());
  });
});
