import type { Outcome } from '../../channels/channel.ts';
import { channelBackoff } from '../../core/retry.ts';
import { DAY, SECOND } from '../../core/time.ts';
import type { Context, Outlet } from '../context.ts';
import type { Faults } from '../health/faults.ts';
import { attempt } from './attempt.ts';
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

export function paceSlot({ store }: Context, channel: string) {
  return store.slot<Pace>(`pace/${channel}`, { attemptedAt: 0, gapMs: 0, failures: 0 });
}

/** Each channel is drained on its own, so a dead or slow one holds up no other. */
export function createDelivery(context: Context, faults: Faults) {
  const { store, outlets, clock } = context;

  function drainLocked(outlet: Outlet, failedInFlush: string[] | null) {
    const task = `deliver/${outlet.name}`;
    return store.withLock(task, () => faults.guard(task, () => drain(context, outlet, failedInFlush)));
  }

  return {
    /** Sends what is due. It leaves alone a channel that another run is at work on. */
    async deliverDue(): Promise<void> {
      const waiting = outlets.filter(
        ({ name }) => store.items.any(name) || store.messages.next(name, clock.now()),
      );
      await Promise.all(waiting.map((outlet) => drainLocked(outlet, null)));
    },

    /**
     * Seals everything and tries each pending message once, whatever its backoff; `Retry-After` still holds.
     * @param then runs after that, and the messages that it queues get their try too
     */
    async flush(then?: () => Promise<void>): Promise<void> {
      const flushes = outlets.map((outlet) => {
        const failed: string[] = [];
        return async () => {
          while ((await drainLocked(outlet, failed)) === 'busy') await clock.sleep(LOCK_RETRY_MS);
        };
      });
      await Promise.all(flushes.map((flush) => flush()));
      await then?.();
      await Promise.all(flushes.map((flush) => flush()));
    },
  };
}

/** @param failedInFlush the messages that this flush has tried in vain; null when this is no flush */
async function drain(context: Context, outlet: Outlet, failedInFlush: string[] | null): Promise<void> {
  const { store, clock, signal } = context;
  const pace = paceSlot(context, outlet.name);
  const flush = failedInFlush !== null;
  const failed = failedInFlush ?? [];
  while (!signal.aborted) {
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
    const outcome = await attempt(context, outlet, message);
    if (outcome.result === 'retry') failed.push(message.id);
    pace.update((before) => paceAfter(outcome, before, outlet, clock.now()));
  }
}

function paceAfter(outcome: Outcome, before: Pace, { channel }: Outlet, now: number): Pace {
  if (outcome.result !== 'retry') return { attemptedAt: now, gapMs: channel.minGapMs, failures: 0 };
  const retryAfter = Math.min(outcome.retryAfterMs ?? 0, LONGEST_RETRY_AFTER);
  // A server that took some recipients is up, so the other messages need not wait.
  const failures = outcome.recipients?.accepted.length ? 0 : before.failures + 1;
  return { attemptedAt: now, gapMs: Math.max(channel.minGapMs, retryAfter), failures };
}
