import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { coverageOf } from '../../src/health/coverage/current.ts';
import { currentProblems } from '../../src/health/problems.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { wake } from '../../src/polling/tracker/list.ts';
import { FIRST_ROW } from '../../src/polling/tracker/requests.ts';
import { updateList } from '../../src/polling/watched.ts';
import { domainTarget } from '../../src/targets/target.ts';
import { allFindings } from '../findings/stored.ts';
import { onlySources } from '../support/rig.ts';
import { DOMAIN, startFastRig, startWatch } from '../support/watch.ts';

const gapsOf = (rig, domain = DOMAIN) => coverageOf(rig.context, [domain]).gaps.map(({ reason }) => reason);
const subjects = (rig) => rig.alerted().map(({ subject }) => subject);

describe('a baseline makes no news of history', () => {
  test.each([
    ['its first page is wrongly empty', 1, 1],
    ['its second is', 2, 1],
    ['a later one is', 3, 1],
    ['every reply is empty for a while, from a later page on', 3, 12],
  ])('when %s', async (_when, page, replies) => {
    const rig = await startFastRig({ sources: onlySources('combolist') }, { quirks: { limitCap: 20 } });
    rig.vendor.data.addHistory(DOMAIN, { combolist: 203 });
    let empties = 0;
    rig.vendor.onRequest(({ body }) => {
      const isHit = empties > 0 ? empties < replies : body.type && !body.start_date && body.page === page;
      return isHit && ++empties ? 'empty' : undefined;
    });
    await rig.run(4 * HOUR, 20 * MINUTE);
    expect([empties, rig.alerted()]).toEqual([replies, []]);
    expect(rig.notices('hook', 'baseline').at(-1).counts).toEqual({ combolist: 203 });
  });

  test.each(['combolist', 'breaches'])(
    'when %s rows are removed while it waits between two pages',
    async (source) => {
      const rig = await startFastRig({ sources: onlySources(source) }, { quirks: { limitCap: 20 } });
      const { data } = rig.vendor;
      const rows = Array.from({ length: 50 }, (_, index) => {
        const group = source === 'breaches' ? Math.floor(index / 13) : index;
        const date = utcDay(rig.clock.now() - (100 + 10 * group) * DAY);
        return source === 'combolist'
          ? data.addCombolist(DOMAIN, { log_date: date })
          : data.addBreachAccount(DOMAIN, { database_name: `Breach ${group}`, breach_date: date });
      });
      const stop = rig.vendor.onRequest(({ body }) => {
        if (body.page !== 2 || body.start_date) return;
        const [{ subject: first }] = allFindings(rig).sort((a, b) => a.seq - b.seq);
        data.remove(...rows.filter(({ username, email }) => (username ?? email) === first));
        rig.clock.advance(HOUR);
        stop();
      });
      await rig.run(4 * HOUR, HOUR);
      expect([lastFindingSeq(rig.context.db), rig.alerted()]).toEqual([50, []]);

      if (source === 'combolist') data.addCombolist(DOMAIN, { log_date: '2015-01-01' });
      else data.addBreachAccount(DOMAIN);
      await rig.run(3 * HOUR, HOUR);
      expect(rig.alerted()).toHaveLength(1);
    },
  );

  test('when its domain is added while the list is to be asked for a known row', async () => {
    const rig = await startFastRig({ domains: [`eu.${DOMAIN}`], sources: onlySources('combolist') });
    rig.vendor.data.addHistory(`us.${DOMAIN}`, { combolist: 7 });
    await rig.run(HOUR, 20 * MINUTE);
    updateList(rig.context, { source: 'combolist', target: domainTarget(DOMAIN) }, (list) => {
      wake(list, 'read', rig.clock.now()).request = FIRST_ROW;
    });
    await rig.restart({ domains: [`eu.${DOMAIN}`, `us.${DOMAIN}`] });
    await rig.run(HOUR, 20 * MINUTE);
    expect([lastFindingSeq(rig.context.db), rig.alerted()]).toEqual([7, []]);
  });

  test('when every second request goes to a replica that does not have it yet', async () => {
    const rig = await startFastRig({ sources: onlySources('combolist') }, { quirks: { replicaLagMs: HOUR } });
    rig.vendor.data.addHistory(DOMAIN, { combolist: 37 });
    rig.vendor.call('/get_audit_logs.php', { apikey: rig.vendor.key });
    rig.clock.advance(MINUTE);
    await rig.run(DAY, HOUR);
    expect([lastFindingSeq(rig.context.db), rig.alerted()]).toEqual([37, []]);
  });
});

