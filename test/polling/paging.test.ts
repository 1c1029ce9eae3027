import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/base/time.ts';
import { onlySources } from '../support/rig.ts';
import { startFastRig } from '../support/watch.ts';

const OLD = { log_date: '2015-01-01' };

async function startList(rows, quirks = {}) {
  const rig = await startFastRig({ sources: onlySources('combolist') }, { quota: { daily: 5000 }, quirks });
  rig.vendor.data.addHistory('example.com', { combolist: rows });
  const requests = [];
  rig.vendor.onRequest(
    ({ body }) => void (body.type && !body.start_date && requests.push(`${body.limit}/${body.page}`)),
  );
  const unfinished = await rig.sweep();

  /** The requests, as limit/page, and the credits of one more sweep. */
  async function sweep() {
    const [asked, spent] = [requests.length, rig.vendor.stats.spent.daily];
    await rig.sweep();
    return { requests: requests.slice(asked), credits: rig.vendor.stats.spent.daily - spent };
  }
  const add = (fields = {}) => rig.vendor.data.addCombolist('example.com', fields);
  const alerted = () => rig.alerted().map(({ subject }) => subject);
  return { rig, unfinished, sweep, add, alerted };
}

describe('paging', () => {
  test.each([
    [{ limitCap: 20 }],
    [{ limitCap: 20, offsetFromRequestedLimit: true }],
    [{ limitCap: 20, pastEnd: 'last-page' }],
    [{ limitCap: 20, pastEnd: 'error' }],
    [{ limitCap: 7, chargeEmptyReplies: true, counterInEmptyReplies: true }],
    [{ pastEnd: 'last-page' }],
    [{ limitPerType: true, gzip: true }],
  ])('reads lists of every length whole under %j', async (quirks) => {
    const lengths = [0, 1, 2, 19, 20, 21, 40, 47];
    const domains = lengths.map((rows) => `d${rows}.example`);
    const sources = onlySources('combolist', 'breaches');
    const rig = await startFastRig({ domains, sources }, { quota: { daily: 5000 }, quirks });
    for (const rows of lengths)
      rig.vendor.data.addHistory(`d${rows}.example`, { combolist: rows, breaches: rows });
    expect(await rig.sweep()).toEqual([]);
    expect(rig.notices('hook', 'baseline')[0].counts).toEqual({ combolist: 150, breach: 150 });

    for (const domain of domains) {
      rig.vendor.data.addCombolist(domain, OLD);
      rig.vendor.data.addBreachAccount(domain, { breach_date: OLD.log_date });
    }
    expect(await rig.sweep()).toEqual([]);
    expect(rig.alerted()).toHaveLength(2 * domains.length);
  });

  test.each(['empty', 'last-page', 'error'])(
    'reads on through whole pages of duplicates when a page past the end is %s',
    async (pastEnd) => {
      const { sweep, add, alerted } = await startList(5, { limitCap: 20, pastEnd });
      const row = add();
      for (let copy = 0; copy < 90; copy++) add(row);
      add(OLD);
      await sweep();
      expect(alerted()).toHaveLength(2);
    },
  );

  test('gives up quickly, and says so, on a vendor that sends the same page for ever', async () => {
    const { rig, unfinished } = await startList(90, { limitCap: 20, samePageForever: true });
    expect(unfinished[0].failure.message).toContain('sends page 1 again for every later page');
    expect(rig.vendor.stats.requests).toBeLessThan(10);
    expect(rig.notices('hook', 'health')).toMatchObject([{ problem: { key: 'unreadable-reply' } }]);
  });

  test('keeps resting, and says so once, while that goes on', async () => {
    const { rig } = await startList(90, { limitCap: 20, samePageForever: true });
    await rig.run(12 * HOUR, 10 * MINUTE);
    expect(rig.vendor.stats.spent.daily).toBeLessThan(25);
    expect(rig.notices('hook', 'health')).toHaveLength(1);
  });

  test('does not pay for the same pages again after a refusal at a round page number', async () => {
    const { rig, sweep } = await startList(230, { limitCap: 2, pageCap: 100, pastEnd: 'error' });
    await sweep();
    expect(await sweep()).toEqual({ requests: ['2/101'], credits: 0 });
    expect(rig.notices('hook', 'health')).toHaveLength(1);
  });

  test('learns the page size of a new key afresh', async () => {
    const { rig, sweep, add, alerted } = await startList(37, { limitCap: 20 });
    Object.assign(rig.vendor.account, { key: 'a-paid-key' });
    rig.vendor.quirks.limitCap = null;
    await rig.restart({ api: { key: 'a-paid-key' } });
    add(OLD);
    expect((await sweep()).requests).toContain('5000/1');
    expect(alerted()).toHaveLength(1);
  });

  test('begins a read again for a new key, whose pages may be smaller', async () => {
    const rig = await startFastRig({ sources: onlySources('combolist') }, { quirks: { limitCap: 100 } });
    rig.vendor.data.addHistory('example.com', { combolist: 333 });
    const mend = rig.vendor.onRequest(({ body }) => (body.page === 3 ? 'server-error' : undefined));
    await rig.sweep();
    mend();
    Object.assign(rig.vendor.account, { key: 'a-trial-key' });
    rig.vendor.quirks.limitCap = 20;
    await rig.restart({ api: { key: 'a-trial-key' } });
    await rig.sweep();
    expect(rig.notices('hook', 'baseline')).toMatchObject([{ counts: { combolist: 333 } }]);
  });

  test('does not take a complaint about page 1 for an empty list', async () => {
    const rig = await startFastRig({ sources: onlySources('stealer') });
    rig.vendor.onRequest(() => ({ status: 200, body: '{"success":false,"error":"Invalid limit or page."}' }));
    expect(await rig.sweep()).toMatchObject([{ failure: { cause: 'query' } }]);
  });

  test('does not take a refusal at a round page number for the end of the list', async () => {
    const { unfinished } = await startList(230, { limitCap: 2, pageCap: 100, pastEnd: 'error' });
    expect(unfinished).toMatchObject([{ failure: { cause: 'query' } }]);
  });

  test('lets other domains be polled on time during a long read', async () => {
    const domains = ['example.com', 'example.org'];
    const rig = await startFastRig(
      { domains, sources: onlySources('stealer') },
      { quota: { daily: 5000 }, quirks: { limitCap: 20 } },
    );
    rig.vendor.data.addHistory('example.com', { stealer: 3010 });
    let arrivedAt = 0;
    rig.vendor.onRequest(({ body }) => {
      if (body.page !== 10 || arrivedAt) return;
      arrivedAt = rig.clock.now();
      rig.vendor.data.addStealer('example.org');
    });
    await rig.app.monitor.pollDue();
    await rig.app.monitor.flush();

    expect(rig.clock.now() - arrivedAt).toBeGreaterThan(12 * MINUTE);
    expect(rig.alerted()[0].firstSeenAt - arrivedAt).toBeLessThan(6 * MINUTE);
  });
});
