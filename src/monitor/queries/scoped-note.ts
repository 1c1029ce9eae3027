import { partOf, type Reader } from '../../core/cases/actor.ts';
import { progressOf } from '../../core/containment/action.ts';
import { hostOf, nearestDomain } from '../../core/containment/usernames.ts';
import { accountPhrase, outcomeNote } from '../../core/containment/wording.ts';
import { ERASED } from '../../core/findings/eraser.ts';
import type { Uses } from '../context.ts';

/** An event's note as a reader may have it: containment names only the accounts within their part of the case. */
export function scopedNote(
  { store, settings }: Uses<'store' | 'settings'>,
  reader: Reader,
  { caseId, seq, type, note }: { caseId: number; seq: number | null; type: string; note: string | null },
): string | null {
  if (!reader.parts || type !== 'contained' || note === null || note === ERASED) return note;
  const scope = partOf(reader, store.cases.get(caseId)?.organisation ?? '');
  if (!scope) return note;
  const hasWholeCase = store.caseList.cells(caseId).every(({ domain }) => scope.includes(domain));
  const action = seq === null ? undefined : store.actions.toldBy(caseId, seq);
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
