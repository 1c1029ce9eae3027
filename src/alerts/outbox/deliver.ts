import { setMaxListeners } from 'node:events';
import type { Faults } from '../../base/faults.ts';
import { channelBackoff, messageBackoff } from '../../base/retry.ts';
import { SECOND, waitLeft } from '../../base/time.ts';
import type { Channel, Outcome } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { followPosts } from '../threads/follow.ts';
import { type Attempt, attempt, recordAttempt } from './attempt.ts';
import { followCaseEvents } from './case-events.ts';
import { chooseNext, mergeUnsent, noticeToSend, type Run } from './choose.ts';
import { hasItems } from './items.ts';
import { countAttempt, nextMessage, removeMessage } from './messages.ts';
import { type Pace, paceAfter, paceSlot, sharedWait, takeSharedTurn } from './pace.ts';
import { seal } from './seal.ts';
import { regroupUnsent } from './unseal.ts';
import { queueUpdates } from './updates.ts';

/** A run waits this long at most for a channel's rate limit, and leaves a longer wait to a later run. */
const LONGEST_WAIT = 20 * SECOND;
const FAILURES_PER_RUN = 3;
const LOCK_RETRY_MS = 50;

/** By channel, the attempt that was made but is not stored yet. A failing disk must not cause a repeat. */
type Unrecorded = Map<string, Attempt>;
type OnAttempt = (outcome: Outcome) => void;

export interface Tried {
  channel: string;
  outcome: Outcome;
}

/** Each channel is drained on its own, so a dead or slow one holds up no other. */
export function createDelivery(context: AlertContext, faults: Faults) {
  const { db, channels, clock, signal } = context;
  // Every channel may be waiting on it at once, which Node would take for a leak.
  setMaxListeners(0, signal);
  const unrecorded: Unrecorded = new Map();
  const taskOf = ({ name }: Channel) => `deliver/${name}`;

  function drainLocked(channel: Channel, run: Run, onAttempt: OnAttempt = () => {}) {
    const task = taskOf(channel);
    return db.withLock(task, () =>
      faults.guard(task, () => drain(context, channel, unrecorded, run, onAttempt)),
    );
  }

  function queueAllChanges(): void {
    followCaseEvents(context);
    for (const channel of channels) queueChanges(context, channel, false);
  }

  async function hasDue(channel: Channel): Promise<boolean> {
    const [pace, run] = [paceSlot(db, channel.name).get(), newRun(false)];
    return waitBeforeNext(context, channel, pace, run) !== null && !!chooseNext(context, channel, pace, run);
  }

  // A task with a fault runs even with nothing to send, since only a run that works ends the fault.
  function hasWork(channel: Channel): boolean {
    const { name } = channel;
    return faults.has(taskOf(channel)) || hasItems(db, name) || !!nextMessage(db, name, clock.now());
  }

  return {
    /** Sends what is due. It leaves alone a channel that another run is at work on. */
    async deliverDue(): Promise<Tried[] | 'failing'> {
      queueAllChanges();
      const tried: Tried[] = [];
      const drains = channels
        .filter(hasWork)
        .map((channel) =>
          drainLocked(channel, newRun(false), (outcome) => tried.push({ channel: channel.name, outcome })),
        );
      return (await Promise.all(drains)).includes('failing') ? 'failing' : tried;
    },

    /** Whether `deliverDue` would try to send anything. */
    async isDue(): Promise<boolean> {
      queueAllChanges();
      for (const channel of channels.filter(hasWork)) {
        const task = taskOf(channel);
        if ((await db.withLock(task, () => faults.isDue(task, () => hasDue(channel)))) === true) return true;
      }
      return false;
    },

    /**
     * Tries all that waits once, whatever its backoff; `Retry-After` still holds.
     * @param then runs after that, and the messages that it queues get their try too
     */
    async flush(then?: () => Promise<void>): Promise<void> {
      const flushes = channels.map((channel) => {
        const run = newRun(true);
        return async () => {
          while ((await drainLocked(channel, run)) === 'busy' && !signal.aborted)
            await clock.sleep(LOCK_RETRY_MS);
        };
      });
      await Promise.all(flushes.map((flush) => flush()));
      await then?.();
      await Promise.all(flushes.map((flush) => flush()));
    },
  };
}

/** Answers whether there may be more. */
function queueChanges(context: AlertContext, channel: Channel, isFlush: boolean): boolean {
  const hasUpdates = queueUpdates(context, channel, isFlush);
  return followPosts(context, channel) || hasUpdates;
}

function newRun(isFlush: boolean): Run {
  return { isFlush, hasBegun: isFlush, failed: [] };
}

/** Null if the channel is to be left to a later run. */
function waitBeforeNext({ db, clock }: AlertContext, channel: Channel, pace: Pace, run: Run): number | null {
  const { attemptedAt, gapMs, failures } = pace;
  const isBackingOff = run.hasBegun
    ? run.failed.length >= FAILURES_PER_RUN
    : waitLeft(attemptedAt, channelBackoff(failures), clock.now()) > 0;
  const wait = Math.max(waitLeft(attemptedAt, gapMs, clock.now()), sharedWait(db, channel, clock.now()));
  return (failures > 0 && isBackingOff) || wait > LONGEST_WAIT ? null : wait;
}

async function drain(
  context: AlertContext,
  channel: Channel,
  unrecorded: Unrecorded,
  run: Run,
  onAttempt: OnAttempt,
): Promise<void> {
  const { db, clock, signal } = context;
  const slot = paceSlot(db, channel.name);
  for (;;) {
    const last = unrecorded.get(channel.name);
    if (last) {
      recordAttempt(context, last);
      unrecorded.delete(channel.name);
    }
    if (signal.aborted) return;
    followCaseEvents(context);

    const pace = slot.get();
    const wait = waitBeforeNext(context, channel, pace, run);
    if (wait === null) return;

    if (pace.failures === 0) regroupUnsent(context, channel);
    // Chosen afresh before each request, so that a new critical alert goes next.
    const next = chooseNext(context, channel, pace, run);
    if (!next && queueChanges(context, channel, run.isFlush)) continue;
    if (!next) return;
    if (wait > 0) {
      await clock.sleep(wait, signal);
      continue;
    }
    if ('draft' in next) {
      seal(context, channel, next.draft);
      continue;
    }
    if ('merge' in next) {
      mergeUnsent(context, channel, pace);
      continue;
    }
    const notice = noticeToSend(context, channel, next.message);
    if (!notice) {
      removeMessage(db, next.message.id);
      continue;
    }
    const message = { ...next.message, notice };
    // The attempt is counted first, so nothing is sent if nothing can be written, and the rate limit outlasts a kill.
    const hasTurn = db.write(() => {
      if (!takeSharedTurn(db, channel, clock.now())) return false;
      countAttempt(db, message.id, clock.now() + messageBackoff(message.attempts + 1));
      slot.set({ ...pace, attemptedAt: clock.now(), gapMs: channel.minGapMs });
      return true;
    });
    if (!hasTurn) continue;
    run.hasBegun = true;
    const outcome = await attempt(context, channel, message);
    onAttempt(outcome);
    if (outcome.result === 'retry') run.failed.push(message.id);
    unrecorded.set(channel.name, {
      message,
      outcome,
      pace: paceAfter(pace, message, outcome, channel, clock.now()),
    });
  }
}
