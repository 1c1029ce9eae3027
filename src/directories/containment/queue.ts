import { LEAKBELL } from '../../cases/event.ts';
import { getCase, lastCaseId } from '../../cases/table.ts';
import { restoreSlot } from '../../db/restore.ts';
import { defineSlot, field } from '../../db/slot.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { Filed } from '../../findings/seen-set.ts';
import type { DirectoryContext } from '../context.ts';
import type { Action } from './action.ts';
import { actionsOf, addAction, usernamesOf } from './action-table.ts';
import { giveUp } from './carry-out.ts';
import { directoryOfCase } from './rules.ts';
import { isFromSandbox } from './sandbox.ts';

/** For each domain with `contain.auto`: the last case from before that was switched on. */
export const containAfterSlot = defineSlot('contain-after', field.byKey(field.amount));

/** Notes the last case from before `contain.auto` was switched on, for each domain. Call it inside `write`. */
export function beginContainment({ db, settings }: DirectoryContext): void {
  const automatic = [...settings.domains.values()].filter(({ organisation }) => organisation?.contain?.auto);
  containAfterSlot(db).update((before) =>
    Object.fromEntries(automatic.map(({ name }) => [name, before[name] ?? lastCaseId(db)])),
  );
}

/**
 * Gives each account of a new critical infection an action, if it has none. Call it inside the `write` that stores
 * the findings, so that no crash can come between the two.
 * @param news neither history nor ignored
 */
export function queueContainment(context: DirectoryContext, news: Filed<Sighting>[]): void {
  const { db, directories, clock } = context;
  const infections = directories.size > 0 ? news.filter(({ sighting }) => sighting.kind === 'stealer') : [];
  if (infections.length === 0) return;
  const after = containAfterSlot(db).get();
  const opened = new Set(infections.filter(({ opens }) => opens).map(({ caseId }) => caseId));

  for (const caseId of new Set(infections.map((one) => one.caseId))) {
    const one = getCase(db, caseId);
    const caseDirectory = one?.severity === 'critical' ? directoryOfCase(context, one) : undefined;
    if (!caseDirectory?.policy.auto || isFromSandbox(db, caseId)) continue;
    if (!opened.has(caseId) && caseId <= (after[caseDirectory.domain.name] ?? Infinity)) continue;
    const queued = new Set(
      actionsOf(db, caseId).flatMap(({ actor, username }) => (actor === LEAKBELL ? username : [])),
    );
    const { organisation } = caseDirectory;
    const usernames = usernamesOf(db, caseId).filter((name) => !queued.has(name));
    const action = {
      caseId,
      organisation,
      action: 'revoke-sessions',
      actor: LEAKBELL,
      queuedAt: clock.now(),
    } as const;
    const added = usernames.map((username) => addAction(db, { ...action, username }));
    if (isFromBeforeRestore(context, caseId)) dropAfterRestore(context, added);
  }
}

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
function isFromBeforeRestore({ db }: DirectoryContext, caseId: number): boolean {
  return caseId <= restoreSlot(db).get().throughCase;
}
