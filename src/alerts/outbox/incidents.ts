import { getCase } from '../../cases/table.ts';
import type { Channel } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { newMessageId } from '../message-id.ts';
import type { AlertNotice } from '../notices/alert.ts';
import {
  isIncidentOpen,
  markPagedAgain,
  openIncident,
  takeAcknowledgedIncidents,
  takeFinishedIncidents,
} from './incident-table.ts';
import type { WaitingCase } from './items.ts';
import { addMessage } from './messages.ts';
import { isUpdate, type Summary } from './summaries.ts';

/**
 * Queues an alert for a pager, as one incident that lasts while any of its cases needs work. Call it inside `write`.
 * @param cases all that the alert stands for, shown or not, the worst first
 */
export function page(
  context: AlertContext,
  { name: channel, routing }: Channel,
  alert: AlertNotice,
  cases: WaitingCase[],
  summary: Summary | undefined,
): { id: string; incident: string } {
  const { db } = context;
  const key = incidentKey(context, channel, cases, summary);
  const incident = { channel, key };
  const update = cases.length === 1 && !summary ? alert.groups[0]?.update : undefined;
  const isWorse = update !== undefined && (update.is !== 'grown' || update.was !== undefined);
  const pagesAgain = isWorse && isIncidentOpen(db, incident);
  const notice = { ...alert, incident: key, ...(pagesAgain && { pagesAgain }) };
  const id = addMessage(context, channel, notice, key);
  // A pager that takes whole organisations is told of all their findings, at whichever domain.
  openIncident(db, incident, routing.parts ? routing.scope : null, cases);
  if (pagesAgain) markPagedAgain(db, incident);
  // Its cases may have been dealt with while the alert was waiting. Any one of them leads to the incident.
  updateIncidents(
    context,
    cases.slice(0, 1).map(({ caseId }) => caseId),
  );
  return { id, incident: key };
}

function incidentKey(
  { db }: AlertContext,
  channel: string,
  [worst, other]: WaitingCase[],
  summary: Summary | undefined,
): string {
  const fresh = `summary-${newMessageId()}`;
  if (!worst) return fresh;
  if (!summary) return (!other && getCase(db, worst.caseId)?.incidentKey) || fresh;
  // An update joins the summary's incident while that is open, and so pages nobody again.
  const key = isUpdate(summary, worst.severity) && summary.told?.incident;
  return key && isIncidentOpen(db, { channel, key }) ? key : fresh;
}

/** Tells pagers which of some cases' incidents are now acknowledged or finished. Call it inside `write`. */
export function updateIncidents(context: AlertContext, caseIds: number[]): void {
  const { db } = context;
  for (const { channel, key } of takeFinishedIncidents(db, caseIds))
    addMessage(context, channel, { type: 'resolved', groupKey: key }, key);
  for (const { channel, key } of takeAcknowledgedIncidents(db, caseIds))
    addMessage(context, channel, { type: 'acknowledged', groupKey: key }, key);
}
