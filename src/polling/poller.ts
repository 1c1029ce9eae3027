import type { Faults } from '../base/faults.ts';
import { asStorageError } from '../db/storage-error.ts';
import type { SourceName } from '../findings/finding.ts';
import { keyFailureSlot } from '../vendor/gate.ts';
import { createProgressLog } from './baseline/progress.ts';
import { nextStep, type Round } from './next-step.ts';
import { createPeopleRefresh } from './people-refresh.ts';
import { recordPollFailure } from './poll-failure.ts';
import { pollStream } from './poll-stream.ts';
import type { Polling } from './polling.ts';
import type { Lane } from './tracker/method.ts';
import type { Stream, StreamKey } from './tracker/stream.ts';
import { flatKey, streamAt } from './watched.ts';

const LOCK_RETRY_MS = 50;
/** A single sweep does not sit through a timeout for each of hundreds of streams. */
const NETWORK_FAILURES_PER_SWEEP = 5;

export type PollOutcome = 'ok' | ReturnType<typeof recordPollFailure>;
/** What a request was for. A `read` follows up a change that a `check` showed. */
export type Work = 'check' | 'read' | 'baseline' | 'full-read';
export type PollListener = (source: SourceName, outcome: PollOutcome, work: Work) => void;

export function createPoller(polling: Polling, faults: Faults, onPoll: PollListener) {
  const { db, budget, clock, signal } = polling;
  const logProgress = createProgressLog(polling);
  const refreshPeople = createPeopleRefresh(polling);
  let steps = 0;
  let networkFailures = 0;

  async function poll(key: StreamKey): Promise<PollOutcome> {
    try {
      await pollStream(polling, key);
    } catch (error) {
      // A failing disk is not the vendor's fault, and neither is our own stop.
      if (signal.aborted || asStorageError(error, db.dataDir)) throw error;
      return recordPollFailure(polling, key, error);
    }
    const keyFailure = keyFailureSlot(db);
    if (keyFailure.get().failure) keyFailure.update(() => ({ failure: null, pausedUntil: 0 }));
    return 'ok';
  }

  async function work(round: Omit<Round, 'steps'>): Promise<'worked' | 'idle'> {
    budget.refresh('busy');
    // A changed people file is read here, so that the long read never happens inside a transaction.
    refreshPeople();
    let choice = nextStep(polling, { ...round, steps });
    if (choice.to === 'wait' && budget.refresh('idle')) choice = nextStep(polling, { ...round, steps });
    if (choice.to === 'wait') return 'idle';
    steps += 1;
    if (choice.to === 'run') {
      await choice.chore();
    } else {
      const { key, reason } = choice;
      const work = workOf(streamAt(polling, key), reason);
      const outcome = await poll(key);
      networkFailures = outcome === 'network' ? networkFailures + 1 : 0;
      polling.log.debug({ ...flatKey(polling.settings, key), reason, outcome }, 'Polled');
      if (work === 'baseline' && outcome === 'ok') logProgress();
      onPoll(key.source, outcome, work);
    }
    return 'worked';
  }

  // The lock is taken for each request, so that another process can take a turn or take over.
  const step = (round: Omit<Round, 'steps'>) =>
    db.withLock('poll', () => faults.guard('poll', () => work(round)));

  return {
    /** Works until nothing is due. It returns at once if another run is at work. */
    async pollDue(): Promise<void> {
      while (!signal.aborted && (await step({ dueBy: clock.now(), askedAt: null })) === 'worked');
    },

    /** Finishes what is due at this moment, beside any worker on the same database, and no more. */
    async sweep(askedAt: number | null): Promise<void> {
      const dueBy = clock.now();
      networkFailures = 0;
      while (!signal.aborted && networkFailures < NETWORK_FAILURES_PER_SWEEP) {
        const result = await step({ dueBy, askedAt });
        if (result === 'worked') continue;
        if (result !== 'busy' || nextStep(polling, { dueBy, askedAt, steps }).to === 'wait') return;
        await clock.sleep(LOCK_RETRY_MS);
      }
    },
  };
}

function workOf({ method, checkedAt, step }: Stream, lane: Lane): Work {
  if (method === 'read' && checkedAt === null) return 'baseline';
  if (lane === 'spare') return 'full-read';
  return step ? 'read' : 'check';
}
