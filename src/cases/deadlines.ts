import type { Database } from '../db/database.ts';
import { SEVERITIES } from '../findings/finding.ts';
import { EVERYBODY } from '../targets/actor.ts';
import { type Case, type Deadlines, timeAllowed } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { LEAKBELL } from './event.ts';
import { addMilestones } from './history.ts';
import { withoutLeft } from './organisations.ts';
import { getCase, limitDeadlines, newlyOverdue, saveCase } from './table.ts';

const CASES_PER_TRANSACTION = 500;
const PAUSE_MS = 10;

/** Records each open case that has passed its deadline, once. */
export async function markOverdue(context: CaseContext): Promise<void> {
  const { db, settings, clock } = context;
  // No deadline lies further off than the config allows, whatever the clock or the config was when it was set.
  const { usual, own } = settings.deadlines;
  for (const severity of SEVERITIES) {
    const latest = (allowed = Infinity) => clock.now() + allowed;
    const ofEach = new Map([...own].map(([key, times]) => [key, latest(times[severity] ?? usual[severity])]));
    limitDeadlines(db, severity, latest(usual[severity]), ofEach);
  }
  while (dueCases(context, 1).length > 0) {
    const marked = db.write(() => markSomeOverdue(context, CASES_PER_TRANSACTION));
    if (marked === CASES_PER_TRANSACTION) await clock.sleep(PAUSE_MS);
  }
}

/** Answers how many it recorded. Call it inside `write`. */
export function markSomeOverdue(context: CaseContext, most: number): number {
  const at = context.clock.now();
  const cases = dueCases(context, most);
  for (const one of cases)
    recordChange(context, { ...one, overdueAt: at }, { at, actor: LEAKBELL, type: 'overdue' });
  return cases.length;
}

/** The deadlines of an organisation that has left wake nobody. */
function dueCases(context: CaseContext, most: number): Case[] {
  const { db, clock } = context;
  if (newlyOverdue(db, clock.now(), 1, null).length === 0) return [];
  return newlyOverdue(db, clock.now(), most, withoutLeft(context, EVERYBODY).organisations);
}

/** An alert about these cases has arrived. Where it was the first word, the deadline runs from now. Call it inside `write`. */
export function recordAlerted(db: Database, caseIds: number[], deadlines: Deadlines, now: number): void {
  const cases = caseIds.flatMap((id) => getCase(db, id) ?? []).filter(({ alertedAt }) => alertedAt === null);
  for (const one of cases) {
    const allowed = timeAllowed(deadlines, one);
    const isWaiting = one.status === 'open' && one.overdueAt === null;
    const dueAt = allowed === undefined ? null : now + allowed;
    saveCase(db, { ...one, alertedAt: now, dueAt: isWaiting ? dueAt : one.dueAt });
  }
  addMilestones(
    db,
    'alerted',
    cases.map(({ id }) => id),
    now,
  );
}
