import { advanceMeasure, beginMeasure } from '../measure.ts';
import {
  type Advance,
  costOfProbe,
  laneOfPoll,
  type Method,
  type Situation,
  type Step,
  stuck,
  URGENT_REPLIES,
} from '../method.ts';
import type { PageRead, PageResult } from '../page-read.ts';
import { afterDepthTest, afterHit, beginProbe } from '../probe.ts';
import { recentRange, rowsIn } from '../row-counts.ts';
import type { RecentProgress, Stream } from '../stream.ts';
import { checked, NEW_COUNT, rangeOf, readAfterHit, readRange } from './count.ts';

type Recent = Stream<'recent'>;

/** Counts the rows dated in the last week or two. It needs no baseline, and removals of old rows do not blind it. */
export const recent: Method<'recent'> = {
  initial: NEW_COUNT,
  isOptional: true,
  // A probe is worked out afresh, since other streams add to the counts while it waits.
  next: ({ step, progress }, situation) =>
    step?.stage === 'pages' || step?.stage === 'measure' ? step : probe(progress, situation),

  advance(stream, step, page, situation) {
    const { now, paging } = situation;
    switch (step.stage) {
      case 'depth':
        return { step: afterDepthTest(step, paging, now) ?? readAfterHit(stream, step, 0, situation) };
      case 'probe':
        if (page.rawCount > 0) return { step: readAfterHit(stream, step, page.rawCount, situation) };
        return unreadRows(stream.progress, situation) > 0
          ? { step: null, changes: { checkedAt: now } }
          : checked(now);
      case 'pages':
        return advancePages(stream, step, page, situation);
      case 'measure': {
        const rows = advanceMeasure(step, page.rawCount);
        if (rows === 'endless') return stuck('the recent rows do not end');
        if (typeof rows !== 'number') return { step: rows };
        const progress = { ...stream.progress, measured: { from: rangeOf(step)?.from ?? 0, rows } };
        return { step: null, changes: { checkedAt: now, progress }, effects: [{ is: 'dump' }] };
      }
    }
  },

  lane: (stream) => (stream.step?.stage === 'measure' ? 'urgent' : laneOfPoll(stream)),
  arrivedAfter: ({ progress }) => progress.emptyAt,

  cost(_stream, { paging }) {
    const poll = costOfProbe(paging);
    return { poll, change: { credits: 2 - poll.credits, requests: 2 } };
  },
};

/** Rows of the range that the whole count is still to read. */
function unreadRows({ measured }: RecentProgress, { counts, now, wholeCount }: Situation): number {
  const range = recentRange(now);
  if (wholeCount !== 'busy' || measured?.from !== range.from) return 0;
  return Math.max(measured.rows - rowsIn(counts.read, range), 0);
}

function probe(progress: RecentProgress, situation: Situation): Step {
  const { counts, paging, now } = situation;
  const range = recentRange(now);
  return beginProbe(
    { by: 'date', range },
    rowsIn(counts.read, range) + unreadRows(progress, situation),
    paging,
    now,
  );
}

function advancePages(
  stream: Recent,
  step: PageRead,
  page: PageResult,
  situation: Situation,
): Advance<'recent'> {
  const { now, paging, wholeCount } = situation;
  const result = readRange(step, page, situation, stream.progress);
  if (result.is === 'going') {
    const { read } = result;
    // On cut pages, reading on would wait for spare credits, and no fresh row would be looked for meanwhile.
    const isDump =
      stream.paid >= URGENT_REPLIES - 1 && page.unseen > page.rawCount / 2 && wholeCount !== 'idle';
    return { step: isDump && paging.isCut ? beginMeasure(read) : read };
  }
  const { effects } = result;
  if (result.is === 'failed') return { step: null, effects };
  if (result.isSettled && !result.isFalseHit) return checked(now, step.startedAt, effects);

  const { measured, ...others } = stream.progress;
  const progress =
    measured && !result.isDone
      ? { ...others, measured: { ...measured, rows: measured.rows + result.gained } }
      : others;
  const changes = { ...afterHit(stream, result.isFalseHit, now), progress };
  const again = probe(progress, { ...situation, counts: result.counts });
  return { step: changes.ruledOutAt === null ? again : null, changes, effects };
}
