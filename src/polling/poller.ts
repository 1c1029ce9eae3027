import type { Faults } from '../base/faults.ts';
import { asStorageError } from '../db/storage-error.ts';
import type { SourceName } from '../findings/finding.ts';
import type { Failure } from '../vendor/failure.ts';
import { keyFailureSlot } from '../vendor/gate.ts';
import type { Quota } from '../vendor/quotas/quota.ts';
import { createProgressLog } from './baseline/progress.ts';
import { followCues } from './cues.ts';
import { nextStep, type Round } from './next-step.ts';
import { createPeopleRefresh } from './people-refresh.ts';
import { recordPollFailure } from './poll-failure.ts';
import { makeRequest } from './poll-list.ts';
import type { Polling } from './polling.ts';
import { situationOf } from './situation.ts';
import type { ListKey, ListState } from './tracker/list.ts';
import { type NextRequest, nextRequest } from './tracker/tracker.ts';
import { isBackground, isReady, type Reason, turnsOf } from './tracker/turns.ts';
import { askForKnownRow, checkNext } from './wake.ts';
import { flatKey, listAt, stateAt, updateList } from './watched.ts';

const LOCK_RETRY_MS = 50;
/** A single sweep does not sit through a timeout for each of hundreds of lists. */
const NETWORK_FAILURES_PER_SWEEP = 5;

export type PollOutcome = 'ok' | ReturnType<typeof recordPollFailure>;
export type PollListener = (source: SourceName, outcome: PollOutcome, reason: Reason) => void;

/** What came of polling one list. */
export interface ListResult {
  /** Whether it was checked meanwhile, and the new findings that it brought, history aside. */
  isChecked: boolean;
  found: number;
  /** What keeps it from being checked: a failure of the key or the list, or a quota that is down to its reserve. */
  failure: Failure | null;
  shortOf: Quota | null;
}

export function createPoller(polling: Polling, faults: Faults, onPoll: PollListener) {
  const { db, settings, budget, clock, signal } = polling;
  const logProgress = createProgressLog(polling);
  const refreshPeople = createPeopleRefresh(polling);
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
    const keyFailure = keyFailureSlot(db);
    if (keyFailure.get().failure) keyFailure.update(() => ({ failure: null, pausedUntil: 0 }));
    return 'ok';
  }

  async function poll(key: ListKey, reason: Reason): Promise<void> {
    const list = stateAt(polling, key);
    const asked = nextRequest(list, reason, situationOf(polling, key));
    // The turn has gone since it was looked up. Saving the list makes sure that it is not found again.
    if (!asked) return updateList(polling, key, () => {});
    const outcome = await ask(list, asked);
    networkFailures = outcome === 'network' ? networkFailures + 1 : 0;
    polling.log.debug({ ...flatKey(settings, key), method: asked.check, reason, outcome }, 'Polled');
    if (reason.startsWith('baseline') && outcome === 'ok') logProgress();
    onPoll(key.source, outcome, reason);
  }

  function plan(worker: 'busy' | 'idle'): boolean {
    const isNew = budget.refresh(worker);
    if (isNew)
      askForKnownRow(
        polling,
        budget.plan().lists.map(({ list }) => list),
      );
    return isNew;
  }

  async function work(round: Omit<Round, 'steps'>): Promise<'worked' | 'idle'> {
    plan('busy');
    // A changed people file is read here, so that the long read never happens inside a transaction.
    refreshPeople();
    followCues(polling);
    let choice = nextStep(polling, { ...round, steps });
    if (choice.to === 'wait' && plan('idle')) choice = nextStep(polling, { ...round, steps });
    if (choice.to === 'wait') return 'idle';
    steps += 1;
    await (choice.to === 'run' ? choice.chore() : poll(choice.key, choice.reason));
    return 'worked';
  }

  // The lock is taken for each request, so that another process can take a turn or take over.
  const step = (round: Omit<Round, 'steps'>) =>
    db.withLock('poll', () => faults.guard('poll', () => work(round)));

  /** Works on what is due at this moment, beside any worker on the same database. */
  async function workWhile(isWanted: (dueBy: number) => boolean, askedAt: number | null): Promise<void> {
    const dueBy = clock.now();
    while (!signal.aborted && isWanted(dueBy)) {
      const result = await step({ dueBy, askedAt });
      if (result === 'worked') continue;
      if (result !== 'busy' || nextStep(polling, { dueBy, askedAt, steps }).to === 'wait') return;
      await clock.sleep(LOCK_RETRY_MS);
    }
  }

  return {
    plan,

    /** Works until nothing is due. It returns at once if another run is at work. */
    async pollDue(): Promise<void> {
      while (!signal.aborted && (await step({ dueBy: clock.now(), askedAt: null })) === 'worked');
    },

    /** Finishes what is due at this moment, and no more. */
    sweep(askedAt: number | null): Promise<void> {
      networkFailures = 0;
      return workWhile(() => networkFailures < NETWORK_FAILURES_PER_SWEEP, askedAt);
    },

    /**
     * Works until one list has no check that is due and no change to follow up. Requests keep their usual order,
     * so others' may come between. Background reading is left to `pollDue`.
     */
    async pollList(key: ListKey, when: 'now' | 'if-due'): Promise<ListResult> {
      plan('busy');
      const before = listAt(polling, key);
      if (when === 'now') checkNext(polling, key);
      const hasWork = (dueBy: number) =>
        turnsOf(stateAt(polling, key)).some(
          (turn) =>
            !isBackground(turn.reason) &&
            isReady(turn, clock.now(), dueBy) &&
            !budget.shortOf(key.source, turn.reason),
        );
      await workWhile(hasWork, null);
      const { checkedAt, failure, state } = listAt(polling, key);
      return {
        isChecked: checkedAt !== before.checkedAt,
        found: Math.max(state.found - before.state.found, 0),
        failure: keyFailureSlot(db).get().failure ?? failure,
        shortOf: budget.shortOf(key.source, 'due') ?? null,
      };
    },
  };
}
