import type { Context } from '../../app/context.ts';
import type { Case, CaseSummary } from '../../cases/case.ts';
import { measureMembers, worstFindings } from '../../cases/members.ts';
import { summaryOf } from '../../cases/summary.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { type Actor, within } from '../../targets/actor.ts';

/** The running counts do not know of subjects, so they are counted only where that is quick. */
const SUBJECTS_COUNTED_UP_TO = 100;

/** A case with what a list shows of it. */
export interface CaseLine extends CaseSummary {
  /** Its worst finding. */
  lead: StoredFinding;
  /** Null for a large case. */
  subjects: number | null;
}

export function caseLines(context: Context, actor: Actor, cases: Case[]): CaseLine[] {
  return cases.flatMap((one) => {
    const summary = summaryOf(context, actor, one);
    return (summary && lineOf(context, actor, summary)) ?? [];
  });
}

export function lineOf({ db }: Context, actor: Actor, one: CaseSummary): CaseLine | undefined {
  const all = within(actor, { caseId: one.id });
  const [lead] = worstFindings(db, all, 1);
  const subjects = one.count <= SUBJECTS_COUNTED_UP_TO ? measureMembers(db, all).subjects : null;
  return lead ? { ...one, lead, subjects } : undefined;
}
