import type { KnownBlock, ModalView } from '@slack/types';
import type { UsersInfoResponse, WebClientOptions } from '@slack/web-api';

/** `text` is the notification. */
export interface Layout {
  text: string;
  blocks: KnownBlock[];
}

export interface Button {
  name: string;
  label: string;
  /** What a press brings back. A menu takes 150 characters of it, and a button 2,000. */
  value: string;
  style?: 'primary' | 'danger';
}

export interface AppSettings {
  token: string;
  appToken: string;
  /** Slack's id for it. */
  channel: string;
  apiUrl: string;
}

/** Slack takes no idempotency key, so each post carries this, and is looked for after a lost reply. */
export interface Metadata {
  /** No two posts should have the same. */
  key: string;
  /** The id of the outbox's message that made it. */
  message: string;
}

/** `ts` is Slack's id for a message. */
export type Posted = Metadata & { ts: string };

export interface Thread {
  ts: string;
  /** The reply shows in the channel too. */
  isBroadcast: boolean;
}

/** What the app can do in its channel. Each method throws `SlackFailure`, and none retries. */
export interface SlackApp {
  settings: AppSettings;
  /** For the socket's client. */
  clientOptions: WebClientOptions;
  /** Answers the message's `ts`. */
  post(layout: Layout, metadata: Metadata, thread?: Thread): Promise<string>;
  /** A message is gone if it was deleted, or is another app's. */
  edit(ts: string, layout: Layout): Promise<'there' | 'gone'>;
  /** What leakbell has posted since a time, in the channel or in the thread of a `ts`. */
  postedSince(since: number, thread?: string): Promise<Posted[]>;
  /** Only that person sees it. */
  postEphemeral(channel: string, user: string, layout: Layout): Promise<void>;
  openView(trigger: string, view: ModalView): Promise<void>;
  /** With the id of the app's own workspace. */
  member(
    id: string,
  ): Promise<{ user: NonNullable<UsersInfoResponse['user']>; workspace: string | undefined }>;
}
