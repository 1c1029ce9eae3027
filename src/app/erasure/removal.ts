import { updateIncidents } from '../../alerts/outbox/incidents.ts';
import { afterRemoval } from '../../cases/changes.ts';
import { dateRemovals, keepReach } from '../../cases/log.ts';
import { deleteFindings } from '../../findings/retention.ts';
import { keepRepeats } from '../../reports/report/repeats.ts';
import type { Context } from '../context.ts';

/** Removes findings, and keeps what reports count of them. Answers how many cases went too. Call it inside `write`. */
export function removeFindings(context: Context, seqs: number[]): number {
  const { db, clock } = context;
  keepRepeats(db, seqs);
  keepReach(db, seqs);
  const caseIds = deleteFindings(db, seqs);
  const removed = afterRemoval(context, caseIds);
  // A case that is removed leaves no event for the outbox to read.
  updateIncidents(context, caseIds);
  dateRemovals(db, clock.now());
  return removed;
}
