import { openRig } from '../test/support/rig.ts';
import { atMost, type Target } from './report.ts';

/** The sweep after the baseline, on the smallest plan. */
export async function benchSweep(): Promise<Target[]> {
  const domains = Array.from({ length: 10 }, (_, index) => `d${index}.example`);
  const rig = await openRig({ domains }, { quota: { daily: 50, feed: 20 }, watchlist: domains });
  for (const [index, domain] of domains.entries()) {
    const rows = 13 + ((index * 37) % 90);
    rig.vendor.data.addHistory(domain, {
      stealer: rows,
      combolist: 3 * rows,
      breaches: 2 * rows,
      lookalikes: 3,
      posts: 1,
    });
  }
  const unfinished = await rig.sweep();
  const before = { ...rig.vendor.stats.spent };
  unfinished.push(...(await rig.sweep()));
  const { daily, feed } = rig.vendor.stats.spent;
  const { throttled, quotaRefusals } = rig.vendor.stats;
  await rig.close();
  return [
    atMost('daily credits for ten quiet domains', daily - before.daily, 2),
    atMost('feed credits', feed - before.feed, 1),
    atMost('streams left unread', unfinished.length, 0),
    atMost('429s + refusals', throttled + quotaRefusals, 0),
  ];
}
