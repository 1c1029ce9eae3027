import type { Uses } from '../context.ts';

/** Call it on opening the store, since any command may write an event. It does nothing unless a backup was restored. */
export function renumberIfRestored({ store, clock }: Uses<'store' | 'clock'>): void {
  if (!store.restore.needsRenumbering()) return;
  store.write(() => {
    // Asked again under the write lock: another process may have done it in the meantime.
    if (!store.restore.needsRenumbering()) return;
    store.slot('restore').set({ isDue: true, at: clock.now(), throughCase: store.cases.lastId() });
    store.restore.renumber(clock.now());
  });
}
