import { summariseBaselines } from './baseline/baselines.ts';
import type { Context } from './context.ts';
import { beginDigests } from './digest/digests.ts';
import { keyFailureSlot } from './health/key-failure.ts';
import { watchlistSlot } from './health/watchlist.ts';
import { abandonFullRead } from './poll/full-reads.ts';
import { domainsCoveredBy, isWatched, watchedStreams } from './watched.ts';

/** Brings the store in line with the config. As the first write, it also fails before any credit is spent. */
export function register(context: Context): void {
  const { store, settings, outlets, clock } = context;
  store.write(() => {
    const now = clock.now();
    forgetOldKey(context);
    // If its domain comes back in a year, that year is history too.
    for (const baseline of store.baselines.unfinished()) {
      if (!isWatched(settings, baseline)) store.baselines.remove(baseline);
    }
    for (const stream of watchedStreams(context)) {
      const begun = domainsCoveredBy(settings, stream).filter((domain) =>
        store.baselines.begin({ source: stream.source, domain }, now),
      );
      if (begun.length === 0) continue;
      store.streams.save({ ...stream, waitingSince: now, pausedUntil: 0 });
      if (stream.source === 'lookalikes')
        watchlistSlot(context).update((watchlist) => ({ ...watchlist, nextAt: 0 }));
    }
    for (const { name, routing } of outlets) {
      if (routing.scope) store.items.removeOutside(name, routing.scope);
    }
    beginDigests(context);
    // The last baseline under way may have been that of a domain that is no longer watched.
    summariseBaselines(context);
  });
}

// Another key may be served pages of another size, so a place in a list means nothing to it.
function forgetOldKey(context: Context): void {
  const { store, settings } = context;
  const key = store.slot('key', { id: '' });
  if (key.get().id === settings.keyId) return;
  key.set({ id: settings.keyId });
  for (const stream of store.streams.all()) store.streams.save({ ...stream, read: null, plainUntil: 0 });
  abandonFullRead(context);
  watchlistSlot(context).update((watchlist) => ({ ...watchlist, listed: null, nextAt: 0 }));
}

/** Whatever was resting after a failure is tried again at once. */
export function unpause(context: Context): void {
  context.store.write(() => {
    context.store.streams.unpauseAll();
    keyFailureSlot(context).update((key) => ({ ...key, pausedUntil: 0 }));
  });
}
