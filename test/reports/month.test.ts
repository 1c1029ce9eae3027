import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { HOUR } from '../../src/base/time.ts';
import { assign } from '../../src/cases/amend.ts';
import { operator } from '../../src/targets/actor.ts';
import { plant } from '../findings/stored.ts';
import { onlySources } from '../support/rig.ts';
import { CLIENTS, startReportRig } from './support.ts';

// March 2027 in Berlin. The clocks go forward on the 28th, so it has 743 hours. Every expected figure was worked
// out from this table, and not by running the code.
//
// Case  Severity  Opened        Acknowledged   Closed                Deadlines (1h)
// C-3   critical  27 Feb 10:00  27 Feb 10:30   2 Mar 10:00 (4,320)   met in February
// C-4   critical  1 Mar 00:30   00:40 (10)     02:30 (120)           met
// C-5   critical  5 Mar 09:00   11:00 (120)    12:00                 missed
//       reopened  6 Mar 09:00   09:20          10:00 (1,500)         met
// C-6   medium    8 Mar 09:00                  09:30 (30, for both)  none
// C-9   critical  28 Mar 01:30  03:15 (45)                           met, since 02:00 became 03:00
// C-10  critical  31 Mar 22:00  waits for 120                        missed
// C-11  critical  1 Apr 00:30, which is still March in UTC
//
// C-1 and C-2 are history, C-7 is ignored, and C-8 is another client's.
// No worker ran from 10 Mar 12:00 to 24 Mar 12:00. That is 336 hours, of which the first 12 were within the promise.

const MARCH = { org: 'acme', month: '2027-03', timezone: 'Europe/Berlin' };

async function liveThroughMarch() {
  const settings = { ...CLIENTS, deadlines: { critical: '1h' }, channels: { out: { type: 'console' } } };
  const sources = { ...onlySources(), stealer: { every: '4h', warnAfter: '12h' } };
  const rig = await startReportRig({ ...settings, sources }, '2027-02-22T00:00:00+01:00', { fast: true });
  const { runTo, infect, decide } = rig;
  const at = async (time, act) => {
    await runTo(`2027-${time}:00${time < '03-28T02' ? '+01:00' : '+02:00'}`, 4.1 * HOUR);
    await act();
  };
  infect('c.user@example.com', { baseline: true });
  infect('d.user@example.com', { baseline: true, severity: 'low' });
  await at('02-27T10:00', () => infect('a.user@example.com'));
  await at('02-27T10:30', () => decide(3, 'acknowledged'));
  await at('03-01T00:30', () => infect('b.user@example.org', { domain: 'example.org' }));
  await at('03-01T00:40', () => decide(4, 'acknowledged'));
  await at('03-01T02:30', () => decide(4, 'resolved'));
  await at('03-02T10:00', () => decide(3, 'resolved'));
  await at('03-05T09:00', () => infect('c.user@example.com'));
  await at('03-05T10:30', () => rig.app.monitor.deliverDue());
  await at('03-05T11:00', () => decide(5, 'acknowledged', 'analyst-1', 'For the team alone'));
  await at('03-05T12:00', () => decide(5, 'resolved'));
  await at('03-06T09:00', () => decide(5, 'open', 'analyst-2'));
  await at('03-06T09:10', () => assign(rig.context, operator('analyst-1'), { caseId: 5 }, 'analyst-2'));
  await at('03-06T09:20', () => decide(5, 'acknowledged', 'analyst-2'));
  await at('03-06T10:00', () => decide(5, 'resolved', 'analyst-2'));
  await at('03-08T09:00', () => plant(rig, { subject: 'C.User+shop@example.com' }));
  await at('03-08T09:30', () => decide(6, 'dismissed'));
  await at('03-09T09:00', () => infect('test@example.com', { ignored: true }));
  await at('03-09T10:00', () => infect('g.user@globex.example', { domain: 'globex.example' }));
  await at('03-10T12:00', rig.sweep);
  rig.skipTo('2027-03-24T12:00:00+01:00');
  await rig.restart();
  await at('03-28T01:30', () => infect('e.user@example.com'));
  await at('03-28T03:15', () => decide(9, 'acknowledged'));
  await at('03-31T22:00', () => infect('f.user@example.com'));
  await at('04-01T00:30', () => infect('f.user@example.com'));
  return rig;
}

