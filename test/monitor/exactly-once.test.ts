import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, HOUR, utcDay } from '../../src/core/time.ts';
import { onlySources, openRig } from '../support/rig.ts';

const DOMAINS = ['example.com', 'example.org'];
const QUOTA = 60;
const RESERVE = 6;

const arrival = fc.record({
  event: fc.constantFrom('arrive', 'arrive', 'duplicate', 'junk'),
  domain: fc.constantFrom(...DOMAINS),
  ageDays: fc.constantFrom(0, 0, 200, 3000),
  rows: fc.integer({ min: 1, max: 9 }),
});

/** One happens before each request, so also in the middle of reads. */
const event = fc.oneof(
  { weight: 6, arbitrary: fc.constant({ event: 'nothing' }) },
  { weight: 5, arbitrary: arrival },
  {
    weight: 2,
    arbitrary: fc.record({ event: fc.constantFrom('crash', 'server-error', 'truncated', 'others-spend') }),
  },
);

const world = fc.record({
  quirks: fc.record({
    limitCap: fc.constantFrom(null, 4, 7, 20),
    offsetFromRequestedLimit: fc.boolean(),
    chargeEmptyReplies: fc.boolean(),
    counterInEmptyReplies: fc.boolean(),
    pastEnd: fc.constantFrom('empty', 'empty', 'last-page', 'error'),
  }),
  history: fc.integer({ min: 0, max: 30 }),
  probe: fc.constantFrom(true, true, true, false),
  events: fc.array(event, { minLength: 10, maxLength: 60, size: 'max' }),
});

async function liveThrough({ quirks, history, probe, events }) {
  const settings = {
    domains: DOMAINS,
    sources: onlySources('combolist'),
    api: { probe, quota: { daily: QUOTA } },
  };
  const rig = await openRig(
    { ...settings, channels: { hook: { type: 'webhook' } } },
    { quirks, quota: { daily: QUOTA } },
  );
  const { vendor, clock } = rig;
  const rows = Object.fromEntries(
    DOMAINS.map((domain) => [domain, vendor.data.addHistory(domain, { combolist: history }).combolist]),
  );
  for (let day = 0; day < 3 && (await rig.sweep()).length > 0; day++) clock.advance(DAY);

  const planted = [];
  const queue = [...events];
  let isShared = false;
  let lowest = QUOTA;
  vendor.onRequest(() => {
    if (!isShared) lowest = Math.min(lowest, vendor.remaining('daily'));
    const { event, domain, ageDays, rows: amount = 0 } = queue.shift() ?? {};
    for (let index = 0; index < amount; index++) {
      if (event === 'junk') vendor.data.addRaw('combolist', domain, { id: `${queue.length}/${index}` });
      if (event === 'duplicate' && rows[domain][index]) vendor.data.addCombolist(domain, rows[domain][index]);
      if (event !== 'arrive') continue;
      const row = vendor.data.addCombolist(domain, { log_date: utcDay(clock.now() - ageDays * DAY) });
      rows[domain].unshift(row);
      planted.push(row.username);
    }
    if (event === 'others-spend') {
      isShared = true;
      vendor.spend('daily', Math.min(25, vendor.remaining('daily')));
    }
    if (event === 'crash') rig.app.stop();
    return event === 'server-error' || event === 'truncated' ? event : undefined;
  });

  // With no removals, nothing needs a periodic full read: polls alone must find every row.
  const fullReadsOff = () =>
    rig.context.store.slot('full-reads', {}).update(() => ({ turn: null, nextAt: clock.now() + 6 * DAY }));
  for (let turn = 0, quietSweeps = 0; turn < 400 && quietSweeps < 2; turn++) {
    if (rig.context.signal.aborted) await rig.restart();
    fullReadsOff();
    const hadEvents = queue.length > 0;
    rig.context.store.streams.wakeAll(clock.now());
    const unfinished = await rig.app.monitor.sweep('due');
    quietSweeps = hadEvents || unfinished.length > 0 ? 0 : quietSweeps + 1;
    clock.advance(unfinished.length > 0 ? 13 * HOUR : HOUR);
  }
  await rig.app.monitor.flush();
  await rig.close();
  return {
    planted,
    alerted: rig.alerted().map(({ subject }) => subject),
    stats: vendor.stats,
    lowest,
    isShared,
  };
}

test('under any mix of arrivals, duplicates, page caps, crashes and quota stops, each new row is alerted exactly once and the budget holds', async () => {
  await fc.assert(
    fc.asyncProperty(world, async (scenario) => {
      const { planted, alerted, stats, lowest, isShared } = await liveThrough(scenario);
      expect(alerted.sort()).toEqual(planted.sort());
      expect(stats).toMatchObject({ throttled: 0, invalid: 0 });
      // Looking for a reset may take half of the reserve. Nobody can foresee what others spend.
      expect(lowest).toBeGreaterThanOrEqual(RESERVE / 2);
      if (!isShared) expect(stats.quotaRefusals).toBe(0);
    }),
    {
      seed: Number(process.env.PROPERTY_SEED ?? 1),
      numRuns: Number(process.env.PROPERTY_RUNS ?? 25),
      endOnFailure: true,
    },
  );
}, 600_000);
