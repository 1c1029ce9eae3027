import type { Actor } from '../targets/actor.ts';
import type { Case } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { type EventType, eventOfStatus } from './event.ts';
import { toggleMarks } from './marks.ts';
import { caseToChange } from './refusal.ts';
import { getCase } from './table.ts';

/** What a person's decision did to one case. */
export interface Done {
  before: Case;
  after: Case;
  /** The marks that it made or took back. */
  marks: number[];
}

export function canUndo({ before, after, marks }: Done): boolean {
  return marks.length > 0 || before.status !== after.status || before.owner !== after.owner;
}

/**
 * Puts cases and their marks back as they were, deadlines included. The history keeps both steps.
 * Answers the ids of those that stay as they are, since they have changed again.
 * @throws Refused
 */
export function undo(context: CaseContext, actor: Actor, decision: Done[]): number[] {
  const { db, clock } = context;
  return db.write(() =>
    decision.filter(canUndo).flatMap(({ before, after, marks }) => {
      if (getCase(db, after.id)?.version !== after.version) return after.id;
      const { joinKey, alertedAt, version } = caseToChange(context, actor, { caseId: after.id });
      toggleMarks(db, after.id, marks);
      recordChange(
        context,
        { ...before, joinKey, alertedAt, version },
        {
          at: clock.now(),
          actor: actor.name,
          type: eventOfUndoing(before, after),
          note: 'Undid the last change',
          restores: before.version,
        },
      );
      return [];
    }),
  );
}

function eventOfUndoing(before: Case, after: Case): EventType {
  if (before.status !== after.status) return eventOfStatus(before.status);
  return before.owner === after.owner ? 'updated' : 'assigned';
}
