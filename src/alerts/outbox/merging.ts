import { DAY, waitLeft } from '../../base/time.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { isStillInScope, PRIORITY, typeOfNotice } from '../notice.ts';
import type { OutboxMessage } from './messages.ts';
import { addMessage, pendingWithPriority, replaceMessages } from './messages.ts';
import type { Pace } from './pace.ts';

/** The messages that wait for people, and whose notices merge. Other channels get each by itself, in threads. */
export interface Mergeable {
  /** Ids that must follow a message about the same topic, which may already have arrived. */
  behind: string[];
  /** They surely have not arrived, and so are free to become one message. */
  unsent: OutboxMessage[];
  /** The channel is failing on another of them. A message that was tried can no longer be merged, so these wait untried. */
  isHeld: boolean;
}

export function mergeable({ db, clock, notices }: AlertContext, channel: Channel, pace: Pace): Mergeable {
  const waiting = channel.audience === 'people' ? pendingWithPriority(db, channel.name, PRIORITY.health) : [];
  const behind: string[] = [];
  const unsent: OutboxMessage[] = [];
  const keysAhead = new Set<string>();
  for (const message of waiting) {
    const keys = typeOfNotice(notices, message.notice).merging?.topics(message.notice) ?? [];
    const isBehind = keys.some((key) => keysAhead.has(key));
    if (isBehind) behind.push(message.id);
    // One in a thread was queued by an earlier release, and goes out under its id.
    if (isBehind || message.attempts > message.refusals || message.thread)
      for (const key of keys) keysAhead.add(key);
    // One that has left the scope will be refused, and must not take the others with it.
    else if (isStillInScope(notices, message.notice, channel.routing)) unsent.push(message);
  }
  // For a day at most, in case the fault lies in the message that was tried.
  const isFailing = pace.failures > 0 && waitLeft(pace.newFailureAt, DAY, clock.now()) > 0;
  return { behind, unsent, isHeld: isFailing && keysAhead.size > 0 };
}

/** Replaces unsent messages with one that says what they did. Call it under the channel's lock. */
export function mergeUnsent(context: AlertContext, channel: Channel, pace: Pace): void {
  const { db } = context;
  db.write(() => {
    // Read again under the write lock, since an erasure may have rewritten them.
    const { unsent } = mergeable(context, channel, pace);
    const notices = unsent.map(({ notice }) => notice);
    const merged = notices[0] && typeOfNotice(context.notices, notices[0]).merging?.merge(notices);
    if (merged) replaceMessages(db, unsent, () => addMessage(context, channel.name, merged));
  });
}
