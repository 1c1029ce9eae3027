import type { Fetch } from '../../base/http/http.ts';
import type { Clock } from '../../base/time.ts';
import type { Attachment, Bounce, Notice } from '../notice.ts';
import type { Route } from '../routing.ts';
import type { SlackApp } from './slack/slack-app.ts';

/** One message is one request. What is sent depends on these fields alone, so a retry has the same words. */
export interface Message {
  id: string;
  createdAt: number;
  notice: Notice;
  /** Recipients that an earlier attempt settled, and that must not be sent to again. */
  settledRecipients: string[];
  /** Reads the notice's file, for a channel that can carry one. */
  attachment?(): Promise<Attachment> | undefined;
}

/** How far a destination with several recipients got. Those in neither list are still open. */
export interface Recipients {
  accepted: string[];
  refused: string[];
}

interface Failure {
  /** Names the cause and, where there is one, the fix. It never holds a secret or the URL. */
  reason: string;
  recipients?: Recipients;
  /** The message surely reached nobody, so another may take its place. */
  isUnsent?: boolean;
}

export type Outcome =
  { result: 'delivered'; recipients?: Recipients } | Failed | ({ result: 'bounced' } & Bounce & Failure);

export type Failed =
  ({ result: 'retry'; retryAfterMs?: number } & Failure) | ({ result: 'refused' } & Failure);

export interface Channel extends Route {
  /** The least time between two requests that the destination allows. */
  minGapMs: number;
  /** Makes one attempt, within its own timeout, and never throws. The caller owns retries and backoff. */
  send(message: Message): Promise<Outcome>;
  /** Connects and signs in without sending, where the destination allows that. `delivered` means it worked. */
  verify?(): Promise<Outcome>;
  /** With it, the outbox keeps one message for each case, and does not call `send`. */
  app?: SlackApp;
  /** Channels that have the same one keep `minGapMs` between them. */
  sharedLimit?: string;
}

export type AppChannel = Channel & { app: SlackApp };

export function isApp(channel: Channel): channel is AppChannel {
  return channel.app !== undefined;
}

export interface ChannelIo {
  fetch: Fetch;
  clock: Clock;
  /** Where the console channel prints. */
  stdout: NodeJS.WritableStream;
  color: boolean;
}

/** People who read a scoped channel are taken to have no access to leakbell itself. */
export function isForClient({ routing, audience }: Route): boolean {
  return routing.scope !== null && audience === 'people';
}

/** Whether some channel that is not limited to a scope is told of health problems. */
export function isTeamToldOfHealth(channels: Channel[]): boolean {
  return channels.some(({ routing }) => routing.scope === null && routing.health);
}

/** A team's notes reach a client only where it was given updates. */
export function hearsTeam(channel: Channel): boolean {
  return !isForClient(channel) || channel.routing.updates;
}

/** Whether it may be told of many cases in one summary. Machines and ticket systems need each by itself. */
export function takesSummaries({ audience, routing }: Channel): boolean {
  return audience !== 'machines' && routing.bundle;
}
