import { happenedWithin, MINUTE } from '../base/time.ts';
import { isClosed, type Status } from '../findings/finding.ts';
import type { Actor } from '../targets/actor.ts';
import { type Case, caseName } from './case.ts';
import type { CaseContext } from './context.ts';
import { addNote, assign } from './edits.ts';
import { eventsOfCase } from './history.ts';
import { type CaseRef, caseToChange, checkedNote, Refused } from './refusal.ts';
import { getCase } from './table.ts';
import { oneAtATime } from './transactions.ts';
import { decide } from './triage.ts';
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
export function amend(...asked: Parameters<typeof carryOut>): Promise<Done[]> {
  return oneAtATime(asked[0], () => carryOut(...asked));
}

async function carryOut(
  context: CaseContext,
  actor: Actor,
  refs: CaseRef[],
  { status, owner, note: typed }: Amendment,
): Promise<Done[]> {
  const { db } = context;
  const note = checkedNote(typed) ?? undefined;
  const now = (one: Case) => getCase(db, one.id) ?? one;

  const { cases, targets } = db.write(() => {
    const cases = refs.map((ref) => caseToChange(context, actor, ref));
    const finished = status === 'acknowledged' && cases.find((one) => isClosed(one.status));
    if (finished)
      throw new Refused(
        'conflict',
        `${caseName(finished.id)} is ${finished.status}. To work on it again, reopen it.`,
      );
    const moving = cases.filter((one) => status !== undefined && one.status !== status);
    for (const [index, one] of cases.entries()) {
      // Whoever names the current version has seen their earlier note.
      const isNew =
        note && (refs[index]?.version !== undefined || !isRepeat(context, actor, one, note, status));
      if (owner !== undefined) assign(context, actor, { caseId: one.id }, owner);
      if (isNew && !moving.includes(one)) addNote(context, actor, { caseId: one.id }, note);
    }
    return { cases, targets: moving.map((one) => ({ caseId: one.id, version: now(one).version })) };
  });
  const triaged = status
    ? await decide(context, actor, { targets, status, note, keepsOwner: owner !== undefined })
    : [];
  return cases.map((before) => {
    const { after = now(before), moved = [] } = triaged.find((one) => one.before.id === before.id) ?? {};
    return { before, after, moved };
  });
}

/** @param status what came with the note, and is in effect already */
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
