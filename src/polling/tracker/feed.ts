import { DAY, HOUR, happenedWithin } from '../../base/time.ts';
import { noteUnreadable } from './dated-read.ts';
import { advanceRead, isInOrder, type Reply } from './reply.ts';
import type { Read } from './requests.ts';
import { NO_ROWS, rowsIn } from './row-counts.ts';
import { emptied } from './suspects.ts';
import { checked, type Next, type Tracking } from './tracking.ts';

const DEEP_SCAN = 3 * DAY;
/** The vendor's clock is not ours, and a post takes a while to be listed. */
const OVERLAP = HOUR / 4;

/** A scan reads a feed back to the previous scan, or for three days: first, daily, and for a new domain. */
export function afterScan(t: Tracking, before: Read, reply: Reply): Next {
  const { list, now } = t;
  const suspect = reply.rawCount === 0 && before.cursor.page === 1 && emptied(t, before);
  if (suspect) return suspect;
  const result = advanceRead(before, reply, t.paging);
  if (result.is === 'stuck') return result;

  const { startedAt, requests, unreadable, served } = result.is === 'ended' ? result.read : result;
  const isDeep =
    t.isInBaseline() ||
    list.isUnconfirmed === true ||
    !happenedWithin(list.fullReads.provedAt, DAY, startedAt);
  const sinceLastScan = (list.lastScan.startedAt ?? startedAt) - OVERLAP;
  const backTo = isDeep ? Math.min(sinceLastScan, startedAt - DEEP_SCAN) : sinceLastScan;
  if (result.is === 'read' && !(isInOrder(before, reply) && endsBefore(reply, backTo))) return result;

  // Asking again at once would cost a credit, so the next scan confirms. A feed of everything is never really empty.
  const endsEmpty = reply.rawCount === 0 && !before.isNearEnd;
  list.isUnconfirmed = list.isUnconfirmed ? rowsIn(served) === 0 : endsEmpty && t.isInBaseline();
  noteUnreadable(t, unreadable, isDeep);
  list.lastScan = { startedAt, requests: isDeep ? list.lastScan.requests : requests };
  if (isDeep) {
    list.fullReads = { count: list.fullReads.count + 1, requests, provedAt: now };
    t.counts = { ...NO_ROWS, read: served };
    t.readAsOf = startedAt;
  }
  return checked(t);
}

/** An empty first search is confirmed by the next in its turn, which costs no credit of its own. */
export function afterSearch(t: Tracking, { rawCount, unreadable }: Reply): Next {
  const isInDoubt = t.record.checkedAt === null || (t.list.isUnconfirmed === true && t.isVendorEmptied());
  t.list.isUnconfirmed = isInDoubt && rawCount === unreadable;
  return checked(t);
}

function endsBefore({ lastDate }: Reply, backTo: number): boolean {
  if (lastDate === null) return false;
  const isBareDay = lastDate % DAY === 0;
  return lastDate + (isBareDay ? DAY : 0) < backTo;
}
