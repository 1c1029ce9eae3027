import { AsyncLocalStorage } from 'node:async_hooks';
import { type Clock, SECOND, waitLeft } from '../base/time.ts';

// Background lookups share a directory's client with alerts and containment, which never wait. One lookup may take
// several calls, so the client calls `awaitTurn` before each. That waits only inside work that `createPace` runs.

const CALLS_PER_SECOND = 5;
const GAP_MS = SECOND / CALLS_PER_SECOND;

const pace = new AsyncLocalStorage<() => Promise<void>>();

/** A client awaits this before each call to its directory. */
export async function awaitTurn(): Promise<void> {
  await pace.getStore()?.();
}

/**
 * Answers a function that runs work with its calls spaced out, across all the work that it is given.
 * @param urgentWork settles once nothing more urgent is asking the directory
 */
export function createPace(clock: Clock, urgentWork: () => Promise<unknown> | undefined) {
  let lastCallAt = 0;
  let queue = Promise.resolve();

  async function takeTurn(): Promise<void> {
    const wait = waitLeft(lastCallAt, GAP_MS, clock.now());
    if (wait > 0) await clock.sleep(wait);
    await urgentWork();
    lastCallAt = clock.now();
  }

  function enqueue(): Promise<void> {
    queue = queue.then(takeTurn);
    return queue;
  }

  return <Result>(work: () => Promise<Result>): Promise<Result> => pace.run(enqueue, work);
}
