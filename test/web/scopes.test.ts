import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addMessage } from '../../src/alerts/outbox/messages.ts';
import { MINUTE } from '../../src/base/time.ts';
import { getCase, lastCaseId } from '../../src/cases/table.ts';
import { siteOf } from '../../src/cli/listen.ts';
import { SEVERITIES, STATUSES } from '../../src/findings/finding.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { wake } from '../../src/polling/tracker/list.ts';
import { updateList, watchedLists } from '../../src/polling/watched.ts';
import { queueAllDigests } from '../../src/reports/digest/digests.ts';
import { ledgerSlot } from '../../src/vendor/quotas/credits.ts';

import { OPERATIONS } from '../../src/web/api/operations.ts';
import { createMemory } from '../../src/web/memory.ts';
import { pageRoutes } from '../../src/web/pages/routes.ts';
import { startMailbox } from '../support/mailbox.ts';
import { onlySources, openRig } from '../support/rig.ts';
import { plantCases, serve, startSite, TEAM, tokenOf } from './site.ts';

const someCase = fc.record({
  severity: fc.constantFrom(...SEVERITIES),
  baseline: fc.boolean(),
  findings: fc.integer({ min: 1, max: 4 }),
  // The same people can turn up at both.
  subject: fc.constantFrom('shared@example.net', 'auser'),
});
const someChange = fc.record({
  status: fc.constantFrom(...STATUSES),
  owner: fc.constantFrom('analyst-1', 'mine'),
  note: fc.constant('Words'),
});
const someWork = fc.array(fc.tuple(someCase, fc.option(someChange)), { minLength: 1, maxLength: 4 });
const someOrganisation = (key) =>
  fc.integer({ min: 1, max: 2 }).map((size) => ({
    domains: Array.from({ length: size }, (_, index) => `${key}-${index}.example`),
    tags: [key, 'both'],
  }));

const FILTERS = [
  '',
  'q=shared',
  'text=shared',
  'owner=analyst-1',
  'overdue=true',
  'tag=both',
  'account=auser',
  'org=theirs',
].concat(
  [
    'domain=theirs-0.example',
    'tag=theirs',
    'case=THEIR_CASE',
    'q=THEIR_CASE',
    'group=THEIR_FINDING',
    'severity=high',
    'since=2027-01-01',
    'since=2027-01-01&format=json',
    'month=2027-01&format=csv',
    'state=all',
    'state=all&format=csv',
    'q=shared@example.net',
    'account=shared@example.net',
  ],
  ['all', 'mine', 'unassigned', 'progress', 'overdue'].map((view) => `view=${view}`),
);

