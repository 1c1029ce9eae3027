import { setImmediate } from 'node:timers/promises';
import type { CountFilter, FindingFilter } from '../../store/finding-filter.ts';
import type { StoredFinding } from '../../store/finding-row.ts';
import type { GroupSummary } from '../../store/group-list.ts';
import { sumTallies } from '../../store/totals.ts';
import type { Context } from '../context.ts';

const PAGE_SIZE = 25;
const SEARCHED_AT_ONCE = 5000;

/** Conditions that the running counts cannot answer. With one of them, findings are listed singly. */
export type Search = Pick<FindingFilter, 'text' | 'groupKey' | 'account'>;

/** `olderThan` is the `beforeSeq` of the next page, if there is one. */
export type Listing = { olderThan: number | null } & (
  | { of: 'groups'; groups: GroupSummary[]; total: number }
  | { of: 'findings'; findings: StoredFinding[] }
);

/** Latest first. Pages follow the order of arrival, so triage on one page shifts nothing off the next. */
export async function listingOf(
  context: Context,
  filter: CountFilter,
  search: Search,
  beforeSeq = Number.MAX_SAFE_INTEGER,
): Promise<Listing> {
  const { store } = context;
  if (Object.values(search).some((condition) => condition !== undefined)) {
    const found = await find(context, { ...filter, ...search }, beforeSeq, PAGE_SIZE + 1);
    const findings = found.slice(0, PAGE_SIZE);
    return { of: 'findings', findings, olderThan: (found[PAGE_SIZE] && findings.at(-1)?.seq) ?? null };
  }

  const total = sumTallies(store.totals.current(filter));
  // Looking for groups that are not there would read the counts of all the others.
  const keys = total > 0 ? store.groupList.latest(filter, beforeSeq, PAGE_SIZE + 1) : [];
  const groups = keys.slice(0, PAGE_SIZE).flatMap((key) => store.groupList.summary(key, filter) ?? []);
  const olderThan = keys.length > PAGE_SIZE ? (groups.at(-1)?.lastSeq ?? null) : null;
  return { of: 'groups', groups, total, olderThan };
}

/** Text has no index, so it is looked for in slices, with a turn for polls and probes after each. */
async function find(
  { store, signal }: Context,
  filter: FindingFilter,
  beforeSeq: number,
  limit: number,
): Promise<StoredFinding[]> {
  let throughSeq = Math.min(beforeSeq - 1, store.findings.lastSeq());
  if (filter.groupKey || filter.account) return store.search.list({ ...filter, throughSeq }, limit);
  const found: StoredFinding[] = [];
  while (throughSeq > 0 && found.length < limit) {
    const afterSeq = throughSeq - SEARCHED_AT_ONCE;
    found.push(...store.search.list({ ...filter, afterSeq, throughSeq }, limit - found.length));
    throughSeq = afterSeq;
    await setImmediate(undefined, { signal });
  }
  return found;
}
