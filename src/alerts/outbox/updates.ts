import { z } from 'zod';
import { happenedWithin } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { Change } from '../../cases/history.ts';
import { changesAfter, lastEventSeq } from '../../cases/history.ts';
import { eventToTell } from '../../cases/scoped-note.ts';
import type { CaseChange } from '../../cases/summary.ts';
import { changeOf, isCaseInScope } from '../../cases/summary.ts';
import { defineSlot, field } from '../../db/slot.ts';
import { type Channel, isApp } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { takesNews, takesOverdue, takesUpdates } from '../routing.ts';
import { getPost } from '../threads/posts.ts';
import { FLOOD_WINDOW, MESSAGES_PER_WINDOW } from './draft.ts';
import { addMessage, countPending, type OutboxMessage, replaceMessages } from './messages.ts';
import { addForPeople } from './seal.ts';
import { toldOfCase } from './told.ts';

/** By channel: the last event read for it, or null while it takes no updates, and when its latest updates were made. */
const updatesSlot = defineSlot(
  'updates',
  z.object({ throughEvent: field.optionalAmount, madeAt: field.listOf(field.amount) }),
);

// A command may change a case without knowing the channels. So each channel that asks for updates has a cursor in
// the events, and the worker turns the events after it into messages.

const CHANGES_PER_MESSAGE = 10;
const EVENTS_PER_TRANSACTION = { single: 200, together: 5000 };

/** Whether a channel reads events. One that takes only alerts does, to hear how containment ended. Pagers follow `updateIncidents`. */
function listens({ audience, routing: { updates, alerts } }: Channel): boolean {
  return audience === 'machines'
    ? updates || alerts.some(({ overdue }) => overdue)
    : audience === 'people' && (updates || alerts.length > 0);
}

/** Starts each new listener's cursor at the last event, so that it is told of no earlier change. Call it inside `write`. */
export function beginUpdates(context: AlertContext): void {
  const { db, channels } = context;
  for (const channel of channels) {
    const slot = updatesSlot(db, channel.name);
    const isListening = slot.get().throughEvent !== null;
    if (isListening !== listens(channel))
      slot.set({ throughEvent: isListening ? null : lastEventSeq(db), madeAt: [] });
  }
}

/**
 * Queues some of the changes that a channel has not been told of. Answers whether there may be more.
 * @param flush the process is about to exit, so a flood is no reason to wait
 */
export function queueUpdates(context: AlertContext, channel: Channel, flush: boolean): boolean {
  const { db, clock } = context;
  const { name, audience, routing } = channel;
  if (!listens(channel)) return false;
  // An alert that waits may give its case a thread, and then that is where the changes go.
  if (isApp(channel) && countPending(db, name, 'alert') > 0) return false;
  const slot = updatesSlot(db, name);
  const isTogether = audience === 'people' && routing.bundle;
  const lately = () => slot.get().madeAt.filter((at) => happenedWithin(at, FLOOD_WINDOW, clock.now()));
  // While an update is undelivered or the channel is flooded, changes gather for the next message.
  if (
    isTogether &&
    (countPending(db, name, 'updates') > 0 || (!flush && lately().length >= MESSAGES_PER_WINDOW.people))
  )
    return false;
  const unread = (most: number) => changesAfter(db, slot.get().throughEvent ?? lastEventSeq(db), most);
  if (unread(1).length === 0) return false;

  db.write(() => {
    const read = unread(EVENTS_PER_TRANSACTION[isTogether ? 'together' : 'single']);
    const taken = read.filter((change) => takes(context, channel, change));
    const shown = isTogether ? taken.slice(0, CHANGES_PER_MESSAGE) : taken;
    const changes = shown.flatMap((change) => {
      const event = eventToTell(context, routing, change.event);
      return changeOf(context, routing, { ...change, event }) ?? [];
    });
    const isMade = isTogether && changes.length > 0;
    if (isMade) addMessage(context, name, { type: 'updates', changes, omitted: taken.length - shown.length });
    if (!isTogether) for (const change of changes) addSingle(context, channel, change);
    const throughEvent = read.at(-1)?.event.seq ?? slot.get().throughEvent;
    slot.set({ throughEvent, madeAt: isMade ? [...lately(), clock.now()] : lately() });
  });
  return true;
}

/** Makes one message of several, which shows the latest changes. Call it inside `write`. */
export function mergeUpdates(context: AlertContext, channel: string, messages: OutboxMessage[]): void {
  const notices = messages.flatMap(({ notice }) => (notice.type === 'updates' ? notice : []));
  if (notices.length < 2) return;
  const all = notices.flatMap(({ changes }) => changes);
  const changes = all.slice(-CHANGES_PER_MESSAGE);
  const omitted = notices.reduce((sum, notice) => sum + notice.omitted, all.length - changes.length);
  replaceMessages(context.db, messages, () =>
    addMessage(context, channel, { type: 'updates', changes, omitted }),
  );
}

function takes(context: AlertContext, channel: Channel, { event, kind, state, news }: Change): boolean {
  const { name, audience, routing } = channel;
  if (isApp(channel) && getPost(context.db, channel, event.caseId)?.ts) return false;
  const rated = { kind, severity: state.severity };
  if (!isCaseInScope(context, routing, event.caseId)) return false;
  if (audience === 'machines')
    return (event.type === 'overdue' ? takesOverdue : takesUpdates)(routing, rated);
  // People get a missed deadline and new findings as alerts.
  if (event.type === 'overdue' || (news && takesNews(routing, { kind, severity: news }))) return false;
  // An account is exposed again. No finding is new, so no alert says it.
  if (event.type === 'reopened' && event.actor === LEAKBELL && !news && takesNews(routing, rated))
    return true;
  const told = toldOfCase(context.db, name, event.caseId);
  // An alert that was made before the outcome could not say it.
  if (event.type === 'contained' && event.actor === LEAKBELL && told && told.event < event.seq) return true;
  // A ticket system would open a ticket for a case that it has not heard of.
  return takesUpdates(routing, rated) && (routing.bundle || told !== undefined);
}

function addSingle(context: AlertContext, channel: Channel, change: CaseChange): void {
  const { id } = change.case;
  if (channel.audience === 'people')
    addForPeople(context, channel, { type: 'updates', changes: [change], omitted: 0 }, id);
  else addMessage(context, channel.name, { type: 'case', ...change }, caseName(id));
}
