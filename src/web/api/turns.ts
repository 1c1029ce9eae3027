import { setImmediate } from 'node:timers/promises';
import { type Clock, elapsed, SECOND } from '../../base/time.ts';

/** Of the process's time. The rest is left to polls and deliveries. */
const SHARE = 0.2;
/** A tool that asks now and then never waits. */
const FREE_MS = 50;
const MOST_WAITING = 100;

/** Lets requests work one at a time, with a rest after each, so that no number of them holds up an alert. */
export function createTurns(clock: Clock) {
  let line = Promise.resolve();
  let waiting = 0;
  let owedMs = 0;
  let endedAt = clock.now();
  const since = (time: number) => Math.min(elapsed(time, clock.now()), SECOND);

  async function timeTurn(): Promise<void> {
    const startedAt = clock.now();
    owedMs = Math.max(0, owedMs - since(endedAt) * SHARE);
    await setImmediate();
    owedMs += since(startedAt) * (1 - SHARE);
    endedAt = clock.now();
    waiting -= 1;
    if (owedMs > FREE_MS) await clock.sleep((owedMs - FREE_MS) / SHARE);
  }

  return {
    isFull: (): boolean => waiting >= MOST_WAITING,

    /** The turn lasts until the caller next waits for something outside the process. */
    take(): Promise<void> {
      const turn = line;
      waiting += 1;
      line = turn.then(timeTurn);
      return turn;
    },
  };
}
