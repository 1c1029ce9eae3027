import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openDatabase } from '../src/db/database.ts';
import { lastFindingSeq } from '../src/findings/seen-set.ts';
import { startSimulator } from '../src/simulator/simulator.ts';
import { onlySources } from '../test/support/rig.ts';
import { BIN, measure, withConfig } from './processes.ts';
import { atMost, percentile, rounded, show, type Target } from './report.ts';

const BARE_LOOP = fileURLToPath(new URL('bare-loop.mjs', import.meta.url));
const RUNS = 3;

/** With no throttle: at 5 s a page, it would be all that is measured. */
export async function benchBaseline(): Promise<Target[]> {
  const small = await timeBaseline(100_000);
  const large = await timeBaseline(1_000_000);
  show(
    `Baseline of stealer rows, whole process, median of ${RUNS}`,
    ['rows', 'bare loop s', 'leakbell s', 'peak MB'],
    [small, large].map(({ rows, bare, seconds, peakMb }) => [rows, ...[bare, seconds, peakMb].map(rounded)]),
  );
  return [
    atMost(`leakbell ÷ bare loop, ${small.rows} rows`, small.seconds / small.bare, 5, '×'),
    ...[small, large].map(({ rows, peakMb }) => atMost(`peak memory, ${rows} rows`, peakMb, 220, ' MB')),
    atMost('time for each row, large ÷ small', large.seconds / small.seconds / 10, 1.2, '×'),
  ];
}

async function timeBaseline(rows: number) {
  const vendor = await startSimulator({ throttleMs: 0, quota: { daily: 5000 } });
  vendor.data.addHistory('example.com', { stealer: rows });
  const config = {
    api: { key: vendor.key, url: vendor.url, throttle: '0ms' },
    domains: ['example.com'],
    sources: onlySources('stealer'),
  };
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const bare = await measure([BARE_LOOP, vendor.url, vendor.key]).result;
    const leakbell = await withConfig(config, async (file) => {
      const result = await measure([BIN, 'once', '--config', file]).result;
      const db = openDatabase(join(dirname(file), 'data'));
      if (lastFindingSeq(db) !== rows) throw new Error(`Only ${lastFindingSeq(db)} rows were stored`);
      db.close();
      return result;
    });
    runs.push({ bare: bare.seconds, ...leakbell });
  }
  await vendor.close();
  const median = (name: string) =>
    percentile(
      runs.map((run) => run[name]),
      0.5,
    );
  return { rows, bare: median('bare'), seconds: median('seconds'), peakMb: median('peakMb') };
}
