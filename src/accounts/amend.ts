import { assign } from '../cases/amend.ts';
import type { CaseContext } from '../cases/context.ts';
import { eventsOfCase } from '../cases/history.ts';
import { type CaseRef, caseToChange, checkedNote } from '../cases/refusal.ts';
import type { Actor } from '../targets/actor.ts';
import type { Account } from './account.ts';
import { accountsNamed, type Marking, markAccounts } from './marking.ts';

/**
 * As `amend`, but the status and the note are for some of a case's accounts. It too can be sent twice.
 * Answers those accounts as they now are.
 * @throws Refused
 */
export function amendAccounts(
  context: CaseContext,
  actor: Actor,
  ref: CaseRef,
  { names, status, note, owner }: Omit<Marking, 'caseId'> & { owner?: string | null },
): Account[] {
  const { caseId } = ref;
  return context.db.write(() => {
    caseToChange(context, actor, ref);
    const accounts = accountsNamed(context, actor, names, caseId);
    if (owner !== undefined) assign(context, actor, { caseId }, owner);
    const lastEvents = new Map(eventsOfCase(context.db, caseId).map((event) => [event.account, event]));
    return accounts.flatMap(({ name, label }) => {
      const last = lastEvents.get(label ?? name);
      const isRepeat = last?.actor === actor.name && last.note === checkedNote(note);
      const marking = { names: [name], caseId, status, note: isRepeat ? undefined : note };
      return markAccounts(context, actor, marking).accounts;
    });
  });
}
