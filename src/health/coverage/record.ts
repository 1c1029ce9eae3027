import type { FindingContext } from '../../findings/context.ts';
import { promiseDelay } from '../../polling/late-checks.ts';
import { baselineId } from '../../polling/watched.ts';
import type { VendorContext } from '../../vendor/context.ts';
import { changesSince, type Observation, type WatchRecord } from './changes.ts';
import { type Span, type StateSpan, spansOf } from './spans.ts';
import type { Watch } from './watch-table.ts';
import {
  addCoverageChanges,
  addWatch,
  coverageChanges,
  coverageRecordedAt,
  forgetCoverage,
  markCoverageRecorded,
  setWatchList,
  watchRecords,
} from './watch-table.ts';

const ENDED: Observation = { state: 'ended', obstacle: null };

export type ObservedWatch = Omit<Watch, 'id'> & Observation;

/**
 * Brings the record up to date, and answers whether it has begun for every watch.
 * @param observe a watch that it leaves out is no longer in the config
 */
export function recordCoverage(
  { db, settings, clock }: VendorContext,
  observe: () => ObservedWatch[],
): boolean {
  return db.write(() => {
    const now = clock.now();
    const observed = new Map(observe().map((watch) => [baselineId(watch), watch]));
    // Read before a new `warnAfter` is stored, so that the time up to now is judged by the old one.
    const records = watchRecords(db, null, now);
    for (const [source, { warnAfterMs }] of Object.entries(settings.sources))
      promiseDelay(db, source, warnAfterMs, now);

    const known = new Set(records.map(baselineId));
    const added = [...observed].filter(([id]) => !known.has(id));
    for (const [, watch] of added) addWatch(db, watch);
    if (added.length > 0) records.push(...watchRecords(db, null, now).slice(records.length));

    const recordedAt = coverageRecordedAt(db) ?? now;
    let hasBegun = true;
    for (const record of records) {
      const seen = observed.get(baselineId(record)) ?? ENDED;
      const list = observed.get(baselineId(record))?.list;
      if (list !== undefined && list !== record.list) setWatchList(db, record.id, list);
      const changes = changesSince(record, recordedAt, now, seen);
      addCoverageChanges(db, record.id, changes);
      hasBegun &&= seen === ENDED || record.last !== null || changes.length > 0;
    }
    markCoverageRecorded(db, now);
    return hasBegun;
  });
}

/** Takes a domain's name out of the record. Call it inside `write`, while its lists are still stored. */
export function forgetWatches({ db, clock }: FindingContext, domain: string): void {
  const now = clock.now();
  for (const record of watchRecords(db, [domain], now))
    addCoverageChanges(db, record.id, changesSince(record, coverageRecordedAt(db) ?? now, now, ENDED));
  forgetCoverage(db, domain);
}

/**
 * Sums up each watch that has a state within a period, with the changes that no worker has stored yet.
 * @param domains null for all
 */
export function readCoverage<Sum>(
  { db, clock }: FindingContext,
  domains: string[] | null,
  period: Span,
  sumUp: (watch: Watch & WatchRecord, spans: StateSpan[]) => Sum,
): Sum[] {
  return db.read(() => {
    const now = clock.now();
    const recordedAt = coverageRecordedAt(db) ?? now;
    return watchRecords(db, domains, now).flatMap((record) => {
      const { last } = record;
      const stored = last && last.at <= period.from ? [last] : coverageChanges(db, record.id, period);
      const spans = spansOf([...stored, ...changesSince(record, recordedAt, now)], period);
      return spans.length > 0 ? [sumUp(record, spans)] : [];
    });
  });
}
