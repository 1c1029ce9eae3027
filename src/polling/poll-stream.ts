import { type Enricher, enrich } from '../findings/enrich.ts';
import { hasSeen, isStoredSince, markSeen } from '../findings/seen-set.ts';
import { InvalidRequestError } from '../vendor/client/errors.ts';
import type { SourceSighting } from '../vendor/sources/source.ts';
import { historyTest } from './baseline/baselines.ts';
import { commitStep } from './commit.ts';
import type { PollingContext } from './context.ts';
import { countRows } from './count-rows.ts';
import { withoutCustomers } from './customer-sites.ts';
import { fetchPage } from './fetch-page.ts';
import { infectionContext } from './infection-context.ts';
import { ingest } from './ingest.ts';
import type { MachineRecords } from './machines/record.ts';
import { untoldOfPage } from './machines/untold.ts';
import { newRowsOf, resultOf } from './page-result.ts';
import { recordMiss } from './planner/trust.ts';
import { EndlessListError } from './poll-failure.ts';
import type { Polling } from './polling.ts';
import { renumbered } from './same-record.ts';
import { hasLeftSandbox } from './sandbox.ts';
import { situationOf } from './situation.ts';
import { wakeStaffHosts } from './staff-hosts.ts';
import { listTally } from './tracker/list-table.ts';
import type { Step } from './tracker/method.ts';
import { rangeOf } from './tracker/methods/count.ts';
import { methodOf } from './tracker/methods.ts';
import type { Stream, StreamKey } from './tracker/stream.ts';
import { streamId } from './tracker/stream.ts';
import { saveStream } from './tracker/stream-table.ts';
import { streamAt } from './watched.ts';

/** Makes a stream's next request, and commits what it brought together with the stream's new state. */
export async function pollStream(polling: Polling, key: StreamKey): Promise<void> {
  const { db, budget, clock } = polling;
  const stream = streamAt(polling, key);
  const planned = methodOf(stream).next(stream, situationOf(polling, stream));
  const fetched = await fetchPage(polling, key, planned).catch((error: unknown) => {
    if (!isRefusalOfDates(polling, stream, planned, error)) throw error;
    db.write(() => {
      recordMiss(polling, stream.source, 'dates', true);
      saveStream(db, { ...stream, step: null, paid: 0, waitingSince: null, failure: null });
    });
  });
  if (!fetched || hasLeftSandbox(polling, fetched)) return budget.invalidate();
  const page = planned.stage === 'pages' ? withoutCustomers(polling, key, fetched) : fetched;

  // Any other step only counts rows.
  const sightings = planned.stage === 'pages' ? page.rows.flatMap((row) => row.sightings) : [];
  const isHistory = historyTest(polling, stream);
  const isFirstRead = !methodOf(stream).isOptional && stream.checkedAt === null;
  // A first read's history alerts nobody, and is too long to look up row by row.
  const repeats = renumbered(polling, isFirstRead ? sightings.filter((one) => !isHistory(one)) : sightings);
  const step = { ...planned };
  const records: MachineRecords = new Map();
  const enrichers = enrichersOf(polling, stream, step, { isFirstRead, isMadeUp: page.sandbox, records });
  const isNews = (one: SourceSighting) => !repeats.has(one.id) && !isHistory(one) && !hasSeen(db, one.id);
  const enriched = await enrich(enrichers, enrichers.length > 0 ? sightings.filter(isNews) : [], polling.log);
  // A stop cuts the enrichers short. The next worker reads the page anew, so that the alert is whole.
  polling.signal.throwIfAborted();

  const stuck = db.write(() => {
    for (const id of repeats) markSeen(db, id);
    const intake = {
      isHistory,
      heldBy: streamId(stream),
      foundIn: key,
      isMadeUp: page.sandbox,
      isRestored: stream.isRestored,
    };
    if (step.stage !== 'pages')
      return commitStep(
        polling,
        stream,
        step,
        resultOf(page, [], () => false, clock.now()),
      );

    const untold = records.size > 0 ? untoldOfPage(polling, sightings.filter(isNews), records) : [];
    const machines = page.sandbox ? undefined : records;
    const added = ingest(polling, [...untold, ...sightings.map(enriched)], { ...intake, machines });
    for (const { countedAs, sightings: own } of page.rows) {
      const isNew = countedAs && markSeen(db, countedAs);
      if (isNew && !own.some(({ id }) => repeats.has(id))) added.add(countedAs);
    }
    const newRows = newRowsOf(page, added, step);
    countRows(polling, stream, page, newRows);
    const isOfThisRead = (id: string) => isStoredSince(db, id, step.startedAt);
    const result = resultOf(page, newRows, isOfThisRead, clock.now());
    return commitStep(polling, stream, step, { ...result, atStaffHosts: wakeStaffHosts(polling, page) });
  });
  if (stuck) throw new EndlessListError(`The read was given up: ${stuck}.`);
}

function enrichersOf(
  polling: Polling,
  stream: Stream,
  step: Step,
  { isFirstRead, isMadeUp, records }: { isFirstRead: boolean; isMadeUp?: boolean; records: MachineRecords },
): Enricher[] {
  if (step.stage !== 'pages') return [];
  const asksDirectory = polling.directories.size > 0 && !isMadeUp;
  return [
    // A first read's credits go on the read itself.
    ...(isFirstRead ? [] : [infectionContext(polling, step, records)]),
    ...(asksDirectory ? [polling.lookups.enricher(streamId(stream), step.startedAt)] : []),
  ];
}

// Only where the same list has been served without them, or it may be the domain that is refused.
function isRefusalOfDates({ db }: PollingContext, stream: Stream, step: Step, error: unknown): boolean {
  return error instanceof InvalidRequestError && rangeOf(step) !== null && listTally(db, stream).rows > 0;
}
