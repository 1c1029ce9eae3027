import { utcDay } from '../base/time.ts';
import { inheritedId } from '../findings/masked-names.ts';
import { findingById } from '../findings/search.ts';
import { hasSeen } from '../findings/seen-set.ts';
import { mayBePageCap } from '../vendor/client/cursor.ts';
import { InvalidRequestError } from '../vendor/client/errors.ts';
import { REFUSED_PAGE } from '../vendor/client/page.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import type { PageQuery, SourcePage, Watch } from '../vendor/sources/source.ts';
import type { Polling } from './polling.ts';
import type { ListKey } from './tracker/list.ts';
import { type Filter, queryOf, type Request } from './tracker/requests.ts';
import { daysOf } from './tracker/row-counts.ts';
import { targetsOf } from './watched.ts';

export async function fetchPage(
  { client, db, settings, clock }: Polling,
  key: ListKey,
  request: Request,
): Promise<SourcePage> {
  const { asked, domains } = targetsOf(settings, key);
  const { filter, limit, page } = queryOf(request);
  const query = { about: asked, limit, page, ...narrowedBy(filter, clock.now()) };
  const watch: Watch = {
    domains,
    asked,
    hasSeen: (id) => hasSeen(db, id),
    formerId: (...row) => inheritedId(db, ...row),
    stored: (id) => findingById(db, id),
  };
  try {
    return await sourceOf(key.source).read(client, query, watch);
  } catch (error) {
    // A vendor may refuse the page after the last. After a round number of full pages, though, it
    // is more likely refusing to go any further, and rows remain.
    const hitCap = request.is === 'read' && page > 1 && mayBePageCap(page - 1);
    if (error instanceof InvalidRequestError && error.pastEnd && !hitCap)
      return { ...REFUSED_PAGE, customers: [] };
    throw error;
  }
}

function narrowedBy(filter: Filter, now: number): Pick<PageQuery, 'dates' | 'arrival'> {
  if (filter.by === 'arrival') return { arrival: filter };
  if (!filter.range) return {};
  const { first, last } = daysOf(filter.range, now);
  return { dates: { startDate: utcDay(first), endDate: utcDay(last) } };
}
