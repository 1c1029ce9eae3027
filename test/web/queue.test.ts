import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { getCase } from '../../src/cases/table.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { plant } from '../findings/stored.ts';
import { infections } from '../support/infections.ts';
import { onlySources, startRig } from '../support/rig.ts';
import {
  fieldIn,
  listedCases,
  nextPageOf,
  plantCases,
  serve,
  startSite,
  TEAM,
  TOKEN,
  textOf,
  tickedIn,
} from './site.ts';

const statusesOf = (rig, caseId) =>
  newestFindings(rig.context.db, { caseId }, 9999)
    .map(({ status }) => status)
    .reverse();
const typesOf = (rig, caseId) => eventsOfCase(rig.context.db, caseId).map(({ type }) => type);
const undoIn = ({ text }) => ({ outcome: fieldIn(text, 'outcome'), back: fieldIn(text, 'back') });

/** What a list's form sends after "Select all" and a button. */
const allOf = async (client, path, button) =>
  tickedIn((await client.get(`${path}${path.includes('?') ? '&' : '?'}select=all`)).text, button);

/** C-1 overdue, C-2 analyst-1's, C-3 history, C-4 history in progress, C-5 resolved, C-6 low. */
async function withWork() {
  const { rig, site } = await startSite({ ...TEAM, deadlines: { critical: '1m' } });
  const high = { severity: 'high' };
  plantCases(
    rig,
    { severity: 'critical' },
    { ...high, domain: 'example.org' },
    { ...high, baseline: true },
    { baseline: true },
    high,
    { severity: 'low' },
  );
  for (const [name, as, status] of [
    ['C-2', 'analyst-1', 'acknowledged'],
    ['C-4', 'analyst-2', 'acknowledged'],
    ['C-5', 'analyst-1', 'resolved'],
  ])
    await site.api(`/cases/${name}`, { as, body: { status } });
  rig.clock.advance(2 * MINUTE);
  return { rig, site, analyst: await site.as('analyst-1') };
}

