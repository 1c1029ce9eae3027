import { DAY, MINUTE } from '../../../base/time.ts';
import { type Filter, FREE, type Method, stuck, URGENT_REPLIES } from '../method.ts';
import { advanceRead, beginRead, isWholeList } from '../page-read.ts';
import type { CatchUpProgress, Stream } from '../stream.ts';

// Reads what the window could not: the days that no worker ran, or more rows than a few pages hold.

/** As far back as the vendor goes. What is older is left to the counts and the full read. */
const MOST_DAYS = 30;
/** For the wait at the gate. */
const MARGIN = 5 * MINUTE;

export function withGap(stream: Stream<'catch-up'>, since: number, staffOnly: boolean): Stream<'catch-up'> {
  const { progress } = stream;
  const earliest = (other: number | null) => Math.min(since, other ?? since);
  if (stream.step) return { ...stream, progress: { ...progress, nextSince: earliest(progress.nextSince) } };
  return { ...stream, progress: { ...progress, since: earliest(progress.since), staffOnly } };
}

// The days grow while a read waits for credits. Rows are only ever added at the top, so its place holds.
function filterOf({ since, staffOnly }: CatchUpProgress, now: number): Filter {
  const days = Math.ceil((now + MARGIN - (since ?? now)) / DAY);
  return { by: 'arrival', days: Math.min(Math.max(days, 1), MOST_DAYS), staffOnly };
}

export const catchUp: Method<'catch-up'> = {
  initial: { since: null, nextSince: null, staffOnly: false },
  isByArrival: true,
  isOptional: true,

  next({ step, progress }, { now, paging }) {
    const filter = filterOf(progress, now);
    return step ? { ...step, filter } : beginRead(filter, paging.maxPageSize, now);
  },

  advance(stream, step, page, { now, paging }) {
    if (step.stage !== 'pages') return { step: null };
    const result = advanceRead(step, page, isWholeList(page.rawCount, paging));
    if (result.is === 'stuck') return stuck(result.reason);
    if (result.is === 'going') return { step: result.read };
    const progress = { ...stream.progress, since: stream.progress.nextSince, nextSince: null };
    const again =
      progress.since === null ? null : beginRead(filterOf(progress, now), paging.maxPageSize, now);
    return { step: again, changes: { progress, checkedAt: now } };
  },

  lane: ({ paid }) => (paid < URGENT_REPLIES ? 'urgent' : 'long'),
  cost: () => ({ poll: FREE, change: FREE }),
  arrivedAfter: ({ progress }) => progress.since,
};
