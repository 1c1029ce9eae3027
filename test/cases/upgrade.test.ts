import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/base/time.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { databasePath } from '../../src/db/database.ts';
import { SEVERITIES, STATUSES } from '../../src/findings/finding.ts';
import { findingBySeq } from '../../src/findings/search.ts';
import { allFindings } from '../findings/stored.ts';
import { putReleasedDatabase, RELEASED_CONFIG, releasedRows, startReleasedRig } from '../support/released.ts';
import { withCases } from './support.ts';

describe("the first release's findings", () => {
  test('each get a case that agrees with them, with every note, and no deadline', async () => {
    const rig = withCases(await startReleasedRig({ deadlines: { critical: '1m', high: '1m' } }));
    const cases = await rig.cases();
    const findings = allFindings(rig);
    expect(cases.reduce((sum, { count }) => sum + count, 0)).toBe(findings.length);
    for (const { id, status, history, severity, dueAt } of cases) {
      const own = findings.filter(({ caseId }) => `C-${caseId}` === id);
      expect(own.every(({ baseline }) => baseline === history)).toBe(true);
      expect(STATUSES.find((one) => own.some((finding) => finding.status === one))).toBe(status);
      expect(SEVERITIES.findLast((one) => own.some((finding) => finding.severity === one))).toBe(severity);
      expect(dueAt).toBeNull();
    }
    const notes = releasedRows("SELECT finding, note FROM triage WHERE note NOT LIKE '%Glued%'");
    expect(notes.length).toBeGreaterThan(2);
    for (const { finding, note } of notes)
      expect(
        eventsOfCase(rig.context.db, findingBySeq(rig.context.db, finding).caseId).map((event) => event.note),
      ).toContain(note);
  });

  test('give a channel with updates nothing to tell', async () => {
    const channels = { ...RELEASED_CONFIG.channels, news: { type: 'webhook', updates: true, health: false } };
    const rig = await startReleasedRig({ channels, deadlines: { critical: '1m' } });
    await rig.run(HOUR, 10 * MINUTE);
    expect(rig.notices('news', 'case').filter(({ event }) => event.type !== 'updated')).toEqual([]);
  });

  test('resolve an incident under its old key when their case is closed', async () => {
    const rig = await startReleasedRig();
    const [{ caseId, seq }] = allFindings(rig, { account: 'paged@example.com' });
    const [{ key }] = releasedRows(`SELECT group_key AS key FROM findings WHERE seq = ${seq}`);
    for (const verb of ['ack', 'resolve']) {
      await rig.cli(verb, `C-${caseId}`);
      await rig.sweep();
    }
    const events = rig.receiver.accepted().filter(({ json }) => json.dedup_key === key);
    expect(events.map(({ json }) => json.event_action)).toEqual(['acknowledge', 'resolve']);
  });

  test('are as they were after a migration that is killed, and migrate at the next start', async () => {
    const rig = await startReleasedRig();
    const { db } = rig.context;
    db.close();
    putReleasedDatabase(db.dataDir);
    const script = `
      import { openDatabase } from './dist/src/db/database.js';
      import { MIGRATIONS } from './dist/src/db/migrations.js';
      MIGRATIONS.at(-1).steps.push(() => process.kill(process.pid, 'SIGKILL'));
      openDatabase(process.argv[1]);
    `;
    const args = ['--input-type=module', '--eval', script, db.dataDir];
    expect(spawnSync(process.execPath, args, { cwd: join(import.meta.dirname, '../..') }).signal).toBe(
      'SIGKILL',
    );

    const query = 'SELECT * FROM findings ORDER BY seq';
    const connection = new Sqlite(databasePath(db.dataDir));
    expect([connection.pragma('user_version', { simple: true }), connection.prepare(query).all()]).toEqual([
      1,
      releasedRows(query),
    ]);
    connection.close();
    await rig.restart();
    expect(allFindings(rig).filter(({ caseId }) => caseId > 0)).toHaveLength(releasedRows(query).length);
  });
});
