import { normalise } from '../../base/text/match.ts';
import { DAY } from '../../base/time.ts';
import { enrich } from '../../findings/enrich.ts';
import type { Sighting } from '../../findings/finding.ts';
import { hasSameRecord, hasSeen, isStoredSince, markSeen } from '../../findings/seen-set.ts';
import { REMOVED } from '../../vendor/rows/secrets.ts';
import type { SourcePage, SourceSighting } from '../../vendor/sources/source.ts';
import { historyTest } from '../baseline/baselines.ts';
import { commitReply } from '../commit.ts';
import type { PollingContext } from '../context.ts';
import { infectionContext } from '../machines/enricher.ts';
import { othersToLookUp } from '../machines/lowering.ts';
import type { MachineRecords } from '../machines/record.ts';
import { untoldOfPage } from '../machines/untold.ts';
import type { Polling } from '../polling.ts';
import { type ListState, readerOf, recordOf, taskId } from '../tracker/list.ts';
import type { Read } from '../tracker/requests.ts';
import type { NextRequest, Outcome } from '../tracker/tracker.ts';
import { recordFields } from '../vendor-facts.ts';
import { wakeStaffHosts, withoutCustomers } from './customer-sites.ts';
import { ingest } from './ingest.ts';
import { newRowsOf, replyOf } from './replies.ts';

/** Stores a page of a read, in one transaction with the list's new state. */
export async function storePage(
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

/**
 * The ids of stealer sightings that are a stored record, or an earlier one of these, under another log id.
 * Account, site, day and machine must all be known: a row that may be new is never dropped.
 */
function renumbered({ db }: PollingContext, sightings: Sighting[]): Set<string> {
  const ids = new Set<string>();
  const firsts = new Map<string, string>();
  for (const sighting of sightings) {
    if (sighting.kind !== 'stealer') continue;
    const { id, domain, subject, occurredAt } = sighting;
    const { site, hostname } = sighting.details;
    if (!site || !hostname || hostname.includes(REMOVED) || occurredAt === null) continue;
    const day = Math.floor(occurredAt / DAY) * DAY;
    const record = [domain, normalise(subject), site, day, normalise(hostname)].join('\n');
    const first = firsts.get(record) ?? id;
    firsts.set(record, first);
    if (first !== id || hasSameRecord(db, sighting, site, day, hostname)) ids.add(id);
  }
  return ids;
}
