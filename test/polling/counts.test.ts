import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { DOMAIN, startWatch } from '../support/watch.ts';

const OLD = { log_date: '2015-01-01' };
const MINUTES = 7;

async function startList(rows, quirks = {}, settings = {}) {
  const watch = await startWatch({
    history: { combolist: rows },
    settings: { sources: { ...onlySources(), combolist: { every: '5m' } }, ...settings },
    quota: { daily: 5000 },
    quirks,
  });
  const { rig } = watch;
  const requests = [];
  rig.vendor.onRequest(({ body }) => {
    if (body.type) requests.push(`${body.limit}/${body.page}${body.start_date ? ' dated' : ''}`);
  });

  /** The requests, as limit/page, and the credits of one more interval. */
  async function poll() {
    const [asked, spent] = [requests.length, rig.vendor.stats.spent.daily];
    rig.clock.advance(5 * MINUTE);
    await rig.app.monitor.pollDue();
    await rig.app.monitor.deliverDue();
    return { requests: requests.slice(asked), credits: rig.vendor.stats.spent.daily - spent };
  }
  const add = (fields = {}) => rig.vendor.data.addCombolist(DOMAIN, fields);
  const alerted = () => rig.alerted().map(({ subject }) => subject);
  return { ...watch, history: watch.planted.combolist, poll, add, alerted };
}

describe('a count', () => {
  test('asks for the page after the last row, which costs nothing while there is none', async () => {
    const { poll } = await startList(37);
    expect(await poll()).toEqual({ requests: ['5000/1 dated', '37/2'], credits: 0 });
  });

  test('finds a row however old its date, and then asks for the page after it', async () => {
    const { poll, add, alerted } = await startList(37);
    const row = add(OLD);
    expect((await poll()).credits).toBe(2);
    expect(alerted()).toEqual([row.username]);
    expect((await poll()).requests).toContain('38/2');
  });

  test('reads only the recent rows of a long list that gained one', async () => {
    const { poll, add, alerted } = await startList(200, { limitCap: 20 });
    add();
    expect((await poll()).requests[0]).toBe('5000/1 dated');
    expect(alerted()).toHaveLength(1);
  });

  test('traces an old-dated row in a long list with free requests, and reads only its range', async () => {
    const { rig, add, alertOf } = await startList(400, { limitCap: 20 });
    const { minutes, credits } = await alertOf(add({ log_date: utcDay(rig.clock.now() - 300 * DAY) }));
    expect(minutes).toBeLessThan(10);
    // The list has 20 pages.
    expect(credits).toBeLessThanOrEqual(5);
  });

  test('counts duplicates and unreadable rows, so that they cost one read and hide nothing', async () => {
    const { rig, history, poll, add, alerted } = await startList(207, { limitCap: 20 });
    add(history[0]);
    rig.vendor.data.addRaw('combolist', DOMAIN, { url: 'no username' });
    const row = add(OLD);
    await rig.run(30 * MINUTE);

    expect(alerted()).toEqual([row.username]);
    expect((await poll()).credits).toBe(0);
  });

  test('finds a row that arrives during the baseline on a page that was already read', async () => {
    const rig = await startRig({ sources: onlySources('combolist') }, { quirks: { limitCap: 20 } });
    rig.vendor.data.addHistory(DOMAIN, { combolist: 67 });
    const stop = rig.vendor.onRequest(({ body }) => {
      if (body.page !== 3) return;
      rig.vendor.data.addCombolist(DOMAIN, { username: 'late@example.com' });
      stop();
    });
    await rig.run(5 * MINUTE);
    expect(rig.alerted().map(({ subject }) => subject)).toEqual(['late@example.com']);
  });

  test('is blind to an old-dated addition that a removal hides, until the daily full read', async () => {
    const { rig, history, poll, add, alerted } = await startList(37);
    rig.vendor.data.remove(history[0]);
    const row = add(OLD);
    await poll();
    expect(alerted()).toEqual([]);

    await rig.run(DAY + 2 * HOUR, HOUR);
    expect(alerted()).toEqual([row.username]);
  });

  test('sees again after a full read has noticed that the list shrank', async () => {
    const { rig, history, add, alertOf } = await startList(37);
    rig.vendor.data.remove(...history.slice(0, 5));
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect((await alertOf(add(OLD))).minutes).toBeLessThan(MINUTES);
  });

  test('is backed by full reads whose page size varies, which find rows that fell between pages', async () => {
    const { rig, add } = await startList(0, { limitCap: 20, unstableTies: true });
    for (let index = 0; index < 70; index++) add(OLD);
    await rig.run(6 * DAY, 2 * HOUR);
    expect(rig.alerted()).toHaveLength(70);
  });

  test('finds a row that arrives on a page that the full read has passed, although the list shrank', async () => {
    const { rig, data, arrive } = await startWatch({
      history: { stealer: 95 },
      quota: { daily: 500 },
      quirks: { limitCap: 20, lastLeaks: 'refused' },
    });
    data.removeOldest(DOMAIN, 'stealer', 10);
    const stop = rig.vendor.onRequest(({ body }) => {
      if (body.start_date || body.page !== 3) return;
      arrive(30);
      stop();
    });
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect(rig.alerted()).toHaveLength(1);
  });

  test('tries a failed page of a full read again', async () => {
    const { rig, history, add, alerted } = await startList(37);
    rig.vendor.data.remove(history[0]);
    add(OLD);
    const faults = ['server-error'];
    rig.vendor.onRequest(({ body }) =>
      body.type && body.page === 1 && !body.start_date ? faults.pop() : undefined,
    );
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect([faults.length, alerted().length]).toEqual([0, 1]);
  });

  test('goes on, more slowly, when empty replies turn out to be charged', async () => {
    const settings = { sources: { ...onlySources(), combolist: { every: '10s' } } };
    const { rig, add, alertOf } = await startList(37, { chargeEmptyReplies: true }, settings);
    expect(planReport(rig.context).sources).toMatchObject([
      { leads: { whole: 1 }, limitedBy: 'credits', advice: expect.stringContaining('being charged') },
    ]);
    expect((await alertOf(add(OLD))).minutes).toBeLessThan(MINUTES);
  });
});

