import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DAY, isoSeconds, utcDay } from '../../src/base/time.ts';
import { openRig, type Rig, startRig } from '../support/rig.ts';

const DOMAIN = { name: 'example.com', keywords: ['Example Group'], loginHosts: ['sso.example.net'] };

describe('severity', () => {
  let rig: Rig;
  beforeAll(async () => {
    const domains = [DOMAIN, 'eu.example.org', 'examp1e.example'];
    rig = await openRig({ domains, sources: { news: true } }, { quota: { daily: 5000, feed: 1000 } });
    await rig.sweep();
  });
  afterAll(() => rig.close());

  const day = (daysAgo) => (daysAgo === null ? null : utcDay(rig.clock.now() - daysAgo * DAY));
  const stealer = (url, age) => (data) => data.addStealer('example.com', { url, log_date: day(age) });
  const combolist = (url, age) => (data) =>
    data.addCombolist('example.com', { url, username: 'a.user@example.com', log_date: day(age) });
  const breach = (fields, age) => (data) =>
    data.addBreachAccount('example.com', { ...fields, breach_date: day(age) });
  const lookalike = (address, age) => (data) =>
    data.addLookalike('example.com', {
      detected_domain_ip: address,
      creation_date_iso: isoSeconds(rig.clock.now() - age * DAY),
    });
  const post = (fields) => (data) => data.addPost(fields);
  const HASH = { hashed_password: 'hash' };

  test.each([
    ['critical', 'an old infection with a login on the domain', stealer('https://vpn.example.com/', 400)],
    ['critical', 'one at a login host', stealer('https://sso.example.net/', 400)],
    ['critical', 'one at an identity provider', stealer('https://example.okta.com/', 400)],
    ['critical', 'a private login stolen 29 days ago', stealer('https://shop.example/', 29)],
    ['high', 'a private login stolen 31 days ago', stealer('https://shop.example/', 31)],
    ['high', 'a login at a host that only ends like the domain', stealer('https://notexample.com/', 400)],
    [
      'high',
      'an Android package that is named like a host of ours',
      stealer('android://x@app.example.com/', 400),
    ],
    ['high', 'the first combolist sighting of a company login', combolist('https://mail.example.com/', 10)],
    ['medium', 'the first sighting of a private one', combolist('https://shop.example/', 10)],
    ['low', 'the same username and site on another day', combolist('https://mail.example.com/other', 5)],
    ['high', 'plaintext in a breach within a year', breach({}, 360)],
    ['high', 'plaintext in an undated breach', breach({}, null)],
    ['medium', 'plaintext in an older breach', breach({}, 370)],
    ['medium', 'a hash in a breach within three years', breach(HASH, 1090)],
    ['medium', 'a hash in an undated breach', breach(HASH, null)],
    ['low', 'a hash in an older breach', breach(HASH, 1100)],
    ['low', 'a breach with no password', breach({ password: null }, 1)],
    ['high', 'a new lookalike with an address', lookalike('192.0.2.1', 29)],
    ['medium', 'an old one with an address', lookalike('192.0.2.1', 31)],
    ['medium', 'a new one with none', lookalike(null, 29)],
    ['low', 'an old one with none', lookalike(null, 31)],
    ['critical', 'a post whose victim is the domain', post({ victim_domain: 'Example.com' })],
    [
      'critical',
      "one whose victim's site is under it",
      post({ victim_domain: null, victim_site: 'www.example.com/about' }),
    ],
    ['high', "one with a keyword in the victim's name", post({ victim_organization: 'EXAMPLE  GROUP Ltd' })],
    [
      'medium',
      'one that mentions the domain, defanged',
      post({ description: 'Dump of mail.example[.]com.' }),
    ],
    ['medium', 'one that mentions a keyword', post({ title: 'Supplier of Example Group hit' })],
    ['medium', 'news with a mention in the title', (data) => data.addNews({ title: 'example.com leaks' })],
    [
      'low',
      'news with one in the summary',
      (data) => data.addNews({ summary: 'Among them is Example Group.' }),
    ],
  ])('is %s for %s', async (severity, _what, plant) => {
    expect(await found(plant)).toMatchObject([
      { severity, reasons: expect.arrayContaining([expect.any(String)]) },
    ]);
  });

  test.each([
    ['a victim that only ends like the domain', post({ victim_domain: 'notexample.com' })],
    [
      'longer names in the text',
      post({ description: 'my-example.com, example.com.br, example.company, Example Groups' }),
    ],
    [
      'a lookalike that is itself watched',
      (data) => data.addLookalike('example.com', { detected_domain: 'examp1e.example' }),
    ],
    ['a lookalike of a domain that is not watched', (data) => data.addLookalike('example.net')],
    [
      "a breached account of a watched subdomain's neighbour",
      (data) => data.addBreachAccount('example.org', { email: 'a.user@us.example.org' }),
    ],
  ])('does not come up for %s, which is no finding', async (_what, plant) => {
    expect(await found(plant)).toEqual([]);
  });

  test('of a post comes with an excerpt that holds no quoted password', async () => {
    const [{ details }] = await found(
      post({ description: 'Sample: a.user@example.com:hunter2! and password = Tr0ub4dor' }),
    );
    expect(details.excerpt).toBe('Sample: a.user@example.com [removed]');
  });

  async function found(plant) {
    const before = rig.alerted().length;
    plant(rig.vendor.data);
    await rig.sweep();
    return rig.alerted().slice(before);
  }
});

