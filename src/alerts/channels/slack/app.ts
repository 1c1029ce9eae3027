import type { ModalView } from '@slack/types';
import { type Logger, LogLevel, WebClient, type WebClientOptions } from '@slack/web-api';
import { z } from 'zod';
import { MINUTE, SECOND } from '../../../base/time.ts';
import type { ChannelIo } from '../channel.ts';
import { forPeople, type Sender } from '../channel-type.ts';
import { failureOf, readReply, TIMEOUT } from '../post.ts';
import { asSlackFailure, missingScopes, outcomeOfCalls, SlackFailure } from './failure.ts';
import { layOut, NO_PREVIEWS } from './layout.ts';
import type { AppSettings, Posted, SlackApp } from './slack-app.ts';

/** Slack allows 50 edits a minute. */
const LEAST_GAP = 1200;
/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_MARGIN = 15 * MINUTE;
const PAGE_SIZE = 200;
const MOST_PAGES = 10;
const EVENT_TYPE = 'leakbell_message';
/** The scope for reading history depends on the kind of channel, so `verify` tries a read instead. */
const SCOPES = ['chat:write', 'users:read', 'users:read.email'];

const ignore = () => {};
/** The libraries would log whole payloads. No failure is lost, since they throw those too. */
export const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

const ownMessage = z.object({
  ts: z.string(),
  metadata: z.object({
    event_type: z.literal(EVENT_TYPE),
    event_payload: z.object({ key: z.string(), message: z.string() }),
  }),
});

/** The library's own retries could post twice, so only the outbox retries. */
function clientOptions(slackApiUrl: string, io: ChannelIo): WebClientOptions {
  return {
    slackApiUrl,
    timeout: TIMEOUT,
    retryConfig: { retries: 0 },
    async fetch(url, request) {
      const response = await io.fetch(url, { ...request, body: String(request?.body) });
      if (response.status === 200) return response;
      const reply = await readReply(response, { advice: {} }, io.clock.now());
      throw new SlackFailure(failureOf(reply, { 404: 'check apiUrl' }));
    },
  };
}

export function createAppSender(settings: AppSettings, io: ChannelIo): Sender {
  const { token, appToken, channel, apiUrl } = settings;
  const options = clientOptions(apiUrl, io);
  const client = new WebClient(token, { ...options, logger: SILENT });
  const call = <Reply>(reply: Promise<Reply>) =>
    reply.catch((error) => Promise.reject(asSlackFailure(error)));
  let workspace: string | undefined;

  const app: SlackApp = {
    settings,
    clientOptions: options,

    async post(layout, { key, message }, thread) {
      const metadata = { event_type: EVENT_TYPE, event_payload: { key, message } };
      const post = { channel, ...layout, ...NO_PREVIEWS, metadata };
      const { ts } = await call(
        client.chat.postMessage(
          thread?.isBroadcast
            ? { ...post, thread_ts: thread.ts, reply_broadcast: true }
            : { ...post, thread_ts: thread?.ts },
        ),
      );
      if (!ts) throw new SlackFailure({ result: 'retry', reason: 'the reply did not name the message' });
      return ts;
    },

    async edit(ts, layout) {
      try {
        await call(client.chat.update({ channel, ts, ...layout, parse: 'none' }));
      } catch (error) {
        const code = error instanceof SlackFailure && error.code;
        if (code === 'message_not_found' || code === 'cant_update_message') return 'gone';
        // The workspace forbids edits this late. The thread still tells what has changed.
        if (code !== 'edit_window_closed') throw error;
      }
      return 'there';
    },

    async postedSince(since, thread) {
      const oldest = String(Math.floor((Math.min(since, io.clock.now()) - CLOCK_MARGIN) / SECOND));
      const posted: Posted[] = [];
      let cursor: string | undefined;
      for (let page = 0; page < MOST_PAGES; page++) {
        const range = { channel, oldest, cursor, limit: PAGE_SIZE, include_all_metadata: true };
        const { messages = [], response_metadata: paging } = await call(
          thread
            ? client.conversations.replies({ ...range, ts: thread })
            : client.conversations.history(range),
        ).catch(emptyIfRefused);
        posted.push(...messages.flatMap(postedOf));
        cursor = paging?.next_cursor;
        if (!cursor) break;
      }
      return posted;
    },

    async postEphemeral(where, user, layout) {
      await call(client.chat.postEphemeral({ channel: where, user, ...layout }));
    },

    async openView(trigger: string, view: ModalView) {
      await call(client.views.open({ trigger_id: trigger, view }));
    },

    async member(id) {
      workspace ??= (await call(client.auth.test())).team_id;
      const { user = {} } = await call(client.users.info({ user: id }));
      return { user, workspace };
    },
  };

  async function verify(): Promise<void> {
    const mistakes: string[] = [];
    const attempt = <Reply>(reply: Promise<Reply>, subject = '') =>
      reply.catch((error) => void mistakes.push(`${subject}${asSlackFailure(error).message}`));
    const auth = await attempt(client.auth.test(), 'token: ');
    const missing = SCOPES.filter((scope) => auth?.response_metadata?.scopes?.includes(scope) === false);
    if (missing.length > 0) mistakes.push(missingScopes(missing.join(' and ')));
    if (auth) await attempt(client.conversations.history({ channel, limit: 1 }));
    await attempt(client.apps.connections.open({ token: appToken }), 'appToken: ');
    if (mistakes.length > 0) throw new SlackFailure({ result: 'refused', reason: mistakes.join('. Also, ') });
  }

  return {
    app,
    minGapMs: LEAST_GAP,
    send: forPeople((content, { id }) =>
      outcomeOfCalls(() => app.post(layOut(content), { key: id, message: id })),
    ),
    verify: () => outcomeOfCalls(verify),
  };
}

function postedOf(message: unknown): Posted[] {
  const own = ownMessage.safeParse(message).data;
  return own ? [{ ts: own.ts, ...own.metadata.event_payload }] : [];
}

/** An app that may not read the history posts again: a second message is better than none. */
function emptyIfRefused(error: SlackFailure): {
  messages: unknown[];
  response_metadata?: { next_cursor?: string };
} {
  if (error.code === 'missing_scope' || error.code === 'thread_not_found') return { messages: [] };
  throw error;
}
