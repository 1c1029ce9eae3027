import type { Client } from '../../api/client.ts';
import { NotOnWatchlistError } from '../../api/errors.ts';
import { watchlistName } from '../../sources/lookalikes.ts';
import type { Context } from '../context.ts';

// The vendor looks for lookalikes of the domains on its own watchlist only, so an unlisted one looks clean.

const UNLISTED_NAME = 'watchlist-check.example.com';

interface Watchlist {
  /** Null while the vendor has not given its list. */
  listed: string[] | null;
  /** The domains that were watched at the time. One added since may have been listed since, too. */
  askedAbout: string[];
  triedAt: number;
  nextAt: number;
}

export function watchlistSlot({ store }: Context) {
  return store.slot<Watchlist>('watchlist', { listed: null, askedAbout: [], triedAt: 0, nextAt: 0 });
}

/** The refusal of a query for an unlisted name comes with the whole list. */
export async function fetchWatchlist(client: Client): Promise<Pick<Watchlist, 'listed'>> {
  try {
    await client.lookalikes({ query: UNLISTED_NAME, limit: 1 });
    return { listed: null };
  } catch (error) {
    if (error instanceof NotOnWatchlistError) return { listed: error.watchlist.map(watchlistName) };
    throw error;
  }
}

export function unlistedDomains(context: Context): string[] {
  const { sources, domains } = context.settings;
  const { listed, askedAbout } = watchlistSlot(context).get();
  if (!sources.lookalikes || listed === null) return [];
  return askedAbout.filter((domain) => domains.has(domain) && !listed.includes(domain));
}
