import { inert } from '../../base/text/inert-text.ts';
import { listSome } from '../../base/text/wording.ts';
import { asStorageError } from '../../db/storage-error.ts';
import { type Channel, isApp, type Outcome } from '../channels/channel.ts';
import { notBuilt } from '../channels/channel-type.ts';
import type { AlertContext } from '../context.ts';
import { isStillInScope, typeOfNotice } from '../notice.ts';
import { sendThroughApp } from '../threads/send.ts';
import { logDelivered } from './alert-log.ts';
import { markIncidentDelivered } from './incidents.ts';
import { countUnsent, markDelivered, markFailed, type OutboxMessage, removeMessage } from './messages.ts';
import { type Pace, paceSlot } from './pace.ts';
import { markAlerted } from './told.ts';

const OUT_OF_SCOPE: Outcome = {
  result: 'refused',
  reason: "It is about a domain that has left this channel's scope, so it was not sent.",
};

/** Sends one message once. The outcome's recipients include those that earlier attempts settled. */
export async function attempt(
  context: AlertContext,
  channel: Channel,
  message: OutboxMessage,
): Promise<Outcome> {
  const { id, createdAt, notice, accepted, refused } = message;
  const attachment = () =>
    typeOfNotice(context.notices, notice).attachment?.(notice, context, channel.routing);
  const send = () =>
    isApp(channel)
      ? sendThroughApp(context, channel, message).catch((error) =>
          asStorageError(error, context.db.dataDir) ? Promise.reject(error) : notBuilt(error),
        )
      : channel.send({ id, createdAt, notice, settledRecipients: [...accepted, ...refused], attachment });
  const sent = isStillInScope(context.notices, notice, channel.routing) ? await send() : OUT_OF_SCOPE;
  const recipients = {
    accepted: [...accepted, ...(sent.recipients?.accepted ?? [])],
    refused: [...refused, ...(sent.recipients?.refused ?? [])],
  };
  if (sent.result !== 'delivered' || refused.length === 0) return { ...sent, recipients };
  // Reaching the last open recipient does not deliver a message that another one was refused.
  const reason = `The server refused ${listSome(refused, 3)}. Everybody else has the message.`;
  return { result: 'refused', reason, recipients };
}

export interface Attempt {
  message: OutboxMessage;
  outcome: Outcome;
  /** The channel's, after it. */
  pace: Pace;
}

/** The outcome and the pace commit together, so that a kill cannot keep a refusal and lose its `Retry-After`. */
export function recordAttempt(context: AlertContext, { message, outcome, pace }: Attempt): void {
  const { db, settings, clock, log, redact } = context;
  const { id, type, channel, thread, notice } = message;
  const { settle } = typeOfNotice(context.notices, notice);
  const commit = (change: () => void) =>
    db.write(() => {
      change();
      paceSlot(db, channel).set(pace);
    });
  if (outcome.result === 'delivered') {
    commit(() => {
      markDelivered(db, id, clock.now());
      logDelivered(db, id, clock.now());
      markAlerted(db, id, settings.deadlines, clock.now());
      if (type === 'alert' && thread) markIncidentDelivered(db, { channel, key: thread });
      settle?.(notice, context, null);
    });
    log.info({ channel, type, id }, 'Delivered');
    return;
  }
  // One person's mailbox says nothing of the channel, so a bounce is neither parked nor an outage.
  if (outcome.result === 'bounced') {
    commit(() => {
      removeMessage(db, id);
      settle?.(notice, context, outcome);
    });
    log.warn({ channel, type, id, error: outcome.reason }, 'Bounced');
    return;
  }
  const error = inert(redact(outcome.reason), 500);
  const isParked = outcome.result === 'refused';
  const recipients = outcome.recipients ?? message;
  commit(() => {
    markFailed(db, id, isParked ? 'parked' : 'pending', error, recipients, clock.now());
    if (outcome.isUnsent) countUnsent(db, id);
  });
  log.warn(
    { channel, type, id, error },
    isParked ? 'Delivery refused; the message is parked' : 'Delivery failed; it will be retried',
  );
}
