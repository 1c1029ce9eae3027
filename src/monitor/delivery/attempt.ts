import type { Outcome } from '../../channels/channel.ts';
import { inert } from '../../core/inert-text.ts';
import { domainsOf } from '../../core/notice-traits.ts';
import { messageBackoff } from '../../core/retry.ts';
import { inScope } from '../../core/routing.ts';
import { listSome } from '../../core/wording.ts';
import type { OutboxMessage } from '../../store/messages.ts';
import type { Context, Outlet } from '../context.ts';

const OUT_OF_SCOPE: Outcome = {
  result: 'refused',
  reason: "It is about a domain that has left this channel's scope, so it was not sent.",
};

/** Sends one message once, and stores how that went. */
export async function attempt(context: Context, outlet: Outlet, message: OutboxMessage): Promise<Outcome> {
  const { store, clock, log, redact } = context;
  const { id, type, createdAt, notice } = message;
  // Counted first: if nothing can be written, nothing is sent, and so nothing is sent over and over.
  store.write(() => store.messages.countAttempt(id, clock.now() + messageBackoff(message.attempts + 1)));

  const settledRecipients = [...message.accepted, ...message.refused];
  const sent = domainsOf(notice).every((domain) => inScope(outlet.routing, domain))
    ? await outlet.channel.send({ id, createdAt, notice, settledRecipients })
    : OUT_OF_SCOPE;
  const outcome = withEarlierRefusals(sent, message);

  const fields = { channel: outlet.name, type, id };
  if (outcome.result === 'delivered') {
    store.write(() => store.messages.markDelivered(id, clock.now()));
    log.info(fields, 'Delivered');
    return outcome;
  }
  const error = inert(redact(outcome.reason), 500);
  const isParked = outcome.result === 'refused';
  const recipients = {
    accepted: [...message.accepted, ...(outcome.recipients?.accepted ?? [])],
    refused: [...message.refused, ...(outcome.recipients?.refused ?? [])],
  };
  store.write(() => store.messages.markFailed(id, isParked ? 'parked' : 'pending', error, recipients));
  log.warn(
    { ...fields, error },
    isParked ? 'Delivery refused; the message is parked' : 'Delivery failed; it will be retried',
  );
  return outcome;
}

// Reaching the last open recipient does not deliver a message that another one was refused.
function withEarlierRefusals(outcome: Outcome, { refused }: OutboxMessage): Outcome {
  if (outcome.result !== 'delivered' || refused.length === 0) return outcome;
  const reason = `The server refused ${listSome(refused, 3)}. Everybody else has the message.`;
  return { result: 'refused', reason, recipients: outcome.recipients };
}
