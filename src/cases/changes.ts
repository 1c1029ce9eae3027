import { updateIncidents } from '../alerts/outbox/incidents.ts';
import type { Uses } from '../app/context.ts';
import { isClosed } from '../findings/finding.ts';
import type { Case } from './case.ts';
import { statusByFindings, withStatus, worse } from './case.ts';
import { eventOfStatus, LEAKBELL } from './event.ts';
import type { NewEvent } from './history.ts';

/** Stores a change to a case together with its event. Call it inside `write`, and `updateIncidents` after it. */
export function recordChange({ store }: Uses<'store'>, changed: Case, event: NewEvent): Case {
  const after = { ...changed, version: changed.version + 1 };
  store.cases.save(after);
  store.events.add(after, event);
  if (after.overdueAt === null || after.status !== 'open') store.items.removeOverdue(after.id);
  return after;
}

/** Brings cases in line with what is left of their findings. Those with none go, and it answers how many. Call it inside `write`. */
export function afterRemoval(context: Uses<'store' | 'settings' | 'clock'>, caseIds: number[]): number {
  const { store, settings, clock } = context;
  const ids = [...new Set(caseIds)];
  let removed = 0;
  for (const before of ids.flatMap((id) => store.cases.get(id) ?? [])) {
    const cells = store.caseList.cells(before.id);
    if (cells.length === 0) {
      store.cases.remove(before.id);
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
  updateIncidents(context, ids);
  return removed;
}
