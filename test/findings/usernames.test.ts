import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { eventsOfCase } from '../../src/cases/history.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { AUTO, startDirectoryRig } from '../directories/support.ts';
import { SCHEMA_10 } from '../support/released.ts';
import { allFindings, filesHolding, PAGER, watchingRig } from './stored.ts';

const VPN = { url: 'https://vpn.example.com/login', log_id: 7, log_date: '2026-01-05' };
const STAFF_HOST = {
  domains: [],
  organisations: { acme: { domains: ['example.com'], staffHosts: ['vpn.example.com'] } },
};

const sent = (rig) => rig.receiver.requests.map(({ body }) => body).join('\n');
const untagged = (findings) => findings.map(({ subject }) => subject.replace(/ [\da-f]{12}\]/, ']')).sort();

async function alertsOf(rig, ...usernames) {
  const before = rig.alerted().length;
  for (const username of usernames) rig.vendor.data.addConsumer('example.com', { ...VPN, username });
  await rig.sweep();
  return rig.alerted().slice(before);
}

describe('a guess', () => {
  test('alerts at its domain, and nobody is signed out for it', async () => {
    const rig = await startDirectoryRig('entra', { contain: AUTO });
    for (const login of ['lee@example.com', 'ann@example.com']) rig.directory.addUser({ login });
    rig.infect('ann,lee@example.com', "'ann@example.com'");
    await rig.sweep();

    expect(rig.alerted()).toContainEqual(
      expect.objectContaining({
        domain: 'example.com',
        subject: expect.stringMatching(/^\[masked \w+\] lee@/),
      }),
    );
    expect(rig.changed()).toEqual(['ann@example.com']);
    expect(rig.outcomes().join()).toContain('refused: part of the name is masked');
  });

  test('is lowered by neither the directory nor the people file, which may still raise it', async () => {
    const rig = await startDirectoryRig('entra');
    const people = 'email,status,privileged\nlee@example.com,left,no\nboss@example.com,active,yes';
    writeFileSync(join(rig.folder, 'people.csv'), people);
    await rig.restart({ peopleFile: 'people.csv' });
    const names = ['lee', 'ann,lee', 'l***', 'ann,nobody', "'a.user", 'ann,boss'];
    const url = 'https://login.microsoftonline.com/';
    for (const name of names)
      rig.vendor.data.addCombolist('example.com', { url, username: `${name}@example.com` });
    await rig.sweep();

    expect(Object.fromEntries(allFindings(rig).map((one) => [untagged([one]), one.severity]))).toEqual({
      'lee@example.com': 'low',
      '[masked] lee@example.com': 'high',
      'l***@example.com': 'high',
      '[masked] nobody@example.com': 'high',
      'a.user@example.com': 'high',
      '[masked] boss@example.com': 'critical',
    });
  });

  test('is a finding of its own, beside the name that is left of it and beside other guesses', async () => {
    const rig = await watchingRig(STAFF_HOST);
    await alertsOf(rig, 'Student', 'Lee');
    const later = await alertsOf(rig, 'Student 100001', 'Student 100002', 'Lee,Ann', 'Lee,Bob');
    expect(untagged(later)).toEqual(['Lee,Ann', 'Lee,Bob', 'Student [masked]', 'Student [masked]']);
  });

  test('has an id that only its own database can make, and keeps it', async () => {
    const [one, other] = [await watchingRig(STAFF_HOST), await watchingRig(STAFF_HOST)];
    // Rigs begin with copies of one database.
    other.context.db.close();
    rmSync(other.context.db.dataDir, { recursive: true });
    await other.restart();
    await other.sweep();
    const [[here], [there]] = [await alertsOf(one, 'Winter2026!x'), await alertsOf(other, 'Winter2026!x')];
    expect(here.id).not.toBe(there.id);
    expect(here.subject).not.toBe(there.subject);

    await one.restart();
    expect(await alertsOf(one, 'Winter2026!x')).toEqual([]);
  });

  test.each([
    ['lee@example.com', 'Sunshine7:lee@example.com'],
    ['kowalski', 'kowalski:Sunshine7'],
  ])('is erased with %s, whom it names', async (person, written) => {
    const rig = await watchingRig(STAFF_HOST);
    await alertsOf(rig, written, 'Student 100001');
    expect((await rig.cli('purge', '--subject', person, '--yes')).status).toBe(0);
    expect(untagged(allFindings(rig))).toEqual(['Student [masked]']);
    expect(filesHolding(rig, person)).toEqual([]);
  });
});

