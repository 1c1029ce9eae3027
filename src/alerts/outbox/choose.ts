import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { alertPriority, typeOfNotice } from '../notice.ts';
import { type Draft, nextDraft } from './draft.ts';
import { isIncidentOpen } from './incidents.ts';
import { mergeable } from './merging.ts';
import type { OutboxMessage } from './messages.ts';
import { nextMessage } from './messages.ts';
import { isDown, type Pace } from './pace.ts';

/** One turn at a channel's queue. */
export interface Run {
  /** The process is about to exit, so every message gets one try, due or not. */
  isFlush: boolean;
  /** The run has tried a message that was due, or is a flush. */
  hasBegun: boolean;
  /** The ids that it has tried in vain. */
  failed: string[];
}

/**
 * The message to send now, or what to seal or merge first. Once anything is due, a run goes worst first whatever
 * each message's backoff, so that a channel which is back hears the worst at once. After a failure it keeps
 * to what is due, so that a message which always fails blocks no other.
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
  const { behind, unsent, isHeld } = mergeable(context, channel, pace);
  // A run begins when anything is due. A message that waits untried counts, so that the channel is tested.
  if (!hasBegun && !draft && !nextMessage(context.db, name, now, behind)) return null;

  const unsentIds = unsent.map(({ id }) => id);
  const skip = isHeld ? [...behind, ...unsentIds] : behind;
  const message = isFlush
    ? nextMessage(context.db, name, undefined, [...skip, ...failed])
    : nextMessage(context.db, name, failed.length > 0 ? now : undefined, skip);
  // A message that has been tried may have arrived, and then can never be replaced. So while a channel is down,
  // alerts stay unsealed unless they are worse than all that waits.
  const rival =
    channel.audience !== 'machines' && isDown(pace, now) ? nextMessage(context.db, name) : message;
  if (draft && alertPriority(draft.severity) > (rival?.priority ?? -1)) return { draft };
  if (!message) return null;
  return unsentIds.length > 1 && unsentIds.includes(message.id) ? { merge: 'unsent' } : { message };
}

/** Whether its type withdraws it, or it would wake somebody for a closed case or anything else that is over. */
export function isOutdated(
  context: AlertContext,
  { name: channel, audience }: Channel,
  { notice, createdAt }: OutboxMessage,
): boolean {
  const { db, notices } = context;
  if (typeOfNotice(notices, notice).isOutdated?.(notice, context)) return true;
  if (audience !== 'pager') return false;
  if (notice.type === 'alert')
    return notice.incident !== undefined && !isIncidentOpen(db, { channel, key: notice.incident });
  return typeOfNotice(notices, notice).isOutdatedPage?.(notice, db, { channel, createdAt }) ?? false;
}
