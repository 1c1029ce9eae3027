import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { DOMAIN, startWatch } from '../support/watch.ts';

/** One interval, and the requests that read a change. */
const MINUTES = 7;
const CUT = { limitCap: 20 };

describe('an infection is alerted in minutes, for a few credits,', () => {
  test('on a list of many pages, after a machine with one login under two paths', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({ history: { stealer: 300 }, quirks: CUT });
    const [first] = data.addInfection(DOMAIN, { logins: 3, repeats: 1 });
    const machine = await alertOf(first);
    await rig.run(2 * HOUR);
    const next = await alertOf(arrive(400));

    expect(Math.max(machine.minutes, next.minutes)).toBeLessThan(MINUTES);
    expect(Math.max(machine.credits, next.credits)).toBeLessThanOrEqual(3);
    expect(rig.alerted()).toHaveLength(4);
  });

  test.each([0, 400])('dated %i days ago, after the vendor removed ten old rows', async (ageDays) => {
    const { data, arrive, alertOf } = await startWatch();
    data.removeOldest(DOMAIN, 'stealer', 10);
    const { minutes, credits } = await alertOf(arrive(ageDays));
    expect(minutes).toBeLessThan(MINUTES);
    expect(credits).toBeLessThanOrEqual(3);
  });

  test.each([0, 400])('dated %i days ago, during a long baseline on a trial key', async (ageDays) => {
    const { rig, arrive, alertOf } = await startWatch({ history: { stealer: 3000 }, quirks: CUT });
    expect((await alertOf(arrive(ageDays))).minutes).toBeLessThan(MINUTES);
    expect(rig.notices('hook', 'baseline')).toEqual([]);
    expect(rig.alerted()).toHaveLength(1);
  });

  test.each([['served'], ['refused']])('on a list of 100 rows, with last leaks %s', async (lastLeaks) => {
    const { rig, arrive, alertOf } = await startWatch({ history: { stealer: 99 }, quirks: { lastLeaks } });
    await alertOf(arrive());
    await rig.run(HOUR);
    expect((await alertOf(arrive(400))).minutes).toBeLessThan(MINUTES);
  });

  test('all through the day on which an earlier one leaves the window', async () => {
    const { rig, arrive, alertOf } = await startWatch();
    await alertOf(arrive(400));
    const leavesAt = rig.clock.now() + DAY;
    await rig.run(DAY - 2 * HOUR, 30 * MINUTE);
    await rig.run(leavesAt - 20 * MINUTE - rig.clock.now(), 5 * MINUTE);
    for (let turn = 0; turn < 6; turn++)
      expect((await alertOf(arrive(400))).minutes).toBeLessThan(2 * MINUTES);
  });

  test('while those that came with every poll of the day before leave it, one after another', async () => {
    const { rig, arrive, alertOf } = await startWatch({ quota: { daily: 500 } });
    await rig.run(DAY + HOUR, 30 * MINUTE);
    const from = rig.clock.now();
    for (let poll = 0; poll < 12; poll++) await alertOf(arrive(400));
    await rig.run(from + DAY - HOUR - rig.clock.now(), 30 * MINUTE);
    await rig.run(from + DAY + MINUTE - rig.clock.now());
    expect((await alertOf(arrive(400))).minutes).toBeLessThan(2 * MINUTES);
  });

  test('when a machine’s repeated login falls on the next page', async () => {
    const { rig, data, alertOf } = await startWatch({ quirks: CUT });
    const spent = rig.vendor.stats.spent.daily;
    await alertOf(data.addInfection(DOMAIN, { logins: 20, repeats: 6 })[0]);
    await rig.app.monitor.sweep('everything');
    // Two pages, and the infection's context.
    expect(rig.vendor.stats.spent.daily - spent).toBe(3);
  });
});

