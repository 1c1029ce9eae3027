import { lastCaseId } from '../../cases/table.ts';
import { restoreSlot } from '../../db/restore.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { Filed } from '../../findings/seen-set.ts';
import type { DirectoryContext } from '../context.ts';
import type { Action } from './action.ts';
import { giveUp } from './carry-out.ts';

/** Leaves the actions to people. Each case gets an event that says so. */
export function dropAfterRestore(context: DirectoryContext, actions: Action[]): void {
  for (const action of actions)
    giveUp(context, action, 'a backup was restored, and this may have been done before that');
}

/** For what a first check after a restore finds: its infections are not contained, now or when they grow. */
export function leaveToPeople({ db }: DirectoryContext, news: Filed<Sighting>[]): void {
  if (news.some(({ sighting }) => sighting.kind === 'stealer'))
    restoreSlot(db).update((restore) => ({ ...restore, throughCase: lastCaseId(db) }));
}

/** Whether the case's accounts may have been contained in the time that a restore lost. */
export function isFromBeforeRestore({ db }: DirectoryContext, caseId: number): boolean {
  return caseId <= restoreSlot(db).get().throughCase;
}
