import { expect, test } from 'vitest';
import { findingById } from '../../src/findings/search.ts';
import { SCHEMA_1, SCHEMA_10 } from '../support/released.ts';

const ALERTS =
  "SELECT id, notice FROM messages WHERE type = 'alert' AND channel = 'chat' AND state = 'pending'";
const sentAs = (rig, id) =>
  rig.attempts.findLast((one) => one.id === id && one.outcome.result === 'delivered');

test('a waiting alert of schema 1 arrives with every finding under its case', async () => {
  const rig = await SCHEMA_1.startRig();
  await rig.sweep();
  for (const { id, notice } of SCHEMA_1.rows(ALERTS)) {
    const before = JSON.parse(notice).groups.flatMap(({ findings }) => findings.map((one) => one.id));
    const after = sentAs(rig, id).notice.groups.flatMap((group) =>
      group.findings.map((one) => [one.id, group.case.id]),
    );
    expect(after.sort()).toEqual(before.sort().map((one) => [one, findingById(rig.context.db, one).caseId]));
  }
});

test('a waiting alert whose findings were pruned arrives, and names no other case', async () => {
  const [{ id }] = SCHEMA_1.rows(ALERTS);
  const rig = await SCHEMA_1.startRig({}, (connection) =>
    connection.exec(`
      DELETE FROM findings WHERE id = (SELECT notice ->> '$.groups[0].findings[0].id' FROM messages WHERE id = '${id}')
    `),
  );
  await rig.sweep();
  const [group] = sentAs(rig, id).notice.groups;
  expect((await rig.cli('cases', `C-${group.case.id}`)).status).not.toBe(0);
});

test.each([
  ['1', SCHEMA_1],
  ['10', SCHEMA_10],
])("a webhook's waiting digest of schema %s arrives with an entry for each case", async (name, release) => {
  const posts = release
    .rows(`SELECT id, kind, domain, subject, details, first_seen_at AS firstSeenAt FROM findings
      WHERE kind = 'post' AND NOT baseline`)
    .map((row) => ({
      ...row,
      severity: 'high',
      reasons: [],
      tags: [],
      occurredAt: null,
      details: JSON.parse(row.details),
    }));
  const { length } = posts;
  const group = { key: 'f00d', kind: 'post', domain: 'example.com', severity: 'high', findings: posts };
  const groups = [{ ...group, count: length, subjects: length, newSubjects: 0 }];
  const counts = { critical: 0, high: length, medium: 0, low: 0 };
  const none = { total: 0, shown: [] };
  const digest = {
    type: 'digest',
    from: 0,
    to: release.frozenAt,
    timezone: 'UTC',
    coverage: { domains: ['example.com'], checkedAt: null, gaps: [], off: [] },
    counts,
    groups,
    omitted: { groups: 0, findings: 0 },
    counted: { repeats: 0, otherLow: 0, ignored: 0, history: 0 },
    needAction: { total: 1, groups },
    openHistory: 0,
    trend: [],
    cases:
      name === '1'
        ? undefined
        : { toDo: length, new: counts, inProgress: none, closed: none, openHistory: 0 },
  };
  const rig = await release.startRig({}, (connection) =>
    connection
      .prepare(
        "INSERT INTO messages (id, channel, type, priority, notice, created_at) VALUES ('old', 'hook', 'digest', 15, ?, ?)",
      )
      .run(JSON.stringify(digest), release.frozenAt),
  );
  await rig.cli('outbox', 'retry');
  await rig.sweep();

  const { data } = rig.receiver.accepted().find(({ headers }) => headers['webhook-id'] === 'old').json;
  const cases = posts.map(({ id }) => `C-${findingById(rig.context.db, id).caseId}`);
  expect(length).toBeGreaterThan(1);
  expect(data.new.groups.map(({ key }) => key)).toEqual(cases);
  expect(data.needAction).toMatchObject({ total: length, groups: cases.map((key) => ({ key, count: 1 })) });
  expect(data.cases.toDo).toBe(length);
});

test("a pager's waiting resolve keeps the key of its incident", async () => {
  const rig = await SCHEMA_10.startRig({}, (connection) =>
    connection.exec(`
      INSERT INTO messages (id, channel, type, priority, thread, notice, created_at)
      VALUES ('old', 'pager', 'resolved', 15, 'f00d', '{"type":"resolved","groupKey":"f00d"}', ${SCHEMA_10.frozenAt})
    `),
  );
  await rig.sweep();
  const events = rig.receiver.accepted().filter(({ json }) => json.dedup_key === 'f00d');
  expect(events.map(({ json }) => json.event_action)).toEqual(['resolve']);
});
