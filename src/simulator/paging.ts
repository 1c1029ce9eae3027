import type { Listing } from './data/sorted-rows.ts';
import type { Paging } from './parameters.ts';
import type { Quirks } from './quirks.ts';
import { declined, INVALID_PAGE } from './refusal.ts';

/** Which positions of `length` rows a request is served. */
function windowOf(length: number, asked: Paging, quirks: Quirks): { offset: number; size: number } {
  const size = Math.min(asked.limit, quirks.limitCap ?? Infinity);
  const stride = quirks.offsetFromRequestedLimit ? asked.limit : size;
  const page = quirks.samePageForever ? 1 : asked.page;
  const lastPage = Math.min(Math.max(1, Math.ceil(length / stride)), quirks.pageCap ?? Infinity);

  if (page <= lastPage) return { offset: (page - 1) * stride, size };
  if (quirks.pastEnd === 'last-page') return { offset: (lastPage - 1) * stride, size };
  if (quirks.pastEnd === 'error') throw declined(INVALID_PAGE);
  return { offset: 0, size: 0 };
}

/** For listings whose whole order is documented. */
export function stablePage<Row>(listing: Listing<Row>, asked: Paging, quirks: Quirks): Row[] {
  const { offset, size } = windowOf(listing.length, asked, quirks);
  return listing.slice(offset, size);
}

/** For listings sorted by date alone. Each listing gives the same positions. */
export function datedPage<Row>(listings: Listing<Row>[], asked: Paging, quirks: Quirks): Row[] {
  const { offset, size } = windowOf(Math.max(...listings.map(({ length }) => length)), asked, quirks);
  const rotation = quirks.unstableTies ? asked.limit * 31 + asked.page * 7 : 0;
  return listings.flatMap((listing) => listing.slice(offset, size, rotation));
}
