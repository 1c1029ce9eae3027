import type { Faults } from '../../base/faults.ts';
import { SECOND } from '../../base/time.ts';
import type { DirectoryContext } from '../context.ts';
import { directorySlot } from '../status.ts';
import { organisationsWithActions } from './action-table.ts';
import { lockOf } from './carry-out.ts';
import { hasDueAction, settleActions } from './settle-actions.ts';

/** How long deliveries wait for containment at most, so that one alert can say what was done. An update tells the rest. */
const HEAD_START = 3 * SECOND;
const LOCK_RETRY_MS = 50;

/** Whether there is an action to settle that no run is at work on. */
export async function isContainmentDue(context: DirectoryContext): Promise<boolean> {
  for (const organisation of organisationsWithActions(context.db)) {
    const isDue = await context.db.withLock(lockOf(organisation), async () =>
      hasDueAction(context, organisation),
    );
    if (isDue === true) return true;
  }
  return false;
}

/**
 * Each organisation's actions are settled on their own, so a slow directory holds up no other's actions.
 * The head start is shared: it holds every channel's deliveries, whoever they are for.
 * @param timeLeft how much longer an alert may wait for an organisation's directory
 */
export function createContainment(
  context: DirectoryContext,
  faults: Faults,
  timeLeft: (organisation: string) => number,
) {
  const { db, clock, signal } = context;
  const headStarts = new Set<Promise<void>>();

  async function run(organisation: string, isFlush: boolean): Promise<void> {
    const turn = () => db.withLock(lockOf(organisation), () => settleActions(context, organisation, isFlush));
    while ((await turn()) === 'busy' && isFlush && !signal.aborted) await clock.sleep(LOCK_RETRY_MS);
  }

  function start(organisation: string, isFlush: boolean): Promise<void> {
    const isFailing = directorySlot(db, organisation).get().failure !== null;
    const running = run(organisation, isFlush);
    if (isFailing) return running;
    const headStart = new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, Math.min(HEAD_START, timeLeft(organisation)));
      const end = () => {
        clearTimeout(timer);
        resolve();
      };
      running.then(end, end);
    });
    headStarts.add(headStart);
    void headStart.then(() => headStarts.delete(headStart));
    return running;
  }

  /**
   * Begins what is due, runs `deliver` after the head start, and ends when both have.
   * @param isFlush it waits for any other run, and tries whatever the backoff
   * @param deliver is given the end of containment, which never rejects
   */
  return async function containBefore<Result>(
    isFlush: boolean,
    deliver: (contained: Promise<unknown>) => Promise<Result>,
  ): Promise<Result> {
    const contained = faults.guard('contain', async () => {
      const runs = organisationsWithActions(db).map((organisation) => start(organisation, isFlush));
      // None may outlast this call, even when another has failed.
      await Promise.allSettled(runs);
      await Promise.all(runs);
    });
    try {
      if (headStarts.size > 0) await Promise.all(headStarts);
      return await deliver(contained);
    } finally {
      await contained;
    }
  };
}
