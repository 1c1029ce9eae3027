import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { lastFindingSeq } from '../../src/findings/seen-set.ts';
import { baselineProgress } from '../../src/polling/baseline/progress.ts';
import { previewDigest } from '../../src/reports/digest/digests.ts';
import { failStatements } from '../support/failing-database.ts';
import { onlySources } from '../support/rig.ts';
import { startFastRig } from '../support/watch.ts';

const HISTORY = { stealer: 30, combolist: 40, breaches: 25, lookalikes: 5, posts: 2 };

describe('a baseline', () => {
  test('turns years of history into one summary for each channel, and no alerts', async () => {
    const rig = await startFastRig();
    rig.vendor.data.addHistory('example.com', HISTORY);
    await rig.sweep();
    await rig.sweep();

    expect(rig.attempts.map(({ channel, notice }) => `${channel} ${notice.type}`).sort()).toEqual([
      'chat baseline',
      'hook baseline',
    ]);
    const [summary] = rig.notices('chat', 'baseline');
    expect(summary.counts).toEqual({ stealer: 30, combolist: 40, breach: 25, lookalike: 5, post: 2 });
  });

  test('lists the worst groups, infections first: three for people and ten for a webhook', async () => {
    const rig = await startFastRig();
    rig.vendor.data.addHistory('example.com', { breaches: 200, posts: 1 });
    for (let index = 0; index < 9; index++)
      rig.vendor.data.addStealer('example.com', { log_date: '2021-03-01' });
    await rig.sweep();

    const kinds = rig.notices('hook', 'baseline')[0].worst.map(({ kind }) => kind);
    expect(kinds).toEqual([...Array(9).fill('stealer'), 'post']);
    expect(rig.notices('chat', 'baseline')[0].worst).toMatchObject(Array(3).fill({ kind: 'stealer' }));
  });

  test('tells each channel only of the kinds that it takes', async () => {
    const only = (...kinds) => ({ type: 'slack', alerts: kinds.map((kind) => ({ kinds: [kind] })) });
    const channels = {
      brand: only('lookalike', 'breach'),
      press: only('news'),
      feed: only('post'),
      daily: { type: 'slack', alerts: false, digest: true },
    };
    const sources = onlySources('stealer', 'breaches', 'lookalikes', 'feed');
    const rig = await startFastRig({ channels, sources }, { feedAddOn: false });
    rig.vendor.data.addHistory('example.com', HISTORY);
    await rig.sweep();

    const [brand] = rig.notices('brand', 'baseline');
    expect([brand.counts, brand.unread]).toEqual([{ breach: 25, lookalike: 5 }, []]);
    expect(brand.worst.map(({ kind }) => kind)).not.toContain('stealer');
    expect(rig.notices('press', 'baseline')).toEqual([]);
    expect(rig.notices('feed', 'baseline')).toMatchObject([{ worst: [], unread: [{ source: 'feed' }] }]);
    expect(rig.notices('daily', 'baseline')[0].counts).toEqual({ stealer: 30, breach: 25, lookalike: 5 });
  });

  test('alerts on what is dated in the week before it began, and on an infection of the 30 days before', async () => {
    const rig = await startFastRig();
    const dated = (days) => ({
      username: `day${days}@example.com`,
      log_date: utcDay(rig.clock.now() - days * DAY),
    });
    for (const days of [1, 6, 8]) rig.vendor.data.addCombolist('example.com', dated(days));
    for (const days of [10, 29, 31]) rig.vendor.data.addStealer('example.com', dated(days));
    await rig.sweep();

    expect(
      rig
        .alerted()
        .map(({ subject }) => subject)
        .sort(),
    ).toEqual(['day10', 'day1', 'day29', 'day6'].map((name) => `${name}@example.com`));
    const toDo = previewDigest(rig.context, undefined).needAction.groups;
    expect(toDo.map(({ findings }) => findings[0].subject)).toContain('day10@example.com');
  });

  test('ends with an empty first read, so that a later row is news however old its date', async () => {
    const rig = await startFastRig();
    await rig.sweep();
    rig.vendor.data.addCombolist('example.com', { log_date: '2019-05-05' });
    await rig.sweep();

    expect(rig.alerted()).toHaveLength(1);
  });

  test('is made separately for a domain that is added later', async () => {
    const rig = await startFastRig();
    rig.vendor.data.addHistory('example.com', HISTORY);
    rig.vendor.data.addHistory('example.org', HISTORY);
    await rig.sweep();
    await rig.restart({ domains: ['example.com', 'example.org'] });
    rig.vendor.data.addLookalike('example.com', { discovered_at: '2020-01-01 00:00:00' });
    await rig.sweep();

    expect(rig.alerted().map(({ domain, kind }) => `${domain} ${kind}`)).toEqual(['example.com lookalike']);
    expect(rig.notices('hook', 'baseline').map(({ domains }) => domains)).toEqual([
      ['example.com'],
      ['example.org'],
    ]);
  });

  test('stops above the reserve, shows its progress, and resumes where it was after the quota resets', async () => {
    const rig = await startFastRig(
      { sources: onlySources('combolist') },
      { quota: { daily: 20 }, quirks: { limitCap: 20 } },
    );
    rig.vendor.data.addHistory('example.com', { combolist: 490 });
    expect(await rig.sweep()).toHaveLength(1);
    expect(rig.vendor.remaining('daily')).toBeGreaterThanOrEqual(2);
    expect(baselineProgress(rig.context)).toMatchObject({
      readsDone: 0,
      reads: 1,
      rows: lastFindingSeq(rig.context.db),
    });

    const pages = [];
    rig.vendor.onRequest(({ body }) => void (body.type && !body.start_date && pages.push(body.page)));
    await rig.restart();
    await rig.run(DAY + HOUR, HOUR);

    expect(pages[0]).toBeGreaterThan(10);
    expect(rig.notices('hook', 'baseline')).toMatchObject([{ counts: { combolist: 490 } }]);
    expect(rig.alerted()).toEqual([]);
    expect(rig.vendor.stats.quotaRefusals).toBe(0);
  });

  test('that is long logs its progress, with an estimate that grows with what has been read', async () => {
    const rig = await startFastRig({ sources: onlySources('combolist') }, { quirks: { limitCap: 20 } });
    rig.vendor.data.addHistory('example.com', { combolist: 490 });
    await rig.sweep();
    expect(rig.log()).toMatch(/0 of 1 read done, 360 rows so far, roughly 1\.7m to go/);
  });

  test('is summarised without a source that is outside the plan, which is mentioned once and tried daily', async () => {
    const rig = await startFastRig({ sources: onlySources('breaches', 'feed') }, { feedAddOn: false });
    let feedCalls = 0;
    rig.vendor.onRequest(({ path }) => void (path.includes('feeds') && feedCalls++));
    await rig.run(2.5 * DAY, 30 * MINUTE);

    expect(feedCalls).toBe(3);
    expect(rig.notices('hook', 'baseline')).toMatchObject([
      { unread: [{ source: 'feed', reason: 'outside your plan' }] },
    ]);
    expect(rig.notices('hook', 'health').map(({ state }) => state)).toEqual(['note']);

    rig.vendor.account.feedAddOn = true;
    await rig.run(DAY, 30 * MINUTE);
    expect(rig.notices('hook', 'baseline')[1].counts).toEqual({ post: 0 });
  });

  test.each([
    ['refused', ['example.com', 'example.org']],
    ['no longer watched', ['example.com']],
  ])('of a domain that was %s for months counts those months as history', async (_state, meanwhile) => {
    const domains = ['example.com', 'example.org'];
    const rig = await startFastRig(
      { domains, sources: onlySources('breaches') },
      { restricted: ['example.org'] },
    );
    await rig.sweep();
    rig.clock.advance(200 * DAY);
    await rig.restart({ domains: meanwhile });
    await rig.sweep();

    rig.vendor.account.restricted = [];
    rig.vendor.data.addBreachAccount('example.org', { breach_date: utcDay(rig.clock.now() - 100 * DAY) });
    await rig.restart({ domains });
    await rig.sweep();
    expect(rig.notices('hook', 'baseline').at(-1).counts).toEqual({ breach: 1 });
    expect(rig.alerted()).toEqual([]);
  });

  test('of a restricted domain does not hold back the summary of the others', async () => {
    const rig = await startFastRig(
      { domains: ['example.com', 'example.org'] },
      { restricted: ['example.org'] },
    );
    await rig.sweep();

    const [summary] = rig.notices('hook', 'baseline');
    expect(summary.unread).toContainEqual(
      expect.objectContaining({ source: 'breaches', domains: ['example.org'] }),
    );
  });
});

