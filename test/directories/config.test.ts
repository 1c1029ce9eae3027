import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createRedactor } from '../../src/base/text/redact.ts';
import { withoutDirectories } from '../../src/config/directory.ts';
import { processEnvironment } from '../../src/config/environment.ts';
import { draftFromFile } from '../../src/config/file-draft.ts';
import { google } from '../../src/simulator/directories/google.ts';
import { folderWith, loadYaml, refusal } from '../config/workspace.ts';

const ENTRA = 'type: entra, tenant: tenant.example, clientId: the-app, clientSecret: the-client-secret';
const OKTA = 'type: okta, url: "https://acme.okta.example"';
const AD = 'type: active-directory, user: leakbell@corp.example';
const yamlOf = (keys) =>
  `api: { key: the-api-key }\norganisations:\n  acme: { domains: [example.com], ${keys} }\n`;

it.each([
  ['', undefined],
  ['contain: false', undefined],
  ['contain: {}', { auto: false, except: [], perHour: 5 }],
  ['contain: true', { auto: false, except: [], perHour: 5 }],
  ['contain: { auto: true, except: "a-*, b", perHour: 2 }', { auto: true, except: ['a-*', 'b'], perHour: 2 }],
])('reads "%s"', (keys, policy) => {
  expect(loadYaml(yamlOf(`directory: { ${ENTRA} }, ${keys}`)).domains[0].organisation.contain).toEqual(
    policy,
  );
});

it.each([
  ['contain: { auto: true }', 'contain needs a directory to act in'],
  [
    'directory: { type: entre }',
    'directory.type must be one of entra, okta, google, active-directory: did you mean entra?',
  ],
  ['directory: { type: entra, tenant: t, clientId: c }', 'directory.clientSecret is required'],
  [`directory: { ${ENTRA}, url: "http://graph.example" }`, 'directory.url must use https'],
  [`directory: { ${ENTRA}, tokenUrl: "http://login.example" }`, 'directory.tokenUrl must use https'],
  ['directory: { type: okta, url: "http://acme.okta.example", token: t }', 'directory.url must use https'],
  [`directory: { ${OKTA} }`, 'directory needs either a token, or a clientId and a privateKey'],
  [`directory: { ${OKTA}, token: t, clientId: c }`, 'directory needs either a token, or'],
  [
    `directory: { ${OKTA}, clientId: c, privateKey: key.pem }`,
    'directory.privateKey must be the private key itself',
  ],
  [
    'directory: { type: google, admin: admin@example.com, credentials: key.json }',
    "directory.credentials must be the JSON of a service account's key itself",
  ],
  [`directory: { ${AD}, url: "ldap://dc.example", password: p }`, 'directory.url must use ldaps'],
  [`directory: { ${AD}, url: dc.example, password: p }`, 'directory.url must be a host and at most a port'],
  [`directory: { ${AD}, url: "ldaps://dc.example", password: " " }`, 'directory.password '],
  [
    `directory: { ${AD}, url: "ldaps://dc.example", password: p }, contain: { auto: true }`,
    'contain.auto only ends sessions, which Active Directory cannot do',
  ],
  [`directory: { ${ENTRA} }, contain: { perHour: 0 }`, 'contain.perHour must be at least 1'],
  [
    `directory: { ${ENTRA} }, contain: { exept: [a] }`,
    'contain.exept is not a known key: did you mean except?',
  ],
])('refuses %s', (keys, mistake) => {
  expect(refusal(() => loadYaml(yamlOf(keys)))).toContain(`leakbell.yaml:3: organisations.acme.${mistake}`);
});

it('hides each secret, and any line of a key', () => {
  const KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  });
  const { admin, credentials: GOOGLE } = google.settings('');
  for (const [keys, secret] of [
    [ENTRA, 'the-client-secret'],
    [`${AD}, url: "ldaps://dc.example", password: the-bind-password`, 'the-bind-password'],
    [
      `type: google, admin: ${admin}, credentials: "\${GOOGLE}"`,
      JSON.parse(GOOGLE).private_key.split('\n')[2],
    ],
    [`${OKTA}, token: the-okta-token`, 'the-okta-token'],
    [`${OKTA}, clientId: c, privateKey: "\${KEY}"`, KEY.split('\n')[2]],
  ])
    expect(createRedactor(loadYaml(yamlOf(`directory: { ${keys} }`), { KEY, GOOGLE }).secrets)(secret)).toBe(
      '[secret]',
    );
});

it("a command that needs no directory can do without its variables, but not without the organisation's others", () => {
  const folder = folderWith({
    'leakbell.yaml': yamlOf(`name: "\${NAME}", directory: { ${OKTA}, token: "\${OKTA_TOKEN}" }, contain: {}`),
  });
  const { settings, mistakes } = withoutDirectories(
    draftFromFile(join(folder, 'leakbell.yaml'), processEnvironment({}, folder)),
  );
  expect(Object.keys(settings.organisations.acme)).toEqual(['domains', 'name']);
  expect(mistakes.map(({ path }) => path.join('.'))).toEqual(['organisations.acme.name']);
});
