import { afterRemoval } from '../../cases/changes.ts';
import type { Uses } from '../context.ts';

/** Removes findings, and keeps what reports count of them. Answers how many cases went too. Call it inside `write`. */
export function removeFindings(context: Uses<'store' | 'settings' | 'clock'>, seqs: number[]): number {
  const { store, clock } = context;
  store.repeats.keep(seqs);
  store.caseLog.keepReach(seqs);
  const removed = afterRemoval(context, store.retention.removeFindings(seqs));
  store.caseLog.dateRemovals(clock.now());
  return removed;
}
