import { z } from 'zod';
import { changesAfter } from '../../cases/history.ts';
import { getCase } from '../../cases/table.ts';
import { defineSlot, field } from '../../db/slot.ts';
import type { AlertContext } from '../context.ts';
import { markBehind } from '../threads/posts.ts';
import { updateIncidents } from './incidents.ts';
import { removeOverdueItems } from './items.ts';
import { isMarkedOverdue, queueOverdue } from './queue.ts';

// Cases know nothing of delivery. They write events, and the outbox reads on from where it left off.

const readSlot = defineSlot('case-events', z.object({ throughEvent: field.amount }));

const EVENTS_PER_TRANSACTION = 2000;

/** Queues an alert for each case that has become overdue. Pagers' incidents and posts in Slack follow their cases. */
export function followCaseEvents(context: AlertContext): void {
  const { db, channels } = context;
  const slot = readSlot(db);
  const unread = (most: number) => changesAfter(db, slot.get().throughEvent, most);
  while (unread(1).length > 0) {
    db.write(() => {
      const events = unread(EVENTS_PER_TRANSACTION).map(({ event }) => event);
      const caseIds = [...new Set(events.map(({ caseId }) => caseId))];
      const overdue = new Set(events.filter(({ type }) => type === 'overdue').map(({ caseId }) => caseId));
      for (const one of caseIds.flatMap((id) => getCase(db, id) ?? [])) {
        if (!isMarkedOverdue(one)) removeOverdueItems(db, one.id);
        else if (overdue.has(one.id)) for (const channel of channels) queueOverdue(context, channel, one);
      }
      updateIncidents(context, caseIds);
      markBehind(db, caseIds);
      slot.set({ throughEvent: events.at(-1)?.seq ?? slot.get().throughEvent });
    });
  }
}
