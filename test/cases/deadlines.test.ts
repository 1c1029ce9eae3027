import { describe, expect, onTestFinished, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { infections, readWhole } from '../support/infections.ts';
import { startMailbox } from '../support/mailbox.ts';
import { CHAT, groupsIn, HOOK, PAGER, startOutboxRig } from '../support/outbox-rig.ts';
import { onlySources } from '../support/rig.ts';
import { startCaseRig, withCases } from './support.ts';

const deadlines = { critical: '1h', high: '1d' };
const TEAM = {
  soc: { ...CHAT, updates: true },
  chat: CHAT,
  hook: { ...HOOK, updates: true },
  manager: { ...PAGER, alerts: { overdue: true } },
};

async function startWithInfection(settings, before = (_rig) => {}) {
  const rig = await startCaseRig({ deadlines, sources: onlySources('stealer'), ...settings });
  before(rig);
  rig.vendor.data.addInfection('example.com', { logins: 2, hostname: 'PC-7', log_id: 7 });
  await rig.sweep();
  return rig;
}
const changesAt = (rig) => rig.notices('hook', 'case').map(({ event }) => event.type);
const overdueAt = (rig, channel) =>
  rig.said(channel).filter((body) => body.includes('Overdue: Infostealer on PC-7'));

describe('a deadline', () => {
  test('is told once to those who ask, across restarts, and the pager follows the case', async () => {
    const rig = await startWithInfection({ channels: TEAM });
    await rig.run(55 * MINUTE, 5 * MINUTE);
    expect(rig.paged('manager')).toEqual([]);
    await rig.restart();
    await rig.run(15 * MINUTE, 5 * MINUTE);
    await rig.restart();
    await rig.run(DAY, 6 * HOUR);

    expect(['soc', 'chat', 'manager'].map((channel) => overdueAt(rig, channel).length)).toEqual([1, 0, 1]);
    expect(changesAt(rig)).toEqual(['overdue']);
    expect(statusOf(rig.context, operator()).cases).toEqual({ needingAction: 1, inProgress: 0, overdue: 1 });
    for (const status of ['acknowledged', 'resolved']) {
      await rig.decide(1, status);
      await rig.sweep();
    }
    expect(rig.paged('manager')).toEqual(['trigger 1', 'acknowledge 1', 'resolve 1']);
  });

  test('that passed while no worker ran is told by the next `once`', async () => {
    const rig = await startWithInfection({ channels: TEAM });
    rig.clock.advance(5 * HOUR);
    await rig.sweep();
    expect([rig.paged('manager'), changesAt(rig)]).toEqual([['trigger 1'], ['overdue']]);
  });

  test('is met by acknowledging, and does not exist unless it is set', async () => {
    const met = await startWithInfection({ channels: TEAM });
    await met.decide(1, 'acknowledged');
    const unset = await startWithInfection({ channels: TEAM, deadlines: {} });
    for (const rig of [met, unset]) await rig.run(2 * DAY, 12 * HOUR);
    expect([changesAt(met), changesAt(unset), (await unset.cases('C-1')).dueAt]).toEqual([
      ['acknowledged'],
      [],
      null,
    ]);
  });

  test('runs from the alert', async () => {
    const rig = await startWithInfection({ channels: { chat: CHAT } }, ({ receiver }) =>
      receiver.replyWith(503),
    );
    await rig.run(40 * MINUTE, 10 * MINUTE);
    rig.receiver.replyWith(200);
    await rig.run(20 * MINUTE, 5 * MINUTE);
    const { dueAt, openedAt, events } = await rig.cases('C-1');
    expect(Date.parse(dueAt) - Date.parse(events.find(({ type }) => type === 'alerted').at)).toBe(HOUR);
    expect(Date.parse(dueAt) - Date.parse(openedAt)).toBeGreaterThan(100 * MINUTE);
  });

  test('still passes when the alert cannot be delivered', async () => {
    const down = ({ receiver }) => receiver.replyWith(({ path }) => (path === '/chat' ? 503 : 202));
    const rig = await startWithInfection({ channels: { chat: CHAT, manager: TEAM.manager } }, down);
    await rig.run(2 * HOUR, 20 * MINUTE);
    expect(rig.paged('manager')).toEqual(['trigger 1']);
  });

  test('starts again when the case gets worse', async () => {
    const rig = await startCaseRig({ deadlines, channels: TEAM });
    const login = { log_id: 7, log_date: '2020-02-02' };
    rig.vendor.data.addStealer('example.com', { ...login, url: 'https://shop.provider.example/' });
    await rig.sweep();
    await rig.run(DAY + 12 * HOUR, 6 * HOUR);
    rig.vendor.data.addStealer('example.com', { ...login, url: 'https://vpn.example.com/' });
    await rig.sweep();
    await rig.run(2 * HOUR, HOUR / 2);
    expect(changesAt(rig)).toEqual(['overdue', 'updated', 'overdue']);
  });

  test('that a clock running ahead has set is pulled in', async () => {
    const rig = await startWithInfection({ channels: TEAM }, ({ clock }) => clock.advance(3 * DAY));
    rig.clock.advance(-3 * DAY);
    await rig.run(2 * HOUR, HOUR / 2);
    expect(changesAt(rig)).toEqual(['overdue']);
  });

  test('that a hundred cases miss together is folded', async () => {
    const rig = withCases(await startOutboxRig({ soc: TEAM.soc, manager: TEAM.manager }));
    await rig.restart({ deadlines });
    readWhole(rig.context, infections(rig.context, 100));
    await rig.deliver(2 * HOUR, 10 * MINUTE);
    const overdue = (channel) =>
      rig.alerts(channel).filter(({ groups }) => groups[0].update?.is === 'overdue');
    expect([overdue('soc').length, groupsIn(overdue('soc'))]).toEqual([11, 100]);
    expect([overdue('manager').length, groupsIn(overdue('manager'))]).toEqual([21, 100]);
  });
});

describe('updates', () => {
  test('tell each change that a command made, with the case as it left it', async () => {
    const rig = await startWithInfection({ channels: TEAM });
    await rig.cli('assign', 'C-1', 'analyst-2', '--as', 'analyst-1');
    await rig.cli('ack', 'C-1', '--as', 'analyst-2');
    await rig.cli('note', 'C-1', 'Laptop <!channel> collected', '--as', 'analyst-2');
    await rig.cli('resolve', 'C-1', '--as', 'analyst-2');
    await rig.sweep();
    await rig.sweep();

    const bodies = rig
      .said('hook')
      .map((body) => JSON.parse(body))
      .filter(({ type }) => type === 'case');
    expect(bodies.map(({ data }) => [data.event.type, data.case.status, data.case.version])).toEqual([
      ['assigned', 'open', 2],
      ['acknowledged', 'acknowledged', 3],
      ['noted', 'acknowledged', 4],
      ['resolved', 'resolved', 5],
    ]);
    expect(bodies[2].data.event).toMatchObject({
      case: 'C-1',
      actor: 'analyst-2',
      note: 'Laptop <!channel> collected',
    });
    expect(rig.said('soc').at(-1)).toMatch(
      /4 changes.*assigned to analyst-2 by analyst-1.*Laptop &lt;!channel&gt;.*resolved by/,
    );
    expect(rig.notices('chat', 'updates')).toEqual([]);
  });

  test('begin when a channel asks for them, and keep to its scope', async () => {
    const rig = await startWithInfection({
      domains: ['example.com', 'example.org'],
      channels: { hook: HOOK },
    });
    await rig.decide(1, 'acknowledged');
    const client = { ...TEAM.hook, scope: { organisations: ['example.org'] } };
    await rig.restart({ channels: { hook: TEAM.hook, client } });
    await rig.decide(1, 'resolved');
    await rig.sweep();
    expect([changesAt(rig), rig.said('client')]).toEqual([['resolved'], []]);
  });

  test('are folded for people in a flood, and none is lost', async () => {
    const rig = withCases(await startOutboxRig({ soc: TEAM.soc, hook: TEAM.hook }));
    readWhole(rig.context, infections(rig.context, 60));
    await rig.deliver();
    for (let caseId = 1; caseId <= 60; caseId++) {
      await rig.decide(caseId, 'dismissed');
      await rig.deliver();
    }
    await rig.deliver(10 * MINUTE);
    const told = rig.notices('soc', 'updates').map(({ changes, omitted }) => changes.length + omitted);
    expect([told, changesAt(rig).length]).toEqual([[...Array(10).fill(1), 50], 60]);
  });
});

test('a ticket system gets one mail for each case, and its updates in that thread', async () => {
  const mailbox = await startMailbox();
  onTestFinished(mailbox.close);
  const tickets = {
    type: 'email',
    smtp: mailbox.url,
    from: 'leakbell@example.com',
    to: 'helpdesk@example.com',
  };
  const rig = await startWithInfection({
    channels: { tickets: { ...tickets, bundle: false, updates: true, health: false } },
  });
  rig.vendor.data.addInfection('example.com', {
    logins: 1,
    hostname: 'PC-7',
    log_id: 7,
    username: 'b.user@example.com',
  });
  for (let machine = 0; machine < 14; machine++)
    rig.vendor.data.addStealer('example.com', { log_date: '2020-02-02' });
  await rig.sweep();
  await rig.decide(1, 'resolved', 'Reimaged');
  await rig.sweep();

  const [first, ...later] = mailbox.mails.filter(({ subject }) => subject.includes('[C-1]'));
  expect(first.subject).toBe('[C-1] Infostealer on PC-7 · example[.]com');
  expect(later.map(({ subject, parsed }) => [subject, parsed.inReplyTo])).toEqual(
    Array(2).fill([first.subject, first.messageId]),
  );
  expect(later[1].text).toContain('resolved by analyst-1: Reimaged');
  expect([new Set(mailbox.mails.map(({ subject }) => subject)).size, mailbox.mails.length]).toEqual([15, 17]);
});
