import { DAY, HOUR } from '../base/time.ts';
import { EVERYTHING } from '../targets/target.ts';
import { fetchWatchlist, unlistedDomains, watchlistSlot } from '../vendor/watchlist.ts';
import { bestEffort, type Chore, type Polling } from './polling.ts';
import { listAt } from './watched.ts';

/** Daily, and whenever a person asks for a poll while a domain is missing from the list. */
export function nextWatchlistCheck(polling: Polling, askedAt: number | null): Chore | undefined {
  const { db, settings, budget, clock } = polling;
  const slot = watchlistSlot(db);
  const { triedAt, nextAt } = slot.get();
  const isDue = clock.now() >= nextAt || clock.now() < triedAt;
  const isAsked = askedAt !== null && triedAt < askedAt && unlistedDomains(polling).length > 0;
  if (!settings.sources.lookalikes || !(isDue || isAsked) || !budget.allows('daily', 'poll'))
    return undefined;
  const lookalikes = listAt(polling, { source: 'lookalikes', target: EVERYTHING });
  if (!lookalikes.checkedAt || lookalikes.failure) return undefined;

  return async () => {
    const reply = await bestEffort(polling, 'The watchlist check', () => fetchWatchlist(polling.client));
    const now = clock.now();
    slot.update((before) => ({
      triedAt: now,
      nextAt: now + (reply ? DAY : HOUR),
      listed: reply ? reply.listed : before.listed,
      askedAbout: reply ? [...settings.domains.keys()] : before.askedAbout,
    }));
  };
}
