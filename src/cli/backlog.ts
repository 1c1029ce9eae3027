import type { ChannelBacklog } from '../alerts/outbox/outbox.ts';
import { ago } from '../base/text/wording.ts';
import { formatTable } from './table.ts';

export function backlogTable(waiting: ChannelBacklog[], now: number): string {
  return formatTable(
    ['channel', 'findings', 'pending', 'parked', 'oldest'],
    waiting.map(({ channel, findings, pending, parked, waitingSince, refusedSince }) => [
      channel,
      ...[findings, pending, parked].map(String),
      ago(Math.min(waitingSince ?? now, refusedSince ?? now), now),
    ]),
  );
}

export function describeBacklog({ channel, lastError }: ChannelBacklog): string {
  return `Channel ${channel} has undelivered messages: ${lastError ?? 'see "leakbell outbox"'}`;
}
