import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { DAY } from '../../src/base/time.ts';
import { stepsLeft } from '../../src/cases/summary.ts';
import { ANN, BOB, CYD, SITES, startAccountsRig } from '../accounts/support.ts';
import { filesHolding } from '../findings/stored.ts';
import {
  fieldIn,
  linkedIds,
  listedCases,
  nextPageOf,
  plantCases,
  serve,
  startSite,
  TEAM,
  textOf,
  tickedIn,
} from './site.ts';

const JOANN = 'joann@example.com';

async function start(type, leak, settings = {}) {
  const rig = await startAccountsRig(type, { users: TEAM.users, ...settings });
  await leak(rig);
  await rig.after();
  const site = await serve(rig);
  return { rig, site, analyst: await site.as('analyst-1') };
}

/** C-1 is Ann's infection, C-2 a list with her alias and her tag, and C-3 somebody else's infection. */
async function underSeveralNames(rig) {
  rig.infect(ANN, [SITES.m365, SITES.xero, SITES.shop]);
  await rig.after();
  rig.list('sales@example.com', SITES.vpn);
  rig.list('ann+x@example.com', 'https://forum.example.net/');
  await rig.after();
  rig.infect(JOANN, [SITES.m365]);
}

const dump = (size) => (rig) => {
  for (const name of [ANN, BOB, CYD]) rig.list(name, SITES.vpn);
  for (let index = 3; index < size; index += 1) {
    const login = `user${index}@example.com`;
    rig.directory?.addUser({ login, passwordChangedAt: 1 });
    rig.list(login, SITES.vpn);
  }
};
const ticked = (mark, ...names) => [['mark', mark], ...names.map((name) => ['account', name])];
const accountLinks = (page) => [...page.matchAll(/href="(accounts\/[^"]+)"/g)].map(([, path]) => `/${path}`);

it("a case's page gives no step that is done, and our own addresses as they can be pasted", async () => {
  const { rig, analyst } = await start('entra', (rig) => rig.infect(ANN, [SITES.m365]));
  const text = () => analyst.text('/cases/C-1');
  expect(await text()).toContain('Reset the passwords');
  expect(await text()).toContain(ANN);
  expect(await text()).toContain('login[.]microsoftonline[.]com');
  expect(await text()).not.toContain('ann@example[.]com');
  rig.changePassword(ANN);
  await rig.after();
  expect(await text()).toContain('Isolate the machine');
  expect(await text()).not.toContain('Reset the passwords');
});

it('an acknowledged lookalike is not to be acknowledged again', () => {
  const steps = (status) => stepsLeft({ kind: 'lookalike', status }, { kind: 'lookalike' }, undefined).join();
  expect(steps('open')).toContain('Acknowledge');
  expect(steps('acknowledged')).not.toContain('Acknowledge');
});

it('a search for a person finds all of their names, and nobody else', async () => {
  const { site, analyst } = await start('entra', underSeveralNames);
  for (const name of [ANN, 'Sales@example[.]com']) {
    const pageOf = async (path) => (await analyst.get(`${path}=${encodeURIComponent(name)}`)).text;
    expect(listedCases(await pageOf('/cases?q')).sort()).toEqual(['C-1', 'C-2']);
    expect(accountLinks(await pageOf('/accounts?q'))).toEqual([`/accounts/${ANN}?org=acme`]);
    for (const findings of [await pageOf('/findings?q'), await pageOf('/findings?account')])
      expect([linkedIds(findings).length, findings.includes('joann')]).toEqual([3, false]);
    expect((await site.api(`/accounts?account=${name}`)).json.items).toMatchObject([{ account: ANN }]);
  }
  expect(listedCases((await analyst.get('/cases?q=ann@exam')).text)).toContain('C-3');
  expect((await analyst.get('/accounts/nn@example.com')).status).toBe(404);
});

it("an account's page tells its story, and marks it in every case unless it has leaked again meanwhile", async () => {
  const { rig, site, analyst } = await start('entra', underSeveralNames);
  const path = '/accounts/sales@example.com';
  const seen = (await analyst.get(path)).text;
  expect(textOf(seen)).toMatch(/Xero .* work .* Aliases sales@.* checked just now Timeline .*Infostealer/);
  rig.infect(ANN, [SITES.vpn], 0);
  await rig.after();
  const mark = (page, client = analyst) =>
    client.send(path, { mark: 'resolved', note: 'Reset', version: fieldIn(page, 'version') });
  expect((await mark(seen)).status).toBe(409);
  const current = (await analyst.get(path)).text;
  const viewer = await site.as('acme-it');
  expect([(await mark(current, viewer)).status, (await viewer.text(path)).includes('Dismiss')]).toEqual([
    403,
    false,
  ]);
  expect(textOf((await mark(current)).text)).toMatch(
    /was resolved. The directory shows .* not changed .* resolved, but the password is unchanged .* Resolved · Reset C-\d by analyst-1/,
  );
});

