import type { Uses } from '../../app/context.ts';
import { SEVERITIES, severityRank } from '../../findings/finding.ts';
import { KINDS } from '../../findings/kinds/kinds.ts';
import type { Reader } from '../../targets/actor.ts';
import type { Channel } from '../channels/channel.ts';
import { newMessageId } from '../message-id.ts';
import type { AlertNotice } from '../notice.ts';
import { takesNews } from '../routing.ts';
import type { Waiting } from './items.ts';

/**
 * Queues an alert for a pager, as one incident that lasts while any of its cases needs work, and answers the
 * message's id. Call it inside `write`.
 * @param cases all that the alert stands for, shown or not, the worst first
 */
export function page(
  context: Uses<'store' | 'clock'>,
  { name: channel, routing }: Channel,
  alert: AlertNotice,
  cases: Waiting[],
  batch: string | null,
): string {
  const { store, clock } = context;
  const incident = { channel, key: incidentKey(context, channel, cases, batch) };
  const update = cases.length === 1 && !batch ? alert.groups[0]?.update : undefined;
  const isWorse = update !== undefined && (update.is === 'overdue' || update.was !== undefined);
  const pagesAgain = isWorse && store.incidents.isOpen(incident);
  const notice = { ...alert, incident: incident.key, ...(pagesAgain && { pagesAgain }) };
  const id = store.messages.add(channel, notice, clock.now(), incident.key);
  store.incidents.open(incident, pagedDomains(routing), cases);
  if (pagesAgain) store.incidents.markPagedAgain(incident);
  // Its cases may have been dealt with while the alert was waiting. Any one of them leads to the incident.
  updateIncidents(
    context,
    cases.slice(0, 1).map(({ caseId }) => caseId),
  );
  return id;
}

function incidentKey(
  { store }: Uses<'store'>,
  channel: string,
  [worst, other]: Waiting[],
  batch: string | null,
): string {
  if (batch && worst) {
    // An update joins the batch's open incident, which pages nobody again, unless it is worse than that.
    const keys = SEVERITIES.slice(severityRank(worst.severity)).map((severity) => `${batch}-${severity}`);
    return keys.findLast((key) => store.incidents.isOpen({ channel, key })) ?? `${batch}-${worst.severity}`;
  }
  return (worst && !other && store.cases.get(worst.caseId)?.incidentKey) || `fold-${newMessageId()}`;
}

/** Tells pagers of the incidents that are now acknowledged or finished: all, or those of some cases. Call it inside `write`. */
export function updateIncidents({ store, clock }: Uses<'store' | 'clock'>, caseIds?: number[]): void {
  for (const { channel, key } of store.incidents.takeFinished(caseIds))
    store.messages.add(channel, { type: 'resolved', groupKey: key }, clock.now(), key);
  for (const { channel, key } of store.incidents.takeAcknowledged(caseIds))
    store.messages.add(channel, { type: 'acknowledged', groupKey: key }, clock.now(), key);
}

/** For incidents that the first release opened. Call it inside `write`. */
export function adoptIncidents(context: Uses<'store' | 'channels' | 'clock'>): void {
  for (const { name, routing } of context.channels.filter(({ audience }) => audience === 'pager')) {
    for (const kind of KINDS) {
      const mildest = SEVERITIES.find((severity) => takesNews(routing, { kind, severity }));
      if (mildest) context.store.incidents.fillIn(name, kind, mildest);
    }
  }
  updateIncidents(context);
}

/** Null for a pager that takes whole organisations: it is told of all their findings, at whichever domain. */
export function pagedDomains({ scope, parts }: Reader): string[] | null {
  return parts ? scope : null;
}
