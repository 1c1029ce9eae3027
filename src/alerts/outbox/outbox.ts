import { notAhead } from '../../base/time.ts';
import type { AlertContext } from '../context.ts';
import { removeIncidents, removeUntoldIncidents } from './incidents.ts';
import { itemBacklogs, removeChannelItems } from './items.ts';
import type { MessageBacklog } from './messages.ts';
import { messageBacklogs, removeUndelivered, requeueMessages } from './messages.ts';
import { paceSlot } from './pace.ts';

/** What one channel has not been given yet. `findings` are not yet sealed into a message. */
export type ChannelBacklog = MessageBacklog & { findings: number };

const NO_MESSAGES = {
  pending: 0,
  parked: 0,
  refused: 0,
  refusedSince: null,
  waitingSince: null,
  lastError: null,
};

/** Only channels with something undelivered, including any that are no longer configured. */
export function backlogs({ db, clock }: AlertContext): ChannelBacklog[] {
  const [items, messages] = [itemBacklogs(db), messageBacklogs(db)];
  return [...new Set([...messages, ...items].map(({ channel }) => channel))].map((channel) => {
    const sealed = messages.find((backlog) => backlog.channel === channel) ?? NO_MESSAGES;
    const unsealed = items.find((backlog) => backlog.channel === channel);
    const waitingSince = unsealed
      ? Math.min(notAhead(unsealed.oldestAt, clock.now()), sealed.waitingSince ?? Infinity)
      : sealed.waitingSince;
    return { channel, ...sealed, findings: unsealed?.count ?? 0, waitingSince };
  });
}

/** Makes every undelivered message due again, and answers how many of them were parked. */
export function requeue(context: AlertContext): number {
  const { db, channels } = context;
  return db.write(() => {
    for (const { name } of channels) paceSlot(db, name).update((pace) => ({ ...pace, failures: 0 }));
    return requeueMessages(db);
  });
}

/**
 * Gives up on a channel's parked messages, or on all that it has if it is no longer configured. Incidents that
 * it has not heard of, or cannot hear of again, go too: closing their findings would queue messages in vain.
 */
export function drop({ db, channels }: AlertContext, channel: string) {
  const isConfigured = channels.some(({ name }) => name === channel);
  return db.write(() => ({
    messages: removeUndelivered(db, channel, isConfigured ? ['parked'] : ['parked', 'pending']),
    findings: isConfigured ? 0 : removeChannelItems(db, channel),
    incidents: isConfigured ? removeUntoldIncidents(db, channel) : removeIncidents(db, channel),
  }));
}
