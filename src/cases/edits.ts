import type { Actor } from '../targets/actor.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { actedOn } from './joining.ts';
import type { CaseRef } from './refusal.ts';
import { caseToChange, checkedName, checkedNote, Refused } from './refusal.ts';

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
