import type { z } from 'zod';
import type { Content } from '../cards/model.ts';
import type { Notice, NoticeType } from '../notice.ts';
import type { Audience } from '../routing.ts';
import type { Channel, ChannelIo, Message, Outcome } from './channel.ts';

/** Its methods may throw, and its reasons may quote a server: `createChannel` makes both safe. */
export interface Sender extends Pick<Channel, 'verify' | 'app' | 'sharedLimit'> {
  /** Overrides the `minGapMs` of the channel's type. */
  minGapMs?: number;
  /** @param type that of the message's notice */
  send(message: Message, type: NoticeType): Promise<Outcome>;
}

/** All that leakbell knows about one kind of destination. */
export interface ChannelType<Schema extends z.ZodObject = z.ZodObject> {
  type: z.output<Schema>['type'];
  /** Only the channel's own keys. Its messages never quote a value. */
  schema: Schema;
  audience: Audience;
  minGapMs: number;
  digestByDefault: boolean;
  /** What must never be logged, stored or shown. */
  secrets(settings: z.output<Schema>): string[];
  /** Loads the channel's libraries. It opens no connection. */
  createSender(settings: z.output<Schema>, io: ChannelIo): Promise<Sender>;
}

export function defineChannel<Schema extends z.ZodObject>(definition: ChannelType<Schema>) {
  return definition;
}

/** The `send` of a channel that people read. */
export function forPeople(
  deliver: (content: Content, message: Message, type: NoticeType) => Promise<Outcome>,
): Sender['send'] {
  return async (message, type) => {
    const { notice, createdAt } = message;
    return type.content ? deliver(type.content(notice, createdAt), message, type) : notTaken(notice);
  };
}

/** A message that cannot be built will never be. It is parked, so that it blocks no other. */
export function notBuilt(error: unknown): Outcome {
  return { result: 'refused', reason: `the message could not be built (${error})` };
}

/** Happens when a channel keeps its name but changes its type while messages wait. */
export function notTaken({ type }: Notice): Outcome {
  return {
    result: 'refused',
    reason: `this type of channel takes no ${type} message; was its type changed?`,
  };
}
