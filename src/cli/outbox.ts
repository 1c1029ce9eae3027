import type { Command } from 'commander';
import { hasIncidents } from '../alerts/outbox/incidents.ts';
import { type OutboxEntry, undeliveredMessages } from '../alerts/outbox/messages.ts';
import { backlogs, drop, requeue } from '../alerts/outbox/outbox.ts';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import { LONGEST_BACKOFF } from '../base/retry.ts';
import { ago, count } from '../base/text/wording.ts';
import { formatDuration, timeUntil } from '../base/time.ts';
import { backlogTable } from './backlog.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { channelNamed } from './named.ts';
import { print } from './output.ts';
import { formatTable } from './table.ts';
import { withDatabase } from './with-database.ts';

const MESSAGES_SHOWN = 50;
const NOTHING_WAITS = 'Nothing waits.';

export function registerOutbox(program: Command, io: Io): void {
  const withContext = (use: (context: Context) => void) => withDatabase(outbox, io, { channels: true }, use);
  const printEmpty = () => print(io, NOTHING_WAITS);
  const outbox = program
    .command('outbox')
    .description('show the undelivered messages, and why they wait')
    .action(() => withDatabase(outbox, io, { printEmpty }, (context) => show(context, io)));
  outbox
    .command('retry')
    .description('queue parked messages again')
    .action(() =>
      withContext((context) => {
        const parked = count(requeue(context), 'parked message');
        print(
          io,
          `${parked} queued again. A running worker sends what waits now; otherwise run "leakbell once".`,
        );
      }),
    );
  outbox
    .command('drop <channel>')
    .description(
      "discard a channel's parked messages, or all that waits for one that is no longer configured",
    )
    .action((channel: string) =>
      withContext((context) => {
        const isKnown =
          backlogs(context).some((backlog) => backlog.channel === channel) ||
          hasIncidents(context.db, channel);
        const name = isKnown ? channel : channelNamed(context.channels, channel).name;
        const { messages, findings, incidents } = drop(context, name);
        if (messages + findings + incidents === 0)
          throw new CommandFailure('There is nothing to discard for that channel.');
        print(
          io,
          `Discarded ${count(messages, 'message')} and ${count(findings, 'waiting alert')}. The findings stay.`,
          incidents > 0 &&
            `Forgot ${count(incidents, 'incident')}. Resolve in the pager any that is open there.`,
        );
      }),
    );
  addExamples(outbox, 'outbox', 'outbox retry');
}

function show(context: Context, io: Io): void {
  const now = context.clock.now();
  const waiting = backlogs(context);
  const messages = undeliveredMessages(context.db, MESSAGES_SHOWN);
  const more = waiting.reduce((sum, { pending, parked }) => sum + pending + parked, 0) - messages.length;
  const headers = ['message', 'channel', 'type', 'made', 'attempts', 'next try', 'why'];
  print(
    io,
    waiting.length > 0 ? backlogTable(waiting, now) : NOTHING_WAITS,
    messages.length > 0 &&
      formatTable(
        headers,
        messages.map((message) => messageRow(message, now)),
      ),
    more > 0 && `And ${count(more, 'newer message')}.`,
  );
}

function messageRow(message: OutboxEntry, now: number): string[] {
  const { id, channel, type, state, createdAt, attempts, nextAttemptAt, lastError } = message;
  const wait = timeUntil(nextAttemptAt, LONGEST_BACKOFF, now);
  const next = wait > 0 ? `in ${formatDuration(wait)}` : 'now';
  return [
    id,
    channel,
    type,
    ago(createdAt, now),
    String(attempts),
    state === 'parked' ? state : next,
    lastError ?? 'not tried yet',
  ];
}
