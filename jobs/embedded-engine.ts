import { once } from 'node:events';
import type { Engine, Timer } from './job.ts';

export function startEmbeddedEngine(timers: Timer[], signal: AbortSignal): Engine {
  const intervals = timers.map(({ everyMs, fire }) => {
    // A failure is in the log already, and this engine keeps no record of runs.
    const tick = () => void fire().catch(() => {});
    tick();
    return setInterval(tick, everyMs);
  });

  async function stop(): Promise<void> {
    if (!signal.aborted) await once(signal, 'abort');
    for (const interval of intervals) clearInterval(interval);
  }
  return { stopped: stop() };
}
