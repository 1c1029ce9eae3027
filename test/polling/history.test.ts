import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { knownCredits } from '../../src/vendor/quotas/credits.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { DOMAIN, startWatch } from '../support/watch.ts';

const CHANNELS = { hook: { type: 'webhook' }, pager: { type: 'pagerduty', routingKey: 'r'.repeat(32) } };
const pages = (rig) => rig.notices('pager', 'alert');
const vpnLogin = (rig, ageDays) => ({
  url: `https://vpn.${DOMAIN}/login`,
  log_date: utcDay(rig.clock.now() - ageDays * DAY),
});

describe('history is not news', () => {
  test('when the vendor renumbers its log ids', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({ history: { stealer: 109 } });
    await alertOf(arrive());
    const stored = lastFindingSeq(rig.context.db);
    data.renumberLogIds(DOMAIN);
    await alertOf(arrive());
    await rig.run(2 * DAY, HOUR);
    expect(rig.alerted()).toHaveLength(2);
    expect(lastFindingSeq(rig.context.db)).toBe(stored + 1);
  });

  test.each([
    ['another machine', { hostname: 'OTHER-PC' }],
    ['another day', { log_date: '2020-02-02' }],
    ['no known machine', { hostname: null }],
  ])('but the same login from %s is', async (_what, difference) => {
    const { rig, arrive, alertOf } = await startWatch();
    const first = arrive(0, 'hostname' in difference && !difference.hostname ? difference : {});
    await alertOf(first);
    const { username, url, hostname, log_date } = first;
    arrive(0, { username, url, hostname, log_date, ...difference });
    await rig.run(10 * MINUTE);
    expect(rig.alerted()).toHaveLength(2);
  });

  test('but the same login from two machines whose names were removed is', async () => {
    const { rig, arrive, alertOf } = await startWatch();
    const first = arrive(0, { hostname: 'Desk#1' });
    await alertOf(first);
    const { username, url, log_date } = first;
    arrive(0, { username, url, log_date, hostname: 'Desk#2' });
    await rig.run(10 * MINUTE);
    expect(rig.alerted()).toHaveLength(2);
  });

  test.each([
    [90, { alerts: 1, summaries: 2 }],
    [20, { alerts: 6, summaries: 1 }],
  ])('when a domain returns after %i days, only if that is over 30', async (days, { alerts, summaries }) => {
    const { rig, data } = await startWatch();
    await rig.restart({ domains: ['example.org'] });
    rig.clock.advance(2 * DAY);
    for (let index = 0; index < 5; index++) data.addStealer(DOMAIN);
    rig.clock.advance((days - 2) * DAY);
    data.addStealer(DOMAIN);
    await rig.restart({ domains: [DOMAIN] });
    await rig.run(HOUR);
    expect(rig.alerted()).toHaveLength(alerts);
    expect(rig.notices('hook', 'baseline')).toHaveLength(summaries);
  });

  test('when equal dates reshuffle between the pages of a baseline', async () => {
    const rig = await startRig(
      { sources: onlySources('stealer'), channels: CHANNELS },
      { quirks: { limitCap: 20, tiesReshuffle: true } },
      undefined,
      { fast: true },
    );
    const indexedAt = rig.clock.now() - 200 * DAY;
    for (let index = 0; index < 120; index++)
      rig.vendor.data.addStealer(DOMAIN, { ...vpnLogin(rig, 200 + (index % 4) * 30), indexedAt });
    await rig.run(7 * DAY, 2 * HOUR);
    expect(lastFindingSeq(rig.context.db)).toBe(120);
    expect(pages(rig).length).toBeLessThanOrEqual(1);
    expect(rig.alerted().length).toBeLessThanOrEqual(1);
  });
});

