import { inSlices, type Page, pageOf, type Reading } from '../db/slices.ts';
import type { FindingFilter } from '../findings/filter.ts';
import type { StoredFinding } from '../findings/row.ts';
import {
  findingById,
  idsStartingWith,
  iterateFindings,
  newestFindings,
  scanFindings,
} from '../findings/search.ts';
import { lastFindingSeq } from '../findings/seen-set.ts';
import { countedTallies, sumTallies } from '../findings/totals.ts';
import { type Actor, within } from '../targets/actor.ts';
import type { CaseContext } from './context.ts';
import { withMachine } from './machines.ts';
import { type TriageEntry, triageHistory } from './marks.ts';
import { countMembers } from './members.ts';

const IDS_WEIGHED = 6;

/** Newest first. */
export function* listFindings(
  context: CaseContext,
  actor: Actor,
  filter: FindingFilter,
): Iterable<StoredFinding> {
  for (const finding of iterateFindings(context.db, within(actor, filter)))
    yield withMachine(context, finding);
}

/** Newest first, from before the one with this `seq`. */
export async function findingsPage(
  context: CaseContext & Reading,
  actor: Actor,
  typed: FindingFilter,
  limit: number,
  before = Infinity,
): Promise<Page<StoredFinding>> {
  const filter = within(actor, typed);
  const through = Math.min(before - 1, lastFindingSeq(context.db));
  const rows =
    filter.caseId || filter.account || filter.seqs
      ? newestFindings(context.db, { ...filter, throughSeq: through }, limit + 1)
      : await inSlices(context, 'findings', { after: 0, through }, 'newest', limit + 1, (slice, most) =>
          scanFindings(context.db, { ...filter, afterSeq: slice.after, throughSeq: slice.through }, most),
        );
  return pageOf(
    rows.map((row) => withMachine(context, row)),
    limit,
    ({ seq }) => seq,
  );
}

/** Null for a filter that the running counts cannot answer. */
export function countFindings({ db }: CaseContext, actor: Actor, filter: FindingFilter): number | null {
  const { caseId, text, since, until, account, seqs } = filter;
  if ([text, since, until, account, seqs].some((condition) => condition !== undefined)) return null;
  const counted = within(actor, filter);
  return caseId === undefined
    ? sumTallies(countedTallies(db, counted))
    : countMembers(db, { ...counted, caseId });
}

/** A few of the findings whose ids begin with these hex digits. `wasStored`: one has been pruned or erased. */
export function findingsStartingWith(
  { db }: CaseContext,
  { organisations }: Actor,
  prefix: string,
): { findings: StoredFinding[]; wasStored: boolean } {
  const matches = idsStartingWith(db, prefix, organisations, IDS_WEIGHED);
  const findings = matches.flatMap(({ id }) => findingById(db, id) ?? []);
  return { findings, wasStored: findings.length < matches.length };
}

/** Oldest first. */
export function findingHistory({ db }: CaseContext, { seq }: StoredFinding): TriageEntry[] {
  return triageHistory(db, seq);
}
