import { type FetchFunction, IncomingWebhook } from '@slack/webhook';
import type { ChannelIo } from '../channel.ts';
import { forPeople, type Sender } from '../channel-type.ts';
import {
  confirmation,
  outcomeOf,
  type Reply,
  type ReplyRules,
  readReply,
  TIMEOUT,
  unreachable,
} from '../post.ts';
import { layOut, NO_PREVIEWS, wholeText } from './layout.ts';

const RULES: ReplyRules = {
  advice: {
    403: 'check the webhook URL, and that the app may post in the channel',
    404: 'the webhook or its channel is gone; create a new webhook',
    410: 'the channel is archived; create a webhook for another',
  },
  confirm: (reply) =>
    confirmation(reply, 'the reply was not Slack\'s "ok"; check that url is an incoming webhook'),
};

export function createWebhookSender(url: string, io: ChannelIo): Sender {
  return {
    send: forPeople(async (content) => {
      // The library takes any 2xx for success, drops Retry-After and reads a body of any length. So its
      // `fetch` reads the reply, and that is what is judged. Its own retries stay off: the outbox has them.
      let reply: Reply | undefined;
      const fetch: FetchFunction = async (target, request) => {
        const response = await io.fetch(target, { ...request, body: String(request?.body) });
        reply = await readReply(response, RULES, io.clock.now());
        return new Response(reply.text || null, { status: reply.status });
      };
      const message = { ...layOut(content), text: wholeText(content), ...NO_PREVIEWS };
      const webhook = new IncomingWebhook(url, { fetch, timeout: TIMEOUT });
      const error = await webhook.send(message).catch((thrown: unknown) => thrown);
      return reply ? outcomeOf(reply, RULES) : unreachable(error);
    }),
  };
}
