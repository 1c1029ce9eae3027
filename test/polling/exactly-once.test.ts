import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, HOUR, isoSeconds, MINUTE, utcDay } from '../../src/base/time.ts';
import { allFindings } from '../findings/stored.ts';
import { onlySources, openRig } from '../support/rig.ts';

const DOMAINS = ['example.com', 'example.org'];
const RUNS = { seed: Number(process.env.PROPERTY_SEED ?? 1), endOnFailure: true };
const numRuns = (usual) => Number(process.env.PROPERTY_RUNS ?? usual);
const subjectsOf = (findings) => findings.map(({ subject }) => subject);

const NO_FAULT = { alwaysEmpty: false, renamedField: null, blankField: null, rowCap: null };

const change = fc.record({
  event: fc.constantFrom('arrive', 'arrive', 'arrive', 'duplicate', 'junk', 'remove', 'customers'),
  domain: fc.constantFrom(...DOMAINS),
  ageDays: fc.constantFrom(0, 0, 10, 200, 3000),
  rows: fc.integer({ min: 1, max: 9 }),
});

const paging = {
  limitCap: fc.constantFrom(null, 4, 7, 20),
  offsetFromRequestedLimit: fc.boolean(),
  counterInEmptyReplies: fc.boolean(),
  windowInWholeDays: fc.constantFrom(null, null, 5),
  windowSpellsDifferently: fc.boolean(),
  windowDateIsIndexDate: fc.boolean(),
  indexDateZone: fc.constantFrom(0, -8, 12),
};

/** A worker past its baseline, and a way to change what the vendor holds. */
async function openWorld({ source, quirks, history, probe = true }, daily) {
  const settings = {
    domains: DOMAINS,
    sources: onlySources(source),
    api: { probe, quota: { daily } },
    channels: { hook: { type: 'webhook' } },
  };
  const rig = await openRig(
    settings,
    { quirks: { ...quirks, replicaLagMs: 0 }, quota: { daily } },
    undefined,
    { fast: true },
  );
  const { clock, vendor } = rig;
  const { data } = vendor;
  const add = source === 'stealer' ? data.addStealer : data.addCombolist;
  const known = Object.fromEntries(
    DOMAINS.map((domain) => [domain, data.addHistory(domain, { [source]: history })[source]]),
  );
  const removable = Object.fromEntries(DOMAINS.map((domain) => [domain, history]));
  const planted = new Map();
  let serial = 0;
  for (let turn = 0; turn < 100 && rig.notices('hook', 'baseline').length === 0; turn++)
    await rig.run(HOUR, HOUR);
  Object.assign(vendor.quirks, quirks);

  function apply({ event, domain, ageDays, rows = 0 }) {
    for (let index = 0; index < rows; index++) {
      const other = known[domain][index];
      if (event === 'junk') data.addRaw(source, domain, { id: `junk ${serial++}` });
      if (event === 'customers') data.addConsumer(domain);
      if (event === 'duplicate' && other) add(domain, { ...other, url: `${other.url}/${serial++}` });
      if (event === 'remove' && removable[domain]-- > 0) data.remove(known[domain].pop());
      if (event !== 'arrive') continue;
      const row = add(domain, { log_date: utcDay(clock.now() - ageDays * DAY) });
      known[domain].unshift(row);
      planted.set(row.username, clock.now());
    }
  }
  const alerted = () => subjectsOf(rig.alerted());
  return { rig, planted, apply, alerted };
}

