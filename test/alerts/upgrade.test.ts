import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../src/base/time.ts';
import { triage } from '../../src/cases/triage.ts';
import { operator } from '../../src/targets/actor.ts';
import { SCHEMA_1, SCHEMA_10 } from '../support/released.ts';

async function deliver(rig) {
  await rig.app.monitor.flush();
  rig.clock.advance(MINUTE);
}

const casesIn = (alerts) => alerts.flatMap(({ groups }) => groups.map((group) => group.case.id));
const keysOf = (rig, action) =>
  rig.receiver
    .accepted()
    .filter(({ json }) => json.event_action === action)
    .map(({ json }) => json.dedup_key)
    .sort();

test.each([
  [1, SCHEMA_1, 'group_key'],
  [10, SCHEMA_10, 'key'],
])('every open incident of schema %i is resolved once, when its cases are', async (_schema, release, key) => {
  const rig = await release.startRig();
  const open = release.rows(`SELECT ${key} AS key FROM incidents`).map((row) => row.key);
  const resolved = () => keysOf(rig, 'resolve').filter((one) => open.includes(one));
  await deliver(rig);
  expect(resolved()).toEqual([]);

  const cases = JSON.parse((await rig.cli('cases', '--json')).stdout);
  const targets = cases.map(({ id }) => ({ caseId: Number(id.slice(2)) }));
  triage(rig.context, operator(), { targets, status: 'resolved' });
  await deliver(rig);
  expect(resolved()).toEqual(open.sort());
});

test('an incident of schema 1 with nothing left to do is resolved by the upgrade', async () => {
  const rig = await SCHEMA_1.startRig({}, (connection) =>
    connection.exec("INSERT INTO incidents VALUES ('pager', 'forgotten')"),
  );
  await deliver(rig);
  await rig.restart();
  await deliver(rig);
  expect(keysOf(rig, 'resolve').filter((key) => key === 'forgotten')).toHaveLength(1);
});

describe('what waited in schema 10', () => {
  test('is told once on each channel, parked or not, and no earlier missed deadline is told again', async () => {
    const rig = await SCHEMA_10.startRig();
    await rig.cli('outbox', 'retry');
    await deliver(rig);
    for (const channel of ['chat', 'teams', 'pager', 'client']) {
      const waiting = SCHEMA_10.rows(`
        SELECT value -> 'case' ->> 'id' AS id FROM messages, json_each(notice, '$.groups')
        WHERE channel = '${channel}' AND messages.type = 'alert'
        UNION ALL SELECT DISTINCT case_id FROM items WHERE channel = '${channel}'
      `).map(({ id }) => id);
      expect(casesIn(rig.notices(channel, 'alert')).sort(), channel).toEqual(waiting.sort());
    }
  });

  test('for a summary of old-dated infections still becomes that summary', async () => {
    const rig = await SCHEMA_10.startRig({}, (connection) =>
      connection.exec(`
        UPDATE items SET batch = 'old-1', held_by = 'stealer/example.com/read', held_until = ${SCHEMA_10.frozenAt + 5 * MINUTE}
        WHERE channel = 'chat'
      `),
    );
    await deliver(rig);
    expect(casesIn(rig.notices('chat', 'alert').filter(({ oldDated }) => oldDated))).toEqual([26]);
  });
});
