import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseEnvFile, spellEnvValue } from '../../src/config/env-file.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith, loadYaml, MINIMAL, refusal } from './workspace.ts';

const REQUIRED = { WHITEINTEL_API_KEY: 'the-api-key', LEAKBELL_DOMAINS: 'example.com, example.org' };
const load = (env, files) => loadConfig({ env, cwd: folderWith(files) });

describe('with no file', () => {
  it('says what to set', () => {
    expect(refusal(() => load({}))).toMatch(
      /WHITEINTEL_API_KEY is required\n.*LEAKBELL_DOMAINS is required\n.*leakbell init/,
    );
  });

  it('makes a channel of each group of variables, and takes blank ones as unset', () => {
    const config = load({
      ...REQUIRED,
      REDIS_URL: ' ',
      SLACK_WEBHOOK_URL: 'https://example.com/slack',
      WEBHOOK_URL: 'https://example.com/hook',
      SMTP_URL: 'smtp://127.0.0.1:2525',
      EMAIL_FROM: 'bell@example.com',
      EMAIL_TO: 'a@example.com, b@example.com',
    });
    expect(config).toMatchObject({ file: null, redis: null, domains: { length: 2 } });
    expect(config.channels.map(({ name, routing }) => [name, routing.digest?.at])).toEqual([
      ['slack', undefined],
      ['webhook', undefined],
      ['email', '08:00'],
    ]);
  });

  it('names the variables that a half-set email lacks', () => {
    expect(refusal(() => load({ ...REQUIRED, EMAIL_TO: 'a@example.com' }))).toMatch(
      /SMTP_URL is required\n.*EMAIL_FROM is required/,
    );
  });

  it('names the line of .env that holds a mistake', () => {
    const files = { '.env': 'WHITEINTEL_API_KEY=k\nLEAKBELL_DOMAINS=example.com,co.uk' };
    expect(refusal(() => load({}, files))).toMatch(
      /^\.env:2: LEAKBELL_DOMAINS \(entry 2\) is a public suffix/,
    );
  });
});

describe('secrets', () => {
  it('come from a file in both modes, with every special character', () => {
    const key = `a#$&'"\\\${B}$$`;
    const files = {
      key: `\uFEFF${key}\r\n`,
      'l.yaml': 'api:\n  key: ${WHITEINTEL_API_KEY}\ndomains: a.test',
    };
    const env = { WHITEINTEL_API_KEY_FILE: 'key', LEAKBELL_DOMAINS: 'a.test' };
    expect(load(env, files).apiKeys[0].key).toBe(key);
    expect(load({ ...env, LEAKBELL_CONFIG: 'l.yaml' }, files).apiKeys[0].key).toBe(key);
  });

  it('are not shown when given in place of a path', () => {
    const message = refusal(() =>
      load({ WHITEINTEL_API_KEY_FILE: 'the-api-key', LEAKBELL_DOMAINS: 'a.test' }),
    );
    expect(message).toBe(
      'WHITEINTEL_API_KEY comes from the file that WHITEINTEL_API_KEY_FILE names, which does not exist',
    );
  });

  it('may hold a literal ${', () => {
    expect(loadYaml('api:\n  key: a$${B}\ndomains: a.test').apiKeys[0].key).toBe('a${B}');
  });
});

describe('.env', () => {
  it('adds to the environment without overriding or changing it', () => {
    const env = Object.freeze({ WHITEINTEL_API_KEY_FILE: 'key', REDIS_URL: '' });
    const dotenv =
      '\uFEFFLEAKBELL_DOMAINS=a.test\r\nWHITEINTEL_API_KEY=old\r\nREDIS_URL=redis://127.0.0.1\r\n';
    expect(load(env, { '.env': dotenv, key: 'real' })).toMatchObject({
      apiKeys: [{ key: 'real' }],
      redis: null,
      env: { LEAKBELL_DOMAINS: 'a.test' },
    });
  });

  it('is taken from beside the config, and its paths are relative to it', () => {
    const cwd = folderWith({
      '.env': 'LEAKBELL_CONFIG=etc/l.yaml',
      'etc/l.yaml': MINIMAL,
      'etc/.env': 'LEAKBELL_DATA_DIR=data',
    });
    expect(loadConfig({ env: {}, cwd }).dataDir).toBe(join(cwd, 'etc/data'));
  });

  it.each([
    ['A=ab#c$d', 'ab#c$d'],
    ['A=#abc', '#abc'],
    [`A=it's"`, `it's"`],
    [`export A = 'a "b" #c' # note`, 'a "b" #c'],
    ['A="a\\nb"', 'a\\nb'],
    ['A_URL=https://example.com/#a # note', 'https://example.com/#a'],
    ['A_URL= # note', ''],
  ])('reads %s whole', (line, value) => {
    const { variables, mistakes } = parseEnvFile(line);
    expect([[...variables.values()], mistakes]).toEqual([[{ value, line: 1 }], []]);
  });

  it.each([
    'A=s3cret #x',
    'A=s3cret # x',
    'A="s3cret"x"',
    'A="s3cret" #x"',
    "A='s3cret",
    'A=“s3cret”',
    's3cret',
  ])('refuses %s, without showing it', (line) => {
    const message = refusal(() => load(REQUIRED, { '.env': `# note\n${line}` }));
    expect(message).toMatch(/^\.env:2: /);
    expect(message).not.toContain('s3cret');
  });

  it('reads back whatever it can spell', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...`a #'"\\$=`) }), (value) => {
        const spelled = spellEnvValue(value);
        fc.pre(spelled !== null);
        expect(parseEnvFile(`A_URL=${spelled}`).variables.get('A_URL').value).toBe(value);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
