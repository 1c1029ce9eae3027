import { z } from 'zod';
import { FAULT_CAUSES, type Fault, type Faults } from '../base/faults.ts';
import { doubling, LONGEST_BACKOFF } from '../base/retry.ts';
import { inert } from '../base/text/inert-text.ts';
import { isNear, MINUTE, notAhead, SECOND, waitLeft } from '../base/time.ts';
import { defineSlot, field } from '../db/slot.ts';
import { asStorageError } from '../db/storage-error.ts';
import { shortestInterval } from '../polling/watched.ts';
import type { VendorContext } from '../vendor/context.ts';

/** Failures of leakbell's own machinery, by task. */
export const faultsSlot = defineSlot(
  'faults',
  field.byKey(
    z.object({
      cause: z.enum(FAULT_CAUSES),
      detail: field.text,
      since: field.amount,
      renewedAt: field.amount,
    }),
  ),
);

/** For tasks other than polls. Their retries cost no credit, so they need not back off far. */
const LONGEST_OTHER_REST = MINUTE;
const RENEW_EVERY = MINUTE;
/** A stored fault that has not been renewed for this long was left by a process that has ended. */
const ABANDONED_AFTER = 3 * MINUTE;

/** Faults are kept in memory, since storage may be what fails, and copied to it for other processes to see. */
export function createFaults(context: VendorContext): Faults {
  const { db, settings, clock, log, redact, signal } = context;
  const active = new Map<string, Fault & { count: number; failedAt: number; restMs: number }>();
  const ended = new Set<string>();

  function report(task: string, cause: Fault['cause'], message: string): void {
    const now = clock.now();
    const { since = now, count = 0, detail: before } = active.get(task) ?? {};
    const detail = inert(redact(message), 400);
    const backoff = taskBackoff(count + 1, shortestInterval(settings));
    const restMs = task.startsWith('poll') ? backoff : Math.min(backoff, LONGEST_OTHER_REST);
    active.set(task, { cause, detail, since: notAhead(since, now), count: count + 1, failedAt: now, restMs });
    if (detail !== before) log.error({ task, error: detail }, 'A task is failing');
  }

  function clear(task: string): void {
    if (!active.delete(task)) return;
    ended.add(task);
    log.info({ task }, 'A task works again');
  }

  function isResting(task: string): boolean {
    const fault = active.get(task);
    return !!fault && waitLeft(fault.failedAt, fault.restMs, clock.now()) > 0;
  }

  return {
    report,
    clear,
    has: (task) => active.has(task),
    own: () => [...active.values()],

    async guard(task, work) {
      if (isResting(task)) return 'failing';
      try {
        const result = await work();
        clear(task);
        return result;
      } catch (error) {
        const storage = asStorageError(error, db.dataDir);
        if (storage) report(task, 'storage', storage.message);
        else if (!signal.aborted)
          report(task, 'bug', error instanceof Error ? (error.stack ?? error.message) : String(error));
        return 'failing';
      }
    },

    isDue: async (task, look) => (active.has(task) ? !isResting(task) : look().catch(() => true)),

    publish() {
      const now = clock.now();
      const slot = faultsSlot(db);
      const stored = slot.get();
      const isPublished = ([task, { detail }]: [string, Fault]) =>
        stored[task]?.detail === detail && isNear(stored[task].renewedAt, RENEW_EVERY, now);
      const hasAbandoned = Object.values(stored).some(
        (fault) => !isNear(fault.renewedAt, ABANDONED_AFTER, now),
      );
      if (ended.size === 0 && !hasAbandoned && [...active].every(isPublished)) return;

      slot.update((faults) => {
        const others = Object.entries(faults).filter(
          ([task, fault]) => !ended.has(task) && isNear(fault.renewedAt, ABANDONED_AFTER, now),
        );
        const own = [...active].map(
          ([task, { cause, detail, since }]) => [task, { cause, detail, since, renewedAt: now }] as const,
        );
        return Object.fromEntries([...others, ...own]);
      });
      ended.clear();
    },
  };
}

/** The wait after a failure of our own, such as a full disk. It grows, since a poll that cannot commit still costs a credit. */
function taskBackoff(failures: number, shortestIntervalMs: number): number {
  return doubling(
    Math.min(shortestIntervalMs, 5 * SECOND),
    failures,
    Math.min(3 * shortestIntervalMs, LONGEST_BACKOFF),
  );
}
