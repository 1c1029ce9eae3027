import { describe, expect, it } from 'vitest';
import { HOUR, utcDay } from '../../src/base/time.ts';
import { fileFindings } from '../../src/cases/filing.ts';
import { findingById, newestFindings } from '../../src/findings/search.ts';
import { PLANTED_PASSWORD } from '../../src/simulator/data/samples.ts';
import { plant } from '../findings/stored.ts';
import { startRig } from '../support/rig.ts';
import { fieldIn, linkedIds, listedCases, nextPageOf, serve, startSite, textOf } from './site.ts';

const DOMAINS = ['example.com', { name: 'example.org', tags: ['client-b'] }];
/** An infection of three logins and a breach of the same person, and a combolist login on another domain. */
async function withFindings() {
  const { rig, site } = await startSite({ domains: DOMAINS });
  const { data } = rig.vendor;
  const today = utcDay(rig.clock.now());
  data.addInfection('example.com', {
    logins: 3,
    username: 'a.user@example.com',
    hostname: 'PC-7',
    log_date: today,
  });
  data.addBreachAccount('example.com', {
    email: 'A.User@example.com',
    database_name: 'Example Forum',
    breach_date: today,
  });
  data.addCombolist('example.org', { username: 'b.user@example.org', url: 'https://shop.example/' });
  await rig.sweep();
  const all = (kind) => newestFindings(rig.context.db, { kinds: [kind] }, 1000);
  return { rig, site, all };
}

describe('the list', () => {
  it('filters and searches findings', async () => {
    const { rig, site } = await withFindings();
    const kinds = async (query) =>
      linkedIds((await site.get(`/findings?${query}`)).text)
        .map((id) => findingById(rig.context.db, id).kind)
        .sort()
        .join(' ');
    const expected = {
      'q=&domain=&kind=': 'breach combolist stealer stealer stealer',
      'domain=example.com': 'breach stealer stealer stealer',
      'tag=client-b': 'combolist',
      'tag=client-b&domain=example.com': '',
      'tag=Client-B': 'combolist',
      'domain=Example[.]com&kind=BREACH': 'breach',
      'kind=breach': 'breach',
      'severity=urgent': 'breach stealer stealer stealer',
      'severity=medium&status=open&origin=new': 'combolist',
      'status=resolved': '',
      'origin=baseline': '',
      'q=+B.user%40example[.]org': 'combolist',
      'q=%25': '',
      'case=c-1': 'stealer stealer stealer',
      'account=a.user%40example.com': 'breach stealer stealer stealer',
    };
    for (const [query, found] of Object.entries(expected)) expect(await kinds(query), query).toBe(found);
  });

  it('names the cause of a filter that it cannot use', async () => {
    const { site } = await startSite();
    for (const [name, value, cause] of [
      ['kind', 'virus', 'The choices are stealer'],
      ['tag', 'client-c', 'The config names none'],
      ['domain', 'exmaple.com', 'is not a watched domain'],
      ['before', 'x', 'must be a whole number'],
      ['q', 'x'.repeat(201), 'is longer than 200'],
    ]) {
      const { status, text } = await site.get(`/findings?${name}=${value}`);
      expect(status).toBe(400);
      expect(textOf(text)).toMatch(new RegExp(`cannot be used ${name} .*${cause}`));
    }
  });

  it('pages through every finding once', async () => {
    const { rig, site } = await startSite();
    for (let machine = 0; machine < 20; machine += 1)
      rig.vendor.data.addInfection('example.com', { logins: 3 });
    await rig.sweep();
    const findings = newestFindings(rig.context.db, {}, 100);
    async function walk(path) {
      const { text } = await site.get(path);
      const older = nextPageOf(text);
      return [linkedIds(text), ...(older ? await walk(`/${older}`) : [])];
    }
    expect((await walk('/findings?kind=stealer')).map((page) => page.length)).toEqual([25, 25, 10]);
    expect((await walk('/findings?q=example')).flat()).toEqual(findings.map(({ id }) => id));
  });

  it('searches a long history without missing a finding where two slices meet', async () => {
    const rig = await startRig();
    const sightings = Array.from({ length: 2003 }, (_, index) => ({
      id: index.toString(16).padStart(16, '0'),
      kind: 'breach',
      domain: 'example.com',
      subject: index < 6 || index > 2000 ? `wanted${index}@example.com` : `user${index}@example.com`,
      occurredAt: null,
      details: { breach: 'Example Forum', password: 'none' },
    }));
    const arrival = { severity: 'low', reasons: [], firstSeenAt: 0, baseline: true, ignored: false };
    const { db } = rig.context;
    db.write(() => fileFindings(rig.context, sightings, () => arrival));
    const site = await serve(rig);
    await site.signIn();
    const found = linkedIds((await site.get('/findings?q=wanted')).text);
    expect(found.map((id) => Number.parseInt(id, 16))).toEqual([2002, 2001, 5, 4, 3, 2, 1, 0]);
  });

  it('claims no count of accounts for a large case, and keeps history apart from what is new', async () => {
    const rig = await startRig();
    rig.vendor.data.addHistory('example.com', { combolist: 120 });
    await rig.sweep();
    rig.clock.advance(5 * HOUR);
    rig.vendor.data.addCombolist('example.com', { username: 'b.user@example.com' });
    await rig.sweep();
    const site = await serve(rig);
    await site.signIn();
    const row = async (query) => textOf((await site.get(`/cases?view=all&${query}`)).text);
    expect(await row('')).toMatch(/just now .* 120 logins in combolists · example\.com open C-1/);
    expect(await row('origin=baseline')).toContain('120 combolist logins · history · ');
    expect(await row('origin=new')).toContain('Login in a combolist · b.user@example.com');
  });
});

