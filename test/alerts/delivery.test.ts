import { describe, expect, test } from 'vitest';
import { isIncidentOpen } from '../../src/alerts/outbox/incidents.ts';
import { backlogs } from '../../src/alerts/outbox/outbox.ts';
import { paceSlot } from '../../src/alerts/outbox/pace.ts';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { incidentKeyOf } from '../../src/cases/joining.ts';
import { StorageError } from '../../src/db/storage-error.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { failStatements } from '../support/failing-database.ts';
import { infections, readPage, readWhole } from '../support/infections.ts';
import { CHAT, groupsIn, HOOK, PAGER, startOutboxRig } from '../support/outbox-rig.ts';
import { releasedRows, startReleasedRig } from '../support/released.ts';

const HIGH = { daysOld: 400, companyLogin: false };

function arrive(rig, traits = {}) {
  const sightings = infections(rig.context, 1, traits);
  readWhole(rig.context, sightings);
  return sightings[0];
}

test('a refusal is never stored without its Retry-After', async () => {
  const rig = await startOutboxRig({ hook: HOOK });
  const { db } = rig.context;
  const { write } = db;
  const commits = [];
  db.write = (work) => {
    const result = write(work);
    if (backlogs(rig.context)[0]?.lastError) commits.push(paceSlot(db, 'hook').get().gapMs);
    return result;
  };
  rig.receiver.replyNext({ status: 429, headers: { 'retry-after': '600' } });
  arrive(rig);
  await rig.deliver();
  expect(commits[0]).toBe(10 * MINUTE);
});

test('a case that is closed and grows again before the pager hears of it pages again', async () => {
  const rig = await startOutboxRig({ pager: PAGER });
  const first = arrive(rig);
  await rig.deliver();
  await rig.resolve([first]);
  readWhole(rig.context, [{ ...first, id: 'another-login', subject: 'b.user@example.com' }]);
  await rig.deliver();
  expect(rig.receiver.accepted().flatMap(({ json }) => json.event_action ?? [])).toEqual([
    'trigger',
    'resolve',
    'trigger',
  ]);
});

describe('a channel that is down', () => {
  test.each([
    ['chat', CHAT, 503, 11],
    ['chat', CHAT, 'reset', 11],
    ['pager', PAGER, 503, 21],
  ])(
    'for 48 hours gets the worst first, and the rest folded (%s, %#)',
    async (name, channel, reply, most) => {
      const rig = await startOutboxRig({ [name]: channel }, { fast: true });
      rig.receiver.replyWith(reply);
      for (let alert = 0; alert < 96; alert++) {
        arrive(rig, alert < 6 || alert % 2 ? HIGH : {});
        await rig.deliver(20 * MINUTE, 20 * MINUTE);
        rig.clock.advance(10 * MINUTE);
      }
      const tried = new Map(rig.attempts.map(({ id, notice }) => [id, notice]));
      rig.receiver.replyWith(200);
      await rig.deliver(MINUTE);

      const severities = rig.alerts(name).map(({ groups }) => groups[0].severity);
      expect(severities).toHaveLength(most);
      expect(severities).toEqual(severities.toSorted());
      expect(rig.alerts(name).filter(({ folded }) => folded)).toMatchObject([
        { groups: Array(10).fill({ severity: 'critical' }) },
      ]);
      expect(groupsIn(rig.alerts(name))).toBe(96);
      const delivered = rig.attempts.filter(({ outcome }) => outcome.result === 'delivered');
      for (const [id, notice] of tried) expect(delivered.find((one) => one.id === id).notice).toEqual(notice);
    },
  );

  test('is found to be back within a minute of a new alert', async () => {
    const rig = await startOutboxRig({ chat: CHAT });
    rig.receiver.replyWith(503);
    for (let alert = 0; alert < 3; alert++) arrive(rig);
    await rig.deliver(HOUR);
    rig.receiver.replyWith(200);
    arrive(rig, HIGH);
    await rig.deliver(MINUTE);
    expect(groupsIn(rig.alerts())).toBe(4);
  });
});

describe('messages that always fail', () => {
  async function start(channel) {
    const rig = await startOutboxRig({ channel });
    const poison = [];
    rig.receiver.replyWith(({ body }) => (poison.some((text) => body.includes(text)) ? 500 : 200));
    async function add(isPoison) {
      const { details } = arrive(rig, isPoison ? {} : HIGH);
      if (isPoison) poison.push(details.hostname);
      await rig.deliver(2 * MINUTE, MINUTE / 4);
    }
    const taken = () => rig.attempts.filter(({ outcome }) => outcome.result === 'delivered').length;
    return { rig, add, taken };
  }

  test.each([CHAT, HOOK])('hold up no other on $type, however many gather', async (channel) => {
    const { add, taken } = await start(channel);
    for (let round = 1; round <= 4; round++) {
      await add(true);
      await add(false);
      expect(taken()).toBe(round);
    }
  });

  test('pass for an outage when three come in a row, for a day at most', async () => {
    const { rig, add, taken } = await start(CHAT);
    for (const isPoison of [true, true, true, false]) await add(isPoison);
    expect(taken()).toBe(0);
    rig.clock.advance(DAY);
    await rig.deliver(2 * MINUTE);
    expect(taken()).toBe(1);
  });
});

