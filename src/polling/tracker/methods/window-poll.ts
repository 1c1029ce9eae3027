import { DAY, HOUR, happenedWithin } from '../../../base/time.ts';
import type { Advance, Effect, Filter, Situation, Step } from '../method.ts';
import { beginRead, type Paging } from '../page-read.ts';
import { beginProbe, isRuledOut } from '../probe.ts';
import type { Stream, WindowProgress } from '../stream.ts';
import { isPartlyBlind, isSure, rowsInWindow, WINDOW_LENGTH } from './window-count.ts';

// How a poll of the window begins and ends.

/** A window that has shown no sure result for this long may soon lose a row unread. */
const LONGEST_GAP = WINDOW_LENGTH - HOUR;
/** Then it is tried with customers' rows again. */
const STAFF_ONLY_FOR = 30 * DAY;

export type Window = Stream<'window'>;

export function isStaffOnly({ progress }: Window, now: number): boolean {
  return happenedWithin(progress.crowdedAt, STAFF_ONLY_FOR, now);
}

export function windowFilter(stream: Window, now: number): Filter {
  return { by: 'arrival', days: 1, staffOnly: isStaffOnly(stream, now) };
}

/** Where a probe costs a credit too, or proves nothing, page 1 is the cheaper question. */
export function readsEachPoll(stream: Window, paging: Paging, now: number): boolean {
  return paging.emptyReplies === 'charged' || isRuledOut(stream, paging, now);
}

export function hasGap({ sureAt }: WindowProgress, now: number): boolean {
  return sureAt !== null && !happenedWithin(sureAt, LONGEST_GAP, now);
}

export function firstStep(stream: Window, { now, paging, isLookDue }: Situation): Step {
  const filter = windowFilter(stream, now);
  const { batches, sureAt } = stream.progress;
  const isInDoubt = sureAt !== null && isPartlyBlind(batches, stream.intervalMs, now) && isLookDue(sureAt);
  if (isInDoubt || readsEachPoll(stream, paging, now)) return beginRead(filter, paging.maxPageSize, now);
  return beginProbe(filter, rowsInWindow(batches, now), paging, now);
}

/** @param shownBy a read is proof that nothing is unread, and a probe only if no counted row can have left */
export function ended(progress: WindowProgress, shownBy: 'read' | 'probe', now: number): Advance<'window'> {
  const since = progress.sureAt ?? now;
  // A time that lies ahead was set by a wrong clock.
  const effects: Effect[] = hasGap(progress, now)
    ? [{ is: 'gap', since: since > now ? now - WINDOW_LENGTH : since }]
    : [];
  const sureAt = effects.length > 0 || shownBy === 'read' || isSure(progress.batches, now) ? now : since;
  const batches = progress.batches.filter(({ leftBy }) => leftBy > now);
  return {
    step: null,
    changes: { checkedAt: now, progress: { ...progress, batches, askedAt: now, sureAt } },
    effects,
  };
}

/** The same advance, with more changes and effects. */
export function along(
  advance: Advance<'window'>,
  changes: Advance<'window'>['changes'],
  ...effects: Effect[]
): Advance<'window'> {
  return {
    ...advance,
    changes: { ...advance.changes, ...changes },
    effects: [...(advance.effects ?? []), ...effects],
  };
}