describe('the overview', () => {
  it('leads from every number to a list of just that many', async () => {
    const { site } = await withWork();
    for (const client of [site, await site.as('acme-it')]) {
      const { text } = await client.get('/');
      const numbers = [
        ...text.matchAll(/href="((?:cases\?|findings")[^>]*)>\s*(?:<strong>|See all )?(\d+)/g),
      ];
      expect(numbers.length).toBeGreaterThan(14);
      for (const [, path, amount] of numbers) {
        const list = await client.get(`/${path.replace('"', '').replaceAll('&amp;', '&')}`);
        expect(list.text.match(/<li id=/g)?.length ?? 0, path).toBe(Number(amount));
      }
    }
  });

  it('puts a new critical case before ten older ones, and gives each organisation its verdict', async () => {
    const { rig, site } = await startSite({ ...TEAM, sources: { lookalikes: false } });
    expect(await site.text('/')).toMatch(
      /^ Nothing needs action coverage OK .* acme All clear .* Switched off lookalikes, news/,
    );
    plantCases(rig, ...Array(11).fill({ severity: 'critical' }), { severity: 'high' });
    const [fresh] = plantCases(rig, { severity: 'critical' });
    const { text } = await site.get('/');
    expect(listedCases(text)[0]).toBe(fresh);
    expect(textOf(text)).toMatch(
      /^ 13 cases need action .* acme Needs action .* other All clear .* 12 critical 1 high/,
    );
    expect(textOf(text)).toMatch(
      /Credits left, daily \d+ of 500 Too early to tell the pace. Reset expected by 6 Jan/,
    );
  });

  it.each([
    [
      'the key is revoked',
      (vendor) => Object.assign(vendor.account, { key: 'revoked' }),
      'Set a valid api.key',
    ],
    ['the credits are used up', (vendor) => vendor.spend('daily', 500), 'They resume when the quota resets'],
  ])('says first that it is blind, since when, and the fix, when %s', async (_, breakIt, fix) => {
    const { rig, site } = await startSite();
    breakIt(rig.vendor);
    await rig.run(HOUR, 10 * MINUTE);
    const text = await site.text('/');
    expect(text).toMatch(
      new RegExp(
        `^ Blind since 5 Jan \\d\\d:\\d\\d UTC .* began 5 Jan .* ago .*${fix}.* example.com .*Blind`,
      ),
    );
    expect(text).not.toMatch(/coverage OK|Nothing needs action|All clear/);
  });

  it('claims no calm before the first check, or while alerts are stuck', async () => {
    const rig = await startRig({ channels: { hook: { type: 'webhook' } } });
    const site = await serve(rig);
    await site.signIn();
    expect(await site.text('/')).toMatch(/^ No check has finished yet .* Not checked yet/);
    rig.receiver.replyWith(410);
    await rig.sweep();
    expect(await site.text('/')).toMatch(/^ Alerts are stuck since /);
  });

  it("blames one client's stuck channel on that client alone, and claims no calm for one that is not watched", async () => {
    const unwatched = { domains: [{ name: 'example.net', sources: onlySources() }] };
    const { rig, site } = await startSite({
      ...TEAM,
      organisations: { ...TEAM.organisations, unwatched },
      channels: { theirs: { type: 'webhook', scope: { organisations: 'other' } } },
    });
    expect(await site.text('/')).toMatch(
      /^ Not everything is being watched 0 .* Not watched .* acme All clear/,
    );
    rig.receiver.replyWith(410);
    rig.vendor.data.addCombolist('example.org', { url: 'https://shop.example/' });
    await rig.sweep();
    expect(await site.text('/')).toMatch(/ other Alerts are stuck .* acme All clear/);
  });

  it('gives one time for the start of an outage, however many lists it has stopped', async () => {
    const { rig, site } = await startSite({ sources: onlySources('stealer', 'lookalikes') });
    await rig.run(40 * MINUTE, 5 * MINUTE);
    rig.vendor.onRequest(() => 'server-error');
    const times = new Set();
    for (const hours of [1, 10, 30]) {
      await rig.run(hours * HOUR, HOUR);
      await site.signIn();
      const text = await site.text('/');
      expect(text).toMatch(/^ Blind since/);
      for (const [, time] of text.matchAll(/(?:since|began) (\d+ Jan \d\d:\d\d)/g)) times.add(time);
    }
    expect([...times]).toHaveLength(1);
  });

  it('draws days without checks as not watched, and gives the age of the credits instead of a forecast', async () => {
    const { rig, site } = await startSite({ sources: onlySources('stealer') });
    await rig.run(2 * HOUR, 10 * MINUTE);
    expect(await site.text('/')).toMatch(
      /Hatched: 29 days not watched, 1 day partly watched. The 30 days before were not watched.* No forecast on a day with a baseline/,
    );
    plantCases(rig, {}, {});
    rig.clock.advance(31 * DAY);
    await site.signIn();
    expect(await site.text('/')).toMatch(
      /Hatched: 30 days not watched. The 30 days before: 2 new cases, .* daily not known Last reported 31d ago/,
    );
  });

  it('folds all but the worst of many organisations', async () => {
    const rig = await startRig({
      domains: Array.from({ length: 40 }, (_, index) => `client-${index}.example`),
    });
    plantCases(rig, { domain: 'client-39.example', severity: 'high' });
    const site = await serve(rig);
    await site.signIn();
    expect(await site.text('/')).toMatch(
      /Overdue client-39.example [^·]* Needs action .* 25 more. Not checked yet: 25 /,
    );
  });
});

