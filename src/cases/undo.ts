import { STATUSES } from '../findings/finding.ts';
import type { Actor } from '../targets/actor.ts';
import type { Case } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { type EventType, eventOfStatus } from './event.ts';
import type { Moved } from './marks.ts';
import { caseToChange } from './refusal.ts';
import { getCase } from './table.ts';
import { inTransactions, oneAtATime } from './transactions.ts';

/** What a person's decision did to one case. */
export interface Done {
  before: Case;
  after: Case;
  moved: Moved[];
}

export function canUndo({ before, after, moved }: Done): boolean {
  return moved.length > 0 || before.status !== after.status || before.owner !== after.owner;
}

/**
 * Puts cases and their findings back as they were, deadlines included. The history keeps both steps.
 * @throws Refused if any of them has changed since
 */
export function undo(context: CaseContext, actor: Actor, decision: Done[]): Promise<void> {
  return oneAtATime(context, () => putBack(context, actor, decision));
}

async function putBack(context: CaseContext, actor: Actor, decision: Done[]): Promise<void> {
  const { db, clock } = context;
  const entry = { at: clock.now(), actor: actor.name, note: null };
  const changes = decision.filter(canUndo);

  await inTransactions(context, function* (setStatus) {
    for (const { after } of changes)
      caseToChange(context, actor, { caseId: after.id, version: after.version });
    for (const { before, after, moved } of changes) {
      for (const status of STATUSES) {
        const seqs = moved.filter(({ was }) => was === status).map(({ seq }) => seq);
        yield* setStatus(seqs, STATUSES, { ...entry, status });
      }
      // Findings that have joined a huge case meanwhile have given it the status that it needs.
      const current = getCase(db, after.id);
      if (current?.version !== after.version) continue;
      const restored = {
        ...before,
        joinKey: current.joinKey,
        alertedAt: current.alertedAt,
        version: current.version,
      };
      recordChange(context, restored, {
        ...entry,
        type: eventOfUndoing(before, after),
        note: 'Undid the last change',
        restores: before.version,
      });
    }
  });
}

function eventOfUndoing(before: Case, after: Case): EventType {
  if (before.status !== after.status) return eventOfStatus(before.status);
  return before.owner === after.owner ? 'updated' : 'assigned';
}
