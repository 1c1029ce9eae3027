import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { coverageOf } from '../../src/health/coverage/current.ts';
import { currentProblems } from '../../src/health/problems.ts';
import { streamReports } from '../../src/polling/planner/streams.ts';
import { pinDate } from '../support/pinned-date.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { DOMAIN, startFastRig, startWatch } from '../support/watch.ts';

const domainNames = (amount) => Array.from({ length: amount }, (_, index) => `d${index}.example`);
const stealer = (setting) => ({ ...onlySources(), stealer: setting });
const slowOf = (rig) => currentProblems(rig.context).find(({ key }) => key === 'slow');

/** Every poll costs a credit, and five domains share 45 a day. */
async function startStretched(settings = {}, daily = 50) {
  const channels = { hook: { type: 'webhook', digest: true } };
  const domains = domainNames(5);
  const rig = await startFastRig(
    { domains, sources: stealer(true), channels, api: { probe: false }, ...settings },
    { quota: { daily } },
  );
  for (const domain of domains) rig.vendor.data.addHistory(domain, { stealer: 9 });
  await rig.run(HOUR, 10 * MINUTE);
  return rig;
}

describe('a delay beyond warnAfter', () => {
  test('is a problem although every poll is on time, and names its cause and what would help', async () => {
    const rig = await startStretched();
    await rig.run(DAY, HOUR);
    const told = rig.notices('hook', 'health');
    expect(told.map(({ state, problem }) => `${problem.key} ${state}`)).toEqual([
      'slow started',
      'slow ongoing',
    ]);
    expect(told[0].problem.advice).toMatch(
      /can wait [\d.]+h, and warnAfter is 1h.*api\.probe.*raise sources\.stealer\.warnAfter/,
    );
    expect(slowOf(rig)).toMatchObject({ blocking: false, domains: domainNames(5) });
    expect(rig.notices('hook', 'digest')[0].coverage.gaps).toMatchObject([
      { reason: 'findings are slower than warnAfter' },
    ]);
  });

  test('ends when warnAfter is raised', async () => {
    const rig = await startStretched();
    await rig.restart({ sources: stealer({ warnAfter: '12h' }) });
    await rig.run(HOUR, 10 * MINUTE);
    expect(rig.notices('hook', 'health').map(({ state }) => state)).toEqual(['started', 'ended']);
    expect(coverageOf(rig.context, domainNames(5)).gaps).toEqual([]);
  });

  test('stops the heartbeat only once rows have waited a day longer than that', async () => {
    const rig = await startStretched({ sources: stealer({ every: '3d', warnAfter: '1h' }) });
    await rig.run(23 * HOUR, HOUR);
    expect(slowOf(rig)).toMatchObject({
      blocking: false,
      advice: expect.stringContaining('Lower sources.stealer.every'),
    });
    await rig.run(2 * HOUR, HOUR);
    expect(slowOf(rig)).toMatchObject({ blocking: true });
  });

  test('is not what a long interval of the user’s own amounts to', async () => {
    const rig = await startStretched({ sources: stealer({ every: '6h' }) });
    await rig.run(DAY, HOUR);
    expect(rig.notices('hook', 'health')).toEqual([]);
  });

  test('is blamed on the throttle when the slots are full', async () => {
    const settings = { domains: domainNames(15), sources: stealer(true), api: { throttle: '5m' } };
    const rig = await startFastRig(settings, { throttleMs: 5 * MINUTE });
    await rig.run(12 * HOUR, 30 * MINUTE);
    expect(slowOf(rig).advice).toContain('Request slots are full');
  });

  test('is what runs from cron every six hours amount to, but one outage is not', async () => {
    const { rig, heard } = await startWatch();
    async function runAfter(ms) {
      rig.clock.advance(ms);
      const startedAt = rig.clock.now();
      await rig.app.monitor.sweep('due');
      await rig.app.monitor.flush(() => rig.app.monitor.checkHealth(startedAt));
    }
    await runAfter(6 * HOUR);
    expect(heard()).toEqual([]);
    await runAfter(6 * HOUR);
    expect(slowOf(rig)).toMatchObject({ blocking: false, advice: expect.stringContaining('more often') });
  });

  test('is told again when it spreads to another source', async () => {
    const sources = { ...stealer(true), breaches: { every: '6h', warnAfter: '10m' } };
    const { rig, data } = await startWatch({ settings: { sources }, quirks: { limitCap: 20 } });
    data.addInfection(DOMAIN, { logins: 900, url: `https://vpn.${DOMAIN}/login` });
    await rig.run(3 * HOUR, 10 * MINUTE);
    expect(rig.notices('hook', 'health').map(({ problem }) => problem.advice)).toEqual([
      expect.stringContaining('A new breaches row'),
      expect.stringContaining('A new stealer row'),
    ]);
  });

  test('is blamed on old-dated rows that are traced range by range with spare credits', async () => {
    const settings = { sources: onlySources('combolist') };
    const { rig, data } = await startWatch({
      history: { combolist: 100 },
      settings,
      quirks: { limitCap: 20 },
    });
    for (let days = 30; days < 930; days++)
      data.addCombolist(DOMAIN, { log_date: utcDay(rig.clock.now() - days * DAY) });
    await rig.run(6 * HOUR, 10 * MINUTE);
    expect(slowOf(rig).advice).toContain('A large change is being read');
  });

  test('is blamed on a dump while that is read with spare credits', async () => {
    const { rig, data } = await startWatch({ quirks: { limitCap: 20 } });
    data.addInfection(DOMAIN, { logins: 900, url: `https://vpn.${DOMAIN}/login` });
    await rig.run(2 * HOUR, 5 * MINUTE);
    expect(slowOf(rig).advice).toContain('A large change is being read');
  });
});

