import { DAY, waitLeft } from '../../base/time.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import type { HealthChange, Notice } from '../notice.ts';
import { changesOf, domainsOf } from '../notice-traits.ts';
import { inScope } from '../routing.ts';
import type { OutboxMessage } from './messages.ts';
import { addMessage, pendingHealth, replaceMessages } from './messages.ts';
import type { Pace } from './pace.ts';

/** The health messages that wait for a channel that people read. Others get one for each problem, in threads. */
export interface HealthLine {
  /** Ids that must follow a message about the same problem, which may already have arrived. */
  behind: string[];
  /** They surely have not arrived, and so are free to become one message. */
  unsent: OutboxMessage[];
  /** The channel is failing on another health message. Trying these too would only keep them apart for good. */
  isHeld: boolean;
}

export function healthLine({ db, clock }: AlertContext, channel: Channel, pace: Pace): HealthLine {
  const waiting = channel.audience === 'people' ? pendingHealth(db, channel.name) : [];
  const behind: string[] = [];
  const unsent: OutboxMessage[] = [];
  const keysAhead = new Set<string>();
  for (const message of waiting) {
    const keys = changesOf(message.notice).map(({ problem }) => problem.key);
    const isBehind = keys.some((key) => keysAhead.has(key));
    if (isBehind) behind.push(message.id);
    // One in a thread was queued by an earlier release, and goes out under its id.
    if (isBehind || message.attempts > message.refusals || message.thread)
      for (const key of keys) keysAhead.add(key);
    // One that has left the scope will be refused, and must not take the others with it.
    else if (domainsOf(message.notice).every((domain) => inScope(channel.routing, domain)))
      unsent.push(message);
  }
  // For a day at most, in case the fault lies in the message that was tried.
  const isFailing = pace.failures > 0 && waitLeft(pace.newFailureAt, DAY, clock.now()) > 0;
  return { behind, unsent, isHeld: isFailing && keysAhead.size > 0 };
}

/** Replaces unsent messages with one that has the last word on each problem. Call it under the channel's lock. */
export function foldHealth(context: AlertContext, channel: Channel, pace: Pace): void {
  const { db, clock } = context;
  db.write(() => {
    // Read again under the write lock, since an erasure may have rewritten them.
    const { unsent } = healthLine(context, channel, pace);
    const latest = new Map<string, HealthChange>();
    for (const change of unsent.flatMap(({ notice }) => changesOf(notice)))
      latest.set(change.problem.key, change);
    const changes = [...latest.values()];
    const [first] = changes;
    if (!first) return;
    const notice: Notice =
      changes.length > 1 ? { type: 'health-summary', changes } : { type: 'health', ...first };
    replaceMessages(db, unsent, addMessage(db, channel.name, notice, clock.now()));
  });
}
