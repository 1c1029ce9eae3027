import { beginReviews, catchUpAccounts, reviewAccounts } from '../accounts/review.ts';
import { followCaseEvents } from '../alerts/outbox/case-events.ts';
import { createDelivery } from '../alerts/outbox/deliver.ts';
import { beginUpdates } from '../alerts/outbox/updates.ts';
import { markOverdue } from '../cases/deadlines.ts';
import { followOrganisations } from '../cases/organisations.ts';
import { createContainment, isContainmentDue } from '../directories/containment/containment.ts';
import { beginContainment } from '../directories/containment/queue.ts';
import { createDirectoryLookups } from '../directories/lookups.ts';
import { probePermissions } from '../directories/permission.ts';
import { createRechecks } from '../directories/recheck.ts';
import { probeDirectories } from '../directories/status.ts';
import { createRecorder } from '../health/coverage/observe.ts';
import { coverageRecordedAt } from '../health/coverage/watch-table.ts';
import { createFaults, faultsSlot } from '../health/faults.ts';
import { createHealth } from '../health/health.ts';
import { awaitsDirectory, summariseBaselines } from '../polling/baseline/baselines.ts';
import { hasBaselineEnded, unsummarisedBaselines } from '../polling/baseline/table.ts';
import type { PollListener } from '../polling/poller.ts';
import { createPollers } from '../polling/pollers.ts';
import { register } from '../polling/register.ts';
import { type List, tasksOf, withoutOff } from '../polling/tracker/list.ts';
import { type Reason, reasonOf } from '../polling/tracker/turns.ts';
import { checkEverything, unpause } from '../polling/wake.ts';
import { watchedLists } from '../polling/watched.ts';
import { beginDigests, queueDueDigests } from '../reports/digest/digests.ts';
import { tellDue } from '../tell/automatic.ts';
import type { Client } from '../vendor/client/client.ts';
import type { ApiKey } from '../vendor/context.ts';
import type { Context } from './context.ts';
import { moveInSubjects } from './organisations.ts';
import { resumeIfRestored } from './restore.ts';
import { prune } from './retention.ts';

export interface Connections {
  clientOf(key: ApiKey): Client;
  heartbeat(): Promise<void>;
}

export type Monitor = ReturnType<typeof createMonitor>;

/**
 * The worker's use cases. Each does only what the database says is due and is safe to call at any time,
 * from any number of processes, so whatever calls them is only a timer.
 */
export function createMonitor(context: Context, { clientOf, heartbeat }: Connections) {
  const { db, clock } = context;
  const faults = createFaults(context);
  const listeners: PollListener[] = [];

  const lookups = createDirectoryLookups(context);
  const pollers = createPollers({ ...context, clientOf, lookups }, faults, (...poll) => {
    for (const listener of listeners) listener(...poll);
  });
  const recheck = createRechecks(context, lookups);
  const delivery = createDelivery(context, faults);
  const containBefore = createContainment(context, faults, lookups.timeLeft);
  const checkHealth = createHealth(context, faults, heartbeat);
  const checkDeadlines = () => faults.guard('deadlines', () => markOverdue(context));

  /** A report may be asked for as soon as a baseline is told, which is sooner than the next health check. */
  function recordEndedBaselines(): void {
    if (hasBaselineEnded(db, coverageRecordedAt(db) ?? 0, clock.now())) createRecorder(context)();
  }

  function prepare(): void {
    db.write(() => {
      followOrganisations(context, moveInSubjects(context));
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
    pollDue: pollers.pollDue,
    pollLists: pollers.pollLists,
    nextPolls: pollers.nextPolls,
    // Deadlines come last: an alert that arrives only now starts its case's clock afresh.
    deliverDue: () =>
      containBefore(false, async () => {
        await faults.guard('coverage', recordEndedBaselines);
        const tried = await faults.guard('deliver', delivery.deliverDue);
        await checkDeadlines();
        return tried;
      }),
    /** Whether `deliverDue` has anything to send or to contain. If not, it does the rest of that job's work itself. */
    async isDeliveryDue(): Promise<boolean> {
      if (await faults.isDue('deliver', delivery.isDue)) return true;
      if (await faults.isDue('contain', () => isContainmentDue(context))) return true;
      await checkDeadlines();
      return false;
    },
    flush: (then?: () => Promise<void>) =>
      containBefore(true, (contained) =>
        delivery.flush(async () => {
          await contained;
          await checkDeadlines();
          await then?.();
        }),
      ),
    queueDueDigests: () => faults.guard('digest', () => queueDueDigests(context)),
    /** @param patience `now` if the process is about to exit */
    checkAccounts: (patience?: 'now') =>
      faults.guard('accounts', async () => {
        await db.withLock('accounts', async () => {
          await catchUpAccounts(context);
          await reviewAccounts(context);
        });
        const tried = await recheck();
        await tellDue(context);
        if (unsummarisedBaselines(db).length > 0) db.write(() => summariseBaselines(context, patience));
        return tried;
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
      pollers.planAfresh();
      const startedAt = clock.now();
      if (what === 'everything') {
        unpause(context);
        checkEverything(context);
      }
      await pollers.sweep(what === 'everything' ? startedAt : null);
      if (!awaitsDirectory(context)) db.write(() => summariseBaselines(context, 'now'));
      // Any other poll that is under way now is one that a worker beside this sweep has just begun.
      const isLeft = (list: List, reason: Reason) =>
        context.signal.aborted || pollers.shortOf(list, reason) !== undefined;
      return withoutOff(watchedLists(context)).filter((list) => isUnfinished(list, startedAt, isLeft));
    },
  };
}

function isUnfinished(
  list: List,
  startedAt: number,
  isLeft: (list: List, reason: Reason) => boolean,
): boolean {
  const { checkedAt, readAt, intervalMs, failure, state } = list;
  if (checkedAt === null || readAt === null || failure !== null) return true;
  const underWay = tasksOf(state).flatMap(([check, task]) =>
    task.request && !task.failure ? reasonOf(state, check) : [],
  );
  if (underWay.some((reason) => reason !== 'full-read' && isLeft(list, reason))) return true;
  return checkedAt < startedAt && (state.plan.main in state.tasks || checkedAt + intervalMs <= startedAt);
}
