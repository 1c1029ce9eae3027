import type { Uses } from '../../app/context.ts';
import type { Case, CaseSummary } from '../../cases/case.ts';
import { summaryOf } from '../../cases/summary.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { Actor } from '../../targets/actor.ts';
import { within } from '../../targets/actor.ts';

/** The running counts do not know of subjects, so they are counted only where that is quick. */
const SUBJECTS_COUNTED_UP_TO = 100;

/** A case with what a list shows of it. */
export interface CaseLine extends CaseSummary {
  /** Its worst finding. */
  lead: StoredFinding;
  /** Null for a large case. */
  subjects: number | null;
}

export function caseLines(context: Uses<'store' | 'settings'>, actor: Actor, cases: Case[]): CaseLine[] {
  return cases.flatMap((one) => {
    const summary = summaryOf(context, actor, one);
    return (summary && lineOf(context, actor, summary)) ?? [];
  });
}

export function lineOf(
  { store: { groups } }: Uses<'store'>,
  actor: Actor,
  one: CaseSummary,
): CaseLine | undefined {
  const all = within(actor, { caseId: one.id });
  const [lead] = groups.worstFindings(all, 1);
  const subjects = one.count <= SUBJECTS_COUNTED_UP_TO ? groups.measure(all).subjects : null;
  return lead ? { ...one, lead, subjects } : undefined;
}
