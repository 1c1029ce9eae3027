import { enrich } from '../findings/enrich.ts';
import { hasSeen, isStoredSince, markSeen } from '../findings/seen-set.ts';
import { InvalidRequestError } from '../vendor/client/errors.ts';
import { keyFailureOf, keyFailureSlot } from '../vendor/gate.ts';
import { slotOfKey } from '../vendor/keys.ts';
import type { SourcePage, SourceSighting } from '../vendor/sources/source.ts';
import { historyTest } from './baseline/baselines.ts';
import { commitReply } from './commit.ts';
import { wakeStaffHosts, withoutCustomers } from './customer-sites.ts';
import { fetchPage } from './fetch-page.ts';
import { infectionContext } from './infection-context.ts';
import { ingest } from './ingest.ts';
import { lostFieldOf } from './lost-fields.ts';
import { othersToLookUp } from './machines/lowering.ts';
import type { MachineRecords } from './machines/record.ts';
import { untoldOfPage } from './machines/untold.ts';
import { ListError } from './poll-failure.ts';
import type { Polling } from './polling.ts';
import { newRowsOf, replyOf } from './replies.ts';
import { renumbered } from './same-record.ts';
import { hasLeftSandbox } from './sandbox.ts';
import { type ListState, readerOf, recordOf, taskId } from './tracker/list.ts';
import type { Read } from './tracker/requests.ts';
import { afterRefusedDates, asksForDates, type NextRequest, type Outcome } from './tracker/tracker.ts';
import { afterMiss } from './tracker/trust.ts';
import { factsOf, recordFields, saveTrust } from './vendor-facts.ts';
import { updateList } from './watched.ts';

/** Makes a list's next request, and commits what it brought together with the list's new state. */
export async function makeRequest(polling: Polling, list: ListState, asked: NextRequest): Promise<void> {
  const { db, budget, clock } = polling;
  const { request } = asked;
  const page = await fetchPage(polling, list, request).catch((error: unknown) => {
    // Only where the same list has been served without them, or it may be the domain that is refused.
    if (!(error instanceof InvalidRequestError && asksForDates(asked) && list.rows > 0)) throw error;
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

async function storePage(
  polling: Polling,
  list: ListState,
  asked: NextRequest & { request: Read },
  fetched: SourcePage,
): Promise<Outcome> {
  const { db, clock } = polling;
  const { check, request: read } = asked;
  const page = withoutCustomers(polling, list, fetched);
  const isHistory = historyTest(polling, list, check);
  const all = page.rows.flatMap((row) => row.sightings);
  // A search for a supplier is for posts that were listed late. The supplier's past is no case of ours.
  const sightings = list.target.is === 'supplier' ? all.filter((one) => !isHistory(one)) : all;
  const isFirstRead =
    check !== 'search' && check === readerOf(list) && recordOf(list, check).checkedAt === null;
  // A first read's history alerts nobody, and is too long to look up row by row.
  const repeats = renumbered(polling, isFirstRead ? sightings.filter((one) => !isHistory(one)) : sightings);
  const heldBy = taskId(list, check);
  const records: MachineRecords = new Map();
  const lookups =
    polling.directories.size > 0 && !page.sandbox ? [polling.lookups.enricher(heldBy, read.startedAt)] : [];
  // A first read's credits go on the read itself.
  const enrichers = isFirstRead ? lookups : [infectionContext(polling, read, records), ...lookups];
  const isNews = (one: SourceSighting) => !repeats.has(one.id) && !isHistory(one) && !hasSeen(db, one.id);
  const news = enrichers.length > 0 ? sightings.filter(isNews) : [];
  const enriched = await enrich(enrichers, news, polling.log);
  if (lookups.length > 0) await enrich(lookups, othersToLookUp(polling, news, records), polling.log);
  // A stop cuts the enrichers short. The next worker reads the page anew, so that the alert is whole.
  polling.signal.throwIfAborted();

  return db.write(() => {
    for (const id of repeats) markSeen(db, id);
    recordFields(polling, list.source, page);
    const untold = records.size > 0 ? untoldOfPage(polling, sightings.filter(isNews), records) : [];
    const added = ingest(polling, [...untold, ...sightings.map(enriched)], {
      isHistory,
      heldBy,
      foundIn: list,
      isMadeUp: page.sandbox,
      isRestored: list.tasks[check]?.isRestored,
      machines: page.sandbox ? undefined : records,
    });
    const found = new Set(sightings.filter((one) => added.has(one.id) && !isHistory(one)).map(({ id }) => id))
      .size;
    for (const { countedAs, sightings: own } of page.rows) {
      const isNew = countedAs && markSeen(db, countedAs);
      if (isNew && !own.some(({ id }) => repeats.has(id))) added.add(countedAs);
    }
    const isOfThisRead = (id: string) => isStoredSince(db, id, read.startedAt);
    const reply = replyOf(page, clock.now(), newRowsOf(page, added, read), isOfThisRead);
    return commitReply(polling, list, asked, {
      ...reply,
      found,
      atStaffHosts: wakeStaffHosts(polling, page),
    });
  });
}
