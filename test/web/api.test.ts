import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { addEvent } from '../../src/cases/history.ts';
import { getCase } from '../../src/cases/table.ts';
import { createTurns } from '../../src/web/api/turns.ts';
import { startStandIn, USER } from '../directories/support.ts';
import { startRig } from '../support/rig.ts';
import { createVirtualClock } from '../support/virtual-clock.ts';
import { listening, plantCases, serve, startSite, TEAM, TOKEN, tokenOf } from './site.ts';

const typesOf = ({ json }) => json.events.map(({ type }) => type);

describe('the description', () => {
  /** So that a field which the description lacks is found too. */
  const closed = (node) =>
    JSON.parse(JSON.stringify(node), (_, value) =>
      value?.properties ? { additionalProperties: false, ...value } : value,
    );

  it('holds for the real replies of every operation, and for their errors', async () => {
    const http = { listen: '0', publicUrl: 'https://leakbell.example.com' };
    const { settings: directory } = await startStandIn('entra');
    const acme = { domains: ['example.com'], directory, contain: { auto: true } };
    const { rig, site } = await startSite({
      ...TEAM,
      organisations: { ...TEAM.organisations, acme },
      http,
      deadlines: { critical: '1h' },
      sources: { news: true },
    });
    const { data } = rig.vendor;
    data.addInfection('example.com', { logins: 3, username: USER, url: 'https://vpn.example.com/' });
    data.addCombolist('example.com');
    data.addBreachAccount('example.org');
    data.addLookalike('example.org');
    data.addPost({ victim_domain: 'example.com' });
    await rig.sweep();
    rig.vendor.account.key = 'revoked';
    await rig.sweep();

    const { paths, components, servers } = await (await fetch(`${site.url}/api/v1/openapi.json`)).json();
    expect(servers).toEqual([{ url: 'https://leakbell.example.com/api/v1' }]);
    const ajv = addFormats(new Ajv({ strictSchema: false }));
    const mistakesIn = (schema, value) =>
      ajv.validate(closed({ ...schema, components }), value) ? [] : ajv.errors;
    const bodies = {
      changeCase: { status: 'acknowledged', owner: 'analyst-2', note: 'On it' },
      containCase: { action: 'require-reset' },
    };
    const [printed] = JSON.parse((await rig.cli('cases', '--json', '--kind', 'stealer')).stdout);
    expect((await site.api('/cases?kind=stealer')).json.items).toEqual([printed]);
    expect(printed.link).toBe(`https://leakbell.example.com/cases/${printed.id}`);

    for (const [path, methods] of Object.entries(paths)) {
      for (const [method, { operationId, responses, requestBody }] of Object.entries(methods)) {
        if (responses[200].content['text/plain']) continue;
        const body = bodies[operationId];
        if (requestBody) expect(mistakesIn(requestBody.content['application/json'].schema, body)).toEqual([]);
        for (const [query, status] of [
          ['', 200],
          ['?unknown=1', 400],
        ]) {
          const preview = operationId === 'containCase' ? `/containment?action=${body.action}` : '';
          const headers = {
            'if-match': (await site.api(`/cases/${printed.id}${preview}`)).headers.get('etag'),
          };
          const reply = await site.api(path.replace('{id}', printed.id) + query, {
            method: method.toUpperCase(),
            body,
            headers,
          });
          const { schema } = (responses[status] ?? responses.default).content[
            reply.headers.get('content-type')
          ];
          expect([reply.status, mistakesIn(schema, reply.json)], operationId).toEqual([status, []]);
          expect(
            reply.json.items ?? reply.json.problems ?? reply.json.accounts ?? [1],
            operationId,
          ).not.toEqual([]);
        }
      }
    }
    expect(paths['/cases'].get.parameters).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          name: 'limit',
          schema: expect.objectContaining({ type: 'integer', maximum: 500 }),
        }),
        expect.objectContaining({ name: 'kind', schema: expect.objectContaining({ type: 'array' }) }),
      ]),
    );
  });
});