describe('a clock that ran three days ahead', () => {
  async function ahead(rig, work) {
    rig.clock.advance(3 * DAY);
    await work();
    rig.clock.advance(-3 * DAY);
  }

  test('delays no retry, whatever Retry-After said', async () => {
    const rig = await startOutboxRig({ chat: CHAT });
    arrive(rig);
    rig.receiver.replyNext({ status: 429, headers: { 'retry-after': '600' } });
    await ahead(rig, rig.deliver);
    expect(rig.alerts()).toEqual([]);
    await rig.deliver(MINUTE);
    expect(rig.alerts()).toHaveLength(1);
  });

  test('does not hide that a message is undelivered', async () => {
    const rig = await startOutboxRig({ chat: CHAT });
    arrive(rig);
    rig.receiver.replyWith(503);
    await ahead(rig, rig.deliver);
    await rig.deliver(16 * MINUTE);
    expect(statusOf(rig.context, operator()).problems.map(({ key }) => key)).toContain('undelivered/chat');
  });

  test.each([1, 20])('keeps none of %i items on hold', async (count) => {
    const rig = await startOutboxRig({ chat: CHAT });
    await ahead(rig, () => readPage(rig.context, infections(rig.context, count, HIGH)));
    await rig.deliver(MINUTE);
    expect(groupsIn(rig.alerts())).toBe(count);
  });

  test('leaves no flood behind', async () => {
    const rig = await startOutboxRig({ chat: CHAT });
    await ahead(rig, async () => {
      readWhole(rig.context, infections(rig.context, 15));
      await rig.deliver();
    });
    readWhole(rig.context, infections(rig.context, 2));
    await rig.deliver();
    expect(rig.alerts().slice(11)).toMatchObject([{ folded: false }, { folded: false }]);
  });

  test('keeps no failed task resting', async () => {
    const rig = await startOutboxRig({ chat: CHAT });
    const { faults } = rig.app.monitor;
    await ahead(rig, () => faults.report('poll', 'storage', 'The disk is full.'));
    expect(await faults.guard('poll', () => 'ran')).toBe('ran');
  });

  test('does not delay word that the database fails', async () => {
    const rig = await startOutboxRig({ hook: { type: 'webhook' } });
    const { monitor } = rig.app;
    await monitor.faults.guard('poll', () => Promise.reject(new StorageError('The disk is full.')));
    failStatements(rig.context.db, /AS refusedSince/, new StorageError('The disk is full.'));
    rig.receiver.replyWith(503);
    await ahead(rig, monitor.checkHealth);
    rig.receiver.replyWith(200);
    await monitor.checkHealth();
    expect(rig.notices('hook', 'health')).toMatchObject([{ problem: { key: 'storage' } }]);
  });

  test('stops no pruning of what arrived after it', async () => {
    const rig = await startOutboxRig({ chat: CHAT });
    await rig.restart({ retention: '1d' });
    await ahead(rig, () => arrive(rig));
    const later = arrive(rig);
    await rig.deliver();
    rig.clock.advance(2 * DAY);
    await rig.app.monitor.prune();
    const left = newestFindings(rig.context.db, {}, 10);
    expect(left).toHaveLength(1);
    expect(left[0].id).not.toBe(later.id);
  });
});

describe('`outbox drop` on a pager', () => {
  test('forgets the incidents that it refused, and keeps one that it has heard of', async () => {
    const rig = await startOutboxRig({ pager: PAGER });
    const heard = arrive(rig);
    await rig.deliver();
    rig.receiver.replyWith(400);
    readWhole(rig.context, [{ ...heard, id: 'another-login', subject: 'b.user@example.com' }]);
    const refused = arrive(rig);
    await rig.deliver();
    expect((await rig.cli('outbox', 'drop', 'pager')).stdout).toMatch(/2 messages.*Forgot 1 incident\b/s);

    rig.receiver.replyWith(202);
    await rig.resolve([heard, refused]);
    await rig.deliver();
    expect(rig.resolves()).toMatchObject([{ dedup_key: incidentKeyOf(heard) }]);
  });

  test('that is no longer configured forgets them all, even when no message waits', async () => {
    const rig = await startOutboxRig({ pager: PAGER });
    const paged = arrive(rig);
    await rig.deliver();
    await rig.restart({ channels: { chat: CHAT } });
    expect((await rig.cli('outbox', 'drop', 'pager')).status).toBe(0);
    await rig.resolve([paged]);
    expect(backlogs(rig.context)).toEqual([]);
  });

  test("tells the first release's delivered incidents from the others", async () => {
    const incidents = releasedRows(`
      SELECT channel, group_key AS key, group_key IN (SELECT thread FROM messages WHERE thread NOT NULL) AS waits
      FROM incidents
    `);
    expect(new Set(incidents.map(({ waits }) => waits))).toEqual(new Set([0, 1]));
    const rig = await startReleasedRig({}, (connection) =>
      connection.exec("UPDATE messages SET state = 'parked' WHERE state = 'pending'"),
    );
    await rig.cli('outbox', 'drop', incidents[0].channel);
    for (const { waits, ...incident } of incidents)
      expect(isIncidentOpen(rig.context.db, incident)).toBe(!waits);
  });
});
