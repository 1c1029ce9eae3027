import type { Faults } from '../base/faults.ts';
import { happenedWithin, SECOND } from '../base/time.ts';
import { asStorageError } from '../db/storage-error.ts';
import type { SourceName } from '../findings/finding.ts';
import { keyLabel, nameForKey } from '../vendor/keys.ts';
import { createProgressLog } from './baseline/progress.ts';
import { followCues } from './cues.ts';
import { isShared, takeOver } from './list-keys.ts';
import { hasCheckDue, isCheck, type ListResult, takeResult } from './list-result.ts';
import { nextStep, type Round, type Step } from './next-step.ts';
import { recordPollFailure } from './poll-failure.ts';
import { makeRequest } from './poll-list.ts';
import type { Polling } from './polling.ts';
import { situationOf } from './situation.ts';
import type { ListKey, ListState } from './tracker/list.ts';
import { type NextRequest, nextRequest } from './tracker/tracker.ts';
import type { Reason } from './tracker/turns.ts';
import { askForKnownRow } from './wake.ts';
import { flatKey, listAt, stateAt, updateList } from './watched.ts';

const LOCK_RETRY_MS = 50;
const PAUSE_MS = 100;
/** A list's interval runs from its last reply, so a timer of the same length fires a little before it is due. */
const LONGEST_WAIT_UNTIL_DUE = 30 * SECOND;
/** A single sweep does not sit through a timeout for each of hundreds of lists. */
const NETWORK_FAILURES_PER_SWEEP = 5;

export type PollOutcome = 'ok' | ReturnType<typeof recordPollFailure>;
export type PollListener = (source: SourceName, outcome: PollOutcome, reason: Reason) => void;

/** Makes one key's requests. */
export function createPoller(
  polling: Polling,
  faults: Faults,
  onPoll: PollListener,
  refreshPeople: () => void,
) {
  const { db, settings, budget, clock, signal } = polling;
  const logProgress = createProgressLog(polling);
  const task = nameForKey('poll', settings);
  let steps = 0;
  let networkFailures = 0;

  async function ask(list: ListState, asked: NextRequest): Promise<PollOutcome> {
    try {
      await makeRequest(polling, list, asked);
    } catch (error) {
      // A failing disk is not the vendor's fault, and neither is our own stop.
      if (signal.aborted || asStorageError(error, db.dataDir)) throw error;
      return recordPollFailure(polling, list, asked.check, error);
    }
    return 'ok';
  }

  async function poll(key: ListKey, reason: Reason): Promise<void> {
    const list = stateAt(polling, key);
    const asked = nextRequest(list, reason, situationOf(polling, key));
    // The turn has gone since it was looked up. Saving the list makes sure that it is not found again.
    if (!asked) return updateList(polling, key, () => {});
    const outcome = await ask(list, asked);
    networkFailures = outcome === 'network' ? networkFailures + 1 : 0;
    polling.log.debug(
      { ...keyLabel(settings), ...flatKey(settings, key), method: asked.check, reason, outcome },
      'Polled',
    );
    if (reason.startsWith('baseline') && outcome === 'ok') logProgress();
    onPoll(key.source, outcome, reason);
  }

  function plan(worker: 'busy' | 'idle'): boolean {
    if (!budget.refresh(worker)) return false;
    const { lists, searches } = budget.plan();
    const shared = [...lists, ...searches].flatMap(({ list }) => (isShared(polling, list) ? list : []));
    if (takeOver(polling, shared)) budget.invalidate();
    askForKnownRow(
      polling,
      lists.map(({ list }) => list),
    );
    return true;
  }

  function choose(round: Omit<Round, 'steps'>): Step | undefined {
    plan('busy');
    // A changed people file is read here, so that the long read never happens inside a transaction.
    refreshPeople();
    followCues(polling);
    const next = () => nextStep(polling, { ...round, steps });
    return next() ?? (plan('idle') ? next() : undefined);
  }

  async function work(round: Omit<Round, 'steps'>): Promise<'worked' | 'idle'> {
    const next = choose(round);
    if (!next) return 'idle';
    steps += 1;
    await ('key' in next ? poll(next.key, next.reason) : next());
    return 'worked';
  }

  // The lock is taken for each request, so that another process can take a turn or take over.
  const step = (round: Omit<Round, 'steps'>) =>
    db.withLock(task, () => faults.guard(task, () => work(round)));

  const roundNow = () => ({ dueBy: clock.now(), askedAt: null });
  let sharedStep: ReturnType<typeof step> | null = null;

  /** Hundreds of lists may wait for their turn, and share one step between them. It pauses if it did nothing. */
  function stepTogether(): ReturnType<typeof step> {
    sharedStep ??= step(roundNow())
      .then(async (result) => {
        if (result !== 'worked') await clock.sleep(PAUSE_MS);
        return result;
      })
      .finally(() => {
        sharedStep = null;
      });
    return sharedStep;
  }

  return {
    plan,

    /** Works until nothing is due. It returns at once if another run is at work. Answers how many steps it took. */
    async pollDue(): Promise<number | 'failing'> {
      for (let taken = 0; ; taken++) {
        const result = signal.aborted ? 'idle' : await step(roundNow());
        if (result !== 'worked') return result === 'failing' ? result : taken;
      }
    },

    /** Finishes what is due at this moment, and no more, beside any worker on the same database. */
    async sweep(askedAt: number | null): Promise<void> {
      const dueBy = clock.now();
      networkFailures = 0;
      while (!signal.aborted && networkFailures < NETWORK_FAILURES_PER_SWEEP) {
        const result = await step({ dueBy, askedAt });
        if (result === 'worked') continue;
        if (result !== 'busy' || !nextStep(polling, { dueBy, askedAt, steps })) return;
        await clock.sleep(LOCK_RETRY_MS);
      }
    },

    /** The list whose check is next, or true if other work is. False while nothing is due, or a run is at work. */
    nextPoll: () =>
      faults.isDue(task, async () => {
        const next = sharedStep ? 'busy' : await db.withLock(task, async () => choose(roundNow()));
        if (!next || next === 'busy') return false;
        return 'key' in next && isCheck(polling, next.key, next.reason) ? next.key : true;
      }),

    /**
     * Works until these lists have no check that is due or nearly so, and no change to follow up, for one interval at
     * most. Requests keep their usual order, so others' may come between.
     */
    async pollLists(keys: ListKey[]): Promise<ListResult | 'failing'> {
      const startedAt = clock.now();
      const intervalMs = Math.min(...keys.map((key) => listAt(polling, key).intervalMs));
      const dueBy = startedAt + Math.min(intervalMs / 10, LONGEST_WAIT_UNTIL_DUE);
      while (!signal.aborted && keys.some((key) => hasCheckDue(polling, key, dueBy))) {
        const wasDue = clock.now() >= dueBy;
        const result = await stepTogether();
        if (result === 'failing') return result;
        if ((result === 'idle' && wasDue) || !happenedWithin(startedAt, intervalMs, clock.now())) break;
      }
      return takeResult(polling, keys);
    },
  };
}
