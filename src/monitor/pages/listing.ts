import type { CountFilter, FindingFilter } from '../../store/finding-filter.ts';
import type { StoredFinding } from '../../store/finding-row.ts';
import type { GroupSummary } from '../../store/group-list.ts';
import { sumTallies } from '../../store/totals.ts';
import type { Context } from '../context.ts';

const PAGE_SIZE = 25;

/** Conditions that the running counts cannot answer. With one of them, findings are listed singly. */
export type Search = Pick<FindingFilter, 'text' | 'groupKey' | 'account'>;

/** `olderThan` is the `beforeSeq` of the next page, if there is one. */
export type Listing = { olderThan: number | null } & (
  | { of: 'groups'; groups: GroupSummary[]; total: number }
  | { of: 'findings'; findings: StoredFinding[] }
);

/** Latest first. Pages follow the order of arrival, so triage on one page shifts nothing off the next. */
export function listingOf(
  { store }: Context,
  filter: CountFilter,
  search: Search,
  beforeSeq = Number.MAX_SAFE_INTEGER,
): Listing {
  if (Object.values(search).some((condition) => condition !== undefined)) {
    const found = store.search.list({ ...filter, ...search, throughSeq: beforeSeq - 1 }, PAGE_SIZE + 1);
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
