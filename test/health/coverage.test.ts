import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { databasePath } from '../../src/db/database.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { recentGaps } from '../../src/health/coverage/recent.ts';
import { recentGapPhrase } from '../../src/health/coverage/wording.ts';
import { CLIENTS, HOURLY, startReportRig } from '../reports/support.ts';
import { onlySources } from '../support/rig.ts';

const SINCE_START = { since: '2027-01-05T09:05:00Z' };
const toMinute = (time) => time.slice(5, 16);
const gapsOf = (rig, words = SINCE_START) =>
  rig.json(words).coverage.gaps.map(({ from, to, reason }) => `${toMinute(from)} ${toMinute(to)} ${reason}`);
const reasonsOf = (rig) => rig.json(SINCE_START).coverage.gaps.map(({ reason }) => reason);

function rowsOnRecord(rig) {
  const database = new Sqlite(databasePath(rig.context.db.dataDir), { readonly: true });
  const rows = database
    .prepare('SELECT (SELECT count(*) FROM coverage) + (SELECT count(*) FROM late_checks)')
    .pluck()
    .get();
  database.close();
  return rows;
}

describe('the coverage record', () => {
  test('grows by nothing on quiet days, through a restart and a short failure', async () => {
    const rig = await startReportRig();
    const before = rowsOnRecord(rig);
    await rig.runTo('2027-01-05T20:00:00Z');
    await rig.restart();
    await rig.sweep();
    const stop = rig.vendor.onRequest(() => 'server-error');
    await rig.run(80 * MINUTE, 10 * MINUTE);
    stop();
    await rig.run(HOUR, 10 * MINUTE);
    await rig.runTo('2027-01-06T12:00:00Z');
    expect(rowsOnRecord(rig)).toBe(before);
    expect(rig.json(SINCE_START).coverage).toMatchObject({ percent: 100, gaps: [], notRecorded: [] });
  });

  test('never counts as covered the time before it began, in which an earlier release watched', async () => {
    const rig = await startReportRig({}, '2027-01-05T12:00:00Z');
    await rig.runTo('2027-01-06T00:00:00Z');
    rig.context.db.sql('UPDATE baselines SET started_at = ?').run(Date.UTC(2026, 0));
    const { percent, ...day } = rig.json({ since: '2027-01-05', until: '2027-01-05' }).coverage;
    expect(percent).toBeGreaterThan(49.9);
    expect(percent).toBeLessThanOrEqual(50);
    expect(day).toMatchObject({
      percentOfRecorded: 100,
      gaps: [],
      notRecorded: [{ from: '2027-01-05T00:00:00Z' }],
    });
    expect(rig.json({ month: '2026-12' })).toMatchObject({
      verdict: expect.stringMatching(/^No new case is on record; coverage was not recorded/),
      coverage: { percent: 0, percentOfRecorded: null },
    });
  });

  test.each([
    ['was stopped', (rig) => rig.restart()],
    ['was only suspended', () => {}],
  ])('says the same during an outage as after it, when the worker %s', async (_how, comeBack) => {
    const rig = await startReportRig();
    const week = { since: '2027-01-05', until: '2027-01-11' };
    rig.skipTo('2027-01-19T09:00:00Z');
    const during = rig.json(week);
    expect(gapsOf(rig)).toEqual(['01-05T11:00 01-19T09:00 no worker ran']);

    await comeBack(rig);
    await rig.run(HOUR, 10 * MINUTE);
    expect(rig.json(week)).toEqual(during);
    expect(gapsOf(rig)).toEqual(['01-05T11:00 01-19T09:00 no worker ran']);
  });

  test.each([
    ['a health check', (rig) => rig.app.monitor.checkHealth()],
    ['a poll', (rig) => rig.app.monitor.sweep('everything')],
  ])('keeps an outage when the promise is raised after it, and %s comes first', async (_what, first) => {
    const rig = await startReportRig();
    rig.skipTo('2027-01-06T03:00:00Z');
    await rig.restart({ sources: { ...HOURLY, stealer: { every: '1h', warnAfter: '1d' } } });
    await first(rig);
    await rig.run(HOUR, 20 * MINUTE);
    expect(gapsOf(rig, { ...SINCE_START, until: '2027-01-05' })).toEqual([
      '01-05T11:00 01-06T00:00 no worker ran',
    ]);
  });

  test('gives each part of a gap its own reason', async () => {
    const rig = await startReportRig();
    const stop = rig.vendor.onRequest(() => 'server-error');
    await rig.run(4 * HOUR, 20 * MINUTE);
    rig.skipTo('2027-01-07T09:00:00Z');
    stop();
    rig.vendor.account.key = 'another-key';
    await rig.restart();
    await rig.run(HOUR, 20 * MINUTE);
    rig.vendor.account.key = rig.vendor.key;
    await rig.restart();
    await rig.run(HOUR, 20 * MINUTE);

    const { gaps } = rig.json(SINCE_START).coverage;
    expect(reasonsOf(rig)).toEqual([
      'the vendor cannot be reached',
      'no worker ran',
      'the API key is refused',
    ]);
    expect(gaps.slice(1).map(({ from }) => from)).toEqual(gaps.slice(0, -1).map(({ to }) => to));
    expect(gaps.map(({ ongoing }) => ongoing)).toEqual([false, false, false]);
  });

  test('tells of spent credits', async () => {
    const rig = await startReportRig();
    rig.vendor.spend('daily', 500);
    await rig.run(5 * HOUR, 20 * MINUTE);
    expect(reasonsOf(rig)).toEqual(['the credits were spent']);
  });

  test('keeps checks that are always too far apart as one gap', async () => {
    const rig = await startReportRig();
    const everySixHours = async (times) => {
      for (let run = 0; run < times; run++) {
        rig.clock.advance(6 * HOUR);
        await rig.sweep();
      }
    };
    await everySixHours(3);
    const before = rowsOnRecord(rig);
    await everySixHours(5);
    expect(rowsOnRecord(rig)).toBe(before);
    expect(reasonsOf(rig).at(-1)).toBe('findings are slower than the promised delay');
  });

  test('has a gap for the one domain that is not on the watchlist, and none for a source outside the plan', async () => {
    const settings = { ...CLIENTS, sources: onlySources('lookalikes', 'feed') };
    const vendor = { watchlist: ['example.com', 'example.org'], feedAddOn: false };
    const rig = await startReportRig(settings, undefined, { vendor });
    await rig.run(2 * HOUR, 30 * MINUTE);
    expect(rig.json({ ...SINCE_START, org: 'globex' }).coverage).toMatchObject({
      percent: 0,
      gaps: [{ reason: "not on the vendor's watchlist", ongoing: true }],
    });
    const acme = rig.json({ ...SINCE_START, org: 'acme' });
    expect(acme.coverage).toMatchObject({ percent: 100, gaps: [], outsidePlan: ['feed'] });
    expect(acme.notCovered.slice(0, 2)).toEqual([
      'The threat feed: outside the plan with the vendor.',
      'Infostealer logs, combolists, breaches and news: switched off.',
    ]);
  });

  test('follows each target into the config and out of it', async () => {
    const acme = { domains: ['example.com'], staffHosts: ['vpn.example.com'] };
    const rig = await startReportRig({ domains: ['example.org'], organisations: { acme } });
    await rig.runTo('2027-01-05T12:00:00Z');
    await rig.restart({ domains: ['example.net'] });
    await rig.sweep();
    await rig.runTo('2027-01-05T18:00:00Z');
    const hours = (org) =>
      rig
        .json({ ...SINCE_START, org })
        .coverage.notRecorded.map(({ from, to }) => [from, to].map((time) => time.slice(11, 13)));
    expect(['acme', 'example.org', 'example.net'].map(hours)).toEqual([[], [['12', '18']], []]);
    expect(rig.json({ ...SINCE_START, org: 'acme' }).coverage.watched).toMatchObject([
      { type: 'domain', name: 'example.com', sources: ['stealer'], percent: 100 },
      { type: 'host', name: 'vpn.example.com', sources: ['host-stealer'], percent: 100 },
    ]);
    expect(gapsOf(rig)).toEqual([]);
  });

  const BOTH = { ...HOURLY, combolist: HOURLY.stealer };
  test.each([
    [
      'a source that was switched off',
      { sources: BOTH },
      { sources: { ...BOTH, stealer: false } },
      'infostealer logs',
    ],
    [
      'a domain that was added',
      { domains: [], organisations: { acme: { domains: ['example.com'] } } },
      { organisations: { acme: { domains: ['example.com', 'example.org'] } } },
      'example.org',
    ],
  ])('counts and names %s halfway as watched for half', async (_what, before, after, name) => {
    const rig = await startReportRig(before);
    await rig.runTo('2027-01-05T12:00:00Z');
    await rig.restart(after);
    await rig.sweep();
    await rig.runTo('2027-01-05T14:00:00Z');
    const { coverage, verdict } = rig.json({ since: '2027-01-05T10:00:00Z' });
    expect(coverage.percent).toBeCloseTo(75, 0);
    expect(verdict).toContain(
      `coverage was ${coverage.percent}%. Watched for only part of the period: ${name}.`,
    );
  });

  test('recovers from a clock that ran a year ahead', async () => {
    let vendorTime = Date.parse('2027-01-05T09:00:00Z');
    const rig = await startReportRig({}, undefined, { vendor: { now: () => (vendorTime += MINUTE) } });
    rig.clock.advance(365 * DAY);
    await rig.sweep();
    rig.skipTo('2027-01-05T12:00:00Z');
    await rig.run(2 * HOUR, 10 * MINUTE);
    expect(rig.json({ since: '2027-01-05T12:30:00Z' }).coverage.percent).toBe(100);
  });
});

