import { seededRandom } from './data/random.ts';
import type { Stream } from './data/rows.ts';
import type { Listing, TieOrder } from './data/sorted-rows.ts';
import type { Vendor } from './operations/operation.ts';
import type { Paging } from './parameters.ts';
import type { Quirks } from './quirks.ts';
import { declined, INVALID_PAGE } from './refusal.ts';

type Moment = Pick<Vendor, 'quirks' | 'now'>;

const PRIMES = [15_485_863, 32_452_843, 49_979_687, 67_867_967, 86_028_121] as const;

/** Which positions of `length` rows a request is served. */
function windowOf(held: number, asked: Paging, quirks: Quirks): { offset: number; size: number } {
  if (quirks.alwaysEmpty) return { offset: 0, size: 0 };
  const length = Math.min(held, quirks.rowCap ?? Infinity);
  const size = Math.min(asked.limit, quirks.limitCap ?? Infinity);
  const pageAt = (offset: number) => ({ offset, size: Math.min(size, length - offset) });
  const stride = quirks.offsetFromRequestedLimit ? asked.limit : size;
  const page = quirks.samePageForever ? 1 : asked.page;
  const lastPage = Math.min(Math.max(1, Math.ceil(length / stride)), quirks.pageCap ?? Infinity);

  if (page <= lastPage) return pageAt((page - 1) * stride);
  if (quirks.pastEnd === 'last-page') return pageAt((lastPage - 1) * stride);
  if (quirks.pastEnd === 'error') throw declined(INVALID_PAGE);
  return { offset: 0, size: 0 };
}

/** For listings whose whole order is documented. */
export function stablePage<Row>(listing: Listing<Row>, asked: Paging, quirks: Quirks): Row[] {
  const { offset, size } = windowOf(listing.length, asked, quirks);
  return listing.slice(offset, size);
}

function tieOrder({ limit, page }: Paging, { quirks, now }: Moment): TieOrder | undefined {
  const shift = quirks.unstableTies ? limit * 31 + page * 7 : 0;
  if (!quirks.tiesReshuffle) return shift === 0 ? undefined : { step: 1, shift };
  const random = seededRandom(now());
  return { step: random.pick(PRIMES), shift: shift + random.between(0, 1_000_002) };
}

/** For listings sorted by date alone. Each listing gives the same positions. */
export function datedPage<Row>(listings: Listing<Row>[], asked: Paging, moment: Moment): Row[] {
  const { offset, size } = windowOf(Math.max(...listings.map(({ length }) => length)), asked, moment.quirks);
  const ties = tieOrder(asked, moment);
  return listings.flatMap((listing) => listing.slice(offset, size, ties));
}

/** For leaks, where stealer and combolist rows may be paged together or apart. */
export function typedPage<Row>(
  listOf: (type: Stream | 'all') => Listing<Row>,
  type: Stream | 'all',
  asked: Paging,
  moment: Moment,
): Row[] {
  const isApart = type === 'all' && moment.quirks.limitPerType;
  return datedPage(isApart ? [listOf('stealer'), listOf('combolist')] : [listOf(type)], asked, moment);
}
