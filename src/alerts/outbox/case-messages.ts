import { caseName } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import { eventsOfCase } from '../../cases/history.ts';
import { scopedNote } from '../../cases/scoped-note.ts';
import { severityRank } from '../../findings/finding.ts';
import type { Channel } from '../channels/channel.ts';
import { isForClient } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import type { Group, Update } from '../describe.ts';
import { describeGroup } from '../describe.ts';
import type { AlertNotice } from '../notices/alert.ts';
import type { UpdatesNotice } from '../notices/changes.ts';
import type { Waiting } from './items.ts';
import { addMessage } from './messages.ts';
import { toldOfCase } from './told.ts';

const EARLIER_NOTES_SHOWN = 3;

/** What an alert says of one case: the findings that wait, or all of them if it is overdue. */
export function alertGroup(context: AlertContext, channel: Channel, waiting: Waiting): Group | null {
  const { caseId, mildest, count } = waiting;
  const { name, routing } = channel;
  const group =
    mildest === null
      ? describeGroup(context, routing, { caseId })
      : describeGroup(context, routing, { caseId, waitingFor: name }, count);
  return group && { ...group, update: updateOf(context, channel, waiting) };
}

function updateOf(
  context: AlertContext,
  channel: Channel,
  { caseId, severity, mildest }: Waiting,
): Update | undefined {
  if (mildest === null) return { is: 'overdue' };
  const { db } = context;
  const told = toldOfCase(db, channel.name, caseId);
  const was = told && severityRank(severity) > severityRank(told.severity) ? told.severity : undefined;
  const events = eventsOfCase(db, caseId);
  const isReopened = events.some(
    ({ type, actor, seq }) => type === 'reopened' && actor === LEAKBELL && seq > (told?.event ?? 0),
  );
  if (!isReopened) return told && { is: 'grown', was };
  // A team's notes reach a client only where it was given updates.
  const isPrivate = isForClient(channel) && !channel.routing.updates;
  const notes = isPrivate
    ? []
    : events.filter(({ type, actor, note }) => note && actor !== LEAKBELL && type !== 'updated');
  const shown = notes
    .slice(-EARLIER_NOTES_SHOWN)
    .map((event) => ({ ...event, note: scopedNote(context, channel.routing, event) }));
  return { is: 'reopened', was, notes: shown };
}

/** Answers its id. For a ticket system it goes into the thread of its one case. */
export function addForPeople(
  context: AlertContext,
  { name, routing }: Channel,
  notice: AlertNotice | UpdatesNotice,
  caseId: number,
): string {
  if (routing.bundle) return addMessage(context, name, notice);
  const ticket = { follows: toldOfCase(context.db, name, caseId)?.firstMessage ?? null };
  return addMessage(context, name, { ...notice, ticket }, caseName(caseId));
}
