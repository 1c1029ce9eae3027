import type { Engine, Timer } from './job.ts';

export function startEmbeddedEngine(timers: Timer[]): Engine {
  const intervals = timers.map(({ everyMs, fire }) => {
    void fire();
    return setInterval(fire, everyMs);
  });
  return {
    async stop() {
      for (const interval of intervals) clearInterval(interval);
    },
  };
}
