import { describe, expect, test } from 'vitest';
import { drop } from '../../src/alerts/outbox/outbox.ts';
import { DAY, HOUR } from '../../src/base/time.ts';
import { addEvent } from '../../src/cases/history.ts';
import { iterateCases } from '../../src/cases/list.ts';
import { getCase, lastCaseId } from '../../src/cases/table.ts';
import { filesHolding, plant } from '../findings/stored.ts';
import { infections, readWhole } from '../support/infections.ts';
import { CHAT, HOOK } from '../support/outbox-rig.ts';
import { FROZEN_AT, releasedRows, startReleasedRig } from '../support/released.ts';
import { CLIENTS, startReportRig, withReports } from './support.ts';

const PERSON = 'gone.user@example.com';
const JANUARY = { month: '2027-01' };
const FIGURES = [
  'cases',
  'bySeverity',
  'byKind',
  'minutesToAcknowledge',
  'minutesToResolve',
  'deadlines',
  'trend',
];

function figuresOf(report) {
  const { repeatedAccounts, coverage, criticalAndHighCases, history, alerts, verdict } = report;
  return [
    FIGURES.map((name) => report[name]),
    repeatedAccounts.accounts.map(({ cases }) => cases),
    criticalAndHighCases.map(({ id, severity, events }) => [
      id,
      severity,
      events.map(({ at, type }) => [at, type]),
    ]),
    [coverage.percent, coverage.gaps.map(({ from, to }) => [from, to]), history, alerts, verdict],
  ];
}

/** The person is in C-1, C-2 and C-3, of which the last is shared. January's report waits in the outbox. */
async function startAfterJanuary() {
  const rig = await startReportRig({
    ...CLIENTS,
    channels: { hook: { ...HOOK, report: { timezone: 'UTC' } } },
  });
  const machine = { details: { hostname: 'GONE-LAPTOP', logId: 99 } };
  rig.infect(PERSON, machine);
  rig.infect(PERSON);
  plant(rig, { subject: PERSON, severity: 'high' }, { subject: 'b.user@example.com' });
  rig.infect('b.user@example.com');
  rig.infect('g.user@globex.example', { domain: 'globex.example' });
  rig.infect('g.user@globex.example', { domain: 'globex.example' });
  rig.clock.advance(HOUR);
  await rig.decide(1, 'resolved');
  await rig.decide(4, 'acknowledged', PERSON);
  rig.skipTo('2027-02-02T00:00:00Z');
  await rig.app.monitor.queueDueDigests();
  return rig;
}

async function sentReport(rig) {
  await rig.app.monitor.flush();
  return rig.receiver.requests.findLast(({ json }) => json.type === 'report').json.data;
}

describe('erasure', () => {
  test('of a person takes their names from the report, also from one that waits, and leaves its figures', async () => {
    const rig = await startAfterJanuary();
    const before = rig.json(JANUARY);
    expect(before.repeatedAccounts.accounts.map(({ account, cases }) => [account, cases])).toContainEqual([
      PERSON,
      3,
    ]);
    await rig.erase({ subject: PERSON });
    await rig.cli('purge', '--subject', PERSON, '--yes');

    for (const trace of ['gone.user', 'GONE-LAPTOP']) expect(filesHolding(rig, trace)).toEqual([]);
    for (const after of [rig.json(JANUARY), await sentReport(rig)]) {
      expect(figuresOf(after)).toEqual(figuresOf(before));
      expect(after.criticalAndHighCases[0]).toMatchObject({ id: 'C-1', title: null });
      expect(after.criticalAndHighCases[0].events[1]).toMatchObject({ type: 'resolved', actor: 'analyst-1' });
      expect(after.repeatedAccounts.accounts[0]).toMatchObject({ account: '[erased]', cases: 3 });
    }
    expect(rig.html(JANUARY)).toContain('C-1 · Infostealer, details no longer stored');

    rig.skipTo('2027-03-02T00:00:00Z');
    const open = ['2027-02', '2027-03'].map((month) => rig.json({ month }).cases);
    expect(open).toMatchObject([
      { open: 5, closed: 0, removed: 1 },
      { open: 4, closed: 0, removed: 0 },
    ]);
  });

  test('of a username that is a plain word takes it from what a waiting report says was done', async () => {
    const rig = await startReportRig({ channels: { hook: { ...HOOK, report: { timezone: 'UTC' } } } });
    const event = {
      at: rig.clock.now(),
      actor: 'leakbell',
      type: 'contained',
      note: 'Sessions of backup: ended',
    };
    addEvent(rig.context.db, getCase(rig.context.db, rig.infect('backup')), event);
    rig.skipTo('2027-02-02T00:00:00Z');
    await rig.app.monitor.queueDueDigests();
    await rig.erase({ subject: 'backup' });
    expect((await sentReport(rig)).criticalAndHighCases[0].events[1].note).toBe('[erased]');
  });

  test('of a former client takes its name, and leaves the totals', async () => {
    const rig = await startAfterJanuary();
    const before = rig.json(JANUARY);
    await rig.restart({ organisations: { acme: CLIENTS.organisations.acme } });
    await rig.erase({ domain: 'globex.example' });
    await rig.cli('purge', '--domain', 'globex.example', '--yes');

    expect(filesHolding(rig, 'globex.example')).toEqual([]);
    for (const after of [rig.json(JANUARY), await sentReport(rig)]) {
      expect(figuresOf(after)).toEqual(figuresOf(before));
      expect(JSON.stringify(after)).not.toMatch(/globex/i);
    }
  });
});

