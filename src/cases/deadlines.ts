import { SEVERITIES } from '../findings/finding.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { LEAKBELL } from './event.ts';
import { limitDeadlines, newlyOverdue } from './table.ts';

const CASES_PER_TRANSACTION = 500;
const PAUSE_MS = 10;

/** Records each open case that has passed its deadline, once. */
export async function markOverdue(context: CaseContext): Promise<void> {
  const { db, settings, clock } = context;
  // A deadline further off than any can be was set by a clock that ran ahead.
  for (const severity of SEVERITIES) {
    const allowed = settings.deadlines[severity];
    if (allowed !== undefined) limitDeadlines(db, severity, clock.now() + allowed);
  }
  while (newlyOverdue(db, clock.now(), 1).length > 0) {
    const marked = db.write(() => markSomeOverdue(context, CASES_PER_TRANSACTION));
    if (marked === CASES_PER_TRANSACTION) await clock.sleep(PAUSE_MS);
  }
}

/** Answers how many it recorded. Call it inside `write`. */
export function markSomeOverdue(context: CaseContext, most: number): number {
  const at = context.clock.now();
  const cases = newlyOverdue(context.db, at, most);
  for (const one of cases)
    recordChange(context, { ...one, overdueAt: at }, { at, actor: LEAKBELL, type: 'overdue' });
  return cases.length;
}
