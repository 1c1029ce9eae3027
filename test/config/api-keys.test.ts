import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';

function load(acmeApi, betaApi, rest = {}, needs = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'leakbell-keys-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const organisations = {
    beta: { domains: ['example.org'], api: betaApi },
    acme: { domains: ['example.com'], api: acmeApi },
  };
  writeFileSync(join(cwd, 'leakbell.yaml'), JSON.stringify({ organisations, ...rest }));
  return loadConfig({ env: {}, cwd, needs });
}

const [ONE, TWO] = [{ key: 'key-one' }, { key: 'key-two' }];

it('needs no top-level key when each organisation has one, and hides them all', () => {
  const config = load(ONE, { ...TWO, webhookSecret: 'secret-two' }, { http: { listen: 8080 } });
  expect(config.apiKeys.map(({ organisations }) => organisations)).toEqual([['beta'], ['acme']]);
  expect(config.secrets).toEqual(expect.arrayContaining(['key-one', 'key-two', 'secret-two']));
});

it('takes equal keys for one vendor account', () => {
  expect(load(ONE, { ...ONE, quota: { daily: 9 } }).apiKeys).toMatchObject([
    { organisations: ['acme', 'beta'], quota: { daily: 9 } },
  ]);
  expect(load(ONE, undefined, { api: ONE }).apiKeys).toMatchObject([{ organisations: [] }]);
});

it.each([
  [/ api\.key /, ONE, undefined],
  [/ api\.key /, ONE, TWO, { domains: ['example.net'] }],
  [/acme\.api\.key /, { quota: { daily: 9 } }, TWO],
  [/acme\.api\.webhookSecret needs http\.listen/, { ...ONE, webhookSecret: 'secret' }, TWO],
  [/ api\.quota belongs to api\.key/, ONE, TWO, { api: { quota: { daily: 9 } } }],
  [/acme\.api\.quota differs from/, { ...ONE, quota: { daily: 9 } }, { ...ONE, quota: { daily: 8 } }],
])('names the mistake %s', (mistake, ...given) => {
  expect(() => load(...given)).toThrow(mistake);
});

it("lets a command that calls nobody run without the organisations' keys", () => {
  const unset = { key: '${ACME_KEY}' };
  expect(() => load(unset, TWO)).toThrow('ACME_KEY');
  expect(load(unset, TWO, {}, { key: false }).domains).toHaveLength(2);
});
