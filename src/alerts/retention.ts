import { DAY } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import type { Owner } from '../findings/eraser.ts';
import type { Erasure, Retention } from '../findings/traces.ts';
import { asTraces, blankDomain, countFrom, mentions, ownedBy, uncounted } from '../findings/traces.ts';
import type { AlertContext } from './context.ts';
import { typeOfNotice } from './notice.ts';
import { moveAlertLog, pruneAlertLog } from './outbox/alert-log.ts';
import { updateIncidents } from './outbox/incidents.ts';
import {
  eachUndelivered,
  newMessageId,
  type OutboxMessage,
  removeDelivered,
  removeMessage,
} from './outbox/messages.ts';
import { markOutdated } from './threads/posts.ts';

const DELIVERED_KEPT = 30 * DAY;

export const alertRetention: Retention<AlertContext> = {
  traces: (context, erasure) => asTraces('messages', messageErasures(context, erasure)),

  references({ db }, owner) {
    const { where, values } = ownedBy(owner);
    const amount = countFrom(db, waitingOf(where), values);
    return [{ kind: 'items', amount, erase: () => removeOwnedItems(db, owner) }];
  },

  lastTraces: ({ db }, { owner, forgets }) => [
    ...('domain' in owner ? [uncounted(() => moveItemsFrom(db, owner.domain))] : []),
    ...(forgets ? [uncounted(() => forgetDomain(db, forgets))] : []),
  ],

  // A removal leaves no event for the outbox to read.
  afterRemoval(context, caseIds) {
    updateIncidents(context, caseIds);
    markOutdated(context.db, caseIds);
  },

  afterMove: ({ db }, from, to) => moveAlertLog(db, from, to),

  prune({ db, clock }, keptSince) {
    removeDelivered(db, clock.now() - DELIVERED_KEPT);
    pruneAlertLog(db, keptSince);
  },
};

/** A write for each undelivered message that names the erased. One that says nothing else goes. */
function messageErasures(context: AlertContext, { eraser, erasedNotes }: Erasure): (() => void)[] {
  const { db, channels, notices } = context;
  const others = (addresses: string[]) => addresses.filter((address) => !mentions(eraser, address));
  const writes: (() => void)[] = [];
  for (const message of eachUndelivered(db)) {
    const routing = channels.find(({ name }) => name === message.channel)?.routing;
    const erasure = { context, eraser, message: { ...message, routing }, erasedNotes };
    const notice = typeOfNotice(notices, message.notice).erase(message.notice, erasure);
    const rest = notice && {
      ...message,
      notice,
      lastError: message.lastError && eraser.redact(message.lastError),
      accepted: others(message.accepted),
      refused: others(message.refused),
    };
    if (JSON.stringify(rest) !== JSON.stringify(message))
      writes.push(() => (rest ? rewriteMessage(context, rest) : removeMessage(db, message.id)));
  }
  return writes;
}

/** It keeps its place in the queue. An id stands for one content, so another notice gets another id. */
function rewriteMessage(
  { db, notices }: AlertContext,
  { id, notice, lastError, accepted, refused }: OutboxMessage,
): void {
  const rewritten = db
    .sql<{ id: string }>(`
      UPDATE messages SET id = iif(notice = :notice, id, :newId), notice = :notice, priority = :priority,
        last_error = :lastError, accepted = :accepted, refused = :refused
      WHERE id = :id RETURNING id
    `)
    .get({
      id,
      newId: newMessageId(),
      notice: JSON.stringify(notice),
      priority: typeOfNotice(notices, notice).priority(notice),
      lastError,
      accepted: JSON.stringify(accepted),
      refused: JSON.stringify(refused),
    });
  for (const table of ['told', 'alert_log'])
    db.sql(`UPDATE ${table} SET message = ? WHERE message = ?`).run(rewritten?.id ?? id, id);
}

/** Whether `value`, a `seq` in an item's list of findings, is that of a finding that meets `where`. */
const isOwned = (where: string) => `EXISTS (SELECT 1 FROM findings WHERE seq = value AND ${where})`;
const waitingOf = (where: string) => `items, json_each(items.findings) WHERE ${isOwned(where)}`;

function removeOwnedItems(db: Database, owner: Owner): void {
  const { where, values } = ownedBy(owner);
  db.sql(`
    UPDATE items
    SET findings = (SELECT json_group_array(value) FROM json_each(items.findings) WHERE NOT ${isOwned(where)})
    WHERE id IN (SELECT items.id FROM ${waitingOf(where)})
  `).run(values);
  db.sql('DELETE FROM items WHERE count = 0 AND NOT overdue').run();
}

/** A case that outlasts a domain's findings has findings at another domain. */
function moveItemsFrom(db: Database, domain: string): void {
  db.sql(
    'UPDATE items SET domain = (SELECT domain FROM case_counts WHERE case_id = items.case_id) WHERE domain = ?',
  ).run(domain);
}

function forgetDomain(db: Database, domain: string): void {
  db.sql(`
    UPDATE incidents SET scope = (SELECT json_group_array(value) FROM json_each(scope) WHERE value <> ?)
    WHERE scope IS NOT NULL
  `).run(domain);
  blankDomain(db, 'alert_log', domain);
}