describe('the people file', () => {
  const PEOPLE = `email,status,privileged,password changed
admin@example.com,active,yes,
leaver@example.com,left,yes,
changed@example.com,active,no,2026-06-15
`;

  async function startWithPeople() {
    const rig = await startRig();
    const file = join(rig.folder, 'people.csv');
    writeFileSync(file, PEOPLE);
    await rig.restart({ peopleFile: 'people.csv' });
    await rig.sweep();
    return { rig, file };
  }

  test.each([
    ['addCombolist', 'Admin@example.com', '2026-01-01', 'high', 'Raised: a privileged account'],
    ['addStealer', 'admin@example.com', '2026-01-01', 'critical', 'Raised: a privileged account'],
    ['addCombolist', 'leaver@example.com', '2026-01-01', 'low', 'Lowered: the person has left'],
    [
      'addCombolist',
      'changed@example.com',
      '2026-06-14',
      'low',
      'Lowered: the password was changed later, on 2026-06-15',
    ],
    [
      'addCombolist',
      'changed@example.com',
      '2026-06-15',
      'medium',
      'First sighting of this username and site',
    ],
    ['addStealer', 'changed@example.com', '2026-07-01', 'high', 'Stolen from an infected machine'],
  ])('makes %s for %s, dated %s, %s', async (add, username, log_date, severity, lastReason) => {
    const { rig } = await startWithPeople();
    rig.vendor.data[add]('example.com', { username, log_date });
    await rig.sweep();
    expect(rig.alerted().map((finding) => [finding.severity, finding.reasons.at(-1)])).toEqual([
      [severity, lastReason],
    ]);
  });

  test('is a health problem while it is broken, and its last good version still ranks findings', async () => {
    const { rig, file } = await startWithPeople();
    writeFileSync(file, 'name,status\nLeaver,active\n');
    rig.vendor.data.addBreachAccount('example.com', { email: 'leaver@example.com' });
    await rig.sweep();
    writeFileSync(file, 'email,status\nleaver@example.com,active\n');
    rig.vendor.data.addBreachAccount('example.com', { email: 'leaver@example.com' });
    await rig.sweep();

    expect(rig.alerted().map(({ severity }) => severity)).toEqual(['low', 'high']);
    expect(rig.notices('hook', 'health').map(({ state, problem }) => `${problem.key} ${state}`)).toEqual([
      'people-file started',
      'people-file ended',
    ]);
  });
});
