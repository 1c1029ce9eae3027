import type { Check } from '../../vendor/sources/source.ts';
import { PAGES_READ_WHOLE } from '../tracker/counts.ts';
import type { ListState } from '../tracker/list.ts';
import { pageCount } from '../tracker/requests.ts';
import type { VendorFacts } from '../tracker/tracking.ts';
import { readsEachTime } from '../tracker/window.ts';
import { type Cost, FREE } from './planner.ts';

/** A check that finds nothing, and the extra for one that finds something. */
export function costOf(list: ListState, check: Check, facts: VendorFacts): { poll: Cost; change: Cost } {
  const paging = facts.pagingOf(check);
  const pages = pageCount(list.rows, paging);
  const areEmptiesFree = paging.emptyReplies === 'free';
  const paid = (requests: number, credits = requests) => ({ poll: { credits, requests }, change: FREE });
  function probe(pagesRead: number, requests: number) {
    // Empty replies count as charged until they are shown to be free.
    const poll = { credits: areEmptiesFree ? 0 : 1, requests: 1 };
    return { poll, change: { credits: 1 - poll.credits + pagesRead, requests } };
  }

  switch (check) {
    case 'window':
      return readsEachTime(list, paging, facts.now) ? paid(1) : probe(1, 2);
    case 'recent':
      return probe(1, 2);
    case 'whole': {
      const read = Math.max(facts.usesDates ? Math.min(pages, PAGES_READ_WHOLE) : pages, 1);
      return probe(read, 1 + read);
    }
    case 'read': {
      const requests = Math.max(list.fullReads.requests, pages);
      return paid(requests, areEmptiesFree ? pages : requests);
    }
    case 'scan':
      return paid(list.lastScan.requests);
    default:
      return paid(1);
  }
}