test('a month with an outage, a reopened case and a change of daylight saving', async () => {
  const rig = await liveThroughMarch();
  const march = rig.json(MARCH);

  expect(march).toMatchObject({
    organisation: 'acme',
    period: { from: '2027-02-28T23:00:00Z', to: '2027-03-31T22:00:00Z', reachesPastRetention: false },
    cases: { opened: 5, closed: 4, open: 2, reopened: 1, removed: 0 },
    bySeverity: { critical: { opened: 4, closed: 3, open: 2 }, medium: { opened: 1, closed: 1, open: 0 } },
    byKind: { stealer: { opened: 4, closed: 3, open: 2 }, combolist: { opened: 1, closed: 1, open: 0 } },
    minutesToAcknowledge: { count: 4, median: 37.5, p90: 120, waiting: 1, longestWait: 120 },
    // C-9 has waited from 28 Mar 01:30, for four days less two and a half hours.
    minutesToResolve: { count: 4, median: 810, p90: 4320, waiting: 2, longestWait: 5610 },
    deadlines: { met: 3, missed: 2, running: 0 },
    history: { opened: 0, closed: 0, open: 2, openCriticalOrHigh: 1 },
    ignored: 1,
    repeatedAccounts: { total: 1, accounts: [{ account: 'c.user@example.com', cases: 3 }] },
    previous: {
      period: { from: '2027-01-31T23:00:00Z', month: '2027-02' },
      cases: { opened: 1, closed: 0, open: 1 },
      minutesToAcknowledge: { median: 30 },
      deadlines: { met: 1, missed: 0 },
    },
  });
  expect(march.trend).toHaveLength(31);
  expect(march.trend.filter(({ critical }) => critical > 0).map(({ date }) => date.slice(8))).toEqual([
    '01',
    '05',
    '28',
    '31',
  ]);

  // Requests are five seconds apart, which moves the ends of the gap by a minute or so.
  const { percent, gaps, notRecorded } = march.coverage;
  expect(percent).toBeCloseTo((100 * (743 - 324)) / 743, 1);
  expect(march.previous).toMatchObject({ coveragePercent: 100, comparable: false });
  expect(notRecorded).toEqual([]);
  expect(gaps).toMatchObject([
    {
      from: expect.stringMatching(/^2027-03-10T23:0[01]:/),
      to: expect.stringMatching(/^2027-03-24T11:0[01]:/),
      reason: 'no worker ran',
      domains: ['example.com', 'example.org'],
    },
  ]);

  expect(march.criticalAndHighCases.map(({ id, status }) => `${id} ${status}`)).toEqual([
    'C-3 resolved',
    'C-4 resolved',
    'C-5 resolved',
    'C-9 acknowledged',
    'C-10 open',
  ]);
  const { events, ...reopened } = march.criticalAndHighCases[2];
  expect(reopened).toMatchObject({ title: 'Infostealer on PC-5', owner: 'analyst-2', missedDeadline: true });
  expect(events.filter(({ actor }) => actor !== 'leakbell')).toEqual([
    { at: '2027-03-05T10:00:00Z', actor: 'analyst-1', type: 'acknowledged' },
    { at: '2027-03-05T11:00:00Z', actor: 'analyst-1', type: 'resolved' },
    { at: '2027-03-06T08:00:00Z', actor: 'analyst-2', type: 'reopened' },
    { at: '2027-03-06T08:10:00Z', actor: 'analyst-1', type: 'assigned', owner: 'analyst-2' },
    { at: '2027-03-06T08:20:00Z', actor: 'analyst-2', type: 'acknowledged' },
    { at: '2027-03-06T09:00:00Z', actor: 'analyst-2', type: 'resolved' },
  ]);

  const [html, csv] = [rig.html(MARCH), rig.csv(MARCH)];
  expect(html).toContain(`2 critical or high cases still open; coverage was ${percent}%, with 1 gap`);
  expect(html).toContain('<time>28 Mar 2027 03:15</time><span>Acknowledged by analyst-1</span>');
  expect(html + csv).not.toMatch(/globex|\bC-8\b|team alone/i);
  expect(parse(csv)).toEqual(
    expect.arrayContaining([
      ['cases', '', 'opened', '5'],
      ['minutesToAcknowledge', '', 'median', '37.5'],
      ['coverage', '', 'percent', String(percent)],
      ['coverage.gaps', '1', 'reason', 'no worker ran'],
      ['criticalAndHighCases', '3', 'id', 'C-5'],
    ]),
  );
  expect(rig.json({ ...MARCH, org: undefined })).toMatchObject({
    organisation: null,
    cases: { opened: 6, closed: 4, open: 3 },
    organisations: [
      { key: 'acme', opened: 5 },
      { key: 'globex', opened: 1 },
    ],
  });

  // Whatever happens afterwards, March stays as it was.
  await rig.decide(10, 'resolved');
  await rig.decide(4, 'open');
  await rig.decide(1, 'dismissed');
  await rig.decide(7, 'open');
  await rig.runTo('2027-04-02T12:00:00Z', 4.1 * HOUR);
  rig.infect('c.user@example.com');
  await rig.restart({ deadlines: { critical: '5m' } });
  await rig.sweep();
  expect(rig.html(MARCH)).toBe(html);
  expect(rig.json(MARCH)).toEqual(march);
  expect(rig.json({ ...MARCH, month: '2027-04' }).previous).toMatchObject({
    cases: march.cases,
    deadlines: march.deadlines,
    coveragePercent: percent,
  });
});
