import { inert } from '../base/text/inert-text.ts';
import { count } from '../base/text/wording.ts';
import { type Actor, mayKnow } from '../targets/actor.ts';
import { type Case, caseName } from './case.ts';
import type { CaseContext } from './context.ts';
import { LEAKBELL } from './event.ts';
import { eventsOfCase } from './history.ts';
import { getCase } from './table.ts';

// What every command on a case checks first.

/** In UTF-16 code units, as a form's `maxlength` counts. */
export const LONGEST_NOTE = 1000;
export const LONGEST_NAME = 100;

/** Nothing was changed. The message is for the person who asked. */
export class Refused extends Error {
  readonly reason: 'invalid' | 'forbidden' | 'unknown' | 'stale' | 'conflict';

  constructor(reason: Refused['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** A case to change. With a `version`, only if nobody else has changed it since. */
export interface CaseRef {
  caseId: number;
  version?: number;
}

export function caseToChange(context: CaseContext, actor: Actor, { caseId, version }: CaseRef): Case {
  const one = getCase(context.db, caseId);
  const name = caseName(caseId);
  if (!one || !mayKnow(actor, one.organisation)) throw new Refused('unknown', `There is no case ${name}.`);
  if (actor.role !== 'responder') throw new Refused('forbidden', `${actor.name} may not change ${name}.`);
  if (version !== undefined && version !== one.version) {
    const { actor: who = LEAKBELL } =
      eventsOfCase(context.db, caseId).findLast(({ type }) => type !== 'alerted') ?? {};
    const by = who === LEAKBELL ? '' : ` by ${inert(who)}`;
    throw new Refused(
      'stale',
      `${name} has been changed${by} since you opened it. Look it over, then try again.`,
    );
  }
  return one;
}

export function checkedName(typed: string): string {
  const name = inert(typed);
  if (!name) throw new Refused('invalid', 'The name is empty.');
  if (name.length > LONGEST_NAME)
    throw new Refused('invalid', `The name is longer than ${count(LONGEST_NAME, 'character')}.`);
  return name;
}

export function checkedNote(typed = ''): string | null {
  // A browser counts a line break as one character, and then sends two.
  const note = typed.replaceAll('\r\n', '\n').trim();
  if (note.length <= LONGEST_NOTE) return note || null;
  throw new Refused(
    'invalid',
    `The note has ${count(note.length, 'character')}; the limit is ${count(LONGEST_NOTE, 'character')}.`,
  );
}
