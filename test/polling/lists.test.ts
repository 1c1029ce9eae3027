import { describe, expect, test } from 'vitest';
import { DAY, HOUR, isoSeconds, MINUTE, SECOND } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { recentGaps } from '../../src/health/coverage/recent.ts';
import { checkNext } from '../../src/polling/wake.ts';
import { domainTarget } from '../../src/targets/target.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { DOMAIN, startWatch } from '../support/watch.ts';

const KEY = { source: 'stealer', target: domainTarget(DOMAIN) };

describe('the vendor is asked for', () => {
  const sources = onlySources('stealer', 'breaches');
  function queriesOf(rig) {
    const queries = new Set();
    rig.vendor.onRequest(({ body }) => void (typeof body.query === 'string' && queries.add(body.query)));
    return queries;
  }

  test.each([
    ['example.uk.com', 'example.uk.com'],
    ['eu.example.uk.com', 'example.uk.com'],
    ['example.onmicrosoft.com', 'example.onmicrosoft.com'],
    [{ name: 'gov.uk', exact: true }, 'gov.uk'],
  ])('%j as %s, and never for a shared suffix', async (domain, asked) => {
    const name = domain.name ?? domain;
    const channels = { hook: { type: 'webhook', scope: { domains: [name] } } };
    const rig = await startRig({ domains: [domain], sources, channels });
    const queries = queriesOf(rig);
    await rig.sweep();
    const row = rig.vendor.data.addStealer(name);
    await rig.sweep();
    expect([...queries]).toEqual([asked]);
    expect(rig.alerted()).toMatchObject([{ domain: name, subject: row.username }]);
  });

  test('a subdomain itself once that is made exact, which repeats no alert and leaves no gap', async () => {
    const name = `eu.${DOMAIN}`;
    const rig = await startRig({ domains: [name], sources }, { quirks: { widenSubdomainQuery: true } });
    await rig.run(10 * MINUTE);
    rig.vendor.data.addStealer(name, { username: `a@${name}` });
    await rig.run(10 * MINUTE);
    await rig.restart({ domains: [{ name, exact: true }] });
    const queries = queriesOf(rig);
    await rig.run(3 * HOUR, 10 * MINUTE);
    expect([[...queries], rig.alerted().length, recentGaps(rig.context, null)]).toEqual([[name], 1, []]);
  });

  test.each([['gov.uk'], [{ name: 'gov.uk' }]])(
    'no public suffix such as %j, unless it is exact',
    async (domain) => {
      const rig = await startRig();
      await expect(rig.restart({ domains: [domain] })).rejects.toThrow(/public suffix.*exact: true/);
    },
  );
});

test.each([20, 100])(
  'a supplier’s post that is listed five days late is found on %i feed credits, and its past is not stored',
  async (feed) => {
    const organisations = { acme: { domains: [DOMAIN], suppliers: ['one.example', 'two.example'] } };
    const rig = await startRig(
      { domains: undefined, organisations, sources: onlySources('feed') },
      { quota: { feed } },
      undefined,
      { fast: true },
    );
    const post = (days, fields = {}) =>
      rig.vendor.data.addPost({ published_at: isoSeconds(rig.clock.now() - days * DAY), ...fields });
    for (let index = 0; index < 110; index++) post(3.5);
    post(400, { victim_domain: 'one.example' });
    await rig.run(DAY, 2 * HOUR);
    post(5, { victim_domain: 'two.example' });
    await rig.run(4 * DAY, 2 * HOUR);
    expect(rig.alerted()).toMatchObject([{ details: { supplier: 'two.example' } }]);
    expect(lastFindingSeq(rig.context.db)).toBe(1);
  },
);

describe('one list', () => {
  test('is checked next when asked, also if that comes during a check', async () => {
    const { rig, arrive } = await startWatch();
    await rig.app.monitor.pollDue();
    const stop = rig.vendor.onRequest(() => {
      checkNext(rig.context, KEY);
      arrive();
      stop();
      return 'empty';
    });
    const from = rig.clock.now();
    checkNext(rig.context, KEY);
    await rig.app.monitor.pollDue();
    await rig.app.monitor.flush();
    expect(rig.alerted()[0].firstSeenAt - from).toBeLessThan(30 * SECOND);
    expect(checkNext(rig.context, { ...KEY, target: domainTarget('example.org') })).toBe(false);
  });
});
