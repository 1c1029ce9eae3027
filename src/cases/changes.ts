import { isClosed } from '../findings/finding.ts';
import type { Case } from './case.ts';
import { statusByFindings, withStatus, worse } from './case.ts';
import type { CaseContext } from './context.ts';
import { eventOfStatus, LEAKBELL } from './event.ts';
import type { NewEvent } from './history.ts';
import { addEvent } from './history.ts';
import { cellsOf } from './list.ts';
import { getCase, removeCase, saveCase } from './table.ts';

/** Stores a change to a case together with its event. Call it inside `write`. */
export function recordChange({ db }: CaseContext, changed: Case, event: NewEvent): Case {
  const after = { ...changed, version: changed.version + 1 };
  saveCase(db, after);
  addEvent(db, after, event);
  return after;
}

/** Brings cases in line with what is left of their findings. Those with none go, and it answers how many. Call it inside `write`. */
export function afterRemoval(context: CaseContext, caseIds: number[]): number {
  const { db, settings, clock } = context;
  const ids = [...new Set(caseIds)];
  let removed = 0;
  for (const before of ids.flatMap((id) => getCase(db, id) ?? [])) {
    const cells = cellsOf(db, before.id);
    if (cells.length === 0) {
      removeCase(db, before.id);
      removed += 1;
      continue;
    }
    const left = { ...before, severity: cells.map(({ severity }) => severity).reduce(worse) };
    const status = isClosed(before.status)
      ? before.status
      : statusByFindings(
          before.status,
          cells.map((cell) => cell.status),
        );
    const event = {
      at: clock.now(),
      actor: LEAKBELL,
      note: 'Some of its findings were erased, or passed their retention',
    };
    if (status !== before.status)
      recordChange(context, withStatus(left, status, settings.deadlines, event.at), {
        ...event,
        type: eventOfStatus(status),
      });
    else if (left.severity !== before.severity) recordChange(context, left, { ...event, type: 'updated' });
  }
  return removed;
}