describe('each reading of last leaks', () => {
  test.each([
    [{}],
    [{ windowInWholeDays: 3 }],
    [{ windowSpellsDifferently: true }],
    [{ windowDateIsIndexDate: true }],
    [{ ownSiteIsConsumer: true }],
    [{ windowByLogDate: true }],
    [{ lastLeaks: 'always-empty' }],
    [{ lastLeaks: 'refused' }],
    [{ lastLeaks: 'missing' }],
    [{ pastEnd: 'error' }],
    [{ limitCap: 20, tiesReshuffle: true }],
    [{ limitCap: 20, offsetFromRequestedLimit: true, limitPerType: true }],
  ])('%j finds every row once, in minutes, and raises no problem', async (quirks) => {
    const { rig, arrive, alertOf, heard } = await startWatch({ quirks });
    for (let turn = 0; turn < 8; turn++) {
      const row = arrive(turn % 2 ? 0 : 400, turn % 3 ? {} : { url: `https://vpn.${DOMAIN}/login` });
      expect((await alertOf(row)).minutes).toBeLessThan(MINUTES);
      await rig.run(7 * HOUR, 42 * MINUTE);
    }
    expect(rig.alerted()).toHaveLength(8);
    expect(heard().filter((what) => !what.endsWith('note'))).toEqual([]);
  });

  test('where no page is ever empty, reading takes over and says that it is slow', async () => {
    const { rig, arrive, alertOf } = await startWatch({ quirks: { pastEnd: 'last-page' } });
    for (let turn = 0; turn < 3; turn++)
      expect((await alertOf(arrive(400), DAY)).minutes).toBeLessThan(4 * 60);
    await rig.run(DAY, 20 * MINUTE);
    expect(rig.alerted()).toHaveLength(3);
    expect(rig.vendor.remaining('daily')).toBeGreaterThanOrEqual(5);
  });
});

describe('the counts', () => {
  test('run at full pace until the window has caught a row, and then cross-check it', async () => {
    const { arrive, alertOf, roles } = await startWatch();
    expect(roles()).toMatchObject({ window: 'lead', recent: 'cover', whole: 'cover' });
    await alertOf(arrive());
    expect(roles()).toMatchObject({ window: 'lead', recent: 'cross-check', whole: 'cross-check' });
  });

  test.each([['refused'], ['missing']])(
    'lead where last leaks is %s, which is said once',
    async (lastLeaks) => {
      const { rig, roles, heard } = await startWatch({ quirks: { lastLeaks } });
      await rig.run(2 * DAY, 30 * MINUTE);
      expect(roles()).toMatchObject({ window: 'idle', recent: 'lead', whole: 'cover' });
      expect(heard()).toEqual(['off/window note']);

      rig.vendor.quirks.lastLeaks = 'served';
      await rig.run(DAY + HOUR, 30 * MINUTE);
      expect(roles()).toMatchObject({ window: 'lead' });
    },
  );

  test('find a row that the window has stopped showing, and it loses their trust, out loud', async () => {
    const { rig, arrive, alertOf, roles, heard } = await startWatch();
    await alertOf(arrive());
    rig.vendor.quirks.lastLeaks = 'always-empty';
    expect((await alertOf(arrive(), 2 * HOUR)).minutes).toBeLessThan(85);
    expect(roles()).toMatchObject({ window: 'cover', recent: 'lead' });
    expect((await alertOf(arrive())).minutes).toBeLessThan(MINUTES);
    expect(heard()).toEqual(['distrust/window note']);
  });

  test.each([
    ['that has lost their trust', 'always-empty', 'stale started'],
    ['that works', 'served', 'counts started'],
  ])('are reported when they are down, beside a window %s', async (_which, lastLeaks, problem) => {
    const { rig, arrive, alertOf, heard } = await startWatch({ quirks: { lastLeaks } });
    await alertOf(arrive());
    rig.vendor.onRequest(({ path }) => (path.includes('corporate') ? 'server-error' : undefined));
    await rig.run(3 * HOUR, 5 * MINUTE);
    expect(heard().at(-1)).toBe(problem);
  });

  test('are not blinded by a row that is dated years ahead', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({ quirks: { lastLeaks: 'refused' } });
    await alertOf(arrive(0, { log_date: '2031-03-03' }));
    await rig.run(DAY, 30 * MINUTE);
    data.removeOldest(DOMAIN, 'stealer', 10);
    expect((await alertOf(arrive())).minutes).toBeLessThan(MINUTES);
  });

  test('without the window, go on finding fresh rows while a dump is read with spare credits', async () => {
    const { rig, data, arrive, alertOf, heard } = await startWatch({
      quirks: { ...CUT, lastLeaks: 'refused' },
    });
    const log_date = utcDay(rig.clock.now() - 2 * DAY);
    data.addInfection(DOMAIN, { logins: 500, url: `https://vpn.${DOMAIN}/login`, log_date });
    await rig.run(2 * HOUR, 5 * MINUTE);
    expect(heard()).toContain('slow started');
    for (let turn = 0; turn < 2; turn++) expect((await alertOf(arrive())).minutes).toBeLessThan(MINUTES);

    await rig.run(2.5 * DAY, 45 * MINUTE);
    expect(rig.alerted()).toHaveLength(502);
    expect(heard().at(-1)).toBe('slow ended');
  });

  test('without the window, find fresh rows when a new week begins in the middle of a dump', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({ quirks: { ...CUT, lastLeaks: 'refused' } });
    // Weeks are counted from 1970, and so begin on a Thursday.
    const thursday = Date.parse('2027-01-07T00:00:00Z');
    await rig.run(thursday - 4 * HOUR - rig.clock.now(), HOUR);
    const log_date = utcDay(thursday - 2 * DAY);
    data.addInfection(DOMAIN, { logins: 1000, url: `https://vpn.${DOMAIN}/login`, log_date });
    await rig.run(thursday + 2 * HOUR - rig.clock.now(), 30 * MINUTE);
    expect((await alertOf(arrive())).minutes).toBeLessThan(MINUTES);
    expect(rig.alerted().length).toBeLessThan(1000);
  });

  test('take over at once when only last leaks is down', async () => {
    const { rig, arrive, alertOf, heard } = await startWatch();
    await alertOf(arrive());
    rig.vendor.onRequest(({ path }) => (path.includes('last_leaks') ? 'server-error' : undefined));
    expect((await alertOf(arrive(400))).minutes).toBeLessThan(2 * MINUTES);
    await rig.run(2 * HOUR, 5 * MINUTE);
    expect(heard()).toEqual([]);
  });

  test('without the window, see a fresh row despite removals, and an old-dated one within the stated delay', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({ quirks: { lastLeaks: 'refused' } });
    data.removeOldest(DOMAIN, 'stealer', 10);
    expect((await alertOf(arrive())).minutes).toBeLessThan(MINUTES);

    const [{ worstDelayMs }] = planReport(rig.context).sources;
    expect((await alertOf(arrive(400), 3 * DAY)).minutes * MINUTE).toBeLessThan(worstDelayMs);
  });
});

