import {
  type Advance,
  costOfProbe,
  type Effect,
  laneOfPoll,
  type Method,
  type Situation,
  WHOLE_LIST,
} from '../method.ts';
import { beginRead, type PageRead, type PageResult, pageCount, pageSizeOf } from '../page-read.ts';
import { afterDepthTest, afterHit } from '../probe.ts';
import { type Range, rangesOf } from '../row-counts.ts';
import type { Probe, Stream } from '../stream.ts';
import { checked, NEW_COUNT, probeRange, rangeOf, readAfterHit, readRange } from './count.ts';

// Counts all of a list's rows, so it sees a row of any date, unless as many were removed. A hit on a long
// list is traced through date ranges, whose probes are free, and only the range that grew is read.

/** Up to here, reading everything costs no more than a search. */
const PAGES_READ_WHOLE = 2;

type Whole = Stream<'whole'>;

export const whole: Method<'whole'> = {
  initial: NEW_COUNT,
  isOptional: true,

  next({ step }, situation) {
    const range = step && rangeOf(step);
    if (range && !situation.usesDates) return probeRange(null, situation);
    return step?.stage === 'pages' ? step : probeRange(range, situation);
  },

  advance(stream, step, page, situation) {
    const { now, paging } = situation;
    switch (step.stage) {
      case 'depth': {
        const next =
          afterDepthTest(step, paging, now) ?? (rangeOf(step) && readAfterHit(stream, step, 0, situation));
        return { step: next, changes: next ? {} : { ruledOutAt: now } };
      }
      case 'probe':
        return advanceProbe(stream, step, page.rawCount, situation);
      case 'pages':
        return advancePages(stream, step, page, situation);
      case 'measure':
        return { step: null };
    }
  },

  // The many free probes of a search take their turn with the polls.
  lane: (stream) =>
    stream.step?.stage !== 'pages' && stream.progress.search ? 'routine' : laneOfPoll(stream),

  cost(_stream, { rows, paging, usesDates }) {
    const poll = costOfProbe(paging);
    const pages = Math.max(pageCount(rows, paging), 1);
    const read = usesDates ? Math.min(pages, PAGES_READ_WHOLE) : pages;
    return { poll, change: { credits: 1 - poll.credits + read, requests: 1 + read } };
  },
};

function advanceProbe(stream: Whole, probe: Probe, more: number, situation: Situation): Advance<'whole'> {
  const { now, paging, usesDates } = situation;
  const range = rangeOf(probe);
  if (more === 0) return range ? searchOn(stream.progress, range, situation) : checked(now);
  if (range || !usesDates || pageCount(probe.rows + more, paging) <= PAGES_READ_WHOLE)
    return { step: readAfterHit(stream, probe, more, situation) };
  return searchOn({ ...stream.progress, search: { wanted: more, found: 0 } }, null, situation);
}

/** The next older range. When none is left, the rows are in no range, and only a read of everything finds them. */
function searchOn(
  progress: Whole['progress'],
  after: Range | null,
  situation: Situation,
  effects: Effect[] = [],
): Advance<'whole'> {
  const { counts, paging, now } = situation;
  const range = rangesOf(counts, pageSizeOf(paging)).find(({ from }) => from < (after?.from ?? Infinity));
  if (!range) {
    const step = beginRead(WHOLE_LIST, paging.maxPageSize, now);
    return { step, changes: { progress: { ...progress, search: null } }, effects };
  }
  const rest = after ? { ...range, to: after.from - 1 } : range;
  return { step: probeRange(rest, situation), changes: { progress }, effects };
}

function advancePages(stream: Whole, step: PageRead, page: PageResult, before: Situation): Advance<'whole'> {
  const result = readRange(step, page, before, stream.progress);
  if (result.is === 'going') return { step: result.read };
  const { effects } = result;
  const ended = { ...stream.progress, search: null };
  if (result.is === 'failed') return { step: null, changes: { progress: ended }, effects };

  const situation = { ...before, counts: result.counts };
  const range = rangeOf(step);
  const { search } = stream.progress;
  if (range && search && search.found + result.gained < search.wanted) {
    const progress = { ...stream.progress, search: { ...search, found: search.found + result.gained } };
    if (result.isDone) return searchOn(progress, range, situation, effects);
    return { step: probeRange(range, situation), changes: { progress }, effects };
  }
  if (!range && result.isSettled && !result.isFalseHit)
    return checked(before.now, step.startedAt, [...effects, { is: 'read-through', asOf: step.startedAt }]);
  const changes = { ...afterHit(stream, result.isFalseHit, before.now), progress: ended };
  return { step: changes.ruledOutAt === null ? probeRange(null, situation) : null, changes, effects };
}
