import type { Uses } from '../../app/context.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { Filed } from '../../findings/seen-set.ts';
import type { Action } from './action.ts';
import { giveUp } from './carry-out.ts';

/** Leaves the actions to people. Each case gets an event that says so. */
export function dropAfterRestore(context: Uses<'store' | 'clock'>, actions: Action[]): void {
  for (const action of actions)
    giveUp(context, action, 'a backup was restored, and this may have been done before that');
}

/** For what a first check after a restore finds: its infections are not contained, now or when they grow. */
export function leaveToPeople({ store }: Uses<'store'>, news: Filed<Sighting>[]): void {
  if (news.some(({ sighting }) => sighting.kind === 'stealer'))
    store.slot('restore').update((restore) => ({ ...restore, throughCase: store.cases.lastId() }));
}

/** Whether the case's accounts may have been contained in the time that a restore lost. */
export function isFromBeforeRestore({ store }: Uses<'store'>, caseId: number): boolean {
  return caseId <= store.slot('restore').get().throughCase;
}
