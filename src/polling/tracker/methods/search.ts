import { FREE, type Method, WHOLE_LIST } from '../method.ts';
import { beginRead } from '../page-read.ts';

/** Scans go back three days. One search of the feed for each domain finds what is older, or was listed late. */
export const search: Method<'search'> = {
  initial: {},
  isOptional: true,
  next: (_stream, { paging, now }) => beginRead(WHOLE_LIST, paging.maxPageSize, now),
  advance: (_stream, _step, _page, { now }) => ({ step: null, changes: { checkedAt: now } }),
  lane: ({ checkedAt }) => (checkedAt === null ? 'long' : 'spare'),
  cost: () => ({ poll: { credits: 1, requests: 1 }, change: FREE }),
  // The first search sets the history. Whatever a later one adds is news, however it is dated.
  isHistory: ({ checkedAt }) => checkedAt === null,
};