describe('a recent gap', () => {
  const phrase = (rig, domains = null) => recentGapPhrase(recentGaps(rig.context, domains), 'UTC');

  test('is mentioned for a week, and is caught up once the days that were missed have been read', async () => {
    const rig = await startReportRig();
    expect(phrase(rig)).toBeNull();
    rig.skipTo('2027-01-10T09:00:00Z');
    rig.vendor.data.addStealer('example.com');
    rig.skipTo('2027-01-19T09:00:00Z');
    expect(phrase(rig)).toBe('14d since 5 Jan 11:00, in infostealer logs: no worker ran; not caught up yet');

    await rig.restart();
    const caughtUpTooSoon = [];
    rig.app.monitor.onPoll(() => {
      if (lastFindingSeq(rig.context.db) === 0)
        caughtUpTooSoon.push(recentGaps(rig.context, null)[0].isCaughtUp);
    });
    await rig.run(HOUR, 10 * MINUTE);
    expect(new Set(caughtUpTooSoon)).toEqual(new Set([false]));
    expect(phrase(rig)).toBe(
      '14d from 5 Jan 11:00 to 19 Jan 09:00, in infostealer logs: no worker ran; caught up since',
    );
    expect(phrase(rig, ['unwatched.example'])).toBeNull();
    expect(recentGaps(rig.context, null, Date.parse('2027-01-19T09:30:00Z'))).toEqual([]);
  });

  test('is in the next digest, and not in the one after', async () => {
    const digest = { at: '08:00', timezone: 'Europe/Berlin' };
    const channels = {
      chat: { type: 'slack', digest, health: false },
      hook: { type: 'webhook', digest, health: false },
    };
    const rig = await startReportRig({ channels });
    const last = (name) => rig.receiver.requests.findLast(({ path }) => path === `/${name}`);
    rig.skipTo('2027-01-08T09:00:00Z');
    await rig.run(10 * MINUTE);
    expect(last('chat').body).toMatch(
      /Recent gap: 2.9d from 5 Jan 12:00 to 8 Jan 10:00, .*no worker ran; caught up since/,
    );
    expect(last('hook').json.data.coverage.recentGaps).toMatchObject([
      { reason: 'no worker ran', caughtUp: true },
    ]);
    await rig.runTo('2027-01-09T09:00:00Z');
    expect(rig.notices('chat', 'digest')).toHaveLength(2);
    expect(last('chat').body).not.toContain('Recent gap');
  });
});
