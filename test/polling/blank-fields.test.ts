import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { currentProblems } from '../../src/health/problems.ts';
import { onlySources } from '../support/rig.ts';
import { DOMAIN, startWatch } from '../support/watch.ts';

const SLOW = { every: '6h', warnAfter: '1d' };
const fieldProblem = (rig) => currentProblems(rig.context).find(({ key }) => key === 'suspect/field');
const watch = (source, history, vendor = {}) =>
  startWatch({ settings: { sources: { ...onlySources(), [source]: SLOW } }, history, ...vendor });

test.each([
  ['stealer', 'url', null, { stealer: 37 }],
  ['stealer', 'url', '', { stealer: 2 }],
  ['stealer', 'log_id', null, { stealer: 37 }],
  ['stealer', 'username', '', { stealer: 37 }],
  ['combolist', 'log_date', null, { combolist: 37 }],
  ['breaches', 'database_name', '', { breaches: 7 }],
  ['feed', 'uuid', null, { posts: 7 }],
])(
  '%s rows whose %s turns %j are a problem that names it, and no news',
  async (source, name, value, history) => {
    const { rig } = await watch(source, history);
    const stored = lastFindingSeq(rig.context.db);
    rig.vendor.quirks.blankField = { name, value };
    await rig.run(DAY + 2 * HOUR, 2 * HOUR);
    expect(fieldProblem(rig)).toMatchObject({
      blocking: true,
      detail: expect.stringContaining(`"${name}" is empty`),
    });

    rig.vendor.quirks.blankField = null;
    await rig.run(12 * HOUR, 2 * HOUR);
    expect([fieldProblem(rig), rig.alerted(), lastFindingSeq(rig.context.db)]).toEqual([
      undefined,
      [],
      stored,
    ]);
  },
);

test("a staff host's rows are not dropped in silence when their url turns null", async () => {
  const host = `sso.${DOMAIN}`;
  const organisations = { acme: { domains: [DOMAIN], staffHosts: [host] } };
  const { rig, data } = await startWatch({
    settings: { domains: [], organisations, sources: { ...onlySources(), stealer: SLOW } },
    history: {},
    quota: { daily: 500 },
  });
  data.addConsumer(DOMAIN, { url: `https://${host}/login` });
  await rig.run(7 * HOUR, HOUR);
  expect(rig.alerted()).toHaveLength(1);
  rig.vendor.quirks.blankField = { name: 'url', value: null };
  await rig.run(DAY + 2 * HOUR, 2 * HOUR);
  expect(fieldProblem(rig)?.detail).toContain('"url" is empty');
});

test('a page of new infections without a site alerts at once, even of accounts that are known', async () => {
  const { rig, planted, arrive } = await startWatch();
  for (const { username } of planted.stealer.slice(0, 8)) arrive(0, { username, url: '' });
  await rig.run(HOUR / 6);
  expect([rig.alerted().length, fieldProblem(rig)]).toEqual([8, undefined]);
});

test('undated repeats of known logins are stored, though they fill a page', async () => {
  const { rig, data, planted } = await watch('combolist', { combolist: 20 }, { quirks: { limitCap: 20 } });
  for (const { username, url } of planted.combolist)
    data.addCombolist(DOMAIN, { username, url, log_date: null });
  await rig.run(DAY + 2 * HOUR, 2 * HOUR);
  expect([lastFindingSeq(rig.context.db), fieldProblem(rig)]).toEqual([40, undefined]);
});
