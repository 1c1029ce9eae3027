import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { startSimulator } from '../src/simulator/simulator.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { BIN, measure, withConfig } from './processes.ts';
import { atMost, rounded, show, type Target } from './report.ts';

const IDLE_MS = 60_000;

/** The built worker on the embedded engine, a minute after its baseline of one domain reached Slack. */
export async function benchIdle(): Promise<Target[]> {
  const vendor = await startSimulator({ throttleMs: 100, watchlist: ['example.com'] });
  const receiver = await startReceiver();
  vendor.data.addHistory('example.com', { stealer: 60, combolist: 240, breaches: 80, lookalikes: 4 });
  const config = {
    api: { key: vendor.key, url: vendor.url, throttle: '100ms' },
    domains: ['example.com'],
    channels: { soc: { type: 'slack', url: `${receiver.url}/slack` } },
  };
  const { idleMb, peakMb } = await withConfig(config, async (file) => {
    const { child, result } = measure([BIN, 'run', '--config', file]);
    await receiver.waitFor();
    await setTimeout(IDLE_MS);
    const residentKb = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)]));
    child.kill('SIGTERM');
    return { idleMb: (residentKb * 1024) / 1e6, ...(await result) };
  });
  await Promise.all([vendor.close(), receiver.close()]);
  show('Idle worker, embedded engine', ['resident MB', 'peak MB'], [[idleMb, peakMb].map(rounded)]);
  return [atMost('resident memory', idleMb, 100, ' MB')];
}
