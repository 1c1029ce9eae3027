import type { Fact } from '../../base/text/phrases.ts';
import { dotted, shown } from '../../base/text/phrases.ts';
import { ago, number } from '../../base/text/wording.ts';
import { formatDuration, MINUTE } from '../../base/time.ts';
import type { CaseSummary } from '../../cases/case.ts';
import { caseName } from '../../cases/case.ts';
import type { CaseEvent, EventType } from '../../cases/event.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { CaseChange } from '../../cases/summary.ts';

/** Ten changes with notes of this length fit every channel. */
const LONGEST_NOTE = 200;

export interface Ticket {
  /** The id of the channel's first message about the case, unless this is that one. */
  follows: string | null;
}

/** It never changes, so that a ticket system can thread by it. */
export function ticketSubject({ id, title, organisation }: CaseSummary): string {
  return `[${caseName(id)}] ${dotted(shown(title, 120), shown(organisation, 80))}`;
}

export function ownerPhrase({ owner }: CaseSummary): string {
  return owner === null ? 'no owner' : `owner ${shown(owner)}`;
}

export function agePhrase({ openedAt }: CaseSummary, now: number): string {
  return `opened ${ago(openedAt, now)}`;
}

/** `due in 1h`, or `20m overdue`; nothing unless the case is open and has a deadline. */
export function duePhrase({ status, dueAt }: CaseSummary, now: number): string | false {
  if (status !== 'open' || dueAt === null) return false;
  const minutes = Math.max(1, Math.round(Math.abs(dueAt - now) / MINUTE));
  const time = formatDuration(minutes * MINUTE);
  return dueAt > now ? `due in ${time}` : `${time} overdue`;
}

/** A `contained` event may tell of a refusal, so its type must not be read as its outcome. */
export function eventWord(type: EventType): string {
  return type === 'contained' ? 'containment' : type;
}

/** `resolved by analyst-1: Laptop reimaged` */
export function eventPhrase({ type, actor, note, owner, account }: CaseEvent): string {
  const what = owner !== null ? `assigned to ${shown(owner)}` : eventWord(type);
  const who = actor === LEAKBELL ? '' : ` by ${shown(actor)}`;
  return `${account ? `${shown(account)} ` : ''}${what}${who}${note ? `: ${shown(note, LONGEST_NOTE)}` : ''}`;
}

/** A line for each, under its case's name. */
export function changeFacts(changes: CaseChange[]): Fact[] {
  return changes.map(({ case: one, event }) => ({
    label: caseName(one.id),
    value: dotted(shown(one.title, 60), shown(one.organisation, 60), eventPhrase(event)),
  }));
}

export function morePhrase(hidden: number): string {
  return `And ${number(hidden)} more.`;
}

/** What to call the place of a case that spans domains. */
export function acrossOf(one: CaseSummary): string | undefined {
  return one.domains.length > 1 ? one.organisation : undefined;
}