test('a password that is planted in a username reaches no file or message, and every row alerts', async () => {
  const password = fc
    .tuple(
      fc.constantFrom('Zqzqzq', 'Zqzqwinter'),
      fc.integer({ min: 10, max: 2030 }),
      fc.constantFrom('', '!', '!x', '#1', '@x'),
    )
    .map((parts) => parts.join(''));
  const layout = fc.constantFrom(
    '%',
    'jdoe%',
    'jdoe:%',
    '%:jdoe',
    'jdoe %',
    '% jdoe',
    'jdoe,%',
    'jdoe/%',
    "'%'",
    '%;j@example.com',
  );
  const line = fc.tuple(layout, password).map(([around, secret]) => around.replace('%', secret));
  const lines = [...new Set(fc.sample(line, { seed: 1, numRuns: 60 }))];

  const channels = { hook: { type: 'webhook' }, chat: { type: 'slack' }, pager: PAGER };
  const rig = await watchingRig({ ...STAFF_HOST, channels });
  const { data } = rig.vendor;
  const extraCredentials = lines.map((username) => ({ url: VPN.url, username }));
  data.addInfection('example.com', {
    logins: 1,
    os_username: 'Zqzqzq2026!',
    extraCredentials,
  });
  await rig.sweep();
  for (const [index, username] of lines.entries()) {
    data.addConsumerCombolist('example.com', { url: VPN.url, username });
    data.addBreachAccount('example.com', {
      email: `${username}:user${index}@example.com`,
      database_name: 'Forum',
    });
  }
  await rig.sweep();

  for (const kind of ['combolist', 'breach'])
    expect(rig.alerted().filter((finding) => finding.kind === kind)).toHaveLength(lines.length);
  expect(sent(rig)).toContain('jdoe [masked');
  expect(filesHolding(rig, 'zqzq')).toEqual([]);
  expect(sent(rig) + rig.log()).not.toMatch(/zqzq/i);
});

describe('the usernames that the release with schema 10 stored', () => {
  test('hold no password in any file or in a message that was waiting, and no decoration', async () => {
    const rig = await SCHEMA_10.startRig({}, (connection) => {
      connection.exec(`UPDATE events SET note = 'Asked who types Winter2026!x.' WHERE seq = 1`);
    });
    for (const password of ['Winter2026', 'Sunshine7']) expect(filesHolding(rig, password)).toEqual([]);
    expect(eventsOfCase(rig.context.db, 1)[0].note).toMatch(/^Asked who types \[masked \w+\]\.$/);
    expect(allFindings(rig, { account: 'ann@example.com' }).map(({ subject }) => subject)).toContain(
      'ann@example.com',
    );

    await rig.cli('outbox', 'retry');
    await rig.sweep();
    expect(sent(rig)).toContain('[masked ');
    expect(sent(rig)).not.toMatch(/Winter2026|Sunshine7/i);
  });

  test.each([
    ['stored', ''],
    [
      'pruned or erased',
      `DELETE FROM findings WHERE kind IN ('stealer', 'combolist') AND subject NOT LIKE 'dump%'`,
    ],
  ])('do not alert again when %s, and colleagues who were merged alert once', async (_, removal) => {
    const rig = await SCHEMA_10.startRig({ api: { probe: false } }, (connection) => connection.exec(removal));
    const afterSeq = lastFindingSeq(rig.context.db);
    for (let reads = 0; reads < 3; reads++) {
      await rig.sweep();
      await rig.restart();
    }
    expect(untagged(allFindings(rig, { afterSeq }))).toEqual([
      'Student [masked]',
      'Student [masked]',
      ...[1, 2, 3].map((n) => `dump${n}@example.org`),
    ]);
  });
});