test('under any mix of arrivals, duplicates, removals, page caps, suspect replies, crashes and quota stops, each new row is alerted exactly once and the budget holds', async () => {
  const [quota, reserve] = [60, 6];
  const world = fc.record({
    source: fc.constantFrom('stealer', 'stealer', 'combolist'),
    quirks: fc.record({
      ...paging,
      chargeEmptyReplies: fc.constantFrom(false, false, true),
      pastEnd: fc.constantFrom('empty', 'empty', 'last-page', 'error'),
      lastLeaks: fc.constantFrom('served', 'served', 'refused', 'always-empty'),
      windowByLogDate: fc.constantFrom(false, false, true),
      replicaLagMs: fc.constantFrom(0, 0, MINUTE, 7 * HOUR),
    }),
    history: fc.integer({ min: 0, max: 30 }),
    probe: fc.constantFrom(true, true, true, false),
    // One happens before each request, so also in the middle of reads.
    events: fc.array(
      fc.oneof(
        { weight: 6, arbitrary: fc.constant({ event: 'nothing' }) },
        { weight: 5, arbitrary: change },
        {
          weight: 2,
          arbitrary: fc.record({
            event: fc.constantFrom('crash', 'server-error', 'truncated', 'empty', 'others-spend'),
          }),
        },
        // A fault of the vendor's that lasts for a number of requests.
        {
          weight: 1,
          arbitrary: fc.record({
            fault: fc.constantFrom(
              { alwaysEmpty: true },
              { renamedField: 'url' },
              { renamedField: 'log_date' },
              { blankField: { name: 'url', value: null } },
              { blankField: { name: 'log_date', value: '' } },
              { blankField: { name: 'username', value: '' } },
              { rowCap: 8 },
            ),
            requests: fc.integer({ min: 1, max: 20 }),
          }),
        },
      ),
      { minLength: 10, maxLength: 50, size: 'max' },
    ),
  });

  async function liveThrough({ events, ...setting }) {
    const { rig, planted, apply, alerted } = await openWorld(setting, quota);
    const { vendor } = rig;
    const queue = [...events];
    let isShared = false;
    let lowest = quota;
    let faultLeft = 0;
    vendor.onRequest(() => {
      if (!isShared) lowest = Math.min(lowest, vendor.remaining('daily'));
      const next = queue.shift() ?? {};
      apply(next);
      faultLeft = next.requests ?? faultLeft - 1;
      if (next.fault || faultLeft === 0) Object.assign(vendor.quirks, NO_FAULT, next.fault);
      // A field can only be missed once rows have had it.
      if (setting.history === 0) Object.assign(vendor.quirks, { renamedField: null, blankField: null });
      if (next.event === 'others-spend') {
        isShared = true;
        vendor.spend('daily', Math.min(25, vendor.remaining('daily')));
      }
      if (next.event === 'crash') rig.app.stop();
      return ['server-error', 'truncated', 'empty'].includes(next.event) ? next.event : undefined;
    });

    const isAllAlerted = () => [...planted.keys()].every((subject) => alerted().includes(subject));
    // It goes on for over a day after the last alert, so that a full read has its chance to repeat one.
    for (let turn = 0, quiet = 0; turn < 120 && quiet < 5; turn++) {
      await rig.app.monitor.pollDue();
      if (rig.context.signal.aborted) await rig.restart();
      await rig.app.monitor.flush();
      quiet = queue.length === 0 && faultLeft <= 0 && isAllAlerted() ? quiet + 1 : 0;
      rig.clock.advance(6 * HOUR);
    }
    await rig.close();

    // A few rows with a blank field cannot be told from real ones, so a row may alert in that form as well.
    const whole = subjectsOf(rig.alerted().filter(({ details, occurredAt }) => details.site && occurredAt));
    const blankOnly = new Set(
      alerted().filter((subject) => planted.has(subject) && !whole.includes(subject)),
    );
    const hadBlank = events.some(({ fault }) => fault?.blankField);
    expect((hadBlank ? [...whole, ...blankOnly] : alerted()).sort()).toEqual([...planted.keys()].sort());
    expect(vendor.stats).toMatchObject({ throttled: 0, invalid: 0 });
    // Looking for a reset may take half of the reserve. Nobody can foresee what others spend.
    expect(lowest).toBeGreaterThanOrEqual(reserve / 2);
    if (!isShared) expect(vendor.stats.quotaRefusals).toBe(0);
  }

  await fc.assert(fc.asyncProperty(world, liveThrough), { ...RUNS, numRuns: numRuns(20) });
}, 600_000);

