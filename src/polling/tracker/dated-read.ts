import { DAY, HOUR, happenedWithin } from '../../base/time.ts';
import type { Check } from '../../vendor/sources/source.ts';
import { isCatchingUp, isWorking, recordOf } from './list.ts';
import { advanceRead, isExact, isFalseHit, type Reply } from './reply.ts';
import { beginRead, type Confirm, type Filter, type Read, rangeOf, type Sample } from './requests.ts';
import { holds, keptTo, recentRange, recounted, rowsIn, weekOf } from './row-counts.ts';
import { afterTest, doubtEnd, type End } from './suspects.ts';
import { handOver, type Next, type Tracking } from './tracking.ts';
import { afterHeld, afterMiss } from './trust.ts';
import { windowFilter } from './window.ts';
import { rowsInWindow, WINDOW_LENGTH } from './window-rows.ts';

// A read of the whole list or of a range of dates, as the counts and the full read make it.

/** A row that reached the vendor within this time is surely still in the window. */
const FRESH = WINDOW_LENGTH - 4 * HOUR;

export interface ReadResult {
  is: 'result';
  read: Read;
  /** It was read to its end, and not only as far as the rows that a probe promised. */
  isEnded: boolean;
  /** It has ended, and every row is accounted for. */
  isSettled: boolean;
  gained: number;
  isFalseHit: boolean;
}

/**
 * Takes in one reply. The read stops early once it has found the rows that a probe promised.
 * Null if the vendor did not keep to the range.
 * @param isWhole a first page of this length is all that there is
 */
export function afterDatedPage(
  t: Tracking,
  request: Read | Confirm,
  reply: Reply,
  isWhole?: boolean,
): ReadResult | Next {
  if (request.is === 'confirm') return afterTest(t, request, reply) ?? believeEnd(t, request);
  const range = rangeOf(request);
  const served = range ? keptTo(range, reply.served) : reply.served;
  if (!served) {
    t.trust = afterMiss(t.trust, 'dates', true, t.now);
    return null;
  }
  const result = advanceRead(request, { ...reply, served }, t.paging, isWhole);
  if (result.is === 'stuck') return result;
  const read = result.is === 'ended' ? result.read : result;
  const hasShown = request.expects !== null && read.expects === null;
  if (range && (reply.unseen > 0 || hasShown)) t.trust = afterHeld(t.trust, 'dates', t.now);
  if (result.is === 'ended') {
    const end = { ended: read, total: result.total, lastPage: request };
    return doubtEnd(t, end, reply) ?? believeEnd(t, end);
  }

  const { hit, unseen } = read;
  const isExplained = hasShown || (hit !== null && hit.more > 0 && unseen >= hit.more && reply.endsSeen);
  if (!isExplained) return read;
  noteUnreadable(t, read.unreadable, false);
  crossCheck(t, read);
  return { is: 'result', read, isEnded: false, isSettled: false, gained: unseen, isFalseHit: false };
}

function believeEnd(t: Tracking, { ended: read, total }: End): ReadResult {
  const { list, now } = t;
  const range = rangeOf(read);
  noteUnreadable(t, read.unreadable, range === null);
  crossCheck(t, read);
  if (read.expects) t.trust = afterMiss(t.trust, 'dates', isExact(read), now);
  const mayBeMisdated = list.plan.main === 'window' && !t.trust.hasOwnDates;
  t.counts = recounted(t.counts, range, { ...read, isExact: isExact(read) }, mayBeMisdated);
  // Removals explain why a known row was missing, so a whole count that was ruled out for that may probe again.
  const whole = recordOf(list, 'whole');
  if (whole.falseHits === 0 && rowsIn(t.counts.read) < list.rows) whole.ruledOutAt = null;
  return {
    is: 'result',
    read,
    isEnded: true,
    isSettled: rowsIn(t.counts.doubted, range) === 0,
    gained: Math.max(read.unseen, total - (read.hit?.rows ?? 0)),
    isFalseHit: isFalseHit(read, total),
  };
}

export function noteUnreadable({ list, now }: Tracking, rows: number, ofWholeList: boolean): void {
  if (rows > list.unreadable) list.unreadableGrewAt = now;
  if (rows > list.unreadable || ofWholeList) list.unreadable = rows;
}

// A slower check may only have been the first to ask. So each faster one is asked for a row that this read found,
// and loses trust only if it cannot show it.
function crossCheck(t: Tracking, read: Read): void {
  const { list, record, counts, trust, now } = t;
  const { sample } = read;
  if (!sample) return;
  function expect(check: Check, filter: Filter, hit: Read['hit'] = null): void {
    const isMade = isWorking(list, check) && recordOf(list, check).checkedAt !== null;
    if (check === t.check || !isMade || list.tasks[check]?.request) return;
    const expects = sample?.id ?? null;
    handOver(t, check).request = { ...beginRead(filter, t.paging.maxPageSize, now), hit, expects };
  }

  const wasEmpty = happenedWithin(record.sureAt, FRESH, now) && rowsIn(counts.doubted) === 0;
  const isFresh = wasEmpty || happenedWithin(sample.date, FRESH, now);
  if (isFresh && list.plan.main === 'window' && !isCatchingUp(list))
    expect('window', windowFilter(list, now), {
      rows: rowsInWindow(list.window.batches, now),
      more: read.unseen,
    });

  const isUntested = rangeOf(read) === null && !happenedWithin(trust.dates.heldAt, DAY, now);
  if (isUntested && isRecent(sample, now)) expect('recent', { by: 'date', range: recentRange(now) });
}

/** With a day's margin at each end, for the vendor's zone. */
function isRecent({ date }: Sample, now: number): boolean {
  return date !== null && date <= now && holds(recentRange(now), weekOf(date - DAY, now));
}
