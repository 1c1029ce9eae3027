import type { AccountContext } from '../accounts/context.ts';
import type { Eraser } from '../findings/eraser.ts';
import { type Severity, severityRank } from '../findings/severity.ts';
import { partOf } from '../targets/actor.ts';
import type { Content } from './cards/model.ts';
import { inScope, type Route, type Routing } from './routing.ts';

// A notice is what a message says, as data. The outbox stores it as JSON and a later version may send it,
// so a field can be added freely, but is renamed or removed only by a migration.

/** Every notice, by its `type`. The file of each adds it here with `declare module`, and `app/notices.ts` lists it. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from other files
export interface Notices {}

export type Notice = Notices[keyof Notices];

/** All that leakbell knows about one type of notice. A channel refuses a notice that lacks the method which it needs. */
export interface NoticeType<One = Notice> {
  /** The higher goes first. See `PRIORITY`. */
  priority(notice: One): number;
  /** The watched domains that it says anything about. */
  domains(notice: One): string[];
  /** The keys of the organisations whose cases it is about. They keep a case when its domain leaves them. */
  organisations?(notice: One): string[];
  /** What is left of it for a channel whose scope may have changed while it waited; null if nothing. It is asked before each attempt. */
  narrow?(notice: One, channel: Route): Notice | null;
  /** For people. Ages such as "3 days ago" count from `createdAt`, not from now, so that a retry says the same. */
  content?(notice: One, createdAt: number): Content;
  /** A file for a mail to carry. One that is too large to keep in the notice is read at each attempt. */
  attachment?(notice: One, context: AccountContext, routing: Routing): Promise<Attachment> | undefined;
  /** For one person alone. Only a mail channel takes it, and sends it to nobody else. */
  letter?(notice: One): { to: string; subject: string; text: string };
  /** Whether it should no longer be sent. It is asked before each attempt. */
  isOutdated?(
    notice: One,
    context: AccountContext,
    message: { channel: string; createdAt: number; isPage: boolean },
  ): boolean;
  /** Called inside the `write` that records it as delivered or bounced. */
  settle?(notice: One, context: AccountContext, bounce: Bounce | null): void;
  /** A webhook's `data`. It is permanent, so name its fields one by one, and no change to the notice will alter it. */
  json?(notice: One, createdAt: number): object;
  /** For a pager, in order; null if this one is nothing to wake somebody for. */
  pages?(notice: One, messageId: string): PagerEvent[] | null;
  /** For notices that become one message when they wait together for people. They share it, and `PRIORITY.health`, which no other has. */
  merging?: Merging;
  /** What it says without an erased person or domain; null if that is nothing. Their findings are still stored. */
  erase(notice: One, erasure: NoticeErasure): One | null;
}

export interface Attachment {
  filename: string;
  contentType: string;
  content: Buffer;
}

export type NoticeTypes = { [Type in keyof Notices]: NoticeType<Notices[Type]> };

/** The mail server works, and did not take a letter for its one recipient. */
export interface Bounce {
  /** A lower-case clause. It holds none of the server's words, which may quote the letter. */
  reason: string;
  /** False if the server may take it later. */
  isFinal: boolean;
}

export type PagerEvent =
  | { action: 'trigger'; incident: string; severity: Severity; class: string; link?: string }
  | { action: 'acknowledge' | 'resolve'; incident: string };

export interface Merging {
  /** What a notice is about. Messages that share a topic arrive in order. */
  topics(notice: Notice): string[];
  /** @param notices oldest first, and at least one */
  merge(notices: Notice[]): Notice;
}

export interface NoticeErasure {
  context: AccountContext;
  eraser: Eraser;
  /** `routing` is absent if its channel has left the config. */
  message: { channel: string; routing?: Routing; createdAt: number; notice: Notice };
  /** The `seq` of each event that loses its note. */
  erasedNotes: Set<number>;
}

/** Beside those of alerts: health ranks between high and critical, and a summary between medium and high. */
export const PRIORITY = { health: 25, summary: 15, last: 0 };

export function alertPriority(worst: Severity): number {
  return 10 * severityRank(worst);
}

export function typeOfNotice(types: NoticeTypes, { type }: Notice): NoticeType {
  return types[type];
}

/** Whether a channel may still be sent a notice that has waited. */
export function isStillInScope(types: NoticeTypes, notice: Notice, routing: Routing): boolean {
  const type = typeOfNotice(types, notice);
  if (type.domains(notice).every((domain) => inScope(routing, domain))) return true;
  const organisations = type.organisations?.(notice) ?? [];
  return organisations.length > 0 && organisations.every((key) => partOf(routing, key) === undefined);
}
