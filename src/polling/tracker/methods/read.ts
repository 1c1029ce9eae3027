import { DAY, happenedWithin } from '../../../base/time.ts';
import { mayBeLimitCap } from '../../../vendor/client/cursor.ts';
import { FREE, laneOfPoll, type Method, type Situation, WHOLE_LIST } from '../method.ts';
import {
  beginRead,
  isWholeList,
  type PageRead,
  type PageResult,
  pageCount,
  pageSizeOf,
  variedPageSize,
} from '../page-read.ts';
import { doubtedRange, rowsIn, UNDATED } from '../row-counts.ts';
import type { Stream } from '../stream.ts';
import { rangeOf, readRange } from './count.ts';

// Reads every page. It makes the baseline, then now and then finds what the counts cannot see, and it
// leads where nothing cheaper works.

export const read: Method<'read'> = {
  initial: { reads: 0, requests: 1, endProvedAt: null, rereadsFrom: null, isCut: false },

  next({ step, progress }, { now, paging, counts, usesDates }) {
    if (step?.stage === 'pages' && (usesDates || !rangeOf(step))) return step;
    return beginRead(WHOLE_LIST, variedPageSize(rowsIn(counts.read), progress.reads, paging), now);
  },

  advance(stream, step, page, situation) {
    if (step.stage !== 'pages') return { step: null };
    const { now, paging } = situation;
    const result = readRange(step, page, situation, { isWhole: isAllThereIs(stream, step, page, situation) });
    if (result.is === 'going')
      return { step: result.read, changes: { progress: { ...stream.progress, isCut: paging.isCut } } };
    const { effects } = result;
    // A failed date range leaves the read of everything to do.
    if (result.is === 'failed')
      return { step: rangeOf(step) && beginRead(WHOLE_LIST, paging.maxPageSize, now), effects };

    const { rereadsFrom } = stream.progress;
    const asOf = rereadsFrom ?? step.startedAt;
    const progress =
      rereadsFrom === null
        ? {
            ...stream.progress,
            requests: result.read.requests,
            endProvedAt: step.cursor.page > 1 ? now : stream.progress.endProvedAt,
          }
        : stream.progress;
    const again = nextReread(stream, { ...situation, counts: result.counts });
    if (again) {
      const changes = { progress: { ...progress, rereadsFrom: asOf } };
      return { step: again, changes, effects };
    }
    return {
      step: null,
      changes: { checkedAt: now, progress: { ...progress, reads: progress.reads + 1, rereadsFrom: null } },
      effects: [...effects, { is: 'read-through', asOf }],
    };
  },

  lane(stream) {
    const { step, role, checkedAt, paid, progress } = stream;
    if (checkedAt !== null) return role === 'background' ? 'spare' : laneOfPoll(stream);
    if (!step) return 'first';
    // Page 2 of a first read is usually the empty one that ends it.
    return paid === 1 && !progress.isCut ? 'urgent' : 'long';
  },

  cost({ progress }, { rows, paging }) {
    const pages = pageCount(rows, paging);
    const requests = Math.max(progress.requests, pages);
    return { poll: { credits: paging.emptyReplies === 'free' ? pages : requests, requests }, change: FREE };
  },
};

function isAllThereIs(
  { progress }: Stream<'read'>,
  step: PageRead,
  { rawCount, unseen }: PageResult,
  { paging, counts, now }: Situation,
): boolean {
  if (isWholeList(rawCount, paging)) return true;
  // Where proof costs a credit, one a day is enough for a list that has not changed.
  const isUnchanged =
    !rangeOf(step) && rawCount === rowsIn(counts.read) && unseen === 0 && !mayBeLimitCap(rawCount);
  return paging.emptyReplies === 'charged' && isUnchanged && happenedWithin(progress.endProvedAt, DAY, now);
}

/** Doubted weeks are read until their rows are accounted for, or a baseline would leave history to be found as news. */
function nextReread({ paid }: Stream, { counts, usesDates, paging, now }: Situation): PageRead | null {
  if (rowsIn(counts.doubted) === 0) return null;
  const range = usesDates && !(UNDATED in counts.doubted) ? doubtedRange(counts, pageSizeOf(paging)) : null;
  const rows = rowsIn({ ...counts.read, ...counts.doubted }, range);
  return beginRead({ by: 'date', range }, variedPageSize(rows, paid, paging), now);
}
