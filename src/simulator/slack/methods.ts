import type {
  AppsConnectionsOpenResponse,
  AuthTestResponse,
  ChatPostEphemeralResponse,
  ChatPostMessageResponse,
  ChatUpdateResponse,
  ConversationsHistoryResponse,
  UsersInfoResponse,
  ViewsOpenResponse,
} from '@slack/web-api';
import { MINUTE, SECOND } from '../../base/time.ts';
import { type Blocks, blocks, type Form, form } from './blocks.ts';

export const TEAM = 'T0123456789';
const TRIGGER_LIFE = 3 * SECOND;
const LONGEST_TEXT = 4000;

export type Member = NonNullable<UsersInfoResponse['user']> & { id: string };

export interface Message {
  channel: string;
  ts: string;
  text: string;
  blocks: Blocks;
  metadata?: { event_type: string; event_payload: Record<string, string> };
  thread?: string;
  isBroadcast?: boolean;
  /** For an ephemeral message: who alone sees it. */
  user?: string;
  edits: number;
}

/** All that the stand-in holds. A test may change it at any time. */
export interface Workspace {
  now(): number;
  scopes: string[];
  /** By id: whether the app has been invited. */
  channels: Map<string, boolean>;
  members: Member[];
  messages: Message[];
  whispers: Message[];
  forms: { id: string; user: string; view: Form }[];
  triggers: Map<string, { user: string; at: number }>;
  nextTs(): string;
  socketUrl(): string;
}

/** Slack's `{ ok: false }`. */
export class Refusal extends Error {}

type Values = Record<string, string | undefined>;

interface Method {
  scope?: string;
  /** So many calls in so much time, for each channel where Slack counts that way. */
  rate: { calls: number; per: number; isByChannel?: boolean };
  serve(workspace: Workspace, values: Values): object;
}

const perMinute = (calls: number) => ({ calls, per: MINUTE });

export const METHODS: Record<string, Method> = {
  'auth.test': {
    rate: perMinute(100),
    serve: (): AuthTestResponse => ({ ok: true, team_id: TEAM, user_id: 'UBOT' }),
  },
  'apps.connections.open': {
    rate: perMinute(50),
    serve: ({ socketUrl }): AppsConnectionsOpenResponse => ({ ok: true, url: socketUrl() }),
  },
  'users.info': {
    scope: 'users:read',
    rate: perMinute(100),
    serve({ members, scopes }, values): UsersInfoResponse {
      const user = members.find(({ id }) => id === values.user) ?? refuse('user_not_found');
      return { ok: true, user: scopes.includes('users:read.email') ? user : { ...user, profile: {} } };
    },
  },
  'chat.postMessage': {
    scope: 'chat:write',
    rate: { calls: 1, per: SECOND, isByChannel: true },
    serve(workspace, values): ChatPostMessageResponse {
      const message = messageOf(workspace, values);
      // A reply to a message that is gone becomes a message of its own.
      const thread = workspace.messages.find(
        ({ ts, channel }) => ts === values.thread_ts && channel === message.channel,
      )?.ts;
      const metadata = values.metadata && JSON.parse(values.metadata);
      workspace.messages.push({
        ...message,
        metadata,
        thread,
        isBroadcast: values.reply_broadcast === 'true',
      });
      return { ok: true, channel: message.channel, ts: message.ts };
    },
  },
  'chat.update': {
    scope: 'chat:write',
    rate: perMinute(50),
    serve(workspace, values): ChatUpdateResponse {
      const { channel, text, blocks } = messageOf(workspace, values);
      const message =
        workspace.messages.find((one) => one.ts === values.ts && one.channel === channel) ??
        refuse('message_not_found');
      Object.assign(message, { text, blocks, edits: message.edits + 1 });
      return { ok: true, channel, ts: message.ts };
    },
  },
  'chat.postEphemeral': {
    scope: 'chat:write',
    rate: perMinute(100),
    serve(workspace, values): ChatPostEphemeralResponse {
      const message = { ...messageOf(workspace, values), user: values.user };
      workspace.whispers.push(message);
      return { ok: true, message_ts: message.ts };
    },
  },
  'views.open': {
    rate: perMinute(100),
    serve({ triggers, forms, now }, { trigger_id: id = '', view = '{}' }): ViewsOpenResponse {
      const { user, at } = triggers.get(id) ?? refuse('exchanged_trigger_id');
      triggers.delete(id);
      if (now() - at > TRIGGER_LIFE) refuse('expired_trigger_id');
      forms.push({
        id: `V${id}`,
        user,
        view: form.safeParse(JSON.parse(view)).data ?? refuse('invalid_arguments'),
      });
      return { ok: true };
    },
  },
  'conversations.history': {
    scope: 'channels:history',
    rate: perMinute(50),
    serve: (workspace, values) =>
      pageOf(
        workspace.messages.filter(({ thread, isBroadcast }) => !thread || isBroadcast).reverse(),
        workspace,
        values,
      ),
  },
  'conversations.replies': {
    scope: 'channels:history',
    rate: perMinute(50),
    serve(workspace, values) {
      const thread = workspace.messages.filter(({ ts, thread = ts }) => thread === values.ts);
      return pageOf(thread.length > 0 ? thread : refuse('thread_not_found'), workspace, values);
    },
  },
};

function refuse(code: string): never {
  throw new Refusal(code);
}

function channelOf({ channels }: Workspace, { channel = '' }: Values): string {
  if (!channels.has(channel)) refuse('channel_not_found');
  return channels.get(channel) ? channel : refuse('not_in_channel');
}

function messageOf(workspace: Workspace, values: Values): Message {
  const channel = channelOf(workspace, values);
  const text = values.text || refuse('no_text');
  if (text.length > LONGEST_TEXT) refuse('msg_too_long');
  const checked = blocks.safeParse(JSON.parse(values.blocks ?? '[]')).data ?? refuse('invalid_blocks');
  return { channel, ts: workspace.nextTs(), text, blocks: checked, edits: 0 };
}

function pageOf(all: Message[], workspace: Workspace, values: Values): ConversationsHistoryResponse {
  const channel = channelOf(workspace, values);
  const { oldest = '0', limit = '100', cursor = '0' } = values;
  const found = all.filter((one) => one.channel === channel && Number(one.ts) > Number(oldest));
  const end = Number(cursor) + Number(limit);
  const messages = found.slice(Number(cursor), end).map(({ ts, text, thread, metadata }) => ({
    type: 'message',
    ts,
    text,
    thread_ts: thread,
    metadata: values.include_all_metadata === 'true' ? metadata : undefined,
  }));
  const hasMore = end < found.length;
  return {
    ok: true,
    messages,
    has_more: hasMore,
    response_metadata: { next_cursor: hasMore ? String(end) : '' },
  };
}