describe('the queue', () => {
  it('has views that keep acknowledged work in sight, and filters', async () => {
    const { analyst } = await withWork();
    for (const [query, wanted] of Object.entries({
      '': 'C-1 C-2 C-6',
      'view=action': 'C-1',
      'view=mine': 'C-2',
      'view=unassigned': 'C-1 C-6',
      'view=progress': 'C-2 C-4',
      'view=overdue': 'C-1',
      'view=history': 'C-3 C-4',
      'view=all': 'C-1 C-5 C-3 C-2 C-4 C-6',
      'view=active&status=resolved': '',
      'view=history&origin=new': '',
      'status=resolved&q=&kind=': 'C-5',
      'view=active&severity=urgent&org=acme': 'C-1',
      'tag=Client-B': 'C-2',
      'domain=example[.]org': 'C-2',
      'owner=analyst-2': 'C-4',
      'view=mine&owner=Analyst-1': 'C-2',
    }))
      expect(listedCases((await analyst.get(`/cases/?${query}`)).text).join(' '), query).toBe(wanted);
    expect(await analyst.text('/cases')).toContain(
      'Active 3 Needs action 1 Mine 1 Unassigned 2 In progress 2 Overdue 1 History 2 All 6',
    );
  });

  it('shows every filter, each with a link that removes it alone', async () => {
    const { site } = await withWork();
    for (const [list, query] of [
      [
        'cases',
        {
          view: 'all',
          q: 'user',
          domain: 'example.com',
          severity: 'high',
          since: '7d',
          case: 'C-5',
          owner: 'a',
        },
      ],
      ['findings', { org: 'acme', until: '2030-01-01', account: 'user0@example.com' }],
    ]) {
      const { text } = await site.get(`/${list}?${new URLSearchParams(query)}`);
      const left = [...text.matchAll(/class="chip" href="\w+\?([^"]+)"/g)].map(
        ([, search]) => new URLSearchParams(search.replaceAll('&amp;', '&')),
      );
      const removed = left.map((search) =>
        Object.keys(query)
          .filter((name) => !search.has(name))
          .join(),
      );
      expect(removed.sort()).toEqual(
        Object.keys(query)
          .filter((name) => name !== 'view')
          .sort(),
      );
    }
  });

  it('finds what people paste', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, {});
    rig.vendor.data.addCombolist('example.com', {
      username: 'a.user@example.com',
      url: 'https://vpn.example.com/login',
    });
    await rig.sweep();
    const [{ id }] = newestFindings(rig.context.db, {}, 1);
    const search = (q) => site.get(`/cases?${new URLSearchParams({ q })}`);
    for (const q of [
      ' c-2 ',
      '#C-2',
      'case C-2.',
      'Re: [C-2] Logins in combolists · acme',
      'C-2 · Acme Ltd · due in 1h',
      'C-2 · leakbell',
      'https://leakbell.example.com/leaks/cases/C-2?from=view%3Dall',
    ])
      expect((await search(q)).headers.get('location'), q).toBe('/cases/C-2');
    for (const q of [
      `ID ${id.slice(0, 8)}`,
      'A.User[@]example[.]com',
      '<a.user@example.com>,',
      '"User, A." <a.user@example.com>',
      'mailto:a.user@example.com?subject=Hello',
      'HIGH · Login in a combolist · a.user@example[.]com',
      'Logins in combolists · example.com',
      'https://vpn.example.com/login?next=1',
      'a.user [at] example (dot) com',
      'hxxps[:]//vpn[.]example[.]com/',
      'hxxps[://]vpn.example.com/login',
    ])
      expect(listedCases((await search(q)).text), q).toEqual(['C-2']);
    expect(textOf((await search('C-99')).text)).toContain('No case matches');
  });

  it('pages through every case once, worst first, though triage takes some away meanwhile', async () => {
    const { rig, site } = await startSite();
    const names = plantCases(
      rig,
      ...Array.from({ length: 60 }, (_, index) => ({ severity: index % 2 ? 'high' : 'low' })),
    );
    const walked = [];
    for (let path = 'cases'; path; ) {
      const { text } = await site.get(`/${path}`);
      walked.push(...listedCases(text));
      await site.post(`/${path}`, await allOf(site, `/${path}`, { status: 'dismissed' }));
      path = nextPageOf(text);
    }
    expect(walked).toEqual(
      [0, 1].flatMap((odd) => names.toReversed().filter((_, index) => index % 2 === odd)),
    );
    expect(await site.text('/cases')).toContain('0 cases');
  });

  it('changes the selected cases at once, and no others, and undoes just that', async () => {
    const { rig, site } = await startSite({ deadlines: { low: '1h' } });
    plantCases(rig, { severity: 'low', findings: 3 }, { severity: 'low' }, { severity: 'high' });
    const { db } = rig.context;
    const [third, second] = newestFindings(db, { caseId: 1 }, 3);
    await site.post(`/findings/${third.id}`, { finding: 'resolved' });
    await site.post(`/findings/${second.id}`, { finding: 'acknowledged' });
    const state = () =>
      [1, 2, 3].map((id) => ({ ...getCase(db, id), version: 0, findings: statusesOf(rig, id) }));
    const before = state();
    rig.clock.advance(30 * MINUTE);

    const path = '/cases?view=active&severity=low';
    const after = await site.send(path, await allOf(site, path, { status: 'dismissed', note: 'Old news' }));
    expect([after.location, textOf(after.text)]).toEqual([
      path,
      expect.stringMatching(/^ C-2 and C-1 are now dismissed. Undo /),
    ]);
    expect(state().map(({ findings }) => findings)).toEqual([
      ['dismissed', 'dismissed', 'resolved'],
      ['dismissed'],
      ['open'],
    ]);

    const [undone] = await Promise.all([
      site.post('/undo', undoIn(after)),
      site.post('/undo', undoIn(after)),
    ]);
    expect(undone.headers.get('location')).toBe(path);
    expect(state()).toEqual(before);
    expect(typesOf(rig, 2)).toEqual(['opened', 'dismissed', 'reopened']);
  });

  it('leaves the closed ones among the selected alone', async () => {
    const { rig, analyst } = await withWork();
    const path = '/cases?severity=high';
    const { text } = await analyst.send(path, await allOf(analyst, path, { status: 'dismissed' }));
    expect(textOf(text)).toMatch(/^ C-3 and C-2 are now dismissed. 1 closed case was left alone./);
    expect(getCase(rig.context.db, 5).status).toBe('resolved');
  });

  it('reopens only closed cases, and asks before it takes those of a colleague', async () => {
    const { rig, site } = await withWork();
    const [path, colleague] = ['/cases?severity=high', await site.as('analyst-2')];
    const states = () =>
      [2, 3, 5].map((id) => getCase(rig.context.db, id)).map((one) => `${one.status} ${one.owner}`);
    const reopened = await colleague.send(path, await allOf(colleague, path, { status: 'open' }));
    expect(textOf(reopened.text)).toMatch(/^ C-5 is now open. 2 active cases were left alone./);

    const { text } = await colleague.post(path, await allOf(colleague, path, { take: '' }));
    expect(textOf(text)).toMatch(/That would take C-2 from analyst-1, .* Assign to me Take over/);
    expect(states()).toEqual(['acknowledged analyst-1', 'open null', 'open null']);
    await colleague.post(path, tickedIn(text, { take: 'over' }));
    expect(states()).toEqual(['acknowledged analyst-2', 'open analyst-2', 'open analyst-2']);
  });

  it('undoes what nobody has changed since, and from a history only that case', async () => {
    const { rig, site } = await startSite();
    const names = plantCases(rig, ...Array(10).fill({}));
    const dismissed = () =>
      names.filter((_, index) => getCase(rig.context.db, index + 1).status === 'dismissed');
    await site.send('/cases', await allOf(site, '/cases', { status: 'dismissed' }));
    const page = await site.get('/cases/C-3');
    expect(textOf(page.text)).toContain('Undo for C-3 alone');
    const one = await site.send('/undo', { ...undoIn(page), only: fieldIn(page.text, 'only') });
    expect(textOf(one.text)).toMatch(
      /^ The change was undone for this case. It still holds for 9 other cases. Undo all 9/,
    );
    expect(dismissed()).toHaveLength(9);

    await site.api('/cases/C-7', { body: { note: 'Agreed' } });
    const { text } = await site.send('/undo', undoIn(one));
    expect(textOf(text)).toMatch(
      /^ The change was undone for 8 cases. C-7 has changed since, and was left alone./,
    );
    expect(dismissed()).toEqual(['C-7']);
  });

  it('says how many matches lie outside the view', async () => {
    const { site } = await withWork();
    expect(await site.text('/cases?view=active&q=user0')).toContain(
      '3 more cases match outside Active. See all 6',
    );
    expect(await site.text('/cases?view=active&status=resolved')).toContain('1 case matches outside Active');
    expect(await site.text('/cases?view=active')).not.toContain('outside');
  });

  it('numbers its pages, and leads from one that was cleared to the page before', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, ...Array(51).fill({}));
    const second = `/${nextPageOf((await site.get('/cases')).text)}`;
    const third = `/${nextPageOf((await site.get(second)).text)}`;
    expect(await site.text(third)).toContain('First ← Previous Page 3 of 3');
    const { headers } = await site.send(third, await allOf(site, third, { status: 'dismissed' }));
    expect(headers.get('location')).toBe(second);
    expect(await site.text(second)).toMatch(/^ C-1 is now dismissed. Undo .* ← Previous Page 2 of 2/);
  });

  it('changes none if a colleague has changed one, and keeps the note and the selection', async () => {
    const { rig, site, analyst } = await withWork();
    const all = await allOf(analyst, '/cases', { status: 'dismissed', note: 'Mine' });
    await site.api('/cases/C-6', { as: 'analyst-2', body: { status: 'acknowledged' } });
    const { status, text } = await analyst.post('/cases', all);
    expect([status, text.match(/ checked>/g).length]).toEqual([409, 3]);
    expect(textOf(text)).toMatch(/C-6 has been changed by analyst-2 since you opened it.* Note Mine /);
    expect(getCase(rig.context.db, 1).status).toBe('open');
    expect(textOf((await analyst.post('/cases', { status: 'dismissed' })).text)).toContain(
      'Select one case or more',
    );
  });
});

