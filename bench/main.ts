import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { changeBenchmarks } from './accounts/changes.ts';
import { monthBenchmarks } from './accounts/month.ts';
import { benchBaseline } from './baseline.ts';
import { DAYS, detectionBenchmarks, SEED } from './detection/detection.ts';
import { benchClosing, benchDump } from './dump.ts';
import { benchIdle } from './idle.ts';
import { benchMigration } from './migration.ts';
import { benchOutbox } from './outbox.ts';
import { benchPages } from './pages.ts';
import { benchPeople } from './people.ts';
import { benchPosts } from './posts.ts';
import { benchQuietMonth } from './quiet.ts';
import { benchReaders } from './readers.ts';
import { benchRedis } from './redis.ts';
import { rounded, show, type Target } from './report.ts';
import { benchReports } from './reports.ts';
import { benchSweep } from './sweep.ts';

const { values, positionals } = parseArgs({
  options: {
    seed: { type: 'string', default: String(SEED) },
    days: { type: 'string', default: String(DAYS) },
  },
  allowPositionals: true,
});

const BENCHMARKS: Record<string, () => Promise<Target[]>> = {
  ...detectionBenchmarks(Number(values.seed), Number(values.days)),
  ...monthBenchmarks(Number(values.seed)),
  ...changeBenchmarks(Number(values.seed)),
  sweep: benchSweep,
  baseline: benchBaseline,
  idle: benchIdle,
  redis: benchRedis,
  quiet: benchQuietMonth,
  pages: benchPages,
  people: benchPeople,
  posts: benchPosts,
  readers: benchReaders,
  reports: benchReports,
  outbox: benchOutbox,
  dump: benchDump,
  closing: benchClosing,
  migration: benchMigration,
};

/** About five minutes together. The others run by name, or as `all`. */
const DEFAULT = ['typical', 'rough', 'sweep'];

const asked = positionals.length > 0 ? positionals : DEFAULT;
// A name with a dash is a part of another benchmark.
const names = asked.includes('all') ? Object.keys(BENCHMARKS).filter((name) => !name.includes('-')) : asked;
if (
  !names.every((name) => name in BENCHMARKS) ||
  !/^\d+$/.test(values.seed) ||
  !/^[1-9]\d*$/.test(values.days)
) {
  console.error(
    `Usage: npm run bench -- [--seed NUMBER] [--days NUMBER] [all | ${Object.keys(BENCHMARKS).join(' | ')}]...`,
  );
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, seed ${values.seed}`,
);
// Ending by a signal would skip the handlers that remove temporary folders.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

const rows: string[][] = [];
const times: (string | number)[][] = [];
for (const name of names) {
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  for (const { what, target, measured, isMet } of await BENCHMARKS[name]()) {
    rows.push([name, what, target, measured, isMet ? 'met' : 'MISSED']);
  }
  const { user, system } = process.cpuUsage(cpuBefore);
  times.push([name, rounded((performance.now() - startedAt) / 1000), rounded((user + system) / 1e6)]);
}
show('Time taken; CPU leaves out child processes', ['benchmark', 'wall s', 'CPU s'], times);
show('Targets', ['benchmark', 'figure', 'target', 'measured', ''], rows);
