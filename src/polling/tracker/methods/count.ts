import { HOUR, happenedWithin } from '../../../base/time.ts';
import type { Advance, Effect, Situation, Step } from '../method.ts';
import {
  advanceRead,
  beginRead,
  isExact,
  isWholeList,
  type PageRead,
  type PageResult,
  variedPageSize,
} from '../page-read.ts';
import { beginProbe, isFalseAlarm } from '../probe.ts';
import { keptTo, type Range, type RowCounts, recounted, rowsIn } from '../row-counts.ts';
import type { CountProgress, Probe, Stream } from '../stream.ts';
import { WINDOW_LENGTH } from './window-count.ts';

// What the methods that go by the rows' own dates share: probing a range, and reading it.

export const NEW_COUNT: CountProgress = { emptyAt: null, search: null };

/** So recent that a row which arrived since then is still in the window. */
const FRESH = WINDOW_LENGTH - 4 * HOUR;

export function rangeOf({ filter }: Step): Range | null {
  return filter.by === 'date' ? filter.range : null;
}

export function probeRange(range: Range | null, { counts, paging, now }: Situation): Step {
  return beginProbe({ by: 'date', range }, rowsIn(counts.read, range), paging, now);
}

export function readAfterHit(
  stream: Stream,
  probe: Probe,
  more: number,
  { paging, now }: Situation,
): PageRead {
  const size = variedPageSize(probe.rows, stream.paid - 1, paging);
  return beginRead(probe.filter, size, now, { rows: probe.rows, more });
}

/** The count has shown that nothing was unread at `emptyAt`. */
export function checked(now: number, emptyAt = now, effects: Effect[] = []): Advance<'recent' | 'whole'> {
  return {
    step: null,
    changes: { checkedAt: now, falseHits: 0, progress: { ...NEW_COUNT, emptyAt } },
    effects,
  };
}

export interface RangeResult {
  is: 'over';
  read: PageRead;
  counts: RowCounts;
  /** It was read to its end, and not only as far as the rows that a probe promised. */
  isDone: boolean;
  /** It is done, and every row is accounted for. */
  isSettled: boolean;
  gained: number;
  isFalseHit: boolean;
  effects: Effect[];
}

interface Known {
  /** When the rows that the read finds were last shown not to be there. */
  emptyAt?: number | null;
  /** A first page of this length is all that there is. */
  isWhole?: boolean;
}

/** One page of a read by date. It stops early once it has found the rows that a probe promised. */
export function readRange(
  before: PageRead,
  reply: PageResult,
  { counts, paging, now }: Situation,
  { emptyAt = null, isWhole = isWholeList(reply.rawCount, paging) }: Known,
): RangeResult | { is: 'going'; read: PageRead } | { is: 'failed'; effects: Effect[] } {
  const range = rangeOf(before);
  const served = range ? keptTo(range, reply.served) : reply.served;
  if (!served) return { is: 'failed', effects: [{ is: 'failed', assumption: 'dates', isSure: true }] };
  const result = advanceRead(before, { ...reply, served }, isWhole);
  if (result.is === 'stuck') return { is: 'failed', effects: [{ is: 'stuck', reason: result.reason }] };

  const { read } = result;
  const { hit, witness, unseen } = read;
  const isDone = result.is === 'done';
  const hasShown = before.expects !== null && read.expects === null;
  const isExplained = hasShown || (hit !== null && hit.more > 0 && unseen >= hit.more && reply.endsSeen);
  if (!isDone && !isExplained) return result;

  const effects: Effect[] = [{ is: 'unreadable', rows: read.unreadable, ofWholeList: isDone && !range }];
  if (range && (unseen > 0 || hasShown)) effects.push({ is: 'held', assumption: 'dates' });
  if (witness) {
    const wasEmpty = happenedWithin(emptyAt, FRESH, now) && rowsIn(counts.doubted) === 0;
    effects.push({
      is: 'found',
      witness,
      rows: unseen,
      range,
      isFresh: wasEmpty || happenedWithin(witness.date, FRESH, now),
    });
  }
  const over = { is: 'over', read, isDone, effects } as const;
  if (!isDone) return { ...over, counts, isSettled: false, gained: unseen, isFalseHit: false };

  const next = recounted(counts, range, { ...read, isExact: isExact(read) });
  effects.push({ is: 'recounted', counts: next });
  if (read.expects) effects.push({ is: 'failed', assumption: 'dates', isSure: isExact(read) });
  const gained = Math.max(unseen, result.total - (hit?.rows ?? 0));
  const isFalseHit = isFalseAlarm(read, result.total);
  return { ...over, counts: next, isSettled: rowsIn(next.doubted, range) === 0, gained, isFalseHit };
}
