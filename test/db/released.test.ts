import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { triageHistory } from '../../src/cases/marks.ts';
import { databasePath } from '../../src/db/database.ts';
import { MIGRATIONS } from '../../src/db/migrations.ts';
import { STATUSES } from '../../src/findings/finding.ts';
import { KINDS } from '../../src/findings/kinds/kinds.ts';
import { findingById } from '../../src/findings/search.ts';
import { hasLogin, hasSeen, lastFindingSeq } from '../../src/findings/seen-set.ts';
import { listAt } from '../../src/polling/watched.ts';
import { domainTarget } from '../../src/targets/target.ts';
import { cursorAt } from '../../src/vendor/client/cursor.ts';
import {
  FROZEN_AT,
  GLUED_PASSWORD,
  RELEASED_CONFIG,
  releasedRows,
  startReleasedRig,
} from '../support/released.ts';

const FINDINGS = `SELECT id, kind, domain, status, first_seen_at AS firstSeenAt, subject, details
  FROM findings ORDER BY seq`;

describe("the first release's database", () => {
  test('opens whole', async () => {
    const { db } = (await startReleasedRig()).context;
    const findings = releasedRows(FINDINGS);
    expect(new Set(findings.map(({ kind }) => kind))).toEqual(new Set(KINDS));
    expect(new Set(findings.map(({ status }) => status))).toEqual(new Set(STATUSES));

    for (const { subject, details, ...identity } of findings) {
      const stored = findingById(db, identity.id);
      expect(stored).toMatchObject(identity);
      if (!`${subject}${details}`.includes(GLUED_PASSWORD))
        expect(stored).toMatchObject({ subject, details: JSON.parse(details) });
    }
    for (const { id } of releasedRows('SELECT id FROM seen')) expect(hasSeen(db, id)).toBe(true);
    for (const { finding, note, ...entry } of releasedRows('SELECT * FROM triage')) {
      const kept = note?.includes(GLUED_PASSWORD) ? entry : { ...entry, note };
      expect(triageHistory(db, finding)).toMatchObject([kept]);
    }

    const connection = new Sqlite(databasePath(db.dataDir), { readonly: true });
    expect(connection.pragma('integrity_check', { simple: true })).toBe('ok');
    expect(connection.pragma('user_version', { simple: true })).toBe(MIGRATIONS.at(-1).to);
    connection.close();
  });

  test('sends each waiting message once, under its id, and a parked one when asked to', async () => {
    const rig = await startReleasedRig();
    const ids = (state) =>
      releasedRows(`SELECT id FROM messages WHERE state = '${state}'`).map(({ id }) => id);
    const sent = (among) =>
      rig.attempts.filter(({ id, outcome }) => among.includes(id) && outcome.result === 'delivered');
    const [pending, parked] = [ids('pending'), ids('parked')];
    expect(Math.min(pending.length, parked.length)).toBeGreaterThan(5);

    await rig.sweep();
    expect(
      sent(pending)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(pending.sort());
    expect(sent([...parked, ...ids('delivered')])).toEqual([]);

    expect((await rig.cli('outbox', 'retry')).status).toBe(0);
    await rig.sweep();
    expect(
      sent(parked)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(parked.sort());
  });

  test('resolves its open incident under the key that the pager knows', async () => {
    const rig = await startReleasedRig();
    const [{ id, key }] = releasedRows(`
      SELECT id, group_key AS key FROM findings JOIN incidents USING (group_key) WHERE subject = 'paged@example.com'
    `);
    await rig.cli('resolve', `C-${findingById(rig.context.db, id).caseId}`);
    await rig.sweep();
    const events = rig.receiver.accepted().filter(({ json }) => json.dedup_key === key);
    expect(events.map(({ json }) => json.event_action)).toEqual(['resolve']);
  });

  test('ends its half-done reads, and alerts on nothing but what had not been sent', async () => {
    const rig = await startReleasedRig();
    const waiting = releasedRows(`
      SELECT value ->> 'id' AS id FROM messages, json_each(notice, '$.findings') WHERE state = 'pending'
      UNION SELECT id FROM items JOIN findings ON seq = finding WHERE channel = 'hook'
    `).map(({ id }) => id);
    const lastSeq = lastFindingSeq(rig.context.db);
    await rig.run(2 * DAY, 2 * HOUR);

    const alerted = rig.alerted();
    const fresh = alerted.filter(({ id }) => !waiting.includes(id));
    expect(fresh.map(({ subject }) => subject).sort()).toEqual([1, 2, 3].map((n) => `dump${n}@example.com`));
    expect(alerted).toHaveLength(waiting.length + 3);
    expect(lastFindingSeq(rig.context.db)).toBe(lastSeq + 3);
    const stealer = listAt(rig.context, {
      source: 'stealer',
      target: domainTarget('example.com'),
    });
    const [{ readAt }] = releasedRows(`
      SELECT progress ->> 'fullReadAt' AS readAt FROM streams WHERE source = 'stealer' AND domain = 'example.com'
    `);
    expect(stealer.readAt).toBeGreaterThan(readAt);
  });
});

describe("the first release's polling", () => {
  const alertedAt = (rig, name) =>
    rig
      .alerted()
      .filter(({ domain }) => domain === name)
      .map(({ subject }) => subject);

  test('goes on without reading any list again', async () => {
    const rig = await startReleasedRig();
    const reads = [];
    rig.app.monitor.onPoll((source, _outcome, reason) => reason.startsWith('baseline') && reads.push(source));
    const row = rig.vendor.data.addStealer('example.org', { log_date: '2020-02-02' });
    await rig.run(10 * MINUTE);
    expect(alertedAt(rig, 'example.org')).toContain(row.username);
    expect(reads).toEqual([]);
  });

  test('resumes a baseline at the page that it had reached', async () => {
    const rig = await startReleasedRig({}, (connection) => {
      const read = { stage: 'pages', cursor: cursorAt(2, 5), startedAt: FROZEN_AT, requests: 1 };
      connection.exec(`
        UPDATE streams SET checked_at = NULL, waiting_since = ${FROZEN_AT},
          progress = json_set(progress, '$.fullReadAt', NULL, '$.known', 0, '$.read', json('${JSON.stringify(read)}'))
        WHERE source = 'breaches' AND domain = 'example.com';
        UPDATE baselines SET ended_at = NULL, summarised = 0 WHERE source = 'breaches' AND domain = 'example.com';
      `);
    });
    const pages = [];
    rig.vendor.onRequest(({ path, body }) => {
      if (path.includes('third_party') && body.query === 'example.com') pages.push(body.page);
    });
    await rig.run(HOUR);
    expect(pages[0]).toBe(2);
    expect(rig.notices('hook', 'baseline').at(-1).counts).toHaveProperty('breach');
  });

  test('gives a watched subdomain the baseline that it could not have', async () => {
    const name = 'eu.example.org';
    const rig = await startReleasedRig({ domains: [...RELEASED_CONFIG.domains, name] }, (connection) =>
      connection.exec(`
        INSERT INTO streams (source, domain, lane, interval_ms, checked_at, paused_until, progress)
        SELECT source, '${name}', lane, interval_ms, checked_at, 0, json_set(progress, '$.known', 0, '$.total', 0)
        FROM streams WHERE source = 'stealer' AND domain = 'example.org';
        INSERT INTO baselines SELECT source, '${name}', started_at, ended_at, 1 FROM baselines WHERE domain = 'example.org';
      `),
    );
    rig.vendor.data.addStealer('example.org', {
      username: `old@${name}`,
      log_date: '2020-02-02',
      indexedAt: 0,
    });
    rig.vendor.data.addStealer('example.org', { username: `new@${name}` });
    await rig.run(HOUR);
    expect(alertedAt(rig, name)).toEqual([`new@${name}`]);
    expect(rig.notices('hook', 'baseline').at(-1)).toMatchObject({ domains: [name], counts: { stealer: 1 } });
  });

  test('gives a new baseline to a domain whose polls stopped months before the others’', async () => {
    const rig = await startReleasedRig({}, (connection) =>
      connection.exec(
        `UPDATE streams SET checked_at = checked_at - ${90 * DAY}, waiting_since = NULL WHERE domain = 'example.org'`,
      ),
    );
    const row = rig.vendor.data.addCombolist('example.org', { log_date: utcDay(FROZEN_AT - 40 * DAY) });
    await rig.run(HOUR);
    expect(hasLogin(rig.context.db, 'example.org', row.username, new URL(row.url).host)).toBe(true);
    expect(alertedAt(rig, 'example.org')).not.toContain(row.username);
  });
});
