import { ALL_DOMAINS } from '../../core/stream.ts';
import { DAY } from '../../core/time.ts';
import { SOURCES } from '../../sources/registry.ts';
import { isHistoryFor } from '../baseline/baselines.ts';
import type { Context } from '../context.ts';
import { fetchPage } from './fetch-page.ts';
import { ingest } from './ingest.ts';
import { bestEffort, type Polling, type Step } from './polling.ts';

// Scans go back three days. One search for each domain finds what is older, or was listed late.

type Searches = Record<string, { triedAt: number; hasSucceeded: boolean }>;

function searchSlot({ store }: Context) {
  return store.slot<Searches>('feed-searches', {});
}

export function nextFeedSearch(polling: Polling): Step | undefined {
  const { store, settings, budget, clock } = polling;
  if (!settings.sources.feed || !budget.allows('feed', 'bulk')) return undefined;
  const scan = store.streams.get({ source: 'feed', domain: ALL_DOMAINS });
  if (!scan?.checkedAt || scan.waitingSince !== null) return undefined;

  const searches = searchSlot(polling).get();
  const triedAt = (domain: string) => searches[domain]?.triedAt ?? 0;
  const due = [...settings.domains.keys()].filter((domain) => clock.now() - triedAt(domain) >= DAY);
  const domain =
    due.find((name) => !searches[name]?.hasSucceeded) ??
    (budget.allows('feed', 'extra') ? due.sort((a, b) => triedAt(a) - triedAt(b))[0] : undefined);
  return domain === undefined
    ? undefined
    : () => search(polling, domain, searches[domain]?.hasSucceeded ?? false);
}

async function search(polling: Polling, domain: string, wasSearched: boolean): Promise<void> {
  const { store, clock } = polling;
  const key = { source: 'feed', domain } as const;
  const request = { limit: SOURCES.feed.maxPageSize, page: 1 };
  const page = await bestEffort(polling, 'A feed search', () => fetchPage(polling, key, request));
  store.write(() => {
    // The first search sets the history. Whatever a later one adds is news, however it is dated.
    const isHistory = isHistoryFor(wasSearched ? undefined : store.baselines.get(key));
    if (page) ingest(polling, page.sightings, { isHistory, heldBy: null });
    const done = { triedAt: clock.now(), hasSucceeded: wasSearched || page !== null };
    searchSlot(polling).update((searches) => ({ ...searches, [domain]: done }));
  });
}
