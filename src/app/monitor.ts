import { beginReviews, catchUpAccounts, reviewAccounts } from '../accounts/review.ts';
import { followCaseEvents } from '../alerts/outbox/case-events.ts';
import { createDelivery } from '../alerts/outbox/deliver.ts';
import { beginUpdates } from '../alerts/outbox/updates.ts';
import { markOverdue } from '../cases/deadlines.ts';
import { createContainment } from '../directories/containment/containment.ts';
import { beginContainment } from '../directories/containment/queue.ts';
import { createDirectoryLookups } from '../directories/lookups.ts';
import { probePermissions } from '../directories/permission.ts';
import { createRechecks } from '../directories/recheck.ts';
import { probeDirectories } from '../directories/status.ts';
import { createFaults, faultsSlot } from '../health/faults.ts';
import { createHealth } from '../health/health.ts';
import { summariseBaselines } from '../polling/baseline/baselines.ts';
import { createBudget } from '../polling/planner/budget.ts';
import { shortOf } from '../polling/planner/lanes.ts';
import { createPoller, type PollListener } from '../polling/poller.ts';
import { register, unpause } from '../polling/register.ts';
import { type List, withoutOff } from '../polling/tracker/list.ts';
import { laneOf } from '../polling/tracker/methods.ts';
import type { Stream } from '../polling/tracker/stream.ts';
import { wakeChecks } from '../polling/tracker/stream-table.ts';
import { watchedLists } from '../polling/watched.ts';
import { beginDigests, queueDueDigests } from '../reports/digest/digests.ts';
import type { Client } from '../vendor/client/client.ts';
import type { Context } from './context.ts';
import { prune } from './prune.ts';
import { resumeIfRestored } from './restore.ts';

export interface Connections {
  client: Client;
  heartbeat(): Promise<void>;
}

export type Monitor = ReturnType<typeof createMonitor>;

/**
 * The worker's use cases. Each does only what the database says is due and is safe to call at any time,
 * from any number of processes, so whatever calls them is only a timer.
 */
export function createMonitor(context: Context, { client, heartbeat }: Connections) {
  const { db, clock } = context;
  const faults = createFaults(context);
  const listeners: PollListener[] = [];
  const budget = createBudget(context);
  const lookups = createDirectoryLookups(context);
  const poller = createPoller({ ...context, client, budget, lookups }, faults, (...poll) => {
    for (const listener of listeners) listener(...poll);
  });
  const recheck = createRechecks(context, lookups);
  const delivery = createDelivery(context, faults);
  const containBefore = createContainment(context, faults, lookups.timeLeft);
  const checkHealth = createHealth(context, faults, heartbeat);
  const checkDeadlines = () => faults.guard('deadlines', () => markOverdue(context));

  function prepare(): void {
    db.write(() => {
      register(context);
      beginReviews(context);
      beginDigests(context);
      beginUpdates(context);
      beginContainment(context);
      followCaseEvents(context);
      resumeIfRestored(context);
    });
  }

  return {
    faults,
    pollDue: poller.pollDue,
    // Deadlines come last: an alert that arrives only now starts its case's clock afresh.
    deliverDue: () =>
      containBefore(false, async () => {
        await faults.guard('deliver', delivery.deliverDue);
        await checkDeadlines();
      }),
    flush: (then?: () => Promise<void>) =>
      containBefore(true, (contained) =>
        delivery.flush(async () => {
          await contained;
          await checkDeadlines();
          await then?.();
        }),
      ),
    queueDueDigests: () => faults.guard('digest', () => queueDueDigests(context)),
    checkAccounts: () =>
      faults.guard('accounts', async () => {
        await db.withLock('accounts', async () => {
          await catchUpAccounts(context);
          await reviewAccounts(context);
        });
        await recheck();
      }),
    prune: () => faults.guard('prune', () => prune(context)),

    async checkHealth(asOf = clock.now()): Promise<void> {
      if (context.directories.size > 0)
        await faults.guard('probe', async () => {
          await probeDirectories(context);
          await probePermissions(context);
        });
      await checkHealth(asOf);
    },

    onPoll(listener: PollListener): void {
      listeners.push(listener);
    },

    /** Call it before a worker's first job. A restart usually follows a fix, so nothing stays paused. */
    start(): void {
      prepare();
      unpause(context);
      faultsSlot(db).update(() => ({}));
    },

    /** Polls what is due, or every list, to the end. Answers the lists that it had to leave unfinished. */
    async sweep(what: 'due' | 'everything'): Promise<List[]> {
      prepare();
      budget.invalidate();
      budget.refresh('idle');
      const startedAt = clock.now();
      if (what === 'everything') {
        unpause(context);
        db.write(() => wakeChecks(db, startedAt));
      }
      await poller.sweep(what === 'everything' ? startedAt : null);
      db.write(() => summariseBaselines(context, 'now'));
      // Any other poll that is under way now is one that a worker beside this sweep has just begun.
      const isLeft = (stream: Stream) =>
        context.signal.aborted || shortOf(budget, stream.source, laneOf(stream)) !== undefined;
      return withoutOff(watchedLists(context)).filter((list) => isUnfinished(list, startedAt, isLeft));
    },
  };
}

function isUnfinished(
  { lead, reader, streams, failure, checkedAt }: List,
  startedAt: number,
  isLeft: (stream: Stream) => boolean,
): boolean {
  if (checkedAt === null || reader.checkedAt === null || failure !== null) return true;
  if (
    streams.some((stream) => stream.step && !stream.failure && laneOf(stream) !== 'spare' && isLeft(stream))
  )
    return true;
  return checkedAt < startedAt && (lead.waitingSince !== null || checkedAt + lead.intervalMs <= startedAt);
}
