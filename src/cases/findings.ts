import type { Uses } from '../app/context.ts';
import { normalise } from '../base/text/match.ts';
import type { Page, Reading } from '../db/slices.ts';
import { inSlices, pageOf } from '../db/slices.ts';
import type { FindingFilter } from '../findings/filter.ts';
import type { StoredFinding } from '../findings/row.ts';
import { sumTallies } from '../findings/totals.ts';
import type { Actor } from '../targets/actor.ts';
import { mayKnow, within } from '../targets/actor.ts';
import { withMachine } from './machine-details.ts';
import type { TriageEntry } from './marks.ts';
import type { Members } from './members.ts';

const IDS_WEIGHED = 6;

/** Newest first. */
export function* listFindings(
  context: Uses<'store'>,
  actor: Actor,
  filter: FindingFilter,
): Iterable<StoredFinding> {
  for (const finding of context.store.search.iterate(within(actor, filter)))
    yield withMachine(context, finding);
}

/** Newest first, from before the one with this `seq`. */
export async function findingsPage(
  context: Reading,
  actor: Actor,
  typed: FindingFilter,
  limit: number,
  before = Infinity,
): Promise<Page<StoredFinding>> {
  const { search, findings } = context.store;
  const filter = within(actor, typed);
  const through = Math.min(before - 1, findings.lastSeq());
  const rows =
    filter.caseId || filter.groupKey || filter.account
      ? search.list({ ...filter, throughSeq: through }, limit + 1)
      : await inSlices(context, 'findings', { after: 0, through }, 'newest', limit + 1, (slice, most) =>
          search.scan({ ...filter, afterSeq: slice.after, throughSeq: slice.through }, most),
        );
  return pageOf(
    rows.map((row) => withMachine(context, row)),
    limit,
    ({ seq }) => seq,
  );
}

/** Null for a filter that the running counts cannot answer. */
export function countFindings({ store }: Uses<'store'>, actor: Actor, filter: FindingFilter): number | null {
  const { caseId, text, since, until, groupKey, account } = filter;
  if ([text, since, until, groupKey, account].some((condition) => condition !== undefined)) return null;
  const counted = within(actor, filter);
  return caseId === undefined
    ? sumTallies(store.totals.current(counted))
    : store.groups.count({ ...counted, caseId });
}

/** A few of the findings whose ids begin with these hex digits. `wasStored`: one has been pruned or erased. */
export function findingsStartingWith(
  { store }: Uses<'store'>,
  { organisations }: Actor,
  prefix: string,
): { findings: StoredFinding[]; wasStored: boolean } {
  const matches = store.search.idsStartingWith(prefix, organisations, IDS_WEIGHED);
  const findings = matches.flatMap(({ id }) => store.search.byId(id) ?? []);
  return { findings, wasStored: findings.length < matches.length };
}

/** What a key that a pager or a webhook was given stands for. */
export function membersWithKey(context: Uses<'store'>, actor: Actor, key: string): Members | null {
  const { groups, cases } = context.store;
  if (groups.count(within(actor, { groupKey: key })) > 0) return { groupKey: key };
  const one = cases.withIncidentKey(key);
  return one && mayKnow(actor, one.organisation) ? { caseId: one.id } : null;
}

/** A group by its key or by one of its findings, or a case by its `dedup_key`. An unknown one has no members. */
export function membersOf(context: Uses<'store'>, actor: Actor, typed: string): Members {
  const key = normalise(typed);
  const [finding, rival] = findingsStartingWith(context, actor, key).findings;
  return membersWithKey(context, actor, key) ?? { groupKey: finding && !rival ? finding.groupKey : key };
}

/** Oldest first. */
export function findingHistory({ store }: Uses<'store'>, { seq }: StoredFinding): TriageEntry[] {
  return store.triage.history(seq);
}