describe('one domain’s failure', () => {
  async function startTwo() {
    const rig = await startFastRig({
      domains: ['example.com', 'example.org'],
      sources: onlySources('stealer'),
    });
    for (const domain of ['example.com', 'example.org']) rig.vendor.data.addHistory(domain, { stealer: 9 });
    return rig;
  }
  const summaries = (rig) => rig.notices('hook', 'baseline');

  test('does not withhold the summary of the others, and its own follows', async () => {
    const rig = await startTwo();
    const mend = rig.vendor.onRequest(({ body }) =>
      body.query === 'example.org' ? 'server-error' : undefined,
    );
    await rig.run(10 * MINUTE);
    expect(summaries(rig)).toMatchObject([
      {
        counts: { stealer: 9 },
        unread: [{ domains: ['example.org'], reason: 'the vendor cannot be reached' }],
      },
    ]);

    mend();
    await rig.run(20 * MINUTE);
    expect(summaries(rig).at(1)).toMatchObject({ domains: ['example.org'], counts: { stealer: 9 } });
    expect(rig.alerted()).toEqual([]);
  });

  test('that is only a blip leaves one summary', async () => {
    const rig = await startTwo();
    const faults = ['server-error'];
    rig.vendor.onRequest(({ body }) =>
      body.query === 'example.org' && body.type && !body.start_date ? faults.pop() : undefined,
    );
    await rig.run(10 * MINUTE);
    expect(summaries(rig)).toMatchObject([{ counts: { stealer: 18 }, unread: [] }]);
  });

  test('through an error of our own is reported as that, and not as an unreadable reply', async () => {
    const rig = await startTwo();
    const bug = new TypeError('Cannot read properties of undefined');
    failStatements(rig.context.db, /INSERT INTO findings/, bug, (values) => values.includes('example.org'));
    await rig.run(10 * MINUTE);
    expect(rig.notices('hook', 'health')).toMatchObject([
      {
        problem: { key: 'poll-bug', domains: ['example.org'], detail: expect.stringContaining('undefined') },
      },
    ]);
    expect(summaries(rig)).toHaveLength(1);
  });
});
