import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { accountsOf } from '../../src/accounts/names.ts';
import { updateAccounts } from '../../src/accounts/update.ts';
import { siteOf } from '../../src/cli/listen.ts';
import { findingId } from '../../src/findings/identity.ts';
import { findingById } from '../../src/findings/search.ts';
import { operator } from '../../src/targets/actor.ts';
import { startWebServer } from '../../src/web/server.ts';
import { plant } from '../findings/stored.ts';
import { type Rig, startRig } from '../support/rig.ts';

export const TOKEN = 'a-token-that-is-long-enough';

export const tokenOf = (name: string) => `${name}-${TOKEN}`;

/** Two clients, two analysts for both, and a viewer and a responder for one. */
export const TEAM = {
  domains: [],
  organisations: {
    acme: { domains: ['example.com'] },
    other: { domains: ['example.org'], tags: ['client-b'] },
  },
  users: {
    'analyst-1': { token: tokenOf('analyst-1'), role: 'responder' },
    'analyst-2': { token: tokenOf('analyst-2'), role: 'responder' },
    'acme-it': { token: tokenOf('acme-it'), scope: { organisations: 'acme' } },
    'acme-soc': { token: tokenOf('acme-soc'), role: 'responder', scope: { organisations: 'acme' } },
  },
};

/** A client that keeps its cookie and follows no redirect. */
function clientOf(url: string) {
  let cookie = '';

  async function request(path: string, init: RequestInit = {}) {
    const response = await fetch(url + path, {
      redirect: 'manual',
      ...init,
      headers: { cookie, ...init.headers },
    });
    cookie = response.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    return { status: response.status, headers: response.headers, text: await response.text() };
  }
  const post = (path: string, fields: object = {}, headers: object = { origin: url }) =>
    request(path, { method: 'POST', body: new URLSearchParams(fields), headers: { ...headers } });

  return {
    get: request,
    post,
    cookie: () => cookie,
    signIn: (token = TOKEN) => post('/sign-in', { token }),
    text: async (path: string) => textOf((await request(path)).text),
    /** Sends a form, and answers the page that it leads to. */
    async send(path: string, fields: object) {
      const sent = await post(path, fields);
      const location = sent.headers.get('location');
      return location ? { ...(await request(location)), location } : sent;
    },
  };
}

/** The rig's web server, with its users and the operator, and a client for it. */
export async function serve(rig: Rig, given: { token?: string | null; publicUrl?: string } = {}) {
  const { token = TOKEN, ...rest } = given;
  function current() {
    const site = siteOf(rig.app);
    return {
      ...site,
      users: [...(token ? [{ ...operator(), token, email: null }] : []), ...site.users],
      ...rest,
    };
  }
  const server = await startWebServer(current(), { host: '127.0.0.1', port: 0 });
  const { url } = server;
  onTestFinished(server.close);

  return {
    url,
    ...clientOf(url),
    async as(name: string) {
      const client = clientOf(url);
      await client.signIn(tokenOf(name));
      return client;
    },
    /** Calls the API, as the operator unless `as` names a user. */
    async api(path: string, { as = '', body, headers, ...init } = {}) {
      const response = await fetch(`${url}/api/v1${path}`, {
        method: body === undefined ? 'GET' : 'PATCH',
        body: typeof body === 'string' ? body : JSON.stringify(body),
        headers: {
          authorization: `Bearer ${as ? tokenOf(as) : TOKEN}`,
          'content-type': 'application/json',
          ...headers,
        },
        ...init,
      });
      return { status: response.status, headers: response.headers, json: await response.json() };
    },
    async reload(changes: object) {
      await rig.restart(changes);
      await server.serve(current());
    },
  };
}

/** A rig past its empty baseline, with a signed-in client. */
export async function startSite(...options: Parameters<typeof startRig>) {
  const rig = await startRig(...options);
  await rig.sweep();
  const site = await serve(rig);
  await site.signIn();
  return { rig, site };
}

let planted = 0;

/** Stores a case for each entry, of `findings` breached accounts, and answers their names. */
export function plantCases({ context }, ...cases) {
  return cases.map(({ domain = 'example.com', findings = 1, ...traits }) => {
    const breach = `Example Shop ${++planted}`;
    const rows = Array.from({ length: findings }, (_, index) => ({
      id: findingId('breach', domain, [breach, `${index}`]),
      kind: 'breach',
      domain,
      subject: `user${index}@${domain}`,
      details: { breach, password: 'hashed' },
      ...traits,
    }));
    const [{ id }] = plant({ context }, ...rows);
    const { caseId, organisation } = findingById(context.db, id);
    const names = rows.map(({ subject }) => ({ organisation, username: subject }));
    updateAccounts(context, ({ refresh }) => accountsOf(context.db, names).forEach(refresh));
    return `C-${caseId}`;
  });
}

export const textOf = (page: string) =>
  page
    .slice(page.indexOf('<main'))
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ');

export const linkedIds = (page: string) =>
  [...page.matchAll(/href="findings\/(\w{16})["?]/g)].map(([, id]) => id);

export const listedCases = (page: string) => [...page.matchAll(/<li id="(C-\d+)"/g)].map(([, name]) => name);

/** The value of a form's field. */
export const fieldIn = (page: string, name: string) =>
  page.match(new RegExp(`name="${name}" value="([^"]*)"`))?.[1].replaceAll('&amp;', '&');

/** The fields that a form sends for its ticked boxes, with these others. */
export const tickedIn = (page: string, others: object = {}) => [
  ...[...page.matchAll(/name="(\w+)" value="([^"]*)"[^>]* checked>/g)].map(([, name, value]) => [
    name,
    value,
  ]),
  ...Object.entries(others),
];

export const nextPageOf = (page: string) =>
  page.match(/rel="next" href="([^"]+)"/)?.[1].replaceAll('&amp;', '&');

/** Puts a server of the test's own on loopback, and answers its port. */
export async function listening(server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}
