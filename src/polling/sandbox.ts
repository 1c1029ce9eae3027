import { z } from 'zod';
import { defineSlot, field } from '../db/slot.ts';
import type { SourcePage } from '../vendor/sources/source.ts';
import { reopenBaselines } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import { register } from './register.ts';
import { removeList } from './tracker/table.ts';
import { watchedLists, watchedSearches } from './watched.ts';

/** Since when replies have come from the vendor's sandbox. */
export const sandboxSlot = defineSlot('sandbox', z.object({ since: field.optionalAmount }));

/**
 * Answers whether this is the first real reply after the sandbox's. Counts and baselines of made-up lists
 * would hide real rows, or alert on all of history, so the lists then begin again.
 */
export function hasLeftSandbox(context: PollingContext, { sandbox, fingerprint }: SourcePage): boolean {
  const slot = sandboxSlot(context.db);
  const { since } = slot.get();
  if (sandbox && since === null) slot.update(() => ({ since: context.clock.now() }));
  // A refused page has no fingerprint, and does not say where it came from.
  if (sandbox || since === null || fingerprint === '') return false;
  context.db.write(() => {
    slot.set({ since: null });
    for (const list of [...watchedLists(context), ...watchedSearches(context)]) removeList(context.db, list);
    reopenBaselines(context.db, since);
    register(context);
  });
  return true;
}