describe('retention', () => {
  test('changes no figure of a period within it, and a period past it says so', async () => {
    const rig = await startReportRig({ retention: '60d' });
    rig.infect('a.user@example.com', { baseline: true });
    rig.infect('b.user@example.com');
    rig.skipTo('2027-02-10T00:00:00Z');
    rig.infect('a.user@example.com');
    rig.skipTo('2027-03-01T00:00:00Z');
    const february = rig.json({ month: '2027-02' });
    expect(february).toMatchObject({
      cases: { open: 2 },
      history: { open: 1 },
      repeatedAccounts: { total: 1 },
    });

    rig.skipTo('2027-03-20T00:00:00Z');
    await rig.app.monitor.prune();
    expect(getCase(rig.context.db, 1)).toBeUndefined();
    expect(figuresOf(rig.json({ month: '2027-02' }))).toEqual(figuresOf(february));
    await rig.restart({ retention: '400d' });
    expect(rig.json(JANUARY)).toMatchObject({
      period: { reachesPastRetention: true },
      verdict: expect.stringContaining('reaches past retention'),
    });

    rig.clock.advance(401 * DAY);
    await rig.app.monitor.prune();
    expect(rig.json(JANUARY).cases.opened).toBe(0);
  });
});

test('history that turns out worse later stays as it was in an earlier period', async () => {
  const rig = await startReportRig({}, '2027-01-31T23:00:00Z');
  plant(rig, { baseline: true });
  rig.clock.advance(2 * HOUR);
  plant(rig, { baseline: true, severity: 'high' });
  rig.clock.advance(HOUR);
  expect(['2027-01', '2027-02'].map((month) => rig.json({ month }).history)).toEqual([
    { opened: 1, closed: 0, open: 1, openCriticalOrHigh: 0 },
    { opened: 0, closed: 0, open: 1, openCriticalOrHigh: 1 },
  ]);
});

describe('alerts', () => {
  test('count as undelivered for each channel that had not got them by the end, whatever came of them', async () => {
    const channels = { chat: CHAT, hook: HOOK, refusing: CHAT };
    const rig = await startReportRig({ channels }, '2027-01-31T12:00:00Z');
    rig.receiver.replyWith(({ path }) => ({ '/hook': 503, '/refusing': 404 })[path] ?? 200);
    readWhole(rig.context, infections(rig.context, 2));
    await rig.app.monitor.flush();
    rig.skipTo('2027-02-01T06:00:00Z');
    const alerts = { queued: 6, undelivered: 4, late: 0 };
    expect(rig.json(JANUARY)).toMatchObject({
      alerts,
      verdict: expect.stringContaining('4 alerts had not been delivered'),
    });

    drop(rig.context, 'refusing');
    rig.receiver.replyWith(200);
    await rig.app.monitor.flush();
    rig.skipTo('2027-04-01T00:00:00Z');
    await rig.app.monitor.prune();
    expect(rig.json(JANUARY).alerts).toEqual(alerts);
    expect(rig.json({ since: '2027-01-31' }).alerts).toEqual({ queued: 6, undelivered: 2, late: 2 });
  });

  test('start the deadline when they arrive', async () => {
    const rig = await startReportRig({ channels: { chat: CHAT }, deadlines: { critical: '1h' } });
    readWhole(rig.context, infections(rig.context, 1));
    rig.clock.advance(HOUR / 2);
    await rig.app.monitor.flush();
    rig.clock.advance(0.75 * HOUR);
    expect(rig.json(JANUARY).deadlines).toEqual({ met: 0, missed: 0, running: 1 });
    await rig.decide(1, 'acknowledged');
    rig.clock.advance(HOUR);
    expect(rig.json(JANUARY)).toMatchObject({
      deadlines: { met: 1, missed: 0 },
      minutesToAcknowledge: { median: 75 },
    });
  });
});

test("the first release's cases and waiting alerts are reported, and its coverage is not recorded", async () => {
  const rig = withReports(await startReleasedRig());
  const report = rig.json({ since: '2026-01-01', until: new Date(FROZEN_AT).toISOString() });
  const cases = [...iterateCases(rig.context.db, { baseline: false })].filter(
    ({ firstSeq }) => releasedRows(`SELECT ignored FROM findings WHERE seq = ${firstSeq}`)[0].ignored === 0,
  );
  const closed = cases.filter(({ closedAt }) => closedAt !== null).length;
  expect(closed).toBeGreaterThan(0);
  expect(report.cases).toMatchObject({ opened: cases.length, closed, open: cases.length - closed });
  expect(report.history.opened).toBeGreaterThan(0);
  expect(report.alerts.undelivered).toBeGreaterThan(0);
  expect(report.coverage).toMatchObject({ percent: 0, percentOfRecorded: null });

  await rig.cli('outbox', 'retry');
  await rig.sweep();
  rig.clock.advance(HOUR / 2);
  expect(rig.json({ since: '2026-01-01' }).alerts.undelivered).toBe(0);
});

test.each(['a.user@example.com', 'b.user@example.org'])(
  "erasing %s from a case that spans domains changes neither domain's counts",
  async (subject) => {
    const rig = await startReportRig(CLIENTS);
    const { log_id, hostname } = rig.vendor.data.addStealer('example.com', {
      username: 'a.user@example.com',
    });
    rig.vendor.data.addStealer('example.org', { log_id, hostname, username: 'b.user@example.org' });
    await rig.sweep();
    rig.skipTo('2027-02-02T00:00:00Z');
    const counts = () =>
      ['example.com', 'example.org'].map((domain) => rig.json({ month: '2027-01' }, [domain]).cases);
    const before = counts();
    expect([lastCaseId(rig.context.db), before]).toMatchObject([1, [{ opened: 1 }, { opened: 1 }]]);
    await rig.erase({ subject });
    expect(counts()).toEqual(before);
  },
);