it("nothing that a scoped user receives changes when another organisation's data does", async () => {
  const property = fc.asyncProperty(
    someOrganisation('ours'),
    someOrganisation('theirs'),
    someWork,
    someWork,
    async (ours, theirs, own, foreign) => {
      const rig = await openRig({
        domains: [],
        organisations: { ours, theirs },
        sources: onlySources('stealer', 'breaches'),
        deadlines: { critical: '1ms' },
        channels: { theirs: { type: 'webhook', scope: { organisations: 'theirs' } } },
        users: { mine: { token: tokenOf('mine'), role: 'responder', scope: { organisations: 'ours' } } },
      });
      try {
        await rig.sweep();
        const site = await serve(rig);
        const client = await site.as('mine');
        const { db } = rig.context;
        async function doWork({ domains }, work) {
          for (const [index, [traits, body]] of work.entries()) {
            const [name] = plantCases(rig, {
              ...traits,
              domain: domains[index % domains.length],
              firstSeenAt: rig.clock.now() - MINUTE,
            });
            if (body) await site.api(`/cases/${name}`, { body });
          }
        }
        await doWork(ours, own);
        const ownFinding = newestFindings(db, {}, 1)[0].id;
        // Their first case and finding do not exist yet, so the answers must be those for what does not exist.
        const [theirCase, theirFinding] = [`C-${own.length + 1}`, `${ownFinding.slice(0, 12)}ffff`];
        const ids = { cases: ['C-1', theirCase], findings: [ownFinding.slice(0, 4), theirFinding] };
        const routes = [
          ...pageRoutes(siteOf(rig.app), createMemory(rig.clock)).routes,
          ...OPERATIONS.map(({ method, path }) => ({
            method: method.toUpperCase(),
            path: `/api/v1${path.replace('{id}', ':id')}`,
          })),
        ].filter(({ method }) => method !== 'ALL');

        async function everything() {
          const replies = {};
          for (const { method, path } of routes) {
            const idsHere = ids[path.includes('findings') ? 'findings' : 'cases'].slice(
              method === 'GET' ? 0 : 1,
            );
            if (path.includes(':account'))
              idsHere.splice(0, 2, 'shared@example.net', 'auser', 'auser?org=theirs', 'only-theirs');
            const paths = path.includes('/:')
              ? idsHere.map((id) => path.replace(/:\w+/, id))
              : (method === 'GET' && path !== '/' ? FILTERS : ['']).map((filter) => `${path}?${filter}`);
            for (const one of paths.map((text) =>
              text.replace('THEIR_CASE', theirCase).replace('THEIR_FINDING', theirFinding),
            )) {
              const request = path.startsWith('/api')
                ? {
                    headers: {
                      authorization: `Bearer ${tokenOf('mine')}`,
                      'content-type': 'application/json',
                    },
                    body: '{"note":"x"}',
                  }
                : {
                    headers: { origin: site.url },
                    body: new URLSearchParams({
                      case: `${own.length + 1}.1`,
                      status: 'resolved',
                      finding: 'resolved',
                      mark: 'resolved',
                      account: 'auser',
                    }),
                  };
              const { status, text } = await client.get(one, {
                ...request,
                method,
                ...(method === 'GET' && { body: undefined }),
              });
              replies[`${method} ${one}`] = `${status} ${text.replace(/"next":"\d+"/, '')}`;
            }
          }
          return replies;
        }

        const before = await everything();
        plantCases(rig, {
          domain: theirs.domains[0],
          id: theirFinding,
          subject: 'shared@example.net',
          severity: 'critical',
        });
        await doWork(theirs, [...foreign, [{ subject: 'only-theirs' }], [{ subject: 'auser' }]]);
        const failure = { cause: 'query', message: 'theirs-0.example is restricted', since: 1, count: 3 };
        const theirLists = watchedLists(rig.context).filter(({ domains }) => domains[0].startsWith('theirs'));
        failLists(rig, theirLists, failure);
        ledgerSlot(db, rig.context.settings.keyId, 'daily').update((ledger) => ({
          ...ledger,
          remaining: 300,
        }));
        addMessage({ ...rig.context, clock: { now: () => 1 } }, 'theirs', {
          type: 'resolved',
          incident: 'key',
        });
        expect((await site.api('/status')).json.problems.map(({ key }) => key)).toEqual([
          'query',
          'undelivered/theirs',
        ]);

        expect(await everything()).toEqual(before);
        expect(before['GET /api/v1/accounts?state=all']).toContain('"organisation":"ours"');
        expect(before[`GET /accounts/${own[0][0].subject}`]).toMatch(/^200 /);
        expect(before['GET /cases/C-1']).toMatch(/^200 /);
        expect(before[`GET /api/v1/cases/${theirCase}`]).toMatch(/^404 /);
        expect(before['GET /'] + before['GET /cases?']).not.toContain('theirs');
      } finally {
        await rig.close();
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
});

const SIDES = ['outer', 'inner'];
const someStep = fc.oneof(
  { arbitrary: fc.constantFrom('example.com', 'b.example.com', 'example.org'), weight: 2 },
  fc.constantFrom('move', 'rename'),
);

/** The inner client's domain lies within the outer one's, and `example.org` goes back and forth between them. */
function clientsConfig({ holder, renames }, mailbox) {
  const keyOf = (side) => `${side}${renames}`;
  const each = (entries) => Object.fromEntries(SIDES.flatMap(entries));
  const heard = { digest: true, updates: true };
  return {
    domains: [],
    sources: onlySources('stealer'),
    organisations: each((side, index) => [
      [
        keyOf(side),
        {
          domains: [['example.com', 'b.example.com'][index], ...(side === holder ? ['example.org'] : [])],
          loginHosts: [`${side}-tenant.okta.com`],
        },
      ],
    ]),
    users: each((side) => [[side, { token: tokenOf(side), scope: { organisations: keyOf(side) } }]]),
    channels: each((side) => {
      const scope = { organisations: keyOf(side) };
      const mail = {
        type: 'email',
        smtp: mailbox.url,
        from: 'leakbell@example.net',
        to: `${side}@example.net`,
      };
      return [
        [`${side}-hook`, { type: 'webhook', scope, ...heard }],
        [`${side}-mail`, { ...mail, scope, ...heard }],
      ];
    }),
  };
}

it('through shared machines, nested domains and moves, a client is told all of its own and nothing else', async () => {
  const property = fc.asyncProperty(fc.array(someStep, { minLength: 5, maxLength: 5 }), async (steps) => {
    const mailbox = await startMailbox();
    onTestFinished(mailbox.close);
    const state = { holder: 'outer', renames: 0 };
    const { rig, site } = await startSite(clientsConfig(state, mailbox));
    const ownerOf = (domain) =>
      ({ 'example.com': 'outer', 'b.example.com': 'inner' })[domain] ?? state.holder;
    // Each of these words begins with the client whose it is.
    const words = [];

    async function infect(domain, index) {
      const side = ownerOf(domain);
      const [own, note] = [`${side}-word${index}a`, `${side}-word${index}b`];
      const neighbour = side === 'outer' ? 'inner-wordx@b.example.com' : 'outer-wordx@example.com';
      rig.vendor.data.addInfection(domain.replace('b.', ''), {
        logins: 1,
        username: `${own}@${domain}`,
        url: `https://vpn.${domain}/`,
        extraCredentials: [
          ...[...SIDES, 'nobody'].map((one) => ({
            url: `https://${one}-tenant.okta.com/`,
            username: `${one}-word${index}c`,
          })),
          { url: `https://vpn.${domain}/`, username: neighbour },
        ],
      });
      await rig.sweep();
      await site.api(`/cases/C-${lastCaseId(rig.context.db)}`, { body: { note } });
      words.push(own, note, `${side}-word${index}c`);
    }

    for (const [index, step] of steps.entries()) {
      if (step === 'move') state.holder = SIDES.find((side) => side !== state.holder);
      else if (step === 'rename') state.renames += 1;
      await (step.includes('.') ? infect(step, index) : site.reload(clientsConfig(state, mailbox)));
    }
    queueAllDigests(rig.context);
    await rig.sweep();

    for (const side of SIDES) {
      const client = await site.as(side);
      const cases = Array.from({ length: lastCaseId(rig.context.db) }, (_, index) => `/cases/C-${index + 1}`);
      const read = async (paths, get) => JSON.stringify(await Promise.all(paths.map(get)));
      const received = {
        api: await read([...cases, '/cases', '/accounts', '/findings', '/events'], (path) =>
          site.api(path, { as: side }),
        ),
        pages: await read([...cases, '/', '/accounts', '/findings', '/report?since=7d'], client.text),
        mail: mailbox.mails
          .flatMap(({ recipients, text }) => (recipients[0].startsWith(side) ? text : []))
          .join(),
        webhook: rig.receiver.requests.flatMap(({ path, body }) => (path.includes(side) ? body : [])).join(),
      };
      for (const [where, text] of Object.entries(received)) {
        const told = new Set(text.match(/(outer|inner|nobody)-(word\w+|tenant)/g));
        told.delete(`${side}-tenant`);
        expect([...told].sort(), `${side} ${where}`).toEqual(
          words.filter((word) => word.startsWith(side)).sort(),
        );
      }
    }
  });
  const examples = [[['example.org', 'b.example.com', 'move', 'example.org', 'rename']]];
  await fc.assert(property, { seed: 1, numRuns: 3, examples, endOnFailure: true });
});

function failLists({ context, clock }, lists, failure) {
  for (const list of lists)
    updateList(context, list, (state) =>
      Object.assign(wake(state, state.plan.main, clock.now()), { failure }),
    );
}

describe('a scoped user', () => {
  it("is told that their own domain is not being watched, but not in the vendor's words", async () => {
    const { rig, site } = await startSite(TEAM);
    const failure = {
      cause: 'query',
      message: 'example.org and example.com are restricted',
      since: 1,
      count: 3,
    };
    failLists(
      rig,
      watchedLists(rig.context).filter(({ source }) => source === 'breaches'),
      failure,
    );
    const { json } = await site.api('/status', { as: 'acme-it' });
    expect(json).toMatchObject({
      healthy: false,
      problems: [{ key: 'query', domains: ['example.com'] }],
      credits: [],
    });
    const page = await (await site.as('acme-it')).text('/');
    expect(page).toMatch(/^ Blind since .* ask whoever runs leakbell for you/);
    expect(JSON.stringify(json) + page).not.toMatch(/example(\.|\[\.\])org/);
  });

  it('sees nothing of a case that began in another organisation, after their domain was split off', async () => {
    const { rig, site } = await startSite({
      ...TEAM,
      organisations: {
        other: { domains: ['example.org', 'example.com'] },
        acme: { domains: ['example.net'] },
      },
    });
    const shared = { severity: 'high', details: { breach: 'Example Forum', password: 'none' } };
    const [name] = plantCases(rig, shared, { ...shared, domain: 'example.org' });
    await site.api(`/cases/${name}`, { body: { note: 'About the other client' } });
    await site.reload(TEAM);
    const as = 'acme-soc';
    for (const list of ['/cases', '/accounts', '/findings', '/events'])
      expect((await site.api(list, { as })).json.items, list).toEqual([]);
    const { id } = newestFindings(rig.context.db, { domains: ['example.com'] }, 1)[0];
    for (const path of [`/cases/${name}`, `/findings/${id}`])
      expect((await (await site.as(as)).get(path)).status, path).toBe(404);
    expect((await site.api('/status', { as })).json).toMatchObject({
      cases: { needingAction: 0 },
      findings: { total: 0 },
    });
    expect((await site.api('/cases?org=other')).json.items).toMatchObject([{ id: name, count: 2 }]);
  });
});

it('a viewer is shown no way to change anything, and cannot', async () => {
  const { rig, site } = await startSite(TEAM);
  const [name] = plantCases(rig, {});
  const { id } = newestFindings(rig.context.db, {}, 1)[0];
  const viewer = await site.as('acme-it');
  for (const path of ['/', '/cases', `/cases/${name}`, `/findings/${id}`]) {
    const { status, text } = await viewer.get(path);
    expect(
      [status, text.slice(text.indexOf('<main>')).match(/method="post"|checkbox|<textarea/)],
      path,
    ).toEqual([200, null]);
    if (path !== '/cases') await viewer.post(path, { version: '1', status: 'resolved', finding: 'resolved' });
  }
  expect((await viewer.post('/cases', { case: '1.1', status: 'resolved' })).status).toBe(403);
  expect(getCase(rig.context.db, 1).version).toBe(1);
});

it('a reload puts out whoever was removed or has a new token, and gives the others their new role', async () => {
  const { rig, site } = await startSite(TEAM);
  const [name] = plantCases(rig, {});
  const names = ['analyst-1', 'analyst-2', 'acme-soc'];
  const clients = await Promise.all(names.map((one) => site.as(one)));
  const access = async () => ({
    pages: await Promise.all(clients.map(async (client) => (await client.get('/cases')).status)),
    api: await Promise.all(
      names.map(async (as) => (await site.api(`/cases/${name}`, { as, body: { note: 'x' } })).status),
    ),
  });
  expect(await access()).toEqual({ pages: [200, 200, 200], api: [200, 200, 200] });

  await site.reload({
    users: {
      'analyst-2': { token: tokenOf('rotated'), role: 'responder' },
      'acme-soc': { token: tokenOf('acme-soc') },
    },
  });
  expect(await access()).toEqual({ pages: [303, 303, 200], api: [401, 401, 403] });
  await site.reload(TEAM);
  expect((await access()).pages).toEqual([303, 303, 200]);
});
