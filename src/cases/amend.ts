import { happenedWithin, MINUTE } from '../base/time.ts';
import { isClosed, type Status } from '../findings/finding.ts';
import type { Actor } from '../targets/actor.ts';
import { type Case, caseName } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { eventsOfCase } from './history.ts';
import { actedOn } from './joining.ts';
import { type CaseRef, caseToChange, checkedName, checkedNote, Refused } from './refusal.ts';
import { getCase } from './table.ts';
import { triage } from './triage.ts';
import type { Done } from './undo.ts';

/** The same words from the same actor within this time are a request that was sent again. */
const REPEAT_WITHIN = 10 * MINUTE;

/** How some cases should be. What is left out stays. */
export interface Amendment {
  status?: Status;
  /** Null for nobody. */
  owner?: string | null;
  note?: string;
}

/**
 * Does as much of an amendment as is not so already, so that it can be sent twice. If it is refused for one
 * case, it is done to none.
 * @throws Refused
 */
export function amend(
  context: CaseContext,
  actor: Actor,
  refs: CaseRef[],
  { status, owner, note: typed }: Amendment,
): Done[] {
  const { db } = context;
  const note = checkedNote(typed) ?? undefined;

  return db.write(() => {
    const cases = refs.map((ref) => caseToChange(context, actor, ref));
    return cases.map((before, index) => {
      const ref = { caseId: before.id };
      if (status === 'acknowledged' && isClosed(before.status))
        throw new Refused(
          'conflict',
          `${caseName(before.id)} is ${before.status}. To work on it again, reopen it.`,
        );
      // A request with the current version was made after the earlier note was stored, so it is no retry.
      const isNew =
        note && (refs[index]?.version !== undefined || !isRepeat(context, actor, before, note, status));
      if (owner !== undefined) assign(context, actor, ref, owner);

      const moves = status !== undefined && status !== before.status;
      const [triaged] = moves
        ? triage(context, actor, {
            targets: [ref],
            status,
            note,
            keepsOwner: owner !== undefined,
            isBulk: refs.length > 1,
          })
        : [];
      if (isNew && !moves) addNote(context, actor, ref, note);
      return { before, after: getCase(db, before.id) ?? before, marks: triaged?.marks ?? [] };
    });
  });
}

/**
 * Answers whether the case had another owner before.
 * @param name null for nobody
 * @throws Refused
 */
export function assign(context: CaseContext, actor: Actor, ref: CaseRef, name: string | null): boolean {
  const owner = name === null ? null : checkedName(name);
  return context.db.write(() => {
    const before = caseToChange(context, actor, ref);
    if (before.owner === owner) return false;
    recordChange(
      context,
      { ...actedOn(before), owner },
      {
        at: context.clock.now(),
        actor: actor.name,
        type: 'assigned',
        note: owner === null ? 'It has no owner now' : null,
      },
    );
    return true;
  });
}

/** @throws Refused */
export function addNote(context: CaseContext, actor: Actor, ref: CaseRef, text: string): void {
  const note = checkedNote(text);
  if (note === null) throw new Refused('invalid', 'The note is empty.');
  context.db.write(() => {
    const event = { at: context.clock.now(), actor: actor.name, type: 'noted', note } as const;
    recordChange(context, caseToChange(context, actor, ref), event);
  });
}

/**
 * Whether the actor's last note on the case has these words.
 * @param status what came with the note. With one, the note is a repeat at any age.
 */
function isRepeat(
  { db, clock }: CaseContext,
  { name }: Actor,
  { id }: Case,
  note: string,
  status: Status | undefined,
): boolean {
  const last = eventsOfCase(db, id).findLast((event) => event.actor === name && event.note !== null);
  return last?.note === note && (status !== undefined || happenedWithin(last.at, REPEAT_WITHIN, clock.now()));
}
