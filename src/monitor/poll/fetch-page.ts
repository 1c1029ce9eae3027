import { InvalidRequestError } from '../../api/errors.ts';
import { REFUSED_PAGE } from '../../api/page.ts';
import type { Filter, Step } from '../../core/polling/method.ts';
import { requestOf } from '../../core/polling/methods.ts';
import { mayBePageCap } from '../../core/polling/paging.ts';
import { daysOf } from '../../core/polling/row-counts.ts';
import type { StreamKey } from '../../core/polling/stream.ts';
import { utcDay } from '../../core/time.ts';
import { sourceOf } from '../../sources/registry.ts';
import type { PageQuery, SourcePage } from '../../sources/source.ts';
import { purviewOf } from '../watched.ts';
import type { Polling } from './polling.ts';

export async function fetchPage(
  { client, store, settings, clock }: Polling,
  key: StreamKey,
  step: Step,
): Promise<SourcePage> {
  const { asked, domains } = purviewOf(settings, key);
  const { limit, page } = requestOf(step);
  const query = { about: asked, limit, page, ...narrowedBy(step.filter, clock.now()) };
  const watch = {
    domains,
    asked,
    hasSeen: store.findings.hasSeen,
    formerId: store.names.formerId,
    stored: store.search.byId,
  };
  try {
    return await sourceOf(key.source).read(client, query, watch);
  } catch (error) {
    // A vendor may refuse the page after the last. After a round number of full pages, though, it
    // is more likely refusing to go any further, and rows remain.
    const hitCap = step.stage === 'pages' && page > 1 && mayBePageCap(page - 1);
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
