import { getCase } from '../../cases/table.ts';
import { severityAt } from '../../findings/row.ts';
import { mayKnow, partOf } from '../../targets/actor.ts';
import { type Channel, takesSummaries } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { isStillInScope } from '../notice.ts';
import { takesNews } from '../routing.ts';
import { markAllBehind } from '../threads/posts.ts';
import { logUnsealed } from './alert-log.ts';
import { nextDraft } from './draft.ts';
import { withdrawIncident } from './incidents.ts';
import { addItem, casesWithItems, noWait, setWait } from './items.ts';
import {
  hasUnsent,
  mayHaveArrived,
  type OutboxMessage,
  removeMessage,
  replaceMessages,
  undeliveredOfType,
} from './messages.ts';
import { isMarkedOverdue, queueOverdue, waitAfterRestore } from './queue.ts';
import { seal } from './seal.ts';
import { type ToldFindings, takeBackTold } from './told.ts';
import { mergeUpdates } from './updates.ts';

// After an outage or a restore, sealed alerts become items again, so the same rules apply to them as to any other.
// Machines and ticket systems keep every message as it was.

/**
 * For a channel that works again, or is to be tried again. Only messages that surely have not arrived are
 * replaced, since any other must keep its id and content. Call it under the channel's lock.
 */
export function regroupUnsent(context: AlertContext, channel: Channel): void {
  const { db } = context;
  const { name, routing } = channel;
  if (!takesSummaries(channel) || !hasUnsent(db, name)) return;
  // One that has left the scope will be refused, and must not take the others with it.
  const unsent = (type: 'alert' | 'updates') =>
    undeliveredOfType(db, name, type).filter(
      (one) =>
        one.state === 'pending' &&
        !mayHaveArrived(one) &&
        isStillInScope(context.notices, one.notice, routing),
    );
  db.write(() => {
    mergeUpdates(context, name, unsent('updates'));
    const alerts = unsent('alert').filter(
      (alert) => !mustStayWhole(alert) && unseal(context, channel, alert),
    );
    if (alerts.length === 0) return;
    replaceMessages(db, alerts, () => {
      for (const { thread } of alerts) if (thread) withdrawIncident(db, { channel: name, key: thread });
      const draft = nextDraft(context, channel, false);
      return draft ? seal(context, channel, draft) : undefined;
    });
  });
}

/** Moves all that waited in a restored backup into one summary. Call it inside `write`. */
export function gatherAfterRestore(context: AlertContext): void {
  const { db, channels } = context;
  markAllBehind(db);
  for (const channel of channels.filter(takesSummaries)) {
    const { name } = channel;
    // Their incidents stay, since a pager may have got them in the time that was lost.
    for (const alert of undeliveredOfType(db, name, 'alert'))
      if (alert.state === 'pending' && unseal(context, channel, alert)) removeMessage(db, alert.id);
    setWait(db, name, casesWithItems(db, name), waitAfterRestore(context, name)('critical'));
  }
}

/** Unsealed, the cases of a summary of old infections or of a restore would be told one by one. */
function mustStayWhole({ notice }: OutboxMessage): boolean {
  return notice.type === 'alert' && (notice.oldDated === true || notice.restored === true);
}

/** Queues again what an alert said, and answers whether it could. The caller removes the message. */
function unseal(context: AlertContext, channel: Channel, { id }: OutboxMessage): boolean {
  const cases = takeBackTold(context.db, id);
  if (cases.length === 0) return false;
  logUnsealed(context.db, id);
  for (const told of cases) queueAgain(context, channel, told);
  return true;
}

function queueAgain(context: AlertContext, channel: Channel, told: ToldFindings): void {
  const { db, clock } = context;
  const { caseId, fromSeq, throughSeq } = told;
  const one = getCase(db, caseId);
  if (!one || !mayKnow(channel.routing, one.organisation)) return;
  if (told.overdue && isMarkedOverdue(one)) queueOverdue(context, channel, one);
  const select = db.sql<{ domain: string; rank: number; seqs: string }>(`
    SELECT domain, severity AS rank, json_group_array(seq ORDER BY seq) AS seqs FROM findings INDEXED BY findings_by_case
    WHERE case_id = ? AND seq BETWEEN ? AND ? AND NOT ignored AND NOT baseline GROUP BY 1, 2
  `);
  const domains = partOf(channel.routing, one.organisation);
  for (const { domain, rank, seqs } of select.all(caseId, fromSeq, throughSeq)) {
    const severity = severityAt(rank);
    if (domains?.includes(domain) === false || !takesNews(channel.routing, { kind: one.kind, severity }))
      continue;
    const item = { channel: channel.name, caseId, domain, severity, findings: JSON.parse(seqs) };
    addItem(db, { ...item, ...noWait(clock.now()) });
  }
}
