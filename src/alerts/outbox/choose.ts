import { DAY, waitLeft } from '../../base/time.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { alertPriority, type Notice, PRIORITY, typeOfNotice } from '../notice.ts';
import { type Draft, nextDraft } from './draft.ts';
import { isIncidentOpen } from './incidents.ts';
import {
  addMessage,
  mayHaveArrived,
  nextMessage,
  type OutboxMessage,
  pendingWithPriority,
  replaceMessages,
} from './messages.ts';
import { isDown, type Pace } from './pace.ts';

/** One pass over a channel's queue. */
export interface Run {
  /** The process is about to exit, so every message gets one try, due or not. */
  isFlush: boolean;
  /** The run has tried a message that was due, or is a flush. */
  hasBegun: boolean;
  /** The ids that it has tried in vain. */
  failed: string[];
}

/**
 * The message to send now, or what to seal or merge first. Once anything is due, a run sends the most urgent first and
 * ignores each message's backoff, so that a channel which has recovered hears the worst at once. After a failure it
 * sends only what is due, so that a message which always fails blocks no other.
 */
export function chooseNext(
  context: AlertContext,
  channel: Channel,
  pace: Pace,
  { isFlush, hasBegun, failed }: Run,
): { message: OutboxMessage } | { draft: Draft } | { merge: 'unsent' } | null {
  const { name } = channel;
  const now = context.clock.now();
  const draft = nextDraft(context, channel, isFlush);
  const { blocked, unsent, isHeld } = mergeable(context, channel, pace);
  // A run begins when anything is due. A held message counts too, so that a failing channel is tried again.
  if (!hasBegun && !draft && !nextMessage(context.db, name, now, blocked)) return null;

  const unsentIds = unsent.map(({ id }) => id);
  const skip = isHeld ? [...blocked, ...unsentIds] : blocked;
  const message = isFlush
    ? nextMessage(context.db, name, undefined, [...skip, ...failed])
    : nextMessage(context.db, name, failed.length > 0 ? now : undefined, skip);
  // A message that has been tried may have arrived, and then can never be replaced. So while a channel is down,
  // alerts stay unsealed unless they are worse than all that waits.
  const waiting =
    channel.audience !== 'machines' && isDown(pace, now) ? nextMessage(context.db, name) : message;
  if (draft && alertPriority(draft.severity) > (waiting?.priority ?? -1)) return { draft };
  if (!message) return null;
  return unsentIds.length > 1 && unsentIds.includes(message.id) ? { merge: 'unsent' } : { message };
}

/** The notice to send for a message now. Null if it is outdated, or would page for an incident that has ended. */
export function noticeToSend(
  context: AlertContext,
  channel: Channel,
  { notice, createdAt }: OutboxMessage,
): Notice | null {
  const { name, audience } = channel;
  const isPage = audience === 'pager';
  const incident = isPage && notice.type === 'alert' && notice.incident;
  if (incident && !isIncidentOpen(context.db, { channel: name, key: incident })) return null;
  const { isOutdated, narrow } = typeOfNotice(context.notices, notice);
  if (isOutdated?.(notice, context, { channel: name, createdAt, isPage })) return null;
  return narrow ? narrow(notice, channel) : notice;
}

/** The waiting health messages of a channel for people. Webhooks and pagers get each by itself. */
interface Mergeable {
  /** The ids of those that wait for an earlier message about the same topic, which may already have arrived. */
  blocked: string[];
  /** They surely have not arrived, and so are free to become one message. */
  unsent: OutboxMessage[];
  /** The channel is failing on another of them. A message that was tried can no longer be merged, so these wait untried. */
  isHeld: boolean;
}

function mergeable({ db, clock, notices }: AlertContext, channel: Channel, pace: Pace): Mergeable {
  const waiting = channel.audience === 'people' ? pendingWithPriority(db, channel.name, PRIORITY.health) : [];
  const blocked: string[] = [];
  const unsent: OutboxMessage[] = [];
  const keysAhead = new Set<string>();
  for (const message of waiting) {
    const keys = typeOfNotice(notices, message.notice).merging?.topics(message.notice) ?? [];
    const isBlocked = keys.some((key) => keysAhead.has(key));
    if (isBlocked) blocked.push(message.id);
    // One in a thread was queued by an earlier release, and goes out under its id.
    if (isBlocked || mayHaveArrived(message) || message.thread) for (const key of keys) keysAhead.add(key);
    else unsent.push(message);
  }
  // They are held for a day at most, since the fault may lie in the message that was tried.
  const isFailing = pace.failures > 0 && waitLeft(pace.newFailureAt, DAY, clock.now()) > 0;
  return { blocked, unsent, isHeld: isFailing && keysAhead.size > 0 };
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
