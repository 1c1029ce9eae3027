import { inert } from '../../core/inert-text.ts';
import { taskBackoff } from '../../core/retry.ts';
import { asStorageError } from '../../store/storage-error.ts';
import type { Context } from '../context.ts';
import { shortestInterval } from '../watched.ts';

/** A failure of leakbell's own machinery, as opposed to the vendor's or a channel's. */
export interface Fault {
  cause: 'storage' | 'redis' | 'bug';
  detail: string;
  since: number;
}

export type Faults = ReturnType<typeof createFaults>;

export function faultSlot({ store }: Context) {
  return store.slot<Record<string, Fault>>('faults', {});
}

/** Faults are kept in memory, since storage may be what fails, and copied to it for other processes to see. */
export function createFaults(context: Context) {
  const { store, settings, clock, log, redact, signal } = context;
  const active = new Map<string, Fault & { count: number; retryAt: number }>();
  const ended = new Set<string>();

  function report(task: string, cause: Fault['cause'], message: string): void {
    const now = clock.now();
    const { since = now, count = 0, detail: before } = active.get(task) ?? {};
    const detail = inert(redact(message), 400);
    const retryAt = now + taskBackoff(count + 1, shortestInterval(settings));
    active.set(task, { cause, detail, since, count: count + 1, retryAt });
    if (detail !== before) log.error({ task, error: detail }, 'A task is failing');
  }

  function clear(task: string): void {
    if (!active.delete(task)) return;
    ended.add(task);
    log.info({ task }, 'A task works again');
  }

  return {
    report,
    clear,
    own: (): Fault[] => [...active.values()],

    /** Runs `work` unless it is resting after a failure. It never throws: a failure becomes a fault. */
    async guard<Result>(task: string, work: () => Result | Promise<Result>): Promise<Result | 'failing'> {
      if (clock.now() < (active.get(task)?.retryAt ?? 0)) return 'failing';
      try {
        const result = await work();
        clear(task);
        return result;
      } catch (error) {
        const storage = asStorageError(error, store.dataDir);
        if (storage) report(task, 'storage', storage.message);
        else if (!signal.aborted)
          report(task, 'bug', error instanceof Error ? (error.stack ?? error.message) : String(error));
        return 'failing';
      }
    },

    publish(): void {
      const stored = faultSlot(context).get();
      const isInStep =
        ended.size === 0 && [...active].every(([task, { detail }]) => stored[task]?.detail === detail);
      if (isInStep) return;
      faultSlot(context).update((faults) => {
        const others = Object.entries(faults).filter(([task]) => !ended.has(task));
        const own = [...active].map(
          ([task, { cause, detail, since }]) => [task, { cause, detail, since }] as const,
        );
        return Object.fromEntries([...others, ...own]);
      });
      ended.clear();
    },
  };
}
