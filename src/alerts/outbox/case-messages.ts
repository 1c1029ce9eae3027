import type { Uses } from '../../app/context.ts';
import { caseName } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import { scopedNote } from '../../cases/scoped-note.ts';
import { severityRank } from '../../findings/finding.ts';
import type { Channel } from '../channels/channel.ts';
import { isForClient } from '../channels/channel.ts';
import { describeGroup } from '../describe.ts';
import type { AlertNotice, Group, Update, UpdatesNotice } from '../notice.ts';
import type { Waiting } from './items.ts';

const EARLIER_NOTES_SHOWN = 3;

/** What an alert says of one case: the findings that wait, or all of them if it is overdue. */
export function alertGroup(
  context: Uses<'store' | 'settings'>,
  channel: Channel,
  waiting: Waiting,
): Group | null {
  const { caseId, mildest, count } = waiting;
  const { name, routing } = channel;
  const group =
    mildest === null
      ? describeGroup(context, routing, { caseId })
      : describeGroup(context, routing, { caseId, waitingFor: name }, count);
  return group && { ...group, update: updateOf(context, channel, waiting) };
}

function updateOf(
  context: Uses<'store' | 'settings'>,
  channel: Channel,
  { caseId, severity, mildest }: Waiting,
): Update | undefined {
  if (mildest === null) return { is: 'overdue' };
  const { store } = context;
  const told = store.told.get(channel.name, caseId);
  const was = told && severityRank(severity) > severityRank(told.severity) ? told.severity : undefined;
  const events = store.events.of(caseId);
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
  { store, clock }: Uses<'store' | 'clock'>,
  { name, routing }: Channel,
  notice: AlertNotice | UpdatesNotice,
  caseId: number,
): string {
  if (routing.bundle) return store.messages.add(name, notice, clock.now());
  const ticket = { follows: store.told.get(name, caseId)?.firstMessage ?? null };
  return store.messages.add(name, { ...notice, ticket }, clock.now(), caseName(caseId));
}
