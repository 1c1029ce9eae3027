import { isRefusal } from '../../vendor/failure.ts';
import { isCatchingUp, type List, streamOf } from './list.ts';
import { isPartlyBlind } from './methods/window-count.ts';
import { isStaffOnly } from './methods/window-poll.ts';
import type { Paging } from './page-read.ts';
import { isRuledOut } from './probe.ts';
import type { Role, Stream } from './stream.ts';
import { isDistrusted, isProven, type Trust } from './trust.ts';

// Which of a list's streams leads, and how closely the others have to cover for it.

export interface Conditions {
  now: number;
  /** `api.probe`. Without it a list is only ever read. */
  mayProbe: boolean;
  window: Trust;
  usesDates: boolean;
  /** Of the source's own list. */
  paging: Paging;
}

export function rolesOf(list: List, conditions: Conditions): (stream: Stream) => Role {
  const { now, mayProbe, usesDates, paging } = conditions;
  const working = mayProbe ? list.streams.filter((stream) => !isOut(stream, list)) : [];
  const window = streamOf(working, 'window');
  const counts = [
    usesDates ? streamOf(working, 'recent') : undefined,
    list.reader.checkedAt !== null ? streamOf(working, 'whole') : undefined,
  ].flatMap((count) => (count && !isRuledOut(count, paging, now) ? [count] : []));
  const isCharged = paging.emptyReplies === 'charged';
  // The recent count leads only in the window's place, for a fresh infection must never wait for a full read.
  // Where every probe is paid for, though, the one that sees rows of any date is the better buy.
  const bestCount = streamOf(list.streams, 'window') && !isCharged ? counts[0] : counts.at(-1);
  const isWindowTrusted = window && !isDistrusted(conditions.window, now);
  const isWindowWhole =
    isWindowTrusted && !isStaffOnly(window, now) && (counts.length === 0 || !isRuledOut(window, paging, now));
  const lead = (isWindowWhole ? window : bestCount) ?? list.reader;
  const needsCover = lead !== window || !isProven(conditions.window) || isInDoubt(window, list, now);
  const isOldUnwatched =
    !isWindowTrusted && lead.method === 'recent' && list.reader.checkedAt !== null && counts.length === 1;

  return (stream) => {
    if (stream === lead) return 'lead';
    if (stream === list.reader) return isOldUnwatched ? 'cover' : 'background';
    if (stream.method === 'search') return list.reader.checkedAt === null ? 'idle' : 'background';
    if (stream === window) return 'cover';
    if (!counts.some((count) => count === stream)) return 'idle';
    if (isCharged) return needsCover && stream === counts.at(-1) ? 'cover' : 'idle';
    return needsCover ? 'cover' : 'cross-check';
  };
}

/** A failure that the list's other streams share is an outage, and no reason to change methods. */
function isOut({ failure }: Stream, { checkedAt }: List): boolean {
  return failure !== null && (isRefusal(failure) || (checkedAt ?? 0) > failure.since);
}

function isInDoubt({ failure, progress, intervalMs }: Stream<'window'>, list: List, now: number): boolean {
  return failure !== null || isCatchingUp(list) || isPartlyBlind(progress.batches, intervalMs, now);
}
