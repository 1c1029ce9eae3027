import { describe, expect, test } from 'vitest';
import { renderText } from '../../src/alerts/cards/text.ts';
import { backlogs } from '../../src/alerts/outbox/outbox.ts';
import { DAY, MINUTE } from '../../src/base/time.ts';
import { getCase } from '../../src/cases/table.ts';
import { findingById } from '../../src/findings/search.ts';
import { announce } from '../../src/health/announce.ts';
import { queueAllDigests } from '../../src/reports/digest/digests.ts';
import { infections, readWhole } from '../support/infections.ts';
import { CHAT, groupsIn, HOOK, PAGER, startOutboxRig } from '../support/outbox-rig.ts';
import { contentOf } from './channels/notices.ts';

async function startOutage(channels, reply, count) {
  const rig = await startOutboxRig(channels);
  rig.receiver.replyWith(reply);
  const sightings = infections(rig.context, count);
  for (const sighting of sightings) {
    readWhole(rig.context, [sighting]);
    await rig.deliver();
    rig.clock.advance(11 * MINUTE);
  }
  async function recover() {
    rig.receiver.replyWith(200);
    if (reply === 403) await rig.cli('outbox', 'retry');
    await rig.deliver(MINUTE);
    expect(backlogs(rig.context)).toEqual([]);
  }
  return { rig, sightings, recover };
}

const textOf = (notice) => renderText(contentOf(notice, 0), { color: false });

describe('cases that were closed during an outage', () => {
  test('reach people as one summary after `outbox retry`, and page nobody', async () => {
    const { rig, sightings, recover } = await startOutage({ chat: CHAT, pager: PAGER }, 403, 21);
    await rig.resolve(sightings);
    await rig.deliver();
    await recover();

    expect(rig.alerts()).toHaveLength(1);
    expect(textOf(rig.alerts()[0])).toMatch(/^CLOSED · 21 delayed alerts · all closed since\n/);
    expect(textOf(rig.alerts()[0])).not.toContain('Do now');
    expect(rig.triggers()).toEqual([]);
  });

  test.each([
    [403, 1],
    [429, 2],
    // Three may have arrived, and go out as they were.
    [503, 4],
  ])('are folded after HTTP %i, while an open one has its own alert and page', async (reply, closedIn) => {
    const { rig, sightings, recover } = await startOutage({ chat: CHAT, pager: PAGER }, reply, 9);
    const open = sightings.pop();
    await rig.resolve(sightings);
    await recover();

    const isOfOpen = ({ groups }) => groups.some(({ findings }) => findings[0].id === open.id);
    expect(rig.alerts().filter(isOfOpen)).toMatchObject([{ groups: [{}], folded: false }]);
    expect(rig.alerts()).toHaveLength(closedIn + 1);
    expect(groupsIn(rig.alerts())).toBe(9);
    expect(rig.triggers()).toMatchObject([
      { payload: { summary: expect.stringContaining(open.details.hostname) } },
    ]);
  });

  test('keep the id and content of an alert that once may have arrived, and was then refused', async () => {
    const { rig, sightings, recover } = await startOutage({ chat: CHAT }, 403, 2);
    rig.receiver.replyNext('reset');
    const [doubtful] = infections(rig.context, 1);
    readWhole(rig.context, [doubtful]);
    await rig.deliver(MINUTE);
    const { id, notice } = rig.attempts.at(-1);
    await rig.resolve([...sightings, doubtful]);
    await recover();

    expect(rig.attempts.slice(-2)).toContainEqual(expect.objectContaining({ id, notice }));
    expect(
      rig
        .alerts()
        .map(({ groups }) => groups.length)
        .sort(),
    ).toEqual([1, 2]);
  });

  test('still reach a webhook and a ticket system one by one', async () => {
    const tickets = { ...CHAT, bundle: false };
    const { rig, sightings, recover } = await startOutage({ hook: HOOK, tickets }, 403, 3);
    await rig.resolve(sightings);
    await recover();
    expect([rig.notices('hook', 'findings').length, rig.alerts('tickets').length]).toEqual([3, 3]);
  });

  test('are still reported as refused while their summary does not get through', async () => {
    const { rig, sightings } = await startOutage({ chat: CHAT }, 403, 3);
    const [{ refusedSince }] = backlogs(rig.context);
    await rig.resolve(sightings);
    rig.receiver.replyWith(503);
    await rig.cli('outbox', 'retry');
    await rig.deliver();
    expect(backlogs(rig.context)).toMatchObject([{ pending: 1, refusedSince }]);
  });
});

test('refused alerts of open cases keep to the flood limit, and their summary is resolved with the last', async () => {
  const { rig, sightings, recover } = await startOutage({ chat: CHAT, pager: PAGER }, 403, 24);
  await recover();
  expect([rig.alerts().length, groupsIn(rig.alerts())]).toEqual([11, 24]);
  expect([rig.triggers().length, groupsIn(rig.alerts('pager'))]).toEqual([21, 24]);
  for (const { id } of sightings)
    expect(getCase(rig.context.db, findingById(rig.context.db, id).caseId).alertedAt).not.toBeNull();

  await rig.resolve(sightings.slice(0, -1));
  await rig.deliver();
  expect(rig.resolves()).toHaveLength(20);
  await rig.resolve(sightings.slice(-1));
  await rig.deliver();
  const keysOf = (events) => events.map(({ dedup_key }) => dedup_key).sort();
  expect(keysOf(rig.resolves())).toEqual(keysOf(rig.triggers()));
});

