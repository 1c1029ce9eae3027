import { z } from 'zod';
import type { Case } from '../../cases/case.ts';
import { changesAfter, lastEventSeq } from '../../cases/history.ts';
import { cellsOf } from '../../cases/list.ts';
import { getCase } from '../../cases/table.ts';
import { defineSlot, field } from '../../db/slot.ts';
import { mayKnow } from '../../targets/actor.ts';
import type { AlertContext } from '../context.ts';
import { takesOverdue } from '../routing.ts';
import { updateIncidents } from './incidents.ts';
import { addItem, removeOverdueItems } from './items.ts';

// Cases know nothing of delivery. They write events, and the outbox reads on from where it left off.

const readSlot = defineSlot('case-events', z.object({ throughEvent: field.optionalAmount }));

const EVENTS_PER_TRANSACTION = 2000;

/** Queues an alert for each case that has become overdue, and tells pagers of those that were taken up or closed. */
export function followCaseEvents(context: AlertContext): void {
  const { db } = context;
  const slot = readSlot(db);
  if (slot.get().throughEvent === null) slot.set({ throughEvent: lastEventSeq(db) });
  const unread = (most: number) => changesAfter(db, slot.get().throughEvent ?? 0, most);
  while (unread(1).length > 0) {
    db.write(() => {
      const events = unread(EVENTS_PER_TRANSACTION).map(({ event }) => event);
      const caseIds = [...new Set(events.map(({ caseId }) => caseId))];
      const overdue = new Set(events.filter(({ type }) => type === 'overdue').map(({ caseId }) => caseId));
      for (const one of caseIds.flatMap((id) => getCase(db, id) ?? [])) {
        if (one.overdueAt === null || one.status !== 'open') removeOverdueItems(db, one.id);
        else if (overdue.has(one.id)) queueOverdue(context, one);
      }
      updateIncidents(context, caseIds);
      slot.set({ throughEvent: events.at(-1)?.seq ?? slot.get().throughEvent });
    });
  }
}

/** Tells the channels that ask for it that a case is past its deadline. Webhooks get the event instead. */
function queueOverdue({ db, channels, clock }: AlertContext, one: Case): void {
  const { id: caseId, severity } = one;
  for (const { name, routing, audience } of channels) {
    if (audience === 'machines' || !takesOverdue(routing, one) || !mayKnow(routing, one.organisation))
      continue;
    const domain = cellsOf(db, caseId, routing.parts)[0]?.domain;
    const wait = { queuedAt: clock.now(), hold: null, batch: null };
    if (domain)
      addItem(db, { channel: name, caseId, domain, severity, findings: [], overdue: true, ...wait });
  }
}
