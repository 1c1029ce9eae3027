import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { coverageOf } from '../../src/health/coverage/current.ts';
import { currentProblems } from '../../src/health/problems.ts';
import { onlySources } from '../support/rig.ts';
import { DOMAIN, startWatch } from '../support/watch.ts';

const SLOW = { sources: { ...onlySources(), breaches: { every: '6h', warnAfter: '1d' } } };
const problemsOf = (rig) => currentProblems(rig.context).map(({ key }) => key);

/** A worker that has noticed that the vendor sends no rows. */
async function startEmptied(settings = {}) {
  const watch = await startWatch({ settings: { ...SLOW, ...settings }, history: { breaches: 30 } });
  watch.rig.vendor.quirks.alwaysEmpty = true;
  await watch.rig.run(DAY, 2 * HOUR);
  expect(problemsOf(watch.rig)).toEqual(['suspect/emptied']);
  return watch;
}

test.each(['server-error', 'truncated'])('a suspicion outlasts a retry that meets a %s', async (fault) => {
  const { rig, heard } = await startEmptied();
  const stop = rig.vendor.onRequest(() => fault);
  await rig.run(7 * HOUR, HOUR);
  stop();
  expect(problemsOf(rig)).toEqual(['suspect/emptied']);
  expect(heard()).toEqual(['suspect/emptied started']);
});

test('a domain with no rows is not covered while the vendor sends none for any', async () => {
  const { rig } = await startEmptied({ domains: [DOMAIN, 'example.org'] });
  const gaps = () => coverageOf(rig.context, ['example.org']).gaps.map(({ reason }) => reason);
  expect(gaps()).toEqual(["the vendor's replies contradict what is known"]);

  rig.vendor.quirks.alwaysEmpty = false;
  await rig.run(7 * HOUR, HOUR);
  expect(gaps()).toEqual([]);
});

test('a list that lost its rows while the clock ran ahead is taken to be empty a week later', async () => {
  // The simulator's cool-down runs on the same clock, and would last for a year.
  const { rig, heard } = await startWatch({ settings: SLOW, history: { breaches: 30 }, throttleMs: 0 });
  rig.vendor.quirks.alwaysEmpty = true;
  rig.clock.advance(365 * DAY);
  await rig.run(HOUR, 20 * MINUTE);
  expect(problemsOf(rig)).toContain('suspect/emptied');

  rig.clock.advance(-365 * DAY);
  await rig.run(8 * DAY, 12 * HOUR);
  expect(heard()).toContain('emptied note');
});

test.each([
  ['breaches', 'email', (data) => data.addBreachAccount(DOMAIN)],
  ['breaches', 'database_name', (data) => data.addBreachAccount(DOMAIN)],
  ['lookalikes', 'detected_domain', (data) => data.addLookalike(DOMAIN)],
  ['feed', 'uuid', (data) => data.addPost({ victim_domain: DOMAIN })],
])('%s rows without %s are a problem that names it, and are read later', async (source, field, add) => {
  const { rig, data } = await startWatch({
    settings: { sources: onlySources(source) },
    history: { breaches: 7, lookalikes: 7, posts: 7 },
  });
  rig.vendor.quirks.renamedField = field;
  add(data);
  await rig.run(6 * HOUR, HOUR);
  expect(currentProblems(rig.context)).toMatchObject([
    { key: 'suspect/field', blocking: true, detail: expect.stringContaining(`"${field}"`) },
  ]);

  rig.vendor.quirks.renamedField = null;
  await rig.run(12 * HOUR, 2 * HOUR);
  expect(rig.alerted()).toHaveLength(1);
  expect(problemsOf(rig)).not.toContain('suspect/field');
});

test("a private address's breaches do not alert again when database_name is renamed", async () => {
  const email = 'chief@example.net';
  const acme = { domains: [DOMAIN], addresses: [{ address: email, label: 'Chief' }] };
  const { rig, data } = await startWatch({
    settings: { domains: [], organisations: { acme }, sources: onlySources('breaches') },
    history: {},
  });
  data.addBreachAccount('example.net', { email });
  await rig.run(3 * HOUR, HOUR);
  expect(rig.alerted()).toHaveLength(1);

  rig.vendor.quirks.renamedField = 'database_name';
  await rig.run(2 * DAY, 4 * HOUR);
  expect(rig.alerted()).toHaveLength(1);
  expect(problemsOf(rig)).toContain('suspect/field');
});