describe('a row that arrives in a long baseline is news', () => {
  test('when the recent count beats the window to it', async () => {
    const { rig, arrive } = await startWatch({ history: { stealer: 3000 }, quirks: CUT });
    const stop = rig.vendor.onRequest(({ body }) => {
      if (!body.start_date) return;
      arrive(8);
      stop();
    });
    await rig.run(HOUR);
    expect(rig.alerted()).toHaveLength(1);
  });

  test('when it is caught up on after an outage', async () => {
    const { rig, arrive, alertOf } = await startWatch({ history: { stealer: 3000 }, quirks: CUT });
    const row = arrive(400);
    rig.clock.advance(23.5 * HOUR);
    await rig.run(10 * MINUTE);
    const later = arrive(400);
    rig.clock.advance(2 * DAY);
    await alertOf(later);
    expect(rig.alerted().map(({ subject }) => subject)).toEqual([row.username, later.username]);
  });
});

describe('the window', () => {
  test.each([
    ['after an outage', {}, 12],
    ['that runs in whole days', { windowInWholeDays: 3 }, 0],
  ])('%s is read within warnAfter while it holds rows of unknown age', async (_when, quirks, hoursDown) => {
    const { rig, data, arrive, alertOf } = await startWatch({
      history: { stealer: 200 },
      quota: { daily: 500 },
      quirks,
    });
    data.addInfection(DOMAIN, { logins: 8 });
    rig.clock.advance(hoursDown * HOUR);
    for (let turn = 0; turn < 12; turn++) {
      data.removeOldest(DOMAIN, 'stealer', 3);
      expect((await alertOf(arrive(400))).minutes).toBeLessThanOrEqual(61);
      await rig.run(4 * HOUR, 10 * MINUTE);
    }
  });

  test('finds a row that arrives between two of its pages', async () => {
    const { rig, data, arrive } = await startWatch();
    data.removeOldest(DOMAIN, 'stealer', 10);
    data.addInfection(DOMAIN, { logins: 3 });
    const stop = rig.vendor.onRequest(({ body }) => {
      if (!body.days || body.page !== 2) return;
      arrive(400);
      stop();
    });
    await rig.run(10 * MINUTE);
    expect(rig.alerted()).toHaveLength(4);
  });

  test('does not blind the recent count by dating rows by their indexing', async () => {
    const quirks = { ...CUT, windowDateIsIndexDate: true, ownSiteIsConsumer: true };
    const { rig, data, arrive, alertOf } = await startWatch({ history: { stealer: 190 }, quirks });
    for (let index = 0; index < 12; index++) data.addConsumer(DOMAIN);
    await rig.run(20 * MINUTE);
    await alertOf(arrive(400));
    await rig.run(20 * MINUTE);
    expect((await alertOf(arrive(0, { url: `https://vpn.${DOMAIN}/` }))).minutes).toBeLessThan(MINUTES);
  });

  test('is not read again at every poll when page numbers stop short of its last row', async () => {
    const { rig, data } = await startWatch({ quota: { daily: 500 }, quirks: { ...CUT, pageCap: 100 } });
    data.addInfection(DOMAIN, { logins: 103, url: `https://vpn.${DOMAIN}/` });
    await rig.run(30 * MINUTE);
    const spent = rig.vendor.stats.spent.daily;
    await rig.run(3 * HOUR);
    // Page 1 at each of 36 polls, and not all six pages.
    expect(rig.vendor.stats.spent.daily - spent).toBeLessThanOrEqual(36);
  });

  test('asks for staff only where empty replies are charged too', async () => {
    const { rig, data, roles } = await startWatch({
      quota: { daily: 500 },
      quirks: { ...CUT, chargeEmptyReplies: true },
    });
    for (let turn = 0; turn < 3; turn++) {
      for (let index = 0; index < 30; index++) data.addConsumer(DOMAIN);
      await rig.run(HOUR, 5 * MINUTE);
    }
    expect(roles()).toMatchObject({ window: 'cover', whole: 'lead' });
  });

  test.each([2, 45])('catches up after %i days without a worker', async (days) => {
    const { rig, data, arrive, alertOf } = await startWatch();
    await alertOf(arrive());
    rig.clock.advance(HOUR);
    data.removeOldest(DOMAIN, 'stealer', 1);
    const row = arrive(400);
    rig.clock.advance(days * DAY);
    expect((await alertOf(row)).minutes).toBeLessThan(MINUTES);
  });

  test('goes on being probed while a dump is read with spare credits', async () => {
    const { rig, data, arrive, alertOf } = await startWatch({ quirks: CUT });
    data.addInfection(DOMAIN, { logins: 500, url: `https://vpn.${DOMAIN}/login` });
    await rig.run(HOUR);
    expect(rig.alerted().length).toBeLessThan(500);
    expect((await alertOf(arrive(400))).minutes).toBeLessThan(MINUTES);

    await rig.run(2.5 * DAY, 45 * MINUTE);
    expect(rig.alerted()).toHaveLength(501);
  });

  test('stores no customer’s login, and asks for staff only where those would cost too much', async () => {
    const { rig, data, arrive, alertOf, roles } = await startWatch({ quirks: { ownSiteIsConsumer: true } });
    const [stored, spent] = [lastFindingSeq(rig.context.db), rig.vendor.stats.spent.daily];
    for (let turn = 0; turn < 40; turn++) {
      data.addConsumer(DOMAIN);
      await rig.run(10 * MINUTE, 5 * MINUTE);
    }
    expect(lastFindingSeq(rig.context.db)).toBe(stored);
    expect(rig.vendor.stats.spent.daily - spent).toBeLessThan(8);
    expect(roles()).toMatchObject({ window: 'cover', recent: 'lead' });
    expect((await alertOf(arrive(0, { url: `https://vpn.${DOMAIN}/login` }))).minutes).toBeLessThan(MINUTES);
  });

  test('is not asked for when api.probe is false, and nor is a count', async () => {
    const { rig, arrive, alertOf } = await startWatch({ settings: { api: { probe: false } } });
    const asked = new Set();
    rig.vendor.onRequest(({ path, body }) => void asked.add(`${path} ${body.start_date} ${body.page}`));
    expect((await alertOf(arrive(400))).minutes).toBeLessThan(60);
    asked.delete('/get_leaks_by_id.php undefined undefined');
    expect([...asked].sort()).toEqual([1, 2].map((page) => `/get_corporate_leaks.php undefined ${page}`));
  });
});
