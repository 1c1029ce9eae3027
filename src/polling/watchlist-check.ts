import { DAY, HOUR } from '../base/time.ts';
import { domainTarget } from '../targets/target.ts';
import { slotOfKey } from '../vendor/keys.ts';
import { fetchWatchlist, lookalikeDomains, unlistedDomains, watchlistSlot } from '../vendor/watchlist.ts';
import { bestEffort, type Chore, type Polling } from './polling.ts';
import { listAt, listKeyFor } from './watched.ts';

/** Daily, and whenever a person asks for a poll while a domain is missing from the list. */
export function nextWatchlistCheck(polling: Polling, askedAt: number | null): Chore | undefined {
  const { settings, budget, clock } = polling;
  const slot = slotOfKey(watchlistSlot, polling);
  const { triedAt, nextAt } = slot.get();
  const isDue = clock.now() >= nextAt || clock.now() < triedAt;
  const isAsked = askedAt !== null && triedAt < askedAt && unlistedDomains(polling).length > 0;
  if (!settings.sources.lookalikes || !(isDue || isAsked) || !budget.allows('daily', 'poll'))
    return undefined;
  const [domain] = lookalikeDomains(settings);
  if (domain === undefined) return undefined;
  const lookalikes = listAt(polling, listKeyFor(settings, 'lookalikes', domainTarget(domain)));
  if (!lookalikes.checkedAt || lookalikes.failure) return undefined;

  return async () => {
    const reply = await bestEffort(polling, 'The watchlist check', () => fetchWatchlist(polling.client));
    const now = clock.now();
    slot.update((before) => ({
      triedAt: now,
      nextAt: now + (reply ? DAY : HOUR),
      listed: reply ? reply.listed : before.listed,
      askedAbout: reply ? [...settings.key.domains] : before.askedAbout,
    }));
  };
}
