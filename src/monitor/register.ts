import { summariseBaselines } from './baseline/baselines.ts';
import type { Context } from './context.ts';
import { beginDigests } from './digest/digests.ts';
import { keyFailureSlot } from './health/key-failure.ts';
import { watchlistSlot } from './health/watchlist.ts';
import { domainsCoveredBy, watchedStreams } from './watched.ts';

/** Brings the store in line with the config. As the first write, it also fails before any credit is spent. */
export function register(context: Context): void {
  const { store, settings, outlets, clock } = context;
  store.write(() => {
    const now = clock.now();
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

/** Whatever was resting after a failure is tried again at once. */
export function unpause(context: Context): void {
  context.store.write(() => {
    context.store.streams.unpauseAll();
    keyFailureSlot(context).update((key) => ({ ...key, pausedUntil: 0 }));
  });
}
