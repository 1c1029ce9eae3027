import { personOf } from '../base/text/match.ts';
import { ERASED } from '../findings/eraser.ts';
import { newestFindings } from '../findings/search.ts';
import { partOf, type Reader } from '../targets/actor.ts';
import { hostOf, nearestDomain } from '../targets/usernames.ts';
import type { CaseContext } from './context.ts';
import type { CaseEvent } from './event.ts';
import { cellsOf } from './list.ts';
import { getCase } from './table.ts';

/** An event's note as a reader may have it: containment names only the accounts within their part of the case. */
export function scopedNote(
  { db, settings, actions }: CaseContext,
  reader: Reader,
  { caseId, seq, type, note }: { caseId: number; seq: number | null; type: string; note: string | null },
): string | null {
  if (!reader.parts || type !== 'contained' || note === null || note === ERASED) return note;
  const scope = partOf(reader, getCase(db, caseId)?.organisation ?? '');
  if (!scope) return note;
  const hasWholeCase = cellsOf(db, caseId).every(({ domain }) => scope.includes(domain));
  const action = seq === null ? undefined : actions.toldBy(db, caseId, seq);
  if (!action) return hasWholeCase ? note : null;

  // A name at no watched domain may have come from any of the case's findings.
  return action.note((name) => {
    const owner = name.includes('@') ? nearestDomain(hostOf(name), settings.domains) : undefined;
    return owner ? scope.includes(owner.name) : hasWholeCase;
  });
}

/** An event as a message tells it to a reader. */
export function eventToTell(context: CaseContext, reader: Reader, event: CaseEvent): CaseEvent {
  const note = scopedNote(context, reader, event);
  const hasOutcome = event.type === 'contained' && note !== null && note !== ERASED;
  const action = hasOutcome ? context.actions.toldBy(context.db, event.caseId, event.seq) : undefined;
  return {
    ...event,
    note,
    account: scopedAccount(context, reader, event),
    ...(action && { caveat: action.caveat }),
  };
}

/** A reader with a part of an organisation is told only of the accounts that have a finding in that part of the case. */
function scopedAccount(
  { db }: CaseContext,
  { parts }: Reader,
  { caseId, account = null }: CaseEvent,
): string | null {
  if (!parts || account === null) return account;
  return newestFindings(db, { accountInCase: [personOf(account), caseId], parts }, 1).length > 0
    ? account
    : null;
}
