import { updateIncidents } from '../../alerts/outbox/incidents.ts';
import { removeFromCases } from '../../cases/changes.ts';
import { keepRepeats } from '../../reports/report/repeats.ts';
import type { Context } from '../context.ts';

/** Removes findings, and keeps what reports count of them. Answers how many cases went too. Call it inside `write`. */
export function removeFindings(context: Context, seqs: number[]): number {
  keepRepeats(context.db, seqs);
  const { caseIds, removed } = removeFromCases(context, seqs);
  // A case that is removed leaves no event for the outbox to read.
  updateIncidents(context, caseIds);
  return removed;
}
