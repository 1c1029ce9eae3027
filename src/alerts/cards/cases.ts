import { leftPhrase } from '../../accounts/wording.ts';
import { inert, refangOwn } from '../../base/text/inert-text.ts';
import { dotted, type Optional, shown } from '../../base/text/phrases.ts';
import { ago, number } from '../../base/text/wording.ts';
import { formatDuration, MINUTE } from '../../base/time.ts';
import { type CaseSummary, caseName } from '../../cases/case.ts';
import { type CaseEvent, type EventType, LEAKBELL } from '../../cases/event.ts';
import type { CaseChange } from '../../cases/summary.ts';
import { isClosed } from '../../findings/finding.ts';
import type { Block, TonedFact } from './model.ts';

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

/** A line for each. */
export function changeFacts(changes: CaseChange[]): TonedFact[] {
  return changes.map(({ case: one, event }) => ({
    label: caseName(one.id),
    url: one.link ?? undefined,
    value: refangOwn(dotted(shown(one.title, 60), organisationPhrase(one), eventPhrase(event)), one.domains),
  }));
}

/**
 * A case to work on, in one line.
 * @param what it is about, if not its title
 */
export function caseLine(one: CaseSummary, details: Optional[], what = shown(one.title, 80)): TonedFact {
  return {
    case: one,
    label: caseName(one.id),
    url: one.link ?? undefined,
    tone: one.severity,
    value: refangOwn(dotted(one.severity, what), one.domains),
    detail: refangOwn(dotted(...details), one.domains),
  };
}

export function organisationPhrase({ organisation, organisationName }: CaseSummary): string {
  return inert(organisationName ?? organisation, 60);
}

/** `292 of 300 left`, once any account has been dealt with. */
export function progressPhrase(one: CaseSummary): string | false {
  return one.exposed < one.accountCount && !isClosed(one.status) && leftPhrase(one);
}

export function listBlocks(heading: string, lines: TonedFact[]): Block[] {
  if (lines.length === 0) return [];
  return [
    { type: 'heading', text: heading },
    { type: 'facts', facts: lines },
  ];
}

export function morePhrase(hidden: number): string {
  return `And ${number(hidden)} more.`;
}

/** What to call the place of a case that spans domains. */
export function acrossOf(one: CaseSummary): string | undefined {
  return one.domains.length > 1 ? organisationPhrase(one) : undefined;
}
