import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { findAccounts } from '../../src/accounts/queries.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { databasePath } from '../../src/db/database.ts';
import { MIGRATIONS } from '../../src/db/migrations.ts';
import { hasSeen } from '../../src/findings/seen-set.ts';
import { operator } from '../../src/targets/actor.ts';
import { SCHEMA_10 } from '../support/released.ts';

const only = (keys: string[]) => (rows) =>
  rows.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]])));
const ofCases = only(['id', 'kind', 'status', 'owner', 'organisation', 'openedAt', 'dueAt', 'count']);
const ofFindings = only(['id', 'kind', 'domain', 'case', 'status', 'firstSeenAt']);
const stateOf = (rig, name) => findAccounts(rig.context, operator(), name)[0]?.state;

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

  test("acts on nobody in a case that came from the vendor's sandbox", async () => {
    const rig = await SCHEMA_10.startRig({}, (connection) =>
      connection.exec(
        `UPDATE findings SET reasons = '["MADE-UP DATA from the vendor''s sandbox"]' WHERE case_id = 22`,
      ),
    );
    expect((await rig.cli('contain', 'C-22', '--yes')).stderr).toContain('made-up data');
    expect((await rig.cli('contain', 'C-26', '--yes')).stderr).not.toContain('made-up data');
  });

  test("takes no stored date for a change of password, since it may be the account's creation", async () => {
    const rig = await SCHEMA_10.startRig({}, (connection) =>
      connection.exec(`
        UPDATE findings SET occurred_at = 0, details = json_set(details, '$.directory.passwordChangedAt', '2026-11-01T00:00:00Z')
        WHERE account = 'paged@example.com'
      `),
    );
    await rig.app.monitor.checkAccounts();
    expect(stateOf(rig, 'paged@example.com')).toBe('exposed');
  });

  test('keeps a login exposed of which pruning has left only a repeat', async () => {
    const rig = await SCHEMA_10.startRig({}, (connection) =>
      connection.exec("DELETE FROM findings WHERE account = 'student' AND case_id = 19"),
    );
    expect(stateOf(rig, 'student')).toBe('exposed');
  });

  test('resolves each open incident under the key that the pager knows', async () => {
    const rig = await SCHEMA_10.startRig();
    const open = SCHEMA_10.rows(
      'SELECT incident, case_id AS caseId FROM incident_cases JOIN incidents ON key = incident WHERE delivered',
    );
    expect(open.length).toBeGreaterThan(3);
    for (const { caseId } of open) await rig.cli('resolve', `C-${caseId}`);
    await rig.sweep();
    const resolved = rig.receiver.accepted().filter(({ json }) => json.event_action === 'resolve');
    expect(resolved.map(({ json }) => json.dedup_key)).toEqual(
      expect.arrayContaining(open.map(({ incident }) => incident)),
    );
  });

  test('keeps every note that holds no password', async () => {
    const rig = await SCHEMA_10.startRig();
    const notes = SCHEMA_10.rows(`
      SELECT case_id AS caseId, seq, note FROM events WHERE note NOT LIKE '%Sunshine%' AND note NOT LIKE '%Winter%'
    `);
    expect(notes.length).toBeGreaterThan(5);
    for (const { caseId, ...event } of notes)
      expect(eventsOfCase(rig.context.db, caseId)).toContainEqual(expect.objectContaining(event));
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
