import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { eventsOfCase } from '../../src/cases/history.ts';
import { databasePath } from '../../src/db/database.ts';
import { MIGRATIONS } from '../../src/db/migrations.ts';
import { hasSeen } from '../../src/findings/seen-set.ts';
import { SCHEMA_10 } from '../support/released.ts';

const only = (keys: string[]) => (rows) =>
  rows.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]])));
const ofCases = only(['id', 'kind', 'status', 'owner', 'organisation', 'openedAt', 'dueAt', 'count']);
const ofFindings = only(['id', 'kind', 'domain', 'case', 'status', 'firstSeenAt']);

describe('the database of the release with schema 10', () => {
  test('opens whole', async () => {
    const rig = await SCHEMA_10.startRig();
    const { db } = rig.context;
    const printed = async (command) => JSON.parse((await rig.cli(command, '--json')).stdout);

    expect(ofCases(await printed('cases'))).toEqual(ofCases(SCHEMA_10.printed('cases')));
    expect(ofFindings(await printed('findings'))).toEqual(ofFindings(SCHEMA_10.printed('findings')));
    for (const { caseId, ...event } of SCHEMA_10.rows(
      'SELECT case_id AS caseId, seq, at, actor, type FROM events',
    ))
      expect(eventsOfCase(db, caseId)).toContainEqual(expect.objectContaining(event));
    for (const { id } of SCHEMA_10.rows('SELECT id FROM seen')) expect(hasSeen(db, id)).toBe(true);

    const connection = new Sqlite(databasePath(db.dataDir), { readonly: true });
    expect(connection.pragma('integrity_check', { simple: true })).toBe('ok');
    expect(connection.pragma('user_version', { simple: true })).toBe(MIGRATIONS.at(-1).to);
    connection.close();
  });

  test('finishes what was waiting: its messages, its actions and its half-done read', async () => {
    const rig = await SCHEMA_10.startRig();
    const waiting = SCHEMA_10.rows("SELECT id FROM messages WHERE state = 'pending' AND channel = 'hook'");
    await rig.sweep();

    const sent = rig.attempts.filter(({ outcome }) => outcome.result === 'delivered').map(({ id }) => id);
    expect(sent).toEqual(expect.arrayContaining(waiting.map(({ id }) => id)));
    expect(rig.directory.changes.map(({ login }) => login).sort()).toEqual([
      'waiting1@example.com',
      'waiting2@example.com',
    ]);
    const dumped = rig.alerted().filter(({ subject }) => subject.startsWith('dump'));
    expect(dumped.map(({ subject }) => subject).sort()).toEqual(
      [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `dump${n}@example.org`),
    );
  });
});
