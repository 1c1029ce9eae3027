import { statSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DAY, MINUTE } from '../src/base/time.ts';
import { databasePath } from '../src/db/database.ts';
import { openRig } from '../test/support/rig.ts';
import { atMost, rounded, show, type Target } from './report.ts';

const DAYS = 30;
/** Compared with this day, by which the code is compiled and every cache is full. */
const SETTLED_DAY = 5;

/** Every job of the worker, for a month in which nothing arrives. The simulator shares the process. */
export async function benchQuietMonth(): Promise<Target[]> {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const domains = ['d1.example', 'd2.example', 'd3.example'];
  const rig = await openRig(
    { domains, channels: { chat: { type: 'slack', digest: true } } },
    { watchlist: domains },
    undefined,
    { fast: true },
  );
  for (const domain of domains)
    rig.vendor.data.addHistory(domain, { stealer: 61, combolist: 243, breaches: 82 });

  const samples = [];
  for (let day = 1; day <= DAYS; day++) {
    await rig.run(DAY, 2.5 * MINUTE);
    await rig.app.monitor.prune();
    if (day % SETTLED_DAY > 0) continue;
    collectGarbage();
    const bytes = statSync(databasePath(rig.context.db.dataDir)).size;
    samples.push({ day, heapMb: process.memoryUsage().heapUsed / 1e6, databaseKb: bytes / 1000 });
  }
  const digests = rig.notices('chat', 'digest').length;
  await rig.close();

  show(
    `Thirty quiet virtual days: ${rig.vendor.stats.requests} requests, ${digests} digests`,
    ['day', 'heap MB', 'database kB'],
    samples.map(({ day, heapMb, databaseKb }) => [day, rounded(heapMb), Math.round(databaseKb)]),
  );
  const [first, last] = [samples[0], samples.at(-1)];
  return [
    atMost(`heap, day ${DAYS} ÷ day ${SETTLED_DAY}`, last.heapMb / first.heapMb, 1.1, '×'),
    atMost(`database, day ${DAYS} ÷ day ${SETTLED_DAY}`, last.databaseKb / first.databaseKb, 1.1, '×'),
  ];
}
