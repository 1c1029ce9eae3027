import type { Context } from '../context.ts';
import { paceSlot } from './deliver.ts';

/** What one channel has not been given yet. */
export interface ChannelBacklog {
  channel: string;
  /** Findings not yet sealed into a message. */
  findings: number;
  pending: number;
  parked: number;
  /** Of the findings and pending messages, and of the parked ones. */
  waitingSince: number | null;
  parkedSince: number | null;
  lastError: string | null;
}

/** Only channels with something undelivered, including any that are no longer configured. */
export function backlogs({ store }: Context): ChannelBacklog[] {
  const [items, messages] = [store.items.backlogs(), store.messages.backlogs()];
  return [...new Set([...messages, ...items].map(({ channel }) => channel))].map((channel) => {
    const unsealed = items.find((backlog) => backlog.channel === channel);
    const [pending, parked] = (['pending', 'parked'] as const).map((state) =>
      messages.find((backlog) => backlog.channel === channel && backlog.state === state),
    );
    const waiting = [unsealed, pending].flatMap((backlog) => (backlog ? [backlog.oldestAt] : []));
    return {
      channel,
      findings: unsealed?.count ?? 0,
      pending: pending?.count ?? 0,
      parked: parked?.count ?? 0,
      waitingSince: waiting.length > 0 ? Math.min(...waiting) : null,
      parkedSince: parked?.oldestAt ?? null,
      lastError: parked?.lastError ?? pending?.lastError ?? null,
    };
  });
}

/** Makes every undelivered message due again, and answers how many of them were parked. */
export function requeue(context: Context): number {
  const { store, outlets } = context;
  return store.write(() => {
    for (const { name } of outlets) paceSlot(context, name).update((pace) => ({ ...pace, failures: 0 }));
    return store.messages.requeue();
  });
}

/** Gives up on a channel's parked messages, or on all that it has if it is no longer configured. */
export function drop({ store, outlets }: Context, channel: string): { messages: number; findings: number } {
  const isConfigured = outlets.some(({ name }) => name === channel);
  return store.write(() => ({
    messages: store.messages.removeUndelivered(channel, isConfigured ? ['parked'] : ['parked', 'pending']),
    findings: isConfigured ? 0 : store.items.removeAll(channel),
  }));
}
