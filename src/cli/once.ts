import type { Command } from 'commander';
import { backlogs } from '../alerts/outbox/outbox.ts';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import type { App } from '../app/wiring.ts';
import { inert } from '../base/text/inert-text.ts';
import { count, listSome } from '../base/text/wording.ts';
import { SECOND } from '../base/time.ts';
import { byKey } from '../polling/list-keys.ts';
import type { List } from '../polling/tracker/list.ts';
import { targetsOf } from '../polling/watched.ts';
import { keyFailureOf } from '../vendor/gate.ts';
import { describeBacklog } from './backlog.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { stopOnSignal } from './stop-on-signal.ts';
import { withApp } from './with-app.ts';

export function registerOnce(program: Command, io: Io): void {
  const command = program
    .command('once')
    .description('poll every source now, within the budget, deliver what waits, and exit')
    .option('--due', 'do only what is due, digests and reports included, for cron')
    .option('--verbose', 'log every poll')
    .action(({ due = false, verbose }) =>
      withApp(command, io, { logLevel: verbose ? 'debug' : 'info' }, (app) => {
        stopOnSignal(app.stop);
        return once(app, due);
      }),
    );
  addExamples(command, 'once', 'once --due');
}

async function once({ context, monitor }: App, onlyDue: boolean): Promise<void> {
  const startedAt = context.clock.now();
  // A sweep of many domains takes minutes, and a critical alert should not wait for its end.
  const deliveries = setInterval(monitor.deliverDue, SECOND);
  const unfinished = await monitor
    .sweep(onlyDue ? 'due' : 'everything')
    .then(async (lists) => {
      await monitor.checkAccounts('now');
      return lists;
    })
    .finally(() => clearInterval(deliveries));

  if (onlyDue) await monitor.queueDueDigests();
  await monitor.prune();
  const flushedAt = context.clock.now();
  // Health is judged after what waited has had its try, and its own notices then go out too.
  await monitor.flush(async () => {
    if (!context.signal.aborted) await monitor.checkHealth(startedAt);
  });

  const undone = [
    ...monitor.faults.own().map(({ detail }) => detail),
    ...pollsUndone(context, unfinished),
    ...deliveriesUndone(context, flushedAt),
  ];
  if (undone.length > 0) throw new CommandFailure([...new Set(undone)].join('\n  '));
}

function pollsUndone(context: Context, lists: List[]): string[] {
  if (lists.length === 0) return [];
  const ofKeys = byKey(context, lists).map(([own]) => keyFailureOf(own));
  const causes = new Set(
    [...ofKeys, ...lists.map((list) => list.failure)].flatMap((one) => one?.message ?? []),
  );
  const names = lists.map((list) => inert(`${list.source} ${targetsOf(context.settings, list).label ?? ''}`));
  const otherwise = context.signal.aborted
    ? 'It was stopped.'
    : 'The credits above the reserve are spent or set aside.';
  return [
    `${count(lists.length, 'poll')} left for the next run (${listSome(names, 3)}). ${[...causes].slice(0, 3).join(' ') || otherwise}`,
  ];
}

/** What a worker beside this command has queued since `flushedAt` is that worker's to send. */
function deliveriesUndone(context: Context, flushedAt: number): string[] {
  return backlogs(context)
    .filter(({ lastError, waitingSince }) => lastError !== null || (waitingSince ?? 0) <= flushedAt)
    .filter(({ channel }) => context.channels.some(({ name }) => name === channel))
    .map(describeBacklog);
}
