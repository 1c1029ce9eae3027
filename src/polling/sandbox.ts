import type { Uses } from '../app/context.ts';
import type { SourcePage } from '../vendor/sources/source.ts';
import { forget, register } from './register.ts';
import { watchedLists } from './watched.ts';

/**
 * Answers whether this is the first real reply after the sandbox's. Counts and baselines of made-up lists
 * would hide real rows, or alert on all of history, so the lists then begin again.
 */
export function hasLeftSandbox(
  context: Uses<'store' | 'settings' | 'channels' | 'clock' | 'log'>,
  { sandbox, fingerprint }: SourcePage,
): boolean {
  const slot = context.store.slot('sandbox');
  const { since } = slot.get();
  if (sandbox && since === null) slot.update(() => ({ since: context.clock.now() }));
  // A refused page has no fingerprint, and does not say where it came from.
  if (sandbox || since === null || fingerprint === '') return false;
  context.store.write(() => {
    slot.set({ since: null });
    for (const list of watchedLists(context)) {
      forget(context, list);
      for (const stream of list.streams) context.store.streams.remove(stream);
    }
    context.store.baselines.reopen(since);
    register(context);
  });
  return true;
}