describe("a case's page", () => {
  it('shows the machine, every account with its hosts, the steps, the owner, the deadline and all notes', async () => {
    const { rig, site } = await startSite({ ...TEAM, deadlines: { critical: '1h' } });
    const extraCredentials = Array.from({ length: 30 }, (_, index) => ({
      url: `https://app${index}.example.com/`,
      username: `svc-${index}`,
    })).flatMap((login) => [login, { ...login, username: 'everywhere' }]);
    rig.vendor.data.addInfection('example.com', {
      logins: 2,
      hostname: 'PC-7',
      log_date: utcDay(rig.clock.now()),
      extraCredentials,
    });
    await rig.sweep();
    await (await site.as('analyst-1')).post('/cases/C-1', {
      version: '1',
      owner: 'analyst-2',
      note: 'Over to you',
    });
    await (await site.as('analyst-2')).post('/cases/C-1', {
      version: '3',
      owner: 'analyst-2',
      note: 'Laptop\r\ncollected',
    });

    const text = await site.text('/cases/c-1/');
    for (let index = 0; index < 30; index += 1)
      expect(text).toContain(` svc-${index} exposed acme · app${index}.example.com `);
    expect(text).toMatch(
      /critical C-1 .* PC-7 .* open analyst-2 Deadline: due in \w+ · 5 Jan .* Isolate the machine/,
    );
    expect(text).toMatch(
      /History noted by analyst-2 just now Laptop collected noted by analyst-1 just now Over to you assigned to analyst-2/,
    );
    expect(text).toContain('Private logins on this machine');
    expect(text.match(/ everywhere (.*?) · not verified/)[1].match(/app\d+/g)).toHaveLength(30);
  });

  it('says that the rest of a machine was not checked, where it was not', async () => {
    const { rig, site } = await startSite();
    const [{ id }] = plant(rig, ...infections(rig.context, 1));
    expect(await site.text('/cases/C-1')).toContain('Other logins on this machine: not checked');
    expect(await site.text(`/findings/${id}`)).toContain('Other logins Not checked');
  });

  it('leaves finished work finished when the rest is acknowledged', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, { findings: 2 }, { findings: 2 }, { findings: 2, baseline: true });
    const [first, second] = [1, 2].map((caseId) => newestFindings(rig.context.db, { caseId }, 1)[0].id);
    for (const id of [first, second]) await site.post(`/findings/${id}`, { finding: 'resolved' });
    await site.post('/cases/C-1', { version: '2', status: 'acknowledged' });
    await site.post('/cases/C-2', { version: '2', status: 'acknowledged' });
    expect([1, 2, 3].map((id) => statusesOf(rig, id).join(' '))).toEqual([
      'acknowledged resolved',
      'acknowledged resolved',
      'open open',
    ]);
  });

  it('tells the second of two people, who keeps their note', async () => {
    const { rig, site, analyst } = await withWork();
    await (await site.as('analyst-2')).post('/cases/C-1', { version: '1', status: 'resolved' });
    const { status, text } = await analyst.post('/cases/C-1', {
      version: '1',
      status: 'resolved',
      owner: 'somebody',
      note: 'Reimaged',
    });
    expect([status, textOf(text)]).toEqual([
      409,
      expect.stringMatching(/changed by analyst-2 .* Note Reimaged /),
    ]);
    expect(fieldIn(text, 'owner')).toBe('somebody');
    await analyst.post('/cases/C-1', { version: fieldIn(text, 'version'), note: 'Reimaged' });
    expect(typesOf(rig, 1)).toEqual(['opened', 'resolved', 'noted']);
  });

  it('records a double click once, even on a case that takes several transactions', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, { findings: 4100 });
    const click = () => site.post('/cases/C-1', { version: '1', status: 'resolved', note: 'Reset' });
    const replies = [...(await Promise.all([click(), click()])), await click()];
    expect(replies.map(({ status }) => status)).toEqual([303, 303, 303]);
    expect(typesOf(rig, 1)).toEqual(['opened', 'resolved']);

    expect(await site.text('/cases/C-1')).toMatch(
      /^ C-1 is now resolved. Undo .* The worst 25 findings See all 4,100/,
    );
    await site.post('/undo', undoIn(await site.get('/cases/C-1')));
    expect(new Set(statusesOf(rig, 1))).toEqual(new Set(['open']));
  });

  it('lets only one of two people change a case that takes several transactions', async () => {
    const { rig, site } = await startSite(TEAM);
    plantCases(rig, { findings: 4100 });
    const people = [await site.as('analyst-1'), await site.as('analyst-2')];
    // Long enough for the second request to arrive between two of the first one's transactions.
    rig.clock.sleep = (ms) => setTimeout(ms);
    const replies = await Promise.all(
      ['resolved', 'dismissed'].map((status, index) =>
        people[index].post('/cases/C-1', { version: '1', status }),
      ),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([303, 409]);
    expect([...new Set(statusesOf(rig, 1))]).toEqual([getCase(rig.context.db, 1).status]);
  });

  it('takes the same note again from a fresh page, and folds a long run of updates without losing any', async () => {
    const { rig, site } = await startSite();
    for (const [index, severity] of ['low', 'critical', 'low', 'low', 'low'].entries())
      plantCases(rig, {
        severity,
        subject: `user${index}@example.com`,
        details: { breach: 'Example Forum', password: 'none' },
      });
    for (const version of ['5', '6']) await site.post('/cases/C-1', { version, note: 'No answer' });
    expect(await site.text('/cases/C-1')).toMatch(
      /No answer .* No answer .* 1 earlier update .* Severity rose from low to critical/,
    );
  });

  it('undoes nothing once somebody else has acted', async () => {
    const { rig, site, analyst } = await withWork();
    const dismissed = await analyst.send('/cases/C-1', { version: '1', status: 'dismissed' });
    await site.api('/cases/C-1', { as: 'analyst-2', body: { note: 'Agreed' } });
    const { location, text } = await analyst.send('/undo', undoIn(dismissed));
    expect([location, textOf(text)]).toEqual([
      '/cases/C-1',
      expect.stringMatching(/^ Nothing was undone. C-1 has changed since/),
    ]);
    expect(statusesOf(rig, 1)).toEqual(['dismissed']);
  });

  it('keeps a note that was written while the sign-in ended, past a wrong token', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, {});
    rig.clock.advance(13 * HOUR);
    const form = await site.send('/cases/C-1?from=view%3Dall', {
      version: '1',
      status: 'resolved',
      note: 'A long story',
    });
    const wrong = await site.post('/sign-in', { token: 'mistyped', next: fieldIn(form.text, 'next') });
    const { text } = await site.send('/sign-in', { token: TOKEN, next: fieldIn(wrong.text, 'next') });
    expect(textOf(text)).toMatch(
      /Back to the list .* C-1 .* open .* nothing was changed.* Note A long story /,
    );
  });

  it('leads on to the next case of the same list when it is closed, and at the end back to that list', async () => {
    const { rig, site } = await startSite();
    plantCases(rig, { severity: 'low' }, { severity: 'high' }, { severity: 'low' });
    const from = `?from=${encodeURIComponent('view=active&severity=low')}`;
    const act = async (name, version, status) =>
      (await site.send(`/cases/${name}${from}`, { version, status })).location;
    expect((await site.get(`/cases/C-3${from}`)).text).toContain(
      'href="cases?view=active&amp;severity=low#C-3"',
    );
    expect((await site.get(`/cases/C-3/next${from}`)).headers.get('location')).toBe(`/cases/C-1${from}`);
    expect(await act('C-3', 1, 'acknowledged')).toBe(`/cases/C-3${from}`);
    expect(await act('C-3', 2, 'resolved')).toBe(`/cases/C-1${from}`);
    expect(await act('C-1', 1, 'dismissed')).toBe('/cases?view=active&severity=low');
    expect((await site.send('/cases/C-2?from=org%3Dgone', { version: 1, status: 'resolved' })).location).toBe(
      '/cases',
    );
  });
});
