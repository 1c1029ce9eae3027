import { describe, expect, it } from 'vitest';
import { runCli } from '../../src/cli/program.ts';
import { loadConfig } from '../../src/config/load.ts';
import { capturedIo } from '../support/rig.ts';
import { folderWith, loadYaml, MINIMAL, refusal } from './workspace.ts';

const TOKEN = 'a-token-that-is-long-enough';
const CLIENTS = `${MINIMAL}organisations:
  acme: { domains: [example.org, { name: example.net, tags: [one-domain] }], tags: [retail] }
http: { listen: 8080, token: ${TOKEN}, publicUrl: "https://leakbell.example.com/" }
users:
`;

describe('users', () => {
  it('follow the operator, are viewers unless told otherwise, and have their tokens hidden from logs', () => {
    const { users, secrets } = loadYaml(`${CLIENTS}
  analyst-1: { email: Analyst1@Example.com, role: Responder }
  acme-it: { token: ${TOKEN}-2, scope: { tags: retail, organisations: example.com } }`);
    expect(users).toEqual([
      { name: 'operator', role: 'responder', scope: null, organisations: null, token: TOKEN, email: null },
      {
        name: 'analyst-1',
        role: 'responder',
        scope: null,
        organisations: null,
        token: null,
        email: 'analyst1@example.com',
      },
      {
        name: 'acme-it',
        role: 'viewer',
        scope: ['example.com', 'example.org', 'example.net'],
        organisations: ['example.com', 'acme'],
        token: `${TOKEN}-2`,
        email: null,
      },
    ]);
    expect(secrets).toEqual(expect.arrayContaining([TOKEN, `${TOKEN}-2`]));
  });

  it.each([
    ['a: { token: short }', 'users.a.token must be at least 16 characters'],
    [`a: { token: ${TOKEN} }`, 'users.a has the same token as http.token'],
    [`{ a: { token: ${TOKEN}2 }, b: { token: ${TOKEN}2 } }`, 'users.b has the same token as an earlier user'],
    ['{ a: { email: a@example.com }, b: { email: A@example.com } }', 'users.b has the same email'],
    ['Operator: { email: a@example.com }', 'users.Operator has the same name as http.token'],
    ['leakbell: { email: a@example.com }', 'is the name for what leakbell does by itself'],
    ['a: { role: viewer }', 'users.a needs a token or an email'],
    ['a: { email: "*@example.com" }', 'must be one whole address'],
    ['a: { email: a@example.com, role: admin }', 'must be one of viewer, responder'],
    ['a: { email: a@example.com, scope: }', 'users.a.scope is empty'],
    [
      'a: { email: a@example.com, scope: { organisations: acne } }',
      'is not an organisation: did you mean acme?',
    ],
    ['a: { email: a@example.com, scope: { tags: one-domain } }', 'takes only some domains of acme'],
  ])('are refused as %s', (entry, cause) => {
    const message = refusal(() => loadYaml(`${CLIENTS}  ${entry}`));
    expect(message).toMatch(/^leakbell.yaml:7: /);
    expect(message).toContain(cause);
    expect(message).not.toContain(TOKEN);
  });

  it.each([
    ['', 'a and b cannot sign in without http.listen'],
    ['http: { listen: 8080 }', 'Warning: a cannot sign in without a token, or http.oidc'],
  ])('who cannot sign in are named by check, with "%s"', async (http, warning) => {
    const users = `users: { a: { email: a@example.com }, b: { token: ${TOKEN} } }`;
    const { io, output } = capturedIo(folderWith({ 'leakbell.yaml': `${MINIMAL}${users}\n${http}` }));
    expect(await runCli(['check'], io)).toBe(0);
    expect(output.stdout).toContain(warning);
  });

  it('need no tokens in the shell of somebody who only reads the database, whose cases still have links', () => {
    const cwd = folderWith({ 'leakbell.yaml': `${CLIENTS}  soar: { token: "\${SOAR_TOKEN}" }` });
    expect(loadConfig({ env: {}, cwd, needs: { connections: false } })).toMatchObject({
      users: [],
      pagesUrl: 'https://leakbell.example.com',
    });
  });
});