test.each([429, 503])(
  'an outage with HTTP %i ends in one summary, of open and closed cases alike',
  async (reply) => {
    const { rig, sightings, recover } = await startOutage({ chat: CHAT }, reply, 18);
    await rig.resolve(sightings.slice(3, 7));
    await recover();
    expect(rig.alerts().map((alert) => groupsIn([alert]))).toEqual([...Array(10).fill(1), 8]);
    expect(rig.alerts().at(-1).late).toEqual({ closed: 4 });
  },
);

describe('a refused alert that is sent after all', () => {
  const login = (first, name, companyLogin = false) => ({
    ...first,
    id: name,
    subject: `${name}@example.com`,
    details: { ...first.details, companyLogin },
  });

  async function startGrown(replies) {
    const rig = await startOutboxRig({ chat: CHAT, pager: PAGER });
    const [first] = infections(rig.context, 1, { daysOld: 400, companyLogin: false });
    for (const [index, sighting] of [first, login(first, 'second'), login(first, 'third', true)].entries()) {
      rig.receiver.replyWith(replies[index]);
      readWhole(rig.context, [sighting]);
      await rig.deliver();
    }
    rig.receiver.replyWith(200);
    await rig.cli('outbox', 'retry');
    await rig.deliver(MINUTE);
    const told = rig.alerts().map(({ groups: [{ count, update }] }) => [count, update]);
    return { told, paged: rig.receiver.accepted().flatMap(({ json }) => json.event_action ?? []) };
  }

  test('says only what the channel has not had, and pages again if that is worse', async () => {
    const { told, paged } = await startGrown([200, 403, 403]);
    expect(told).toEqual([
      [1, undefined],
      [2, { is: 'grown', was: 'high' }],
    ]);
    expect(paged).toEqual(['trigger', 'resolve', 'trigger']);
  });

  test('is the first word of its case, and pages once, if nothing before it arrived', async () => {
    expect(await startGrown([403, 403, 403])).toEqual({ told: [[3, undefined]], paged: ['trigger'] });
  });

  test('is still one summary if it was one of old-dated infections', async () => {
    const { rig, recover } = await startOutage({ chat: CHAT, pager: PAGER }, 403, 0);
    readWhole(rig.context, infections(rig.context, 15, { daysOld: 400 }));
    await rig.deliver();
    await recover();
    expect([rig.alerts(), rig.alerts('pager')]).toMatchObject([[{ oldDated: true }], [{ oldDated: true }]]);
  });
});

test('refused digests and updates become one of each, over the whole outage', async () => {
  const chat = { ...CHAT, digest: true, updates: true };
  const { rig, sightings, recover } = await startOutage({ chat }, 403, 3);
  for (const sighting of sightings) {
    await rig.resolve([sighting]);
    queueAllDigests(rig.context);
    await rig.deliver();
    rig.clock.advance(DAY);
  }
  const first = rig.attempts.find(({ notice }) => notice.type === 'digest').notice;
  await recover();
  expect(rig.notices('chat', 'digest')).toMatchObject([
    { from: first.from, counts: { critical: 3 }, cases: { closed: { total: 3 } } },
  ]);
  expect(rig.notices('chat', 'updates')).toMatchObject([{ changes: [{}, {}, {}], omitted: 0 }]);
});

test('refused health notices become one, and only a problem that lasts pages, once', async () => {
  const channels = { chat: { ...CHAT, health: true }, pager: { ...PAGER, health: true } };
  const { rig, recover } = await startOutage(channels, 403, 0);
  for (const keys of [['over', 'lasting'], ['lasting'], ['lasting']]) {
    announce(rig.context, () => keys.map((key) => ({ key, title: key, advice: '', since: 1, domains: [] })));
    await rig.deliver();
    rig.clock.advance(DAY);
  }
  await recover();
  expect(rig.notices('chat', 'health')).toEqual([]);
  expect(rig.notices('chat', 'health-summary')).toHaveLength(1);
  expect(rig.triggers()).toMatchObject([{ dedup_key: expect.stringMatching(/^lasting/) }]);
});

test.each([
  [PAGER, ['delivered', 'delivered']],
  [HOOK, ['delivered', 'delivered']],
  [CHAT, ['delivered', 'retry']],
])(
  'a connection that is closed as it is reused fails an attempt only where a repeat would show (%#)',
  async (channel, results) => {
    const rig = await startOutboxRig({ channel });
    rig.receiver.replyNext(200, 'reset');
    for (const sighting of infections(rig.context, 2)) {
      readWhole(rig.context, [sighting]);
      await rig.deliver();
      // undici frees a connection on the turn after its reply.
      await new Promise(setImmediate);
    }
    expect(rig.attempts.slice(0, 2).map(({ outcome }) => outcome.result)).toEqual(results);
  },
);
