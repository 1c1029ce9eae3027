import { z } from 'zod';
import { DAY, HOUR, happenedWithin, MINUTE, notAhead, SECOND, waitLeft } from '../base/time.ts';
import { defineSlot, field } from '../db/slot.ts';
import type { DirectoryContext } from './context.ts';
import { asDirectoryError, DirectoryError } from './directory.ts';

/** By organisation: how its last call went, and when people were last told that `perHour` was reached. */
export const directorySlot = defineSlot(
  'directory',
  z.object({
    failure: z
      .object({ reason: field.text, isFinal: field.flag, since: field.amount, count: field.amount })
      .nullable()
      .catch(null),
    triedAt: field.amount,
    retryAfterMs: field.amount,
    limitToldAt: field.amount,
    /** Why sessions cannot be ended. `checkedAt` is null unless the directory says that the permission is missing. */
    cannotAct: z
      .object({ reason: field.text, since: field.amount, checkedAt: field.amount.nullable() })
      .nullable()
      .catch(null),
  }),
);

// Whether each organisation's directory works. It is stored, so that every process heeds a request to wait.

const MOST_TRIES = 3;
/** A longer wait is left to a later run, or to the person who asked. */
const LONGEST_RETRYING = 20 * SECOND;
const PROBE_TIMEOUT = 5 * SECOND;
/** Longer than from one probe to the next, which either renews the failure or clears it. */
const RECENT_FAILURE = 3 * MINUTE;

/** What is left of a wait that the directory has asked for. */
function throttledFor({ db, clock }: DirectoryContext, organisation: string): number {
  const { triedAt, retryAfterMs } = directorySlot(db, organisation).get();
  return waitLeft(triedAt, retryAfterMs, clock.now());
}

/** Whether the directory has asked for a wait, or has failed so lately that an alert should not wait for it again. */
export function isUnavailable(context: DirectoryContext, organisation: string): boolean {
  const { failure, triedAt } = directorySlot(context.db, organisation).get();
  const hasJustFailed = failure !== null && happenedWithin(triedAt, RECENT_FAILURE, context.clock.now());
  return hasJustFailed || throttledFor(context, organisation) > 0;
}

export function recordFailure(context: DirectoryContext, organisation: string, error: DirectoryError): void {
  const { message: reason, kind, retryAfterMs } = error;
  const now = context.clock.now();
  const owed = throttledFor(context, organisation);
  directorySlot(context.db, organisation).update((before) => {
    const { since = now, count = 0, reason: last } = before.failure ?? {};
    if (reason !== last) context.log.warn({ organisation, error: reason }, 'A call to the directory failed');
    const failure = { reason, isFinal: kind === 'refused', since: notAhead(since, now), count: count + 1 };
    return { ...before, failure, triedAt: now, retryAfterMs: Math.max(retryAfterMs, owed) };
  });
}

export function recordWorking(context: DirectoryContext, organisation: string): void {
  const slot = directorySlot(context.db, organisation);
  const { failure, triedAt } = slot.get();
  const now = context.clock.now();
  if (failure ? throttledFor(context, organisation) > 0 : happenedWithin(triedAt, HOUR, now)) return;
  slot.update((before) => ({ ...before, failure: null, triedAt: now, retryAfterMs: 0 }));
}

/** Tries again after a transient failure, a few times and not for long. Answers the last failure, if it stays. */
export async function withRetries<Result>(
  context: DirectoryContext,
  organisation: string,
  work: () => Promise<Result>,
  mostTries = MOST_TRIES,
): Promise<Result | DirectoryError> {
  const { clock, signal } = context;
  const giveUpAt = clock.now() + LONGEST_RETRYING;
  let failure = new DirectoryError('busy', 'the directory is throttling requests');
  for (let tries = 0; tries < mostTries && failure.kind !== 'refused'; tries++) {
    const wait = Math.max(throttledFor(context, organisation), tries * SECOND);
    if (clock.now() + wait > giveUpAt) break;
    if (wait > 0) await clock.sleep(wait, signal);
    try {
      const result = await work();
      recordWorking(context, organisation);
      return result;
    } catch (error) {
      signal.throwIfAborted();
      failure = asDirectoryError(error);
      recordFailure(context, organisation, failure);
    }
  }
  return failure;
}

/**
 * Reads one user of each directory that is failing, once a minute, and of each that has had no call for a day.
 * So a problem ends without a new finding, and an expired secret is found before an infection needs it.
 */
export async function probeDirectories(context: DirectoryContext): Promise<void> {
  const { db, directories, clock } = context;
  const probes = [...directories].map(async ([organisation, directory]) => {
    const { failure, triedAt, retryAfterMs } = directorySlot(db, organisation).get();
    if (triedAt === 0) return recordWorking(context, organisation);
    if (waitLeft(triedAt, failure ? Math.max(MINUTE, retryAfterMs) : DAY, clock.now()) > 0) return;
    await db.withLock(`probe/${organisation}`, () =>
      directory.anyAccount(AbortSignal.timeout(PROBE_TIMEOUT)).then(
        () => recordWorking(context, organisation),
        (error) => recordFailure(context, organisation, asDirectoryError(error)),
      ),
    );
  });
  await Promise.all(probes);
}
