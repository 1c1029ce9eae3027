import type { Uses } from '../../app/context.ts';
import type { MessageBacklog } from './messages.ts';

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
export function backlogs({ store, clock }: Uses<'store' | 'clock'>): ChannelBacklog[] {
  const [items, messages] = [store.items.backlogs(), store.messages.backlogs()];
  return [...new Set([...messages, ...items].map(({ channel }) => channel))].map((channel) => {
    const sealed = messages.find((backlog) => backlog.channel === channel) ?? NO_MESSAGES;
    const unsealed = items.find((backlog) => backlog.channel === channel);
    const waitingSince = unsealed
      ? Math.min(unsealed.oldestAt, clock.now(), sealed.waitingSince ?? Infinity)
      : sealed.waitingSince;
    return { channel, ...sealed, findings: unsealed?.count ?? 0, waitingSince };
  });
}

/** Makes every undelivered message due again, and answers how many of them were parked. */
export function requeue(context: Uses<'store' | 'channels'>): number {
  const { store, channels } = context;
  return store.write(() => {
    for (const { name } of channels) store.slot('pace', name).update((pace) => ({ ...pace, failures: 0 }));
    return store.messages.requeue();
  });
}

/**
 * Gives up on a channel's parked messages, or on all that it has if it is no longer configured. Incidents that
 * it has not heard of, or cannot hear of again, go too: closing their findings would queue messages in vain.
 */
export function drop({ store, channels }: Uses<'store' | 'channels'>, channel: string) {
  const isConfigured = channels.some(({ name }) => name === channel);
  return store.write(() => ({
    messages: store.messages.removeUndelivered(channel, isConfigured ? ['parked'] : ['parked', 'pending']),
    findings: isConfigured ? 0 : store.items.removeAll(channel),
    incidents: isConfigured ? store.incidents.removeUntold(channel) : store.incidents.removeAll(channel),
  }));
}
