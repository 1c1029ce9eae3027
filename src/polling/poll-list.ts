import { utcDay } from '../base/time.ts';
import { mayBePageCap } from '../vendor/client/cursor.ts';
import { InvalidRequestError } from '../vendor/client/errors.ts';
import { REFUSED_PAGE } from '../vendor/client/page.ts';
import { keyFailureOf, keyFailureSlot } from '../vendor/gate.ts';
import { slotOfKey } from '../vendor/keys.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import type { PageQuery, SourcePage } from '../vendor/sources/source.ts';
import { commitReply } from './commit.ts';
import { lostFieldOf } from './intake/lost-fields.ts';
import { replyOf } from './intake/replies.ts';
import { storePage } from './intake/store-page.ts';
import { ListError } from './poll-failure.ts';
import type { Polling } from './polling.ts';
import { hasLeftSandbox } from './sandbox.ts';
import type { ListKey, ListState } from './tracker/list.ts';
import { type Filter, queryOf, type Request, rangeOf } from './tracker/requests.ts';
import { daysOf } from './tracker/row-counts.ts';
import { afterRefusedDates, type NextRequest } from './tracker/tracker.ts';
import { afterMiss } from './tracker/trust.ts';
import { factsOf, saveTrust } from './vendor-facts.ts';
import { targetsOf, updateList, watchOf } from './watched.ts';

/** Makes a list's next request, and commits what it brought together with the list's new state. */
export async function makeRequest(polling: Polling, list: ListState, asked: NextRequest): Promise<void> {
  const { db, budget, clock } = polling;
  const { request } = asked;
  const page = await fetchPage(polling, list, request).catch((error: unknown) => {
    // A refusal is blamed on the dates only if the list has been served before. Otherwise it may be of the domain.
    if (!(error instanceof InvalidRequestError && rangeOf(queryOf(request)) && list.rows > 0)) throw error;
    db.write(() => {
      saveTrust(
        polling,
        list.source,
        afterMiss(factsOf(polling, list.source).trust, 'dates', true, clock.now()),
      );
      updateList(polling, list, (state) => afterRefusedDates(state, asked, clock.now()));
    });
  });
  if (keyFailureOf(polling))
    slotOfKey(keyFailureSlot, polling).update(() => ({ failure: null, pausedUntil: 0 }));
  if (!page || hasLeftSandbox(polling, page)) return budget.invalidate();

  // Any request but a read only counts rows.
  const lostField = request.is === 'read' ? lostFieldOf(polling, list, request, page) : null;
  const { failure } =
    request.is === 'read' && lostField === null
      ? await storePage(polling, list, { ...asked, request: { ...request } }, page)
      : db.write(() => commitReply(polling, list, asked, { ...replyOf(page, clock.now()), lostField }));
  if (failure) throw new ListError(failure);
}

async function fetchPage(
  { client, db, settings, clock }: Polling,
  key: ListKey,
  request: Request,
): Promise<SourcePage> {
  const { asked, domains } = targetsOf(settings, key);
  const { filter, limit, page } = queryOf(request);
  const query = { about: asked, limit, page, ...narrowedBy(filter, clock.now()) };
  try {
    return await sourceOf(key.source).read(client, query, { ...watchOf(db, domains), asked });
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