describe('a finding', () => {
  it("shows its case, the person's other findings and next steps, and no password", async () => {
    const { site, all } = await withFindings();
    const [finding] = all('stealer');
    const { text } = await site.get(`/findings/${finding.id}`);
    expect([listedCases(text), linkedIds(text)]).toEqual([[`C-${finding.caseId}`], [all('breach')[0].id]]);
    expect(textOf(text)).toContain('Isolate the machine');
    expect(text).not.toContain(PLANTED_PASSWORD);
    expect((await site.get('/findings/0123456789abcdef')).status).toBe(404);
  });

  it('is found by the start of its id, unless that fits several', async () => {
    const { rig, site } = await startSite();
    plant(rig, { id: 'b81b1ec800000000' }, { id: 'b81b1ec900000000' });
    expect(textOf((await site.get('/findings/B81b1ec8')).text)).toContain('b81b1ec800000000');
    for (const id of ['b81b1ec', 'b81b1ec7', 'x'])
      expect((await site.get(`/findings/${id}`)).status, id).toBe(404);
  });

  it('is triaged alone or with its case, and keeps the history', async () => {
    const { site, all } = await withFindings();
    const path = `/findings/${all('stealer')[0].id}`;
    const statuses = () => [...all('stealer'), ...all('breach')].map(({ status }) => status).join(' ');
    expect(
      (await site.post(path, { finding: 'acknowledged', note: 'Called them' })).headers.get('location'),
    ).toBe(path);
    expect(statuses()).toBe('acknowledged open open open');
    await site.post(path, { finding: 'resolved', note: 'Reimaged' });
    expect(statuses()).toBe('resolved open open open');
    expect(textOf((await site.get(path)).text)).toContain(
      'History resolved by operator just now Reimaged acknowledged by operator just now Called them found',
    );
  });

  it('keeps the note and changes nothing when its case has grown unseen, or the form is wrong', async () => {
    const { rig, site, all } = await withFindings();
    const path = `/findings/${all('combolist')[0].id}`;
    const version = fieldIn((await site.get(path)).text, 'version');
    rig.vendor.data.addCombolist('example.org');
    await rig.sweep();

    const grown = await site.post(path, { finding: 'dismissed', version, note: 'Old news' });
    expect(grown.status).toBe(409);
    expect(grown.text).toContain('>Old news</textarea>');
    const long = await site.post(path, { finding: 'resolved', note: 'x'.repeat(1001) });
    expect([long.status, textOf(long.text)]).toEqual([400, expect.stringContaining('the limit is 1,000')]);
    expect((await site.post(path, { finding: 'closed' })).status).toBe(400);
    expect(all('combolist').map(({ status }) => status)).toEqual(['open', 'open']);
  });
});
