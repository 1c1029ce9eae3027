import { once } from 'node:events';
import type { Engine, Timer } from './job.ts';

export function startEmbeddedEngine(timers: Timer[], signal: AbortSignal): Engine {
  const intervals = timers.map(({ everyMs, fire }) => {
    void fire();
    return setInterval(fire, everyMs);
  });

  async function stop(): Promise<void> {
    if (!signal.aborted) await once(signal, 'abort');
    for (const interval of intervals) clearInterval(interval);
  }
  return { stopped: stop() };
}
