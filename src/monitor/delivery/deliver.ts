import { setMaxListeners } from 'node:events';
import type { Outcome } from '../../channels/channel.ts';
import { channelBackoff, messageBackoff } from '../../core/retry.ts';
import { DAY, SECOND } from '../../core/time.ts';
import type { OutboxMessage } from '../../store/messages.ts';
import type { Context, Outlet } from '../context.ts';
import type { Faults } from '../health/faults.ts';
import { attempt, recordOutcome } from './attempt.ts';
import { seal } from './seal.ts';

/** A longer wait is left to a later run. */
const LONGEST_WAIT = 20 * SECOND;
const LONGEST_RETRY_AFTER = DAY;
const FAILURES_PER_FLUSH = 3;
const LOCK_RETRY_MS = 50;

interface Pace {
  attemptedAt: number;
  /** What the destination asks for after that attempt: its rate limit, or a `Retry-After`. */
  gapMs: number;
  /** Failures in a row, for our own backoff. */
  failures: number;
}

/** By channel, the attempt that was made but is not stored yet. A failing disk must not cause a repeat. */
type Unrecorded = Map<string, { message: OutboxMessage; outcome: Outcome; pace: Pace }>;

export function paceSlot({ store }: Context, channel: string) {
  return store.slot<Pace>(`pace/${channel}`, { attemptedAt: 0, gapMs: 0, failures: 0 });
}

/** Each channel is drained on its own, so a dead or slow one holds up no other. */
export function createDelivery(context: Context, faults: Faults) {
  const { store, outlets, clock, signal } = context;
  // Every channel may be waiting on it at once, which Node would take for a leak.
  setMaxListeners(0, signal);
  const unrecorded: Unrecorded = new Map();
  const taskOf = ({ name }: Outlet) => `deliver/${name}`;

  function drainLocked(outlet: Outlet, failedInFlush: string[] | null) {
    const task = taskOf(outlet);
    return store.withLock(task, () =>
      faults.guard(task, () => drain(context, outlet, unrecorded, failedInFlush)),
    );
  }

  // A failing task runs even when another process has done its work, or its fault would never end.
  function hasWork(outlet: Outlet): boolean {
    const { name } = outlet;
    return faults.has(taskOf(outlet)) || store.items.any(name) || !!store.messages.next(name, clock.now());
  }

  return {
    /** Sends what is due. It leaves alone a channel that another run is at work on. */
    async deliverDue(): Promise<void> {
      await Promise.all(outlets.filter(hasWork).map((outlet) => drainLocked(outlet, null)));
    },

    /**
     * Seals everything and tries each pending message once, whatever its backoff; `Retry-After` still holds.
     * @param then runs after that, and the messages that it queues get their try too
     */
    async flush(then?: () => Promise<void>): Promise<void> {
      const flushes = outlets.map((outlet) => {
        const failed: string[] = [];
        return async () => {
          while ((await drainLocked(outlet, failed)) === 'busy' && !signal.aborted)
            await clock.sleep(LOCK_RETRY_MS);
        };
      });
      await Promise.all(flushes.map((flush) => flush()));
      await then?.();
      await Promise.all(flushes.map((flush) => flush()));
    },
  };
}

/** @param failedInFlush the messages that this flush has tried in vain; null when this is no flush */
async function drain(
  context: Context,
  outlet: Outlet,
  unrecorded: Unrecorded,
  failedInFlush: string[] | null,
): Promise<void> {
  const { store, clock, signal } = context;
  const pace = paceSlot(context, outlet.name);
  const flush = failedInFlush !== null;
  const failed = failedInFlush ?? [];
  for (;;) {
    const last = unrecorded.get(outlet.name);
    if (last) {
      // The pace goes second: if it alone is lost, the cost is a request that comes too soon.
      recordOutcome(context, last.message, last.outcome);
      unrecorded.delete(outlet.name);
      pace.update(() => last.pace);
    }
    if (signal.aborted) return;

    const { attemptedAt, gapMs, failures } = pace.get();
    const elapsed = clock.now() < attemptedAt ? Infinity : clock.now() - attemptedAt;
    const isBackingOff =
      failures > 0 && (flush ? failed.length >= FAILURES_PER_FLUSH : elapsed < channelBackoff(failures));
    if (isBackingOff || gapMs - elapsed > LONGEST_WAIT) return;

    // Sealed and chosen afresh before each request, so that a new critical alert goes next.
    seal(context, outlet, flush);
    const message = store.messages.next(outlet.name, flush ? Number.MAX_SAFE_INTEGER : clock.now(), failed);
    if (!message) return;
    if (elapsed < gapMs) {
      await clock.sleep(gapMs - elapsed, signal);
      continue;
    }
    // Counted first: if nothing can be written, nothing is sent, and a killed process leaves the gap behind.
    store.write(() => {
      store.messages.countAttempt(message.id, clock.now() + messageBackoff(message.attempts + 1));
      pace.set({ attemptedAt: clock.now(), gapMs: outlet.channel.minGapMs, failures });
    });
    const outcome = await attempt(outlet, message);
    if (outcome.result === 'retry') failed.push(message.id);
    unrecorded.set(outlet.name, {
      message,
      outcome,
      pace: paceAfter(outcome, failures, outlet, clock.now()),
    });
  }
}

function paceAfter(outcome: Outcome, failuresBefore: number, { channel }: Outlet, now: number): Pace {
  if (outcome.result !== 'retry') return { attemptedAt: now, gapMs: channel.minGapMs, failures: 0 };
  const retryAfter = Math.min(outcome.retryAfterMs ?? 0, LONGEST_RETRY_AFTER);
  // One recipient's full mailbox must not make the other messages wait.
  const failures = outcome.recipients?.accepted.length ? 0 : failuresBefore + 1;
  return { attemptedAt: now, gapMs: Math.max(channel.minGapMs, retryAfter), failures };
}
