import type { Client } from '../api/client.ts';
import type { SourceName } from '../core/finding.ts';
import { type Stream, withoutOff } from '../core/stream.ts';
import { createBudget } from './budget/budget.ts';
import type { Context } from './context.ts';
import { createDelivery } from './delivery/deliver.ts';
import { queueDueDigests } from './digest/digests.ts';
import { createFaults, faultSlot } from './health/faults.ts';
import { createHealth } from './health/health.ts';
import { createPoller, type PollOutcome } from './poll/poller.ts';
import { prune } from './prune.ts';
import { register, unpause } from './register.ts';
import { watchedStreams } from './watched.ts';

export interface Connections {
  client: Client;
  heartbeat(): Promise<void>;
}

export type PollListener = (source: SourceName, outcome: PollOutcome) => void;

export type Monitor = ReturnType<typeof createMonitor>;

/**
 * The worker's use cases. Each does only what the store says is due and is safe to call at any time,
 * from any number of processes, so whatever calls them is only a timer.
 */
export function createMonitor(context: Context, { client, heartbeat }: Connections) {
  const { store, clock } = context;
  const faults = createFaults(context);
  const listeners: PollListener[] = [];
  const poller = createPoller(
    { ...context, client, budget: createBudget(context) },
    faults,
    (source, outcome) => {
      for (const listener of listeners) listener(source, outcome);
    },
  );
  const delivery = createDelivery(context, faults);

  return {
    faults,
    pollDue: poller.pollDue,
    deliverDue: () => faults.guard('deliver', delivery.deliverDue),
    flush: delivery.flush,
    queueDueDigests: () => faults.guard('digest', () => queueDueDigests(context)),
    prune: () => faults.guard('prune', () => prune(context)),
    checkHealth: createHealth(context, faults, heartbeat),

    onPoll(listener: PollListener): void {
      listeners.push(listener);
    },

    /** Call it before a worker's first job. A restart usually follows a fix, so nothing stays paused. */
    start(): void {
      register(context);
      unpause(context);
      faultSlot(context).update(() => ({}));
    },

    /** Polls what is due, or every stream, to the end. Answers the streams that it had to leave unfinished. */
    async sweep(what: 'due' | 'everything'): Promise<Stream[]> {
      register(context);
      const startedAt = clock.now();
      if (what === 'everything') {
        unpause(context);
        store.write(() => store.streams.wakeAll(startedAt));
      }
      await poller.sweep(what === 'everything' ? startedAt : null);
      return withoutOff(watchedStreams(context)).filter((stream) => isUnfinished(stream, startedAt));
    },
  };
}

function isUnfinished({ checkedAt, intervalMs, waitingSince, failure }: Stream, startedAt: number): boolean {
  if (checkedAt === null || failure !== null) return true;
  return checkedAt < startedAt && (waitingSince !== null || checkedAt + intervalMs <= startedAt);
}
