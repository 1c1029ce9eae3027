import { describe, expect, test } from 'vitest';
import { findingId } from '../../src/findings/identity.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { allFindings, filesHolding } from '../findings/stored.ts';
import { SCHEMA_1, SCHEMA_10 } from '../support/released.ts';

const POST = 'Pass for archive: Sunshine7';
const sent = (rig) => rig.receiver.requests.map(({ body }) => body).join('\n');

test('a stored post is cleaned in every file and waiting message, and nothing alerts again', async () => {
  const rig = await SCHEMA_10.startRig({}, (connection) => {
    connection.exec(`
      UPDATE events SET note = 'It says: Contracts and payroll of Example Freight. ${POST}' WHERE case_id = 25;
      UPDATE messages SET last_error = 'Refused Contracts and payroll of Example Freight. ${POST}';
    `);
  });
  expect(filesHolding(rig, POST)).toEqual([]);
  const stored = allFindings(rig, { kinds: ['post', 'news'] });
  expect(stored.filter(({ kind }) => kind === 'post').map(({ details }) => details.excerpt)).toEqual(
    Array(2).fill('Contracts and payroll of Example Freight. Pass [removed]'),
  );

  await rig.cli('outbox', 'retry');
  await rig.sweep();
  expect(sent(rig)).toContain('Second archive of Example Freight');
  expect(sent(rig)).not.toContain(POST);
  expect(allFindings(rig, { kinds: ['post', 'news'] })).toHaveLength(stored.length);
  const atIntranet = allFindings(rig).filter(({ details }) => details.site === 'intranet');
  expect(atIntranet).toEqual([]);
});

describe.each([
  [1, SCHEMA_1],
  [10, SCHEMA_10],
])('from schema %i', (_, release) => {
  test("a machine's details lose a password and keep the rest", async () => {
    const machine = {
      hostname: 'DESKTOP-4F7K2Q1',
      ip: '2001:db8::7',
      antivirus: 'Windows Defender;ESET',
      malwarePath: 'C:\\Program Files (x86)\\a1b2c3\\new setup2.exe',
    };
    const quoting = Object.fromEntries(
      Object.entries(machine).map(([name, value]) => [name, `${value} Moon8light`]),
    );
    const rig = await release.startRig({}, (connection) => {
      connection
        .prepare(`UPDATE findings SET details = json_patch(details, ?) WHERE kind = 'stealer'`)
        .run(JSON.stringify(quoting));
    });
    expect(filesHolding(rig, 'Moon8light')).toEqual([]);
    const [{ details }] = allFindings(rig, { kinds: ['stealer'] });
    for (const [name, value] of Object.entries(machine)) expect(details[name]).toBe(`${value} [removed]`);
  });

  test("a URL's path and a login in a title lose their passwords", async () => {
    const rig = await release.startRig({}, (connection) => {
      connection.exec(`
        UPDATE findings SET details = json_set(details, '$.url', 'https://a.example/login/Moon8light')
        WHERE details ->> 'url' IS NOT NULL;
        UPDATE findings SET details = json_set(details, '$.url', 'https://a.example/login') WHERE kind = 'combolist' AND seq % 2;
        UPDATE findings SET subject = 'jdoe / moonlight' WHERE kind = 'post';
        UPDATE messages SET last_error = 'Refused https[:]//a[.]example/login/Moon8light',
          notice = replace(notice, '"url":"https://', '"url":"https://a.example/Moon8light/');
      `);
    });
    expect([filesHolding(rig, 'Moon8light'), filesHolding(rig, 'moonlight')]).toEqual([[], []]);
    const urls = allFindings(rig).flatMap(({ details }) => details.url ?? []);
    expect(new Set(urls)).toEqual(new Set(['https://a.example', 'https://a.example/login']));
  });

  test('a mention whose title now reads as the victim does not alert again', async () => {
    const titles = [
      ['Sample Works | example.com', 'Sample Works | example.com'],
      ['Password dump | example.com', 'Password dump | example.com'],
      ['sales@seller.example / shop | example.com', 'sales@seller.example [removed]'],
    ];
    const uuid = (index) => `22222222-0000-4000-8000-00000000000${index}`;
    const rig = await release.startRig({}, (connection) => {
      const seqs = connection
        .prepare(`SELECT seq FROM findings WHERE kind IN ('post', 'news')`)
        .pluck()
        .all();
      titles.forEach(([, subject], index) => {
        const id = findingId('post', 'example.com', [uuid(index)]);
        connection
          .prepare(`UPDATE findings SET id = ?, kind = 'post', subject = ?, details = ? WHERE seq = ?`)
          .run(id, subject, '{"match":"text","term":"example.com"}', seqs[index]);
        connection.prepare('UPDATE seen SET finding = NULL WHERE finding = ?').run(seqs[index]);
        connection.prepare('INSERT INTO seen (id, finding) VALUES (?, ?)').run(id, seqs[index]);
      });
    });
    const afterSeq = lastFindingSeq(rig.context.db);
    const nobody = { victim_domain: null, victim_site: null, victim_organization: null };
    for (const [index, [title]] of titles.entries())
      rig.vendor.data.addPost({ ...nobody, uuid: uuid(index), title });
    rig.vendor.data.addPost({ ...nobody, title: 'New Works | example.com' });
    await rig.sweep();
    expect(allFindings(rig, { kinds: ['post'], afterSeq }).map(({ subject }) => subject)).toEqual([
      'New Works | example.com',
    ]);
  });
});
