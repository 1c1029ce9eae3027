import { countMembers } from '../../cases/members.ts';
import { getCase } from '../../cases/table.ts';
import { isClosed, severityRank } from '../../findings/finding.ts';
import { within } from '../../targets/actor.ts';
import { CASES_PER_SUMMARY, CHANGES_PER_MESSAGE, MESSAGES_PER_WINDOW } from '../bundling.ts';
import type { Channel } from '../channels/channel.ts';
import { isForClient } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { describeGroup, omittedOf } from '../describe.ts';
import { newMessageId } from '../message-id.ts';
import type { Notice } from '../notice.ts';
import { isStillInScope, typeOfNotice } from '../notice.ts';
import type { AlertNotice } from '../notices/alert.ts';
import { isIncidentOpen, merge, restsOn } from './incident-table.ts';
import { pagedDomains } from './incidents.ts';

import type { OutboxMessage } from './messages.ts';
import { addMessage, casesIn, replaceMessages, unsentMessages } from './messages.ts';

// What an outage leaves in the outbox. Only messages that surely have not arrived are folded, since any other
// must keep its id and content. Machines and ticket systems get every message.

type Folding = AlertContext;
type Unsent<Type extends Notice['type']> = OutboxMessage & { notice: Extract<Notice, { type: Type }> };

/** Whether it would wake somebody for a case that is closed, or for anything else that is over. */
export function isOutdatedPage(
  { db, notices }: AlertContext,
  { name: channel, audience }: Channel,
  { notice, createdAt }: OutboxMessage,
): boolean {
  if (audience !== 'pager') return false;
  if (notice.type === 'alert')
    return notice.incident !== undefined && !isIncidentOpen(db, { channel, key: notice.incident });
  return typeOfNotice(notices, notice).isOutdatedPage?.(notice, db, { channel, createdAt }) ?? false;
}

/** Answers whether it changed anything. Call it under the channel's lock. */
export function foldBacklog(context: Folding, channel: Channel): boolean {
  if (channel.audience === 'machines' || !channel.routing.bundle) return false;
  return context.db.write(() =>
    channel.audience === 'pager'
      ? dropRepeatedPages(context, channel) || foldPages(context, channel)
      : foldAlerts(context, channel) || foldUpdates(context, channel),
  );
}

/** Oldest first. One that has left the scope will be refused, and must not take the others with it. */
function unsent<Type extends Notice['type']>(
  { db, notices }: Folding,
  channel: Channel,
  type: Type,
): Unsent<Type>[] {
  return unsentMessages(db, channel.name, type)
    .filter((message): message is Unsent<Type> => message.state === 'pending')
    .filter(({ notice }) => isStillInScope(notices, notice, channel.routing));
}

/** What is left once the worst have had all the room that a flood allows. */
function pastLimit<One extends OutboxMessage>(alerts: One[], limit: number): One[] {
  return alerts.toSorted((a, b) => b.priority - a.priority).slice(limit);
}

function foldAlerts(context: Folding, channel: Channel): boolean {
  const { db } = context;
  const alerts = unsent(context, channel, 'alert');
  if (alerts.length < 2) return false;
  const open = alerts.filter((alert) => casesOf(context, [alert]).some(({ status }) => !isClosed(status)));
  const late = [
    ...alerts.filter((alert) => !open.includes(alert)),
    ...pastLimit(open, MESSAGES_PER_WINDOW.people),
  ];
  const summary = late.length > 1 && summarise(context, channel, late);
  if (!summary) return false;
  const id = addMessage(context, channel.name, { ...summary, forClient: isForClient(channel) });
  replaceMessages(db, late, id);
  return true;
}

function foldUpdates(context: Folding, channel: Channel): boolean {
  const { db } = context;
  const updates = unsent(context, channel, 'updates');
  if (updates.length < 2) return false;
  const all = updates.flatMap(({ notice }) => notice.changes);
  const changes = all.slice(-CHANGES_PER_MESSAGE);
  const omitted = updates.reduce((sum, { notice }) => sum + notice.omitted, all.length - changes.length);
  const id = addMessage(context, channel.name, { type: 'updates', changes, omitted });
  replaceMessages(db, updates, id);
  return true;
}

/** A case that became worse or overdue while its first page waited wakes somebody once. */
function dropRepeatedPages(context: Folding, channel: Channel): boolean {
  const pages = unsent(context, channel, 'alert');
  const last = pages.findLast(
    (page) => page.notice.pagesAgain && pages.find(({ thread }) => thread === page.thread) !== page,
  );
  if (!last) return false;
  const earlier = pages.slice(0, pages.indexOf(last)).filter(({ thread }) => thread === last.thread);
  replaceMessages(context.db, earlier, last.id);
  return true;
}

function foldPages(context: Folding, channel: Channel): boolean {
  const { db } = context;
  const { name, routing } = channel;
  const pages = unsent(context, channel, 'alert').filter((page) =>
    restsOn(db, { channel: name, key: page.thread ?? '' }, page.id),
  );
  const late = pastLimit(pages, MESSAGES_PER_WINDOW.pager);
  const summary = late.length > 1 && summarise(context, channel, late);
  if (!summary) return false;
  const key = `fold-${newMessageId()}`;
  merge(
    db,
    { channel: name, key },
    pagedDomains(routing),
    late.flatMap(({ thread }) => thread ?? []),
  );
  replaceMessages(db, late, addMessage(context, name, { ...summary, incident: key }, key));
  return true;
}

/** Those that the alerts show, and those that they only count. */
function casesOf({ db }: Folding, alerts: Unsent<'alert'>[]) {
  const ids = alerts.flatMap(({ id, notice }) => [
    ...notice.groups.map((group) => group.case.id),
    ...casesIn(db, id),
  ]);
  return [...new Set(ids)].flatMap((id) => getCase(db, id) ?? []);
}

/** The alerts' cases as they are now, those that need work first. Null if none of them is left. */
function summarise(context: Folding, { routing }: Channel, alerts: Unsent<'alert'>[]): AlertNotice | null {
  const cases = casesOf(context, alerts)
    .map(({ id: caseId, status, severity }) => ({
      caseId,
      isClosed: isClosed(status),
      rank: severityRank(severity),
      count: countMembers(context.db, within(routing, { caseId })),
    }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => Number(a.isClosed) - Number(b.isClosed) || b.rank - a.rank);
  const groups = cases
    .slice(0, CASES_PER_SUMMARY)
    .flatMap(({ caseId, count }) => describeGroup(context, routing, { caseId }, count) ?? []);
  if (groups.length === 0) return null;
  const omitted = omittedOf(cases.slice(CASES_PER_SUMMARY));
  return {
    type: 'alert',
    groups,
    omitted,
    folded: true,
    late: { closed: cases.filter((one) => one.isClosed).length },
  };
}
