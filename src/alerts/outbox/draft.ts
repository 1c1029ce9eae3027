import { z } from 'zod';
import { happenedWithin, MINUTE } from '../../base/time.ts';
import { defineSlot, field } from '../../db/slot.ts';
import type { Severity } from '../../findings/finding.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { firstDueItem, releaseDueItems } from './items.ts';
import { countAlerts } from './messages.ts';
import { UPDATE_INTERVAL, WAITS } from './queue.ts';
import { getSummary, type Summary } from './summaries.ts';

export const FLOOD_WINDOW = 10 * MINUTE;
/** The flood limit. A pager's is above the ten incidents and the summary that a read of recent infections gives it, so the next case still gets its own. */
export const MESSAGES_PER_WINDOW = { people: 10, pager: 20 };
const CASES_PER_MESSAGE = 5;

/** By channel: when it last got all that waited in one message. */
export const floodSlot = defineSlot('last-fold', z.object({ at: field.amount }));

/** The message that a channel's items would make next. */
export type Draft = { severity: Severity } & (
  | { takes: 'findings' }
  | { takes: 'cases'; most: number }
  | { takes: 'summary'; summary: Summary }
  | { takes: 'all'; isFlood: boolean }
);

/**
 * Ends the waits that are over, and looks at the most urgent item that is due. Null if nothing is to be sealed yet.
 * @param isFlush the process is about to exit, so only the update of a summary is left waiting
 */
export function nextDraft({ db, clock }: AlertContext, channel: Channel, isFlush: boolean): Draft | null {
  const { name, audience, routing } = channel;
  const now = clock.now();
  const early = isFlush ? WAITS.case : 0;
  releaseDueItems(db, name, now + early, UPDATE_INTERVAL - early);
  const first = firstDueItem(db, name, 'any');
  if (!first) return null;
  if (audience === 'machines') return { severity: first.severity, takes: 'findings' };
  // A summary would leave cases without a ticket.
  if (!routing.bundle) return { severity: first.severity, takes: 'cases', most: 1 };

  // Cases that were closed while they waited come last, all together.
  const open = firstDueItem(db, name, 'open');
  const { severity, summary: id } = open ?? first;
  const summary = id === null ? undefined : getSummary(db, id);
  const limit = MESSAGES_PER_WINDOW[audience];
  // The summary after a restore is never part of another, which would not say that nobody was contained.
  if (summary?.reason !== 'restored' && countAlerts(db, name, now - FLOOD_WINDOW, now, limit) >= limit) {
    const interval = severity === 'critical' ? WAITS.critical : FLOOD_WINDOW;
    const isTooSoon = !isFlush && happenedWithin(floodSlot(db, name).get().at, interval, now);
    return isTooSoon ? null : { severity, takes: 'all', isFlood: true };
  }
  if (summary) return { severity, takes: 'summary', summary };
  if (!open) return { severity, takes: 'all', isFlood: false };
  return {
    severity,
    takes: 'cases',
    most: severity === 'critical' || audience === 'pager' || channel.app ? 1 : CASES_PER_MESSAGE,
  };
}