describe('a watched subdomain', () => {
  const SUB = `eu.${DOMAIN}`;

  async function startSubdomain(domains) {
    const sources = onlySources('stealer', 'combolist', 'breaches');
    const watch = await startWatch({ settings: { domains, sources }, quota: { daily: 500 } });
    const asked = [];
    watch.rig.vendor.onRequest(({ body }) => void (typeof body.query === 'string' && asked.push(body.query)));
    const addAll = (host) => {
      watch.data.addStealer(DOMAIN, { username: `a@${host}` });
      watch.data.addCombolist(DOMAIN, { username: `b@${host}` });
      watch.data.addBreachAccount(DOMAIN, { email: `c@${host}` });
    };
    const alerted = () => watch.rig.alerted().map(({ domain, subject }) => `${domain} ${subject}`);
    return { ...watch, asked, addAll, alerted };
  }

  test('gets its staff’s leaks and no neighbour’s, by asking for its registrable domain', async () => {
    const { rig, asked, addAll, alerted } = await startSubdomain([SUB]);
    for (const host of [SUB, `mail.${SUB}`, DOMAIN, `us.${DOMAIN}`, `not${SUB}`]) addAll(host);
    await rig.run(2 * HOUR, 5 * MINUTE);
    const own = ['a', 'b', 'c'].flatMap((name) => [`${SUB} ${name}@${SUB}`, `${SUB} ${name}@mail.${SUB}`]);
    expect(alerted().sort()).toEqual(own.sort());
    expect(lastFindingSeq(rig.context.db)).toBe(own.length);
    expect(new Set(asked)).toEqual(new Set([DOMAIN]));
  });

  test('shares its requests with the others under that domain', async () => {
    const requests = [];
    for (const domains of [[DOMAIN], [DOMAIN, SUB, `us.${DOMAIN}`]]) {
      const { rig, asked } = await startSubdomain(domains);
      await rig.run(3 * HOUR, 5 * MINUTE);
      requests.push(asked.length);
    }
    expect(requests[1]).toBe(requests[0]);
  });

  test('that comes back gets the rows that were a neighbour’s meanwhile', async () => {
    const domains = [`us.${DOMAIN}`, SUB];
    const { rig, arrive, alertOf } = await startWatch({ settings: { domains } });
    await rig.restart({ domains: [`us.${DOMAIN}`] });
    const row = arrive(0, { username: `a@${SUB}` });
    await rig.run(2 * HOUR, 5 * MINUTE);
    await rig.restart({ domains });
    expect((await alertOf(row)).minutes).toBeLessThan(7);
  });

  test('pays no more for each of a neighbour’s infections than for one of its own', async () => {
    const { rig, data } = await startWatch({
      settings: { domains: [SUB], sources: { ...onlySources(), stealer: { warnAfter: '1d' } } },
      quota: { daily: 500 },
      quirks: { limitCap: 20 },
    });
    const spent = rig.vendor.stats.spent.daily;
    for (let turn = 0; turn < 10; turn++) {
      data.addInfection(DOMAIN, { logins: 8 });
      await rig.run(90 * MINUTE, 5 * MINUTE);
    }
    expect(rig.vendor.stats.spent.daily - spent).toBeLessThanOrEqual(30);
  });

  test('that is added to a long list does not blind its neighbour during its baseline', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({
      history: { stealer: 700 },
      settings: { domains: [`us.${DOMAIN}`] },
      quirks: { lastLeaks: 'refused', limitCap: 20 },
    });
    data.addInfection(DOMAIN, { logins: 4, username: `a@${SUB}` });
    await rig.run(2 * DAY, 30 * MINUTE);
    rig.vendor.spend('daily', Math.max(rig.vendor.remaining('daily') - 30, 0));
    await rig.restart({ domains: [`us.${DOMAIN}`, SUB] });
    await rig.run(2 * HOUR, 5 * MINUTE);
    expect((await alertOf(arrive(0, { username: `b@us.${DOMAIN}` }))).minutes).toBeLessThan(15);
  });

  test('that is added later gets a baseline of its own, and blinds no count', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({
      settings: { domains: [`us.${DOMAIN}`] },
      quirks: { lastLeaks: 'refused' },
    });
    for (const name of ['a', 'b', 'c'])
      data.addStealer(DOMAIN, { username: `${name}@${SUB}`, log_date: '2020-02-02' });
    await rig.run(HOUR);
    await rig.restart({ domains: [`us.${DOMAIN}`, SUB] });
    await rig.run(HOUR);
    expect(rig.notices('hook', 'baseline').at(-1)).toMatchObject({ domains: [SUB], counts: { stealer: 3 } });
    expect((await alertOf(arrive(400, { username: `d@${SUB}` }))).minutes).toBeLessThan(7);
    expect(rig.alerted()).toHaveLength(1);
  });
});

describe('the vendor’s sandbox', () => {
  async function startInSandbox() {
    const settings = {
      sources: onlySources('stealer', 'breaches'),
      channels: { hook: { type: 'webhook', digest: true } },
    };
    const rig = await startRig(settings, { quota: { daily: 50 } });
    rig.vendor.data.addHistory(DOMAIN, { stealer: 37 });
    await rig.restart({ api: { url: `${rig.vendor.url}/sandbox` } });
    await rig.run(DAY + HOUR, HOUR);
    return rig;
  }

  test('is said to be made-up data, in a problem, the digest and every finding, and costs nothing', async () => {
    const rig = await startInSandbox();
    expect(rig.notices('hook', 'health')[0].problem).toMatchObject({ key: 'sandbox', title: /made up/ });
    expect(rig.notices('hook', 'digest')[0].coverage.gaps[0].reason).toContain('made up');
    const findings = JSON.parse((await rig.cli('findings', '--json')).stdout);
    expect(findings.length).toBeGreaterThan(0);
    for (const { reasons } of findings) expect(reasons[0]).toContain('MADE-UP DATA');
    expect(knownCredits(rig.context)).toMatchObject([{ remaining: 50, size: 50 }]);
  });

  test('leaves no count or baseline behind to hide real rows, or to make news of history', async () => {
    const rig = await startInSandbox();
    const before = rig.alerted().length;
    await rig.restart({ api: {} });
    await rig.run(HOUR);
    const row = rig.vendor.data.addBreachAccount(DOMAIN);
    await rig.run(2 * HOUR, 5 * MINUTE);
    expect(rig.alerted().slice(before)).toMatchObject([{ subject: row.email }]);
    expect(rig.notices('hook', 'health').at(-1)).toMatchObject({ state: 'ended' });
  });
});
