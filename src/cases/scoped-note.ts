import { progressOf } from '../directories/containment/action.ts';
import { actionToldBy } from '../directories/containment/action-table.ts';
import { accountPhrase, outcomeNote } from '../directories/containment/wording.ts';
import { ERASED } from '../findings/eraser.ts';
import { partOf, type Reader } from '../targets/actor.ts';
import { hostOf, nearestDomain } from '../targets/usernames.ts';
import type { CaseContext } from './context.ts';
import { cellsOf } from './list.ts';
import { getCase } from './table.ts';

/** An event's note as a reader may have it: containment names only the accounts within their part of the case. */
export function scopedNote(
  { db, settings }: CaseContext,
  reader: Reader,
  { caseId, seq, type, note }: { caseId: number; seq: number | null; type: string; note: string | null },
): string | null {
  if (!reader.parts || type !== 'contained' || note === null || note === ERASED) return note;
  const scope = partOf(reader, getCase(db, caseId)?.organisation ?? '');
  if (!scope) return note;
  const hasWholeCase = cellsOf(db, caseId).every(({ domain }) => scope.includes(domain));
  const action = seq === null ? undefined : actionToldBy(db, caseId, seq);
  if (!action) return hasWholeCase ? note : null;

  // A name at no watched domain may have come from any of the case's findings.
  const isInScope = (name: string) => {
    const owner = name.includes('@') ? nearestDomain(hostOf(name), settings.domains) : undefined;
    return owner ? scope.includes(owner.name) : hasWholeCase;
  };
  const { username, signInName } = action;
  const names = isInScope(username)
    ? accountPhrase({
        username,
        signInName: signInName !== null && isInScope(signInName) ? signInName : null,
      })
    : 'another account';
  return outcomeNote(action.action, names, progressOf(action));
}