it('an odd name leads to its page, also through sign-in, and stays text in a spreadsheet', async () => {
  const subject = '=cmd|a/b%zz?#é;@sum(1)';
  const { rig, site, analyst } = await start(null, (one) => plantCases(one, { subject }));
  const [path] = accountLinks((await analyst.get('/accounts')).text);
  expect(await analyst.text(path)).toContain(subject);
  expect((await site.get(path)).headers.get('location')).toBe(`/?next=${encodeURIComponent(path)}`);
  const { text } = await analyst.get('/accounts?format=csv');
  expect(parse(text, { columns: true })).toMatchObject([{ account: "'=cmd|a/b%zz?#é;'@sum(1)" }]);
  expect((await rig.cli('accounts', '--format', 'csv')).stdout).toBe(text);
});

describe("a case's accounts", () => {
  it('are ticked by two people at once, counted, paged through and exported for the help desk', async () => {
    const { site, analyst } = await start(null, dump(60));
    const first = (await analyst.get('/cases/C-1?select=all')).text;
    expect(textOf(first)).toMatch(/60 of 60 left .* Nothing was verified/);
    const second = (await analyst.get(`/${nextPageOf(first)}&select=all`)).text;
    const links = [...accountLinks(first), ...accountLinks(second)];
    expect(new Set(links).size).toBe(50);

    const colleague = await site.as('analyst-2');
    await Promise.all([
      analyst.post('/cases/C-1', tickedIn(first, { mark: 'resolved', seen: '1' })),
      colleague.post('/cases/C-1', tickedIn(second, { mark: 'dismissed', seen: '1' })),
    ]);
    expect(await analyst.text('/cases')).toMatch(/25 accounts were resolved.* 10 of 60 left/);
    const { text, headers } = await analyst.get('/accounts?case=C-1&format=csv');
    expect(headers.get('content-disposition')).toMatch(/^attachment; filename="accounts-C-1-/);
    expect(parse(text, { columns: true })).toHaveLength(10);
  });

  it('keep the ticks and the note when one is unknown, and a tick can be undone', async () => {
    const { rig, analyst } = await start(null, dump(3));
    const refused = await analyst.post('/cases/C-1', [...ticked('resolved', ANN, JOANN), ['note', 'Called']]);
    expect([refused.status, rig.exposed()]).toEqual([404, 3]);
    expect(refused.text).toMatch(/There is no account.*value="ann@example.com"[^>]* checked.*>Called</s);
    const { text } = await analyst.send('/cases/C-1', ticked('resolved', ANN, BOB, CYD));
    expect([rig.exposed(), rig.case(1).status]).toEqual([0, 'resolved']);
    await analyst.post('/undo', { outcome: fieldIn(text, 'outcome') });
    expect([rig.exposed(), rig.case(1).status]).toEqual([3, 'open']);
  });

  it('are contained by choice in a large case, and each outcome is shown as what it is', async () => {
    const { rig, analyst } = await start('entra', dump(101), { acme: { contain: {} } });
    expect((await analyst.text('/cases/C-1')).match(/End sessions[^…]*…/g)).toEqual(['End sessions…']);
    async function contain(action, name) {
      const preview = await analyst.send('/cases/C-1', ticked(action, name));
      await analyst.post(preview.location, { version: fieldIn(preview.text, 'version') });
    }
    await contain('revoke-sessions', ANN);
    await contain('require-reset', BOB);
    await contain('require-reset', CYD);
    rig.context.db
      .sql("UPDATE actions SET state = 'unknown', reason = 'no reply' WHERE username = ?")
      .run(CYD);
    expect(rig.directory.changes).toHaveLength(3);
    const pages = await Promise.all([ANN, BOB, CYD].map((name) => analyst.text(`/accounts/${name}`)));
    expect(pages).toEqual([
      expect.stringMatching(
        /exposed .* Actions sessions ended .* still works.* Sessions ended C-1 by analyst-1/,
      ),
      expect.stringMatching(/exposed .* Actions new password required .* ends no session/),
      expect.stringMatching(/exposed .* Actions unknown whether a new password was required: no reply/),
    ]);
  });
});

it('a second log of a machine links to the first, and resolving against the directory warns', async () => {
  const { rig, analyst } = await start('entra', (one) =>
    one.infect(ANN, [SITES.m365], 2, { hostname: 'FIN-07' }),
  );
  rig.decide(1, 'acknowledged');
  rig.infect(ANN, [SITES.vpn], 0, { hostname: 'FIN-07' });
  await rig.after();
  expect((await analyst.get('/cases/C-2')).text).toContain('also in <a href="cases/C-1">');
  const replies = [
    await analyst.send('/cases/C-2', { status: 'resolved', version: rig.case(2).version }),
    await analyst.send('/cases', { status: 'resolved', case: `1.${rig.case(1).version}` }),
  ];
  for (const { text } of replies) expect(textOf(text)).toMatch(/^ C-\d is now resolved. The directory shows/);
});

describe('the API', () => {
  it('gives the accounts of several organisations in one order, whatever the size of a page', async () => {
    const days = { 'example.com': [9, 4, 4, 1], 'example.net': [8, 7, 4, 2], 'example.org': [6, 5, 4, 3] };
    const { rig, site } = await startSite({ domains: Object.keys(days) });
    for (const [domain, ages] of Object.entries(days))
      for (const [index, age] of ages.entries())
        plantCases(rig, {
          domain,
          subject: `user${index}@${domain}`,
          occurredAt: rig.clock.now() - age * DAY,
        });
    const whole = (await site.api('/accounts')).json.items;
    const dates = whole.map(({ lastLeakedAt }) => lastLeakedAt);
    expect([dates.length, dates]).toEqual([12, dates.toSorted().reverse()]);
    const walked = [];
    for (let after = ''; after !== null; ) {
      const { items, next } = (await site.api(`/accounts?limit=2${after && `&after=${after}`}`)).json;
      walked.push(...items);
      after = next;
    }
    expect(walked).toEqual(whole);
  });

  it('lists accounts by the page, and refuses what it does not know', async () => {
    const { site, analyst } = await start(null, dump(5));
    const first = (await site.api('/accounts?limit=3&case=C-1')).json;
    const second = (await site.api(`/accounts?limit=3&case=C-1&after=${first.next}`)).json;
    expect([
      new Set([...first.items, ...second.items].map(({ account }) => account)).size,
      second.next,
    ]).toEqual([5, null]);
    const slips = ['state=open', 'after=1', 'case=1', 'case=C-9', 'org=nobody'];
    const statuses = (get) => Promise.all(slips.map(async (slip) => (await get(`/accounts?${slip}`)).status));
    expect(await statuses(site.api)).toEqual([400, 400, 400, 404, 404]);
    for (const path of ['/accounts?before=1', '/accounts?format=xml', '/cases/C-1?before=1'])
      expect((await analyst.get(path)).status, path).toBe(400);
  });

  it('marks the named accounts once, however often it is asked, and warns', async () => {
    const { rig, site } = await start('entra', dump(3));
    const patch = (body, init = {}) => site.api('/cases/C-1', { body, ...init });
    const body = { status: 'dismissed', accounts: [ANN], note: 'A test account' };
    const refusals = [
      await patch({ ...body, accounts: [ANN, JOANN] }),
      await patch({ accounts: [ANN] }),
      await patch(body, { as: 'acme-it' }),
      await patch(body, { headers: { 'if-match': '"99"' } }),
    ];
    expect([refusals.map(({ status }) => status), rig.exposed()]).toEqual([[404, 400, 403, 412], 3]);
    const { json } = await patch(body);
    expect(json).toMatchObject({ status: 'open', exposed: 2 });
    expect(json.events.at(-1)).toMatchObject({ account: ANN, note: 'A test account' });
    expect((await patch(body)).json).toEqual(json);
    expect((await patch({ status: 'resolved', accounts: [BOB] })).json.warning).toMatch(
      /bob@.* has not changed/,
    );
    expect((await patch({ status: 'resolved' })).json.warning).toMatch(/2 accounts/);
  });
});

it('nothing of an erased person is left in any view of accounts, or in the files', async () => {
  const { rig, site, analyst } = await start('entra', underSeveralNames, { acme: { contain: {} } });
  rig.list(BOB, SITES.vpn);
  await rig.after();
  await analyst.post('/cases/C-2', [...ticked('dismissed', ANN), ['note', 'On leave']]);
  await rig.cli('contain', 'C-2', '--account', ANN, '--yes');
  await rig.cli('purge', '--subject', JOANN, '--yes');
  await rig.cli('resolve', '--text', ANN);
  await rig.cli('purge', '--subject', ANN, '--yes');
  const colleague = await site.as('analyst-2');
  const pages = ['/accounts?state=all', '/accounts?state=all&format=csv', '/cases/C-2', `/accounts/${BOB}`];
  const seen = [
    ...(await Promise.all(pages.map(async (path) => (await colleague.get(path)).text))),
    JSON.stringify((await site.api('/accounts?state=all')).json),
    (await rig.cli('accounts', '--state', 'all')).stdout,
  ];
  for (const text of seen) {
    expect(text).toContain('bob@');
    expect(text).not.toMatch(/ann[@+]|sales@|On leave/);
  }
  expect((await colleague.get(`/accounts/${ANN}`)).status).toBe(404);
  expect([ANN, 'sales@', 'ann+x', 'On leave'].flatMap((text) => filesHolding(rig, text))).toEqual([]);
});