describe('date ranges lose their trust, out loud, when the vendor', () => {
  test.each([
    ['refuses them', { status: 200, body: { success: false, error: 'Invalid start_date.' } }],
    ['finds nothing in them', { status: 200, body: { success: true, results: [] } }],
    ['ignores them', undefined],
  ])('%s', async (_what, reply) => {
    const { rig, add, alertOf, roles, heard } = await startList(37);
    rig.vendor.onRequest(({ body }) => {
      const isDated = body.start_date !== undefined;
      Object.assign(body, { start_date: undefined, end_date: undefined });
      return isDated ? reply : undefined;
    });
    for (const fields of [{}, OLD, {}]) expect((await alertOf(add(fields))).minutes).toBeLessThan(MINUTES);
    expect(roles()).toMatchObject({ recent: 'idle', whole: 'lead' });
    expect(heard()).toEqual(['distrust/dates note']);
  });
});

describe('reads take over', () => {
  test.each([
    ['api.probe is false', 37, {}, { api: { probe: false } }],
    ['a page past the end repeats the last one', 37, { pastEnd: 'last-page' }, {}],
  ])('when %s', async (_when, rows, quirks, settings) => {
    const { rig, add, alertOf } = await startList(rows, quirks, settings);
    expect(planReport(rig.context).sources).toMatchObject([{ probed: 0 }]);
    expect((await alertOf(add(OLD))).minutes).toBeLessThan(MINUTES);
  });

  test('from the whole count when page numbers stop short of the last row', async () => {
    const { add, alertOf, roles } = await startList(137, { limitCap: 20, pageCap: 100 });
    expect(roles()).toMatchObject({ whole: 'idle', read: 'cover' });
    expect((await alertOf(add(OLD))).minutes).toBeLessThan(MINUTES);
  });
});
