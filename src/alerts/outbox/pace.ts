import { z } from 'zod';
import { DAY, waitLeft } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import { defineSlot, field, type SlotValue } from '../../db/slot.ts';
import type { Channel, Outcome } from '../channels/channel.ts';
import type { OutboxMessage } from './messages.ts';

/** By channel. */
export const paceSlot = defineSlot(
  'pace',
  z.object({
    attemptedAt: field.amount,
    /** What the destination asks for after that attempt: its rate limit, or a `Retry-After`. */
    gapMs: field.amount,
    /** Failures in a row, for our own backoff. */
    failures: field.amount,
    /** How many of those were a message's first attempt, and when the last such was. */
    newFailures: field.amount,
    newFailureAt: field.amount,
  }),
);

/** By `sharedLimit`: when any of its channels last made a request. */
const sharedSlot = defineSlot('shared-pace', z.object({ attemptedAt: field.amount }));

const NEW_FAILURES_TO_BE_DOWN = 3;

export type Pace = SlotValue<typeof paceSlot>;

const WORKING = { failures: 0, newFailures: 0, newFailureAt: 0 };

export function paceAfter(
  before: Pace,
  message: OutboxMessage,
  outcome: Outcome,
  channel: Channel,
  now: number,
): Pace {
  if (outcome.result !== 'retry') return { attemptedAt: now, gapMs: channel.minGapMs, ...WORKING };
  const gap = { attemptedAt: now, gapMs: Math.max(channel.minGapMs, outcome.retryAfterMs ?? 0) };
  // One recipient's full mailbox must not make the other messages wait.
  if (outcome.recipients?.accepted.length) return { ...gap, ...WORKING };
  const firstAttempt = message.attempts === 0 && { newFailures: before.newFailures + 1, newFailureAt: now };
  return { ...before, ...gap, failures: before.failures + 1, ...firstAttempt };
}

/** How long a channel must wait for the others that share its rate limit. */
export function sharedWait(db: Database, { sharedLimit, minGapMs }: Channel, now: number): number {
  return sharedLimit ? waitLeft(sharedSlot(db, sharedLimit).get().attemptedAt, minGapMs, now) : 0;
}

/** Takes the next request under a shared rate limit. False if another channel or process has just taken it. Call it inside `write`. */
export function takeSharedTurn(db: Database, channel: Channel, now: number): boolean {
  if (sharedWait(db, channel, now) > 0) return false;
  if (channel.sharedLimit) sharedSlot(db, channel.sharedLimit).set({ attemptedAt: now });
  return true;
}

/**
 * Whether several different messages in a row have failed, so that the fault is the channel's and not a message's.
 * It lapses after a day, so that one more new message is tried.
 */
export function isDown({ newFailures, newFailureAt }: Pace, now: number): boolean {
  return newFailures >= NEW_FAILURES_TO_BE_DOWN && waitLeft(newFailureAt, DAY, now) > 0;
}