describe('a list', () => {
  it.each(['cases', 'findings', 'events'])(
    'of %s skips and repeats nothing while rows arrive',
    async (name) => {
      const { rig, site } = await startSite(TEAM);
      const keyOf = ({ id, seq }) => id ?? seq;
      const arrive = () => plantCases(rig, {}, { domain: 'example.org' });
      for (let round = 0; round < 8; round += 1) arrive();

      for (const as of ['', 'acme-it']) {
        const all = async () => (await site.api(`/${name}`, { as })).json.items.map(keyOf);
        const before = await all();
        const walked = [];
        for (let after = '', pages = 0; after !== null; pages += 1) {
          const { items, next } = (await site.api(`/${name}?limit=3${after && `&after=${after}`}`, { as }))
            .json;
          walked.push(...items.map(keyOf));
          if (pages < 2) arrive();
          after = items.length > 0 ? next : null;
        }
        expect(walked).toEqual(name === 'events' ? await all() : before);
      }
    },
  );

  it('of events is resumed from its cursor, across slices and a reload, but not from beyond its end', async () => {
    const { rig, site } = await startSite();
    const follow = async (after) => (await site.api(`/events?type=noted&after=${after}`)).json;
    const [name] = plantCases(rig, {});
    const { db } = rig.context;
    db.write(() => {
      for (let index = 0; index < 4001; index += 1) {
        const type = [1998, 1999, 2000, 4000].includes(index) ? 'noted' : 'updated';
        addEvent(db, getCase(db, 1), { at: 0, actor: 'analyst-1', type });
      }
    });
    const first = await follow(0);
    expect(first.items.map(({ seq }) => seq)).toEqual([2000, 2001, 2002, 4002]);
    expect(await follow(first.next)).toEqual({ items: [], next: first.next });

    await site.reload({});
    await site.api(`/cases/${name}`, { body: { note: 'Later' } });
    expect((await follow(first.next)).items).toMatchObject([
      { case: name, actor: 'operator', note: 'Later' },
    ]);
    expect((await follow(9999)).detail).toContain('beyond the last event');
  });

  it("takes the commands' filters", async () => {
    const { rig, site } = await startSite({ ...TEAM, deadlines: { critical: '1h' } });
    plantCases(
      rig,
      { severity: 'critical' },
      { baseline: true },
      { domain: 'example.org', subject: 'wanted@example.org' },
    );
    rig.clock.advance(2 * HOUR);
    plantCases(rig, { severity: 'low' });
    await site.api('/cases/C-3', { as: 'analyst-1', body: { status: 'acknowledged' } });
    for (const [query, wanted] of Object.entries({
      'org=other': 'C-3',
      'tag=client-b': 'C-3',
      'domain=example[.]com&baseline=false': 'C-4 C-1',
      'baseline=true': 'C-2',
      'severity=Critical,low': 'C-4 C-1',
      'severity=critical&severity=low': 'C-4 C-1',
      'status=acknowledged&kind=breach': 'C-3',
      'since=1h': 'C-4',
      'text=wanted[at]example': 'C-3',
      'case=c-2': 'C-2',
    })) {
      const { items } = (await site.api(`/cases?${query}`)).json;
      const findings = (await site.api(`/findings?${query}`)).json.items;
      const events = (await site.api(`/events?type=opened&${query}`)).json.items.toReversed();
      expect(
        [items, findings, events].map((rows) => rows.map((row) => row.case ?? row.id).join(' ')),
        query,
      ).toEqual(Array(3).fill(wanted));
    }
    expect((await site.api('/cases?owner=Analyst-1')).json.items).toMatchObject([{ id: 'C-3' }]);
    expect((await site.api('/cases?overdue=true')).json.items).toMatchObject([{ id: 'C-1' }]);
  });
});

