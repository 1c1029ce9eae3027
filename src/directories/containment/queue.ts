import type { Uses } from '../../app/context.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { Filed } from '../../findings/seen-set.ts';
import { isFromSandbox, placeOf } from './rails.ts';
import { dropAfterRestore, isFromBeforeRestore } from './restored.ts';

/** Notes the last case from before `contain.auto` was switched on, for each domain. Call it inside `write`. */
export function beginContainment({ store, settings }: Uses<'store' | 'settings'>): void {
  const automatic = [...settings.domains.values()].filter(({ organisation }) => organisation?.contain?.auto);
  store
    .slot('containAfter')
    .update((before) =>
      Object.fromEntries(automatic.map(({ name }) => [name, before[name] ?? store.cases.lastId()])),
    );
}

/**
 * Gives each account of a new critical infection an action, if it has none. Call it inside the `write` that stores
 * the findings, so that no crash can come between the two.
 * @param news neither history nor ignored
 */
export function queueContainment(
  context: Uses<'store' | 'settings' | 'directories' | 'clock'>,
  news: Filed<Sighting>[],
): void {
  const { store, directories, clock } = context;
  const infections = directories.size > 0 ? news.filter(({ sighting }) => sighting.kind === 'stealer') : [];
  if (infections.length === 0) return;
  const after = store.slot('containAfter').get();
  const opened = new Set(infections.filter(({ opens }) => opens).map(({ caseId }) => caseId));

  for (const caseId of new Set(infections.map((one) => one.caseId))) {
    const one = store.cases.get(caseId);
    const place = one?.severity === 'critical' ? placeOf(context, one) : undefined;
    if (!place?.policy.auto || isFromSandbox(context, caseId)) continue;
    if (!opened.has(caseId) && caseId <= (after[place.domain.name] ?? Infinity)) continue;
    const queued = new Set(
      store.actions.of(caseId).flatMap(({ actor, username }) => (actor === LEAKBELL ? username : [])),
    );
    const { organisation } = place;
    const usernames = store.actions.usernamesOf(caseId).filter((name) => !queued.has(name));
    const action = {
      caseId,
      organisation,
      action: 'revoke-sessions',
      actor: LEAKBELL,
      queuedAt: clock.now(),
    } as const;
    const added = usernames.map((username) => store.actions.add({ ...action, username }));
    if (isFromBeforeRestore(context, caseId)) dropAfterRestore(context, added);
  }
}
