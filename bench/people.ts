import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startSimulator } from '../src/simulator/simulator.ts';
import { BIN, measure, withConfig } from './processes.ts';
import { atMost, percentile, rounded, show, type Target } from './report.ts';

const ROWS = 200_000;
const RUNS = 7;

/** The built `status` after one sweep, with a large people file and with none. The two take turns. */
export async function benchPeople(): Promise<Target[]> {
  const vendor = await startSimulator({ throttleMs: 10, watchlist: ['example.com'] });
  const config = { api: { key: vendor.key, url: vendor.url, throttle: '10ms' }, domains: ['example.com'] };
  const [none, large] = await withConfig(config, (withNone) =>
    withConfig({ ...config, peopleFile: 'people.csv' }, (withFile) => {
      const rows = Array.from({ length: ROWS }, (_, n) => `user${n}@example.com,active,2026-03-25T08:00:00Z`);
      writeFileSync(
        join(dirname(withFile), 'people.csv'),
        ['email,status,passwordChangedAt', ...rows].join('\n'),
      );
      return statusSeconds([withNone, withFile]);
    }),
  );
  await vendor.close();
  show('status, median seconds', ['no people file', `${ROWS} rows`], [[none, large].map(rounded)]);
  return [atMost('status with a people file of 200,000 rows, against none', large / none, 1.2, ' times')];
}

async function statusSeconds(files: string[]): Promise<number[]> {
  const run = (command: string, file: string) => measure([BIN, command, '--config', file]).result;
  for (const file of files) await run('once', file);
  const times = files.map((): number[] => []);
  for (let round = 0; round < RUNS; round += 1)
    for (const [index, file] of files.entries()) times[index].push((await run('status', file)).seconds);
  return times.map((seconds) => percentile(seconds, 0.5));
}