describe('a PATCH', () => {
  it.each([
    [{ status: 'resolved', note: 'Ticket closed' }, 'resolved'],
    [{ status: 'acknowledged' }, 'acknowledged'],
    [{ status: 'acknowledged', owner: null }, 'acknowledged'],
    [{ note: 'Ticket opened' }, 'noted'],
    [{ owner: 'analyst-2' }, 'assigned'],
  ])('of %j that is sent again adds one event, also at the same moment', async (body, type) => {
    const { rig, site } = await startSite(TEAM);
    const [name] = plantCases(rig, { findings: body.status === 'resolved' ? 4100 : 3 });
    const send = () => site.api(`/cases/${name}`, { as: 'analyst-1', body });
    const replies = [...(await Promise.all([send(), send()])), await send()];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(typesOf(replies[2])).toEqual(['opened', type]);
    expect(replies[2].json.events[1].actor).toBe('analyst-1');
  });

  it('keeps the same words when they come much later, and can take the owner away', async () => {
    const { rig, site } = await startSite();
    const path = `/cases/${plantCases(rig, {})[0]}`;
    await site.api(path, { body: { note: 'No answer', owner: 'analyst-1' } });
    rig.clock.advance(11 * MINUTE);
    const reply = await site.api(path, { body: { note: 'No answer', owner: null } });
    expect([typesOf(reply), reply.json.owner]).toEqual([
      ['opened', 'assigned', 'noted', 'assigned', 'noted'],
      null,
    ]);
  });

  it('changes nothing when it is stale, forbidden, or would set finished work back', async () => {
    const { rig, site } = await startSite(TEAM);
    const path = `/cases/${plantCases(rig, {})[0]}`;
    const headers = { 'if-match': (await site.api(path)).headers.get('etag') };
    const first = await site.api(path, { headers, body: { status: 'resolved' } });
    expect([first.status, first.headers.get('etag')]).toEqual([200, '"2"']);

    const statuses = [
      await site.api(path, { headers, body: { status: 'open', owner: 'analyst-2' } }),
      await site.api(path, { as: 'acme-it', body: { note: 'From a viewer' } }),
      await site.api(path, { body: { status: 'acknowledged', owner: 'analyst-2' } }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([412, 403, 409]);
    expect((await site.api(path)).json).toEqual(first.json);
    expect(
      (await site.api(path, { headers: { 'if-match': '"1", W/"2"' }, body: { status: 'open' } })).status,
    ).toBe(200);
  });
});

describe('a request', () => {
  it('that is malformed or too large gets a problem detail that names the cause', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, {});
    for (const [path, init, status, cause] of [
      ['/cases?limit=501', {}, 400, 'limit: Too big'],
      ['/cases?limit=many', {}, 400, 'limit:'],
      ['/cases?after=x', {}, 400, 'after: must be the "next"'],
      ['/cases?staus=open', {}, 400, 'staus'],
      ['/cases?overdue=false', {}, 400, 'overdue: must be true'],
      ['/cases?status=', {}, 400, 'status:'],
      ['/cases?since=yesterday', {}, 400, 'since "yesterday" must be a real day'],
      ['/findings?owner=a', {}, 400, 'owner'],
      ['/cases?org=nobody', {}, 404, 'org "nobody" is unknown'],
      ['/cases/12', {}, 404, 'There is no case 12'],
      ['/nothing', {}, 404, 'no such route'],
      ['/cases/C-1', { method: 'DELETE' }, 405, 'GET, PATCH'],
      ['/cases/C-1', { body: '{"status":' }, 400, 'not valid JSON'],
      ['/cases/C-1', { body: `${'['.repeat(30_000)}${']'.repeat(30_000)}` }, 400, 'The body:'],
      ['/cases/C-1', { body: {} }, 400, 'needs a status, an owner or a note'],
      ['/cases/C-1', { body: { status: 'closed' } }, 400, 'status:'],
      ['/cases/C-1', { body: { owner: ' ', status: 'resolved' } }, 400, 'The name is empty'],
      ['/cases/C-1', { body: { note: 'x'.repeat(1001) } }, 400, 'note: Too big'],
      ['/cases/C-1', { body: { note: 'x'.repeat(70_000) } }, 413, 'at most 64 KiB'],
      [
        '/cases/C-1',
        { body: { note: 'x' }, headers: { 'content-type': 'text/plain' } },
        415,
        'application/json',
      ],
      ['/cases', { headers: { authorization: '', cookie: site.cookie() } }, 401, 'Bearer TOKEN'],
    ]) {
      const reply = await site.api(path, init);
      expect([reply.status, reply.headers.get('content-type')], path).toEqual([
        status,
        'application/problem+json',
      ]);
      expect(reply.json).toMatchObject({ status, detail: expect.stringContaining(cause) });
    }
    expect((await site.api('/cases/C-1/')).json.version).toBe(1);
  });

  it('with a wrong token is limited, which stops no tool that is already at work', async () => {
    const { rig, site } = await startSite(TEAM);
    await site.api('/status', { as: 'analyst-1' });
    const tries = await Promise.all(
      Array.from({ length: 12 }, (_, index) => site.api('/status', { as: `guess-${index}` })),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
    const [working, late] = [
      await site.api('/status', { as: 'analyst-1' }),
      await site.api('/status', { as: 'analyst-2' }),
    ];
    expect([working.status, late.status, late.headers.get('retry-after')]).toEqual([200, 429, '60']);
    rig.clock.advance(MINUTE);
    expect((await site.api('/status', { as: 'analyst-2' })).status).toBe(200);
    expect(rig.log()).not.toContain(TOKEN);
  });

  it('finds no API where nobody has a token', async () => {
    const site = await serve(await startRig(), { token: null });
    expect((await site.get('/api/v1/openapi.json')).status).toBe(404);
  });

  it('takes turns with the others, which together get a fifth of the time', async () => {
    const clock = createVirtualClock(0);
    const turns = createTurns(clock);
    const work = () => turns.take().then(() => clock.advance(10));
    await Promise.all([work(), work(), work()]);
    expect(clock.now()).toBe(30);

    const flood = Array.from({ length: 100 }, work);
    expect(turns.isFull()).toBe(true);
    await Promise.all(flood);
    expect(clock.now() / (5 * SECOND)).toBeCloseTo(1, 1);
  });
});

it("the manual's example opens tickets, resolves their cases, and follows a case that reopens", async () => {
  const { rig, site } = await startSite(TEAM);
  const tickets = new Map();
  const desk = createServer(async (request, reply) => {
    const key = request.url.split('/').at(-1);
    if (request.method === 'PUT') tickets.set(key, await json(request));
    reply.writeHead(tickets.has(key) ? 200 : 404).end(JSON.stringify(tickets.get(key)));
  });
  const [, script] = /```js\n(.*?)```/s.exec(readFileSync('docs/api.md', 'utf8'));
  writeFileSync(join(rig.folder, 'tickets.mjs'), script);
  const env = {
    LEAKBELL_URL: site.url,
    LEAKBELL_TOKEN: tokenOf('analyst-1'),
    TICKETS_URL: `http://127.0.0.1:${await listening(desk)}`,
  };
  async function run() {
    await promisify(execFile)(process.execPath, ['tickets.mjs'], { cwd: rig.folder, env });
    const { items } = (await site.api('/cases?baseline=false')).json;
    return items.map(({ id, status }) => `${id} ${status}, ticket ${tickets.get(id)?.state}`);
  }

  const [login] = rig.vendor.data.addInfection('example.com', { logins: 1 });
  await rig.sweep();
  plantCases(rig, {}, { baseline: true });
  expect(await run()).toEqual(['C-2 open, ticket open', 'C-1 open, ticket open']);
  tickets.get('C-1').state = 'closed';
  expect(await run()).toEqual(['C-2 open, ticket open', 'C-1 resolved, ticket closed']);
  expect((await site.api('/cases/C-1')).json.events.at(-1)).toMatchObject({
    actor: 'analyst-1',
    note: 'Its ticket was closed',
  });

  rig.vendor.data.addStealer('example.com', { ...login, url: 'https://vpn.example.com/' });
  await rig.sweep();
  expect(await run()).toEqual(['C-2 open, ticket open', 'C-1 open, ticket open']);
  tickets.get('C-1').state = 'closed';
  rig.vendor.data.addStealer('example.com', { ...login, username: 'unseen@example.com' });
  await rig.sweep();
  expect(await run()).toEqual(['C-2 open, ticket open', 'C-1 open, ticket open']);
  expect([...tickets.keys()]).toEqual(['C-1', 'C-2']);

  // Marking its last account makes leakbell say that the case is ready to close.
  const { accounts } = (await site.api('/cases/C-1')).json;
  const body = { status: 'resolved', accounts: accounts.map(({ username }) => username) };
  await site.api('/cases/C-1', { body });
  tickets.get('C-1').state = 'closed';
  expect(await run()).toEqual(['C-2 open, ticket open', 'C-1 resolved, ticket closed']);
});
