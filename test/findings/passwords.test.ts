import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { findingById } from '../../src/findings/search.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { GLUED_PASSWORD as PW, releasedRows, startReleasedRig } from '../support/released.ts';
import { onlySources } from '../support/rig.ts';
import { allFindings, filesHolding, PAGER, watchingRig } from './stored.ts';

const sent = (rig) => rig.receiver.requests.map(({ body }) => body).join('\n');

describe('a password inside another field', () => {
  test('reaches no file, log or message, and its row alerts once', async () => {
    const rig = await watchingRig({
      sources: onlySources('stealer', 'combolist', 'breaches', 'feed'),
      channels: { hook: { type: 'webhook' }, chat: { type: 'slack' }, pager: PAGER },
    });
    const { data } = rig.vendor;
    const row = { url: 'https://vpn.example.com/', log_id: 7 };
    for (const tail of ['', ` ${PW}`, `,${PW}2`, `${PW}3`]) {
      data.addStealer('example.com', { ...row, username: `a.user@example.com${tail}` });
      data.addCombolist('example.com', { ...row, username: `b.user@example.com${tail}` });
      data.addBreachAccount('example.com', { email: `c.user@example.com${tail}`, database_name: 'Forum' });
    }
    // The only mention comes after the place where the text is cut.
    data.addPost({ title: 'Logins', description: `seller@other.example:${PW} and all of example.com` });
    await rig.sweep();
    await rig.sweep();

    expect(
      rig
        .alerted()
        .map(({ subject }) => subject)
        .sort(),
    ).toEqual(['Logins', ...['a', 'b', 'c'].map((name) => `${name}.user@example.com`)]);
    expect(filesHolding(rig, PW)).toEqual([]);
    expect(sent(rig) + rig.log()).not.toContain(PW);
  });
});

describe('a password that the first release stored', () => {
  test('is in no file after the upgrade, and in no message that was waiting', async () => {
    const rig = await startReleasedRig({}, (connection) => {
      connection.exec(`
        UPDATE messages SET last_error = 'Cannot index bare:${PW}5' WHERE state = 'parked';
        CREATE TABLE freed AS SELECT * FROM messages;
        DROP TABLE freed;
      `);
    });
    expect(readdirSync(rig.context.db.dataDir)).toContain('leakbell.db.schema-1.bak');
    expect(filesHolding(rig, PW)).toEqual([]);

    const glued = releasedRows(`SELECT id FROM findings WHERE subject LIKE '%${PW}%' ORDER BY subject`);
    expect(glued.map(({ id }) => findingById(rig.context.db, id).subject)).toEqual([
      'Access to example.com, DB_PASSWORD= [removed]',
      'bare',
      ...'history line joined member4 twice twice twin unnumbered'
        .split(' ')
        .map((name) => `${name}@example.com`),
    ]);
    expect(allFindings(rig, { account: 'joined@example.com' })).toHaveLength(1);

    await rig.cli('outbox', 'retry');
    await rig.sweep();
    expect(sent(rig)).toContain('joined@example.com');
    expect(sent(rig)).not.toContain(PW);
  });

  test('leaves a copy to go back to, with every finding and id', async () => {
    const rig = await startReleasedRig();
    const path = join(rig.folder, 'restored.db');
    copyFileSync(join(rig.context.db.dataDir, 'leakbell.db.schema-1.bak'), path);
    const copy = new Sqlite(path);
    expect(copy.pragma('user_version', { simple: true })).toBe(1);
    for (const query of [
      'SELECT sql FROM sqlite_schema ORDER BY name',
      'SELECT id, status FROM findings',
      'SELECT id, state FROM messages',
    ])
      expect(copy.prepare(query).all()).toEqual(releasedRows(query));
    copy.close();
  });

  test.each([
    ['stored, and comes with another password too', false],
    ['pruned', true],
  ])('repeats no alert when its finding is %s', async (_, isPruned) => {
    const rig = await startReleasedRig({ api: { probe: false } }, (connection) => {
      if (isPruned) connection.exec(`DELETE FROM findings WHERE subject LIKE '%${PW}%'`);
    });
    const { data } = rig.vendor;
    if (!isPruned) {
      const url = 'https://vpn.example.com/login';
      data.addStealer('example.com', { username: 'line@example.com other', log_id: 701, url });
      data.addStealer('example.com', { username: 'unnumbered@example.com', log_id: 0, url });
      data.addCombolist('example.com', { username: 'twice@example.com|other', url: 'shop.provider.example' });
      data.addBreachAccount('example.com', { email: 'member4@example.com', database_name: 'Example Travel' });
    }
    const afterSeq = lastFindingSeq(rig.context.db);
    // The first ends the reads that were half done, and the second reads everything.
    await rig.sweep();
    await rig.sweep();

    expect(
      allFindings(rig, { afterSeq })
        .map(({ subject }) => subject)
        .sort(),
    ).toEqual([1, 2, 3].map((n) => `dump${n}@example.com`));
  });
});
