import { DAY, HOUR, happenedWithin } from '../../../base/time.ts';
import { type Effect, FREE, type Method, stuck, URGENT_REPLIES, WHOLE_LIST } from '../method.ts';
import { advanceRead, beginRead, isInOrder, isWholeList, type PageResult } from '../page-read.ts';
import { NO_ROWS } from '../row-counts.ts';

// Reads a feed back to the previous scan, or for three days: first, daily, and for a new domain.

const DEEP_SCAN = 3 * DAY;
// The vendor's clock is not ours, and a post takes a while to be listed.
const OVERLAP = HOUR / 4;

export const scan: Method<'scan'> = {
  initial: { scannedFrom: null, deepAt: null, requests: 1, deepRequests: 1 },
  next: ({ step }, { paging, now }) => step ?? beginRead(WHOLE_LIST, paging.maxPageSize, now),

  advance({ progress }, step, page, { now, paging, isInBaseline }) {
    if (step.stage !== 'pages') return { step: null };
    const result = advanceRead(step, page, isWholeList(page.rawCount, paging));
    if (result.is === 'stuck') return stuck(result.reason);

    const { startedAt, requests, unreadable, served } = result.read;
    const isDeep = isInBaseline || !happenedWithin(progress.deepAt, DAY, startedAt);
    const sinceLastScan = (progress.scannedFrom ?? startedAt) - OVERLAP;
    const backTo = isDeep ? Math.min(sinceLastScan, startedAt - DEEP_SCAN) : sinceLastScan;
    if (result.is === 'going' && !(isInOrder(step, page) && endsBefore(page, backTo)))
      return { step: result.read };

    const effects: Effect[] = [{ is: 'unreadable', rows: unreadable, ofWholeList: isDeep }];
    if (isDeep)
      effects.push(
        { is: 'recounted', counts: { ...NO_ROWS, read: served } },
        { is: 'read-through', asOf: startedAt },
      );
    const taken = isDeep ? { deepAt: now, deepRequests: requests } : { requests };
    return {
      step: null,
      changes: { checkedAt: now, progress: { ...progress, ...taken, scannedFrom: startedAt } },
      effects,
    };
  },

  lane: ({ step, paid }) => (step && paid < URGENT_REPLIES ? 'urgent' : 'routine'),
  cost: ({ progress: { requests } }) => ({ poll: { credits: requests, requests }, change: FREE }),
};

function endsBefore({ lastDate }: PageResult, backTo: number): boolean {
  if (lastDate === null) return false;
  const isBareDay = lastDate % DAY === 0;
  return lastDate + (isBareDay ? DAY : 0) < backTo;
}
