import { getCase } from '../../cases/table.ts';
import { SEVERITIES, severityRank } from '../../findings/finding.ts';
import { KINDS } from '../../findings/kinds/kinds.ts';
import type { Reader } from '../../targets/actor.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { newMessageId } from '../message-id.ts';
import type { AlertNotice } from '../notices/alert.ts';
import { takesNews } from '../routing.ts';
import {
  fillInIncidents,
  isIncidentOpen,
  markPagedAgain,
  openIncident,
  takeAcknowledgedIncidents,
  takeFinishedIncidents,
} from './incident-table.ts';
import type { Waiting } from './items.ts';
import { addMessage } from './messages.ts';

/**
 * Queues an alert for a pager, as one incident that lasts while any of its cases needs work, and answers the
 * message's id. Call it inside `write`.
 * @param cases all that the alert stands for, shown or not, the worst first
 */
export function page(
  context: AlertContext,
  { name: channel, routing }: Channel,
  alert: AlertNotice,
  cases: Waiting[],
  batch: string | null,
): string {
  const { db } = context;
  const incident = { channel, key: incidentKey(context, channel, cases, batch) };
  const update = cases.length === 1 && !batch ? alert.groups[0]?.update : undefined;
  const isWorse = update !== undefined && (update.is !== 'grown' || update.was !== undefined);
  const pagesAgain = isWorse && isIncidentOpen(db, incident);
  const notice = { ...alert, incident: incident.key, ...(pagesAgain && { pagesAgain }) };
  const id = addMessage(context, channel, notice, incident.key);
  openIncident(db, incident, pagedDomains(routing), cases);
  if (pagesAgain) markPagedAgain(db, incident);
  // Its cases may have been dealt with while the alert was waiting. Any one of them leads to the incident.
  updateIncidents(
    context,
    cases.slice(0, 1).map(({ caseId }) => caseId),
  );
  return id;
}

function incidentKey(
  { db }: AlertContext,
  channel: string,
  [worst, other]: Waiting[],
  batch: string | null,
): string {
  if (batch && worst) {
    // An update joins the batch's open incident, which pages nobody again, unless it is worse than that.
    const keys = SEVERITIES.slice(severityRank(worst.severity)).map((severity) => `${batch}-${severity}`);
    return keys.findLast((key) => isIncidentOpen(db, { channel, key })) ?? `${batch}-${worst.severity}`;
  }
  return (worst && !other && getCase(db, worst.caseId)?.incidentKey) || `fold-${newMessageId()}`;
}

/** Tells pagers of the incidents that are now acknowledged or finished: all, or those of some cases. Call it inside `write`. */
export function updateIncidents(context: AlertContext, caseIds?: number[]): void {
  const { db } = context;
  for (const { channel, key } of takeFinishedIncidents(db, caseIds))
    addMessage(context, channel, { type: 'resolved', groupKey: key }, key);
  for (const { channel, key } of takeAcknowledgedIncidents(db, caseIds))
    addMessage(context, channel, { type: 'acknowledged', groupKey: key }, key);
}

/** For incidents that the first release opened. Call it inside `write`. */
export function adoptIncidents(context: AlertContext): void {
  for (const { name, routing } of context.channels.filter(({ audience }) => audience === 'pager')) {
    for (const kind of KINDS) {
      const mildest = SEVERITIES.find((severity) => takesNews(routing, { kind, severity }));
      if (mildest) fillInIncidents(context.db, name, kind, mildest);
    }
  }
  updateIncidents(context);
}

/** Null for a pager that takes whole organisations: it is told of all their findings, at whichever domain. */
export function pagedDomains({ scope, parts }: Reader): string[] | null {
  return parts ? scope : null;
}