test('one domain with the default sources on the smallest plan has no problem in its first days', async () => {
  const history = { stealer: 30, combolist: 40, breaches: 25, lookalikes: 3 };
  const { rig, heard } = await startWatch({ history, settings: { sources: {} }, watchlist: [DOMAIN] });
  await rig.run(DAY, 5 * MINUTE);
  await rig.run(2 * DAY, 30 * MINUTE);
  expect(heard()).toEqual([]);
});

describe('each stream says why it waits', () => {
  const waits = (rig) =>
    Object.fromEntries(streamReports(rig.context).map(({ method, waitsFor }) => [method, waitsFor]));

  test('in a baseline that has used the spare credits', async () => {
    const { rig } = await startWatch({
      history: { stealer: 3000 },
      quirks: { limitCap: 20, lastLeaks: 'refused' },
    });
    await rig.app.monitor.pollDue();
    expect(waits(rig)).toEqual({
      window: 'retry',
      'catch-up': 'not-needed',
      recent: 'interval',
      whole: 'not-needed',
      read: 'spare-credits',
    });
  });

  test('when the credits are gone', async () => {
    const { rig, arrive, heard } = await startWatch();
    arrive();
    rig.vendor.spend('daily', rig.vendor.remaining('daily'));
    await rig.run(20 * MINUTE);
    expect(waits(rig)).toMatchObject({ window: 'credits' });
    expect(heard()).toEqual(['reserve/daily started']);
  });

  test.each([['plan'], ['status']])('in %s, with its method', async (command) => {
    const rig = await startRig({ sources: onlySources('stealer') }, {}, pinDate() - 2 * MINUTE);
    await rig.app.monitor.pollDue();
    expect((await rig.cli(command)).stdout).toMatch(
      /^(Healthy|Each source is planned)[\s\S]*\nstealer .*5\.3m/,
    );
    expect((await rig.cli(command)).stdout).not.toContain('its interval');
    expect((await rig.cli(command, '--streams')).stdout).toMatch(
      /stealer +example\.com +window +lead +\S+ ago +its interval, \d/,
    );
    const { streams } = JSON.parse((await rig.cli(command, '--json')).stdout);
    expect(streams[0]).toMatchObject({
      domain: DOMAIN,
      method: 'window',
      role: 'lead',
      waitsFor: 'interval',
    });
  });
});