describe('a list that has lost its rows', () => {
  test('is a problem within a day, for every domain, and brings no flood when they return', async () => {
    const domains = [DOMAIN, 'example.org', 'example.net'];
    // On these credits a full read of 31 pages is days apart.
    const rig = await startFastRig(
      { domains: domains.slice(0, 2), sources: onlySources('stealer') },
      { quota: { daily: 50 }, quirks: { limitCap: 20 } },
    );
    const { data, quirks, stats } = rig.vendor;
    for (const [index, rows] of [609, 9, 9].entries()) data.addHistory(domains[index], { stealer: rows });
    await rig.run(2 * DAY, 2 * HOUR);
    await rig.sweep();
    const spent = stats.spent.daily;

    quirks.alwaysEmpty = true;
    const row = data.addStealer(DOMAIN, { log_date: '2020-02-02' });
    await rig.run(DAY - HOUR, HOUR);
    expect(currentProblems(rig.context)).toMatchObject([
      {
        key: 'suspect/emptied',
        blocking: true,
        domains: domains.slice(0, 2),
        detail: expect.stringContaining('609 rows'),
      },
    ]);
    expect(gapsOf(rig)).toEqual(['the vendor has stopped sending known rows']);
    expect(stats.spent.daily - spent).toBeLessThanOrEqual(2);

    await rig.restart({ domains });
    await rig.run(3 * HOUR, HOUR);
    quirks.alwaysEmpty = false;
    await rig.run(3 * HOUR, 20 * MINUTE);
    expect(subjects(rig)).toEqual([row.username]);
    expect(currentProblems(rig.context).map(({ key }) => key)).not.toContain('suspect/emptied');
  });

  test('is noticed within a day on a key whose full reads are further apart', async () => {
    const { rig, heard } = await startWatch({
      settings: { sources: { ...onlySources(), breaches: { every: '2d' } } },
      history: { breaches: 30 },
    });
    rig.vendor.quirks.alwaysEmpty = true;
    await rig.run(DAY - HOUR, HOUR);
    expect(heard()).toEqual(['suspect/emptied started']);
  });

  test('is taken to be empty after a week, with a note, and is watched as before', async () => {
    const { rig, data, planted, arrive, alertOf, heard } = await startWatch();
    data.remove(...planted.stealer);
    await rig.run(9 * DAY, 6 * HOUR);
    expect(
      heard()
        .filter((what) => /emptied (started|ended|note)/.test(what))
        .sort(),
    ).toEqual(['emptied note', 'suspect/emptied ended', 'suspect/emptied started']);
    expect((await alertOf(arrive(400))).minutes).toBeLessThan(7);
  });
});

test.each(['url', 'log_id', 'log_date', 'username'])(
  'a renamed %s is a problem that names it, and afterwards only what is new alerts',
  async (field) => {
    const { rig, arrive } = await startWatch();
    rig.vendor.quirks.renamedField = field;
    const row = arrive();
    await rig.run(DAY + HOUR, 2 * HOUR);
    expect(rig.alerted()).toEqual([]);
    expect(currentProblems(rig.context)).toMatchObject([
      { key: 'suspect/field', blocking: true, detail: expect.stringContaining(`"${field}"`) },
    ]);

    rig.vendor.quirks.renamedField = null;
    await rig.run(DAY, 2 * HOUR);
    expect(subjects(rig)).toEqual([row.username]);
    expect(currentProblems(rig.context).map(({ key }) => key)).not.toContain('suspect/field');
  },
);

describe('a list that ends at a round number', () => {
  const startBreaches = async (rows) => {
    const rig = await startFastRig(
      { sources: onlySources('combolist', 'breaches') },
      { quirks: { rowCap: 1000 } },
    );
    rig.vendor.data.addHistory(DOMAIN, { combolist: rows, breaches: rows });
    await rig.run(2 * HOUR, 20 * MINUTE);
    return rig;
  };

  test('is a problem and a gap if the vendor holds back the rest, which is history once it is served', async () => {
    const rig = await startBreaches(1200);
    expect(currentProblems(rig.context)).toMatchObject([
      {
        key: 'suspect/cut',
        title: expect.stringMatching(/combolist.*breaches/),
        detail: expect.stringContaining('row 1,000'),
      },
    ]);
    expect(gapsOf(rig)).toEqual(Array(2).fill('the vendor serves only part of the list'));

    rig.vendor.quirks.rowCap = null;
    await rig.run(DAY, HOUR);
    expect([lastFindingSeq(rig.context.db), rig.alerted(), gapsOf(rig)]).toEqual([2400, [], []]);
  });

  test('is believed if that is all there is, until it grows past the limit', async () => {
    const rig = await startBreaches(1000);
    expect(currentProblems(rig.context)).toEqual([]);
    rig.vendor.data.addBreachAccount(DOMAIN);
    await rig.run(DAY + 2 * HOUR, HOUR);
    expect(currentProblems(rig.context)).toMatchObject([{ key: 'suspect/cut' }]);
  });
});

test('an infection that a withdrawn row hides is found within warnAfter, as plan says', async () => {
  const { rig, data, arrive, alertOf } = await startWatch();
  const withdrawn = arrive();
  await alertOf(withdrawn);
  const [{ worstDelayMs }] = planReport(rig.context).sources;
  data.remove(withdrawn);
  const { minutes } = await alertOf(arrive());
  expect(worstDelayMs).toBeLessThanOrEqual(HOUR);
  expect(minutes * MINUTE).toBeLessThanOrEqual(HOUR);
  expect(minutes * MINUTE).toBeGreaterThan(worstDelayMs / 2);
});

describe('a problem names its true cause', () => {
  const said = (rig) => JSON.stringify(rig.notices('hook', 'health'));

  test('when the vendor answers 500', async () => {
    const { rig } = await startWatch();
    rig.vendor.onRequest(() => 'server-error');
    await rig.run(70 * MINUTE, 10 * MINUTE);
    expect(said(rig)).toMatch(/Requests to the vendor for stealer keep failing.*500/);
    expect(said(rig)).not.toContain('Check that the worker');
  });

  test.each([20, 35])('when somebody else spends %i of the credits', async (credits) => {
    const { rig, arrive, alertOf } = await startWatch({
      settings: { sources: onlySources('stealer', 'combolist', 'breaches') },
    });
    await alertOf(arrive());
    await rig.run(2 * HOUR, 5 * MINUTE);
    rig.vendor.spend('daily', credits);
    arrive();
    await rig.run(HOUR, 5 * MINUTE);
    expect(JSON.stringify(planReport(rig.context)) + said(rig)).not.toContain('being charged');

    rig.vendor.spend('daily', Math.max(rig.vendor.remaining('daily') - 5, 0));
    arrive();
    await rig.run(HOUR, 5 * MINUTE);
    expect(said(rig)).toContain('Somebody else has spent');
  });
});