test('with credits to spare, each infection is alerted once and within three intervals, whatever is duplicated or removed', async () => {
  const world = fc.record({
    source: fc.constant('stealer'),
    quirks: fc.record(paging),
    history: fc.integer({ min: 0, max: 60 }),
    events: fc.array(fc.tuple(change, fc.constantFrom(0, 1, 7, 60, 600)), { minLength: 5, maxLength: 16 }),
  });

  async function liveThrough({ events, ...setting }) {
    const { rig, planted, apply, alerted } = await openWorld(setting, 5000);
    for (const [event, minutes] of [...events, [{}, 30]]) {
      apply(event);
      // Only the time in which an alert is due needs every poll. The rest lets rows age.
      const watched = Math.min(minutes, 20);
      await rig.run(watched * MINUTE, Math.min(watched, 2) * MINUTE);
      await rig.run((minutes - watched) * MINUTE, Math.min(minutes - watched, 45) * MINUTE);
    }
    await rig.close();

    expect(alerted().sort()).toEqual([...planted.keys()].sort());
    for (const { subject, firstSeenAt } of rig.alerted())
      expect(firstSeenAt - planted.get(subject)).toBeLessThanOrEqual(15 * MINUTE);
  }

  await fc.assert(fc.asyncProperty(world, liveThrough), { ...RUNS, numRuns: numRuns(10) });
}, 600_000);

test('whenever searches or scans are wrongly empty, each new post is alerted exactly once, and no old one is', async () => {
  const post = fc.record({ domain: fc.constantFrom(...DOMAINS), ageDays: fc.constantFrom(0, 0, 5) });
  const fault = fc.constantFrom({}, { emptySearches: true }, { alwaysEmpty: true });
  const world = fc.record({
    emptySearches: fc.boolean(),
    days: fc.array(fc.record({ fault, posts: fc.array(post, { maxLength: 2 }) }), {
      minLength: 2,
      maxLength: 5,
    }),
  });

  async function liveThrough({ emptySearches, days }) {
    const settings = {
      domains: DOMAINS,
      sources: onlySources('feed'),
      channels: { hook: { type: 'webhook' } },
    };
    const rig = await openRig(settings, { quirks: { emptySearches }, quota: { feed: 20 } }, undefined, {
      fast: true,
    });
    let serial = 0;
    const add = (domain, ageDays) =>
      rig.vendor.data.addPost({
        title: `Post ${serial++}`,
        victim_domain: domain,
        published_at: isoSeconds(rig.clock.now() - ageDays * DAY),
      }).title;
    // No scan reads past these, so only a search finds what is older.
    for (let index = 0; index < 100; index++) add('other.example', 3.5);
    for (const domain of DOMAINS) add(domain, 400);
    await rig.run(6 * HOUR, 3 * HOUR);
    // A first search that is empty twice is believed, so the fault ends before the second.
    rig.vendor.quirks.emptySearches = false;
    for (let day = 0; day < 5 && allFindings(rig).length < DOMAINS.length; day++)
      await rig.run(DAY, 6 * HOUR);

    const planted = [];
    const calm = { fault: {}, posts: [] };
    for (const { fault, posts } of [...days, calm, calm, calm]) {
      Object.assign(rig.vendor.quirks, { emptySearches: false, alwaysEmpty: false }, fault);
      planted.push(...posts.map(({ domain, ageDays }) => add(domain, ageDays)));
      await rig.run(DAY, 6 * HOUR);
    }
    await rig.close();
    expect(subjectsOf(rig.alerted()).sort()).toEqual(planted.sort());
  }

  await fc.assert(fc.asyncProperty(world, liveThrough), { ...RUNS, numRuns: numRuns(3) });
}, 600_000);
