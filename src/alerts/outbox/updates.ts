import type { Uses } from '../../app/context.ts';
import { happenedWithin } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { Change } from '../../cases/history.ts';
import { scopedNote } from '../../cases/scoped-note.ts';
import { changeOf, isCaseInScope } from '../../cases/summary.ts';
import { CHANGES_PER_MESSAGE, FLOOD_WINDOW, MESSAGES_PER_WINDOW } from '../bundling.ts';
import type { Channel } from '../channels/channel.ts';
import type { CaseChange } from '../notice.ts';
import { takesNews, takesOverdue, takesUpdates } from '../routing.ts';
import { addForPeople } from './case-messages.ts';

// A command may change a case without knowing the channels. So each channel that asks for updates has a place in
// the events, and the worker turns what follows that place into messages.

const EVENTS_PER_TRANSACTION = { single: 200, together: 5000 };

/** A pager's incidents follow their cases without this. People who get alerts also hear how containment ended. */
function listens(
  { directories }: Uses<'directories'>,
  { audience, routing: { updates, alerts } }: Channel,
): boolean {
  return audience === 'machines'
    ? updates || alerts.some(({ overdue }) => overdue)
    : audience === 'people' && (updates || (directories.size > 0 && alerts.length > 0));
}

/** A channel hears of what happens from when it asks. Call it inside `write`. */
export function beginUpdates(context: Uses<'store' | 'channels' | 'directories'>): void {
  const { store, channels } = context;
  for (const channel of channels) {
    const slot = store.slot('updates', channel.name);
    const isListening = slot.get().throughEvent !== null;
    if (isListening !== listens(context, channel))
      slot.set({ throughEvent: isListening ? null : store.events.lastSeq(), madeAt: [] });
  }
}

/**
 * Queues some of the changes that a channel has not been told of. Answers whether there may be more.
 * @param flush the process is about to exit, so a flood is no reason to wait
 */
export function queueUpdates(
  context: Uses<'store' | 'settings' | 'directories' | 'clock'>,
  channel: Channel,
  flush: boolean,
): boolean {
  const { store, clock } = context;
  const { name, audience, routing } = channel;
  if (!listens(context, channel)) return false;
  const slot = store.slot('updates', name);
  const isTogether = audience === 'people' && routing.bundle;
  const lately = () => slot.get().madeAt.filter((at) => happenedWithin(at, FLOOD_WINDOW, clock.now()));
  // While they wait, more gather for the same message.
  if (
    isTogether &&
    (store.messages.anyPending(name, 'updates') || (!flush && lately().length >= MESSAGES_PER_WINDOW.people))
  )
    return false;
  const unread = (most: number) =>
    store.events.changesAfter(slot.get().throughEvent ?? store.events.lastSeq(), most);
  if (unread(1).length === 0) return false;

  store.write(() => {
    const read = unread(EVENTS_PER_TRANSACTION[isTogether ? 'together' : 'single']);
    const taken = read.filter((change) => takes(context, channel, change));
    const shown = isTogether ? taken.slice(0, CHANGES_PER_MESSAGE) : taken;
    const changes = shown.flatMap((change) => {
      const event = { ...change.event, note: scopedNote(context, routing, change.event) };
      return changeOf(context, routing, { ...change, event }) ?? [];
    });
    const isMade = isTogether && changes.length > 0;
    if (isMade)
      store.messages.add(
        name,
        { type: 'updates', changes, omitted: taken.length - shown.length },
        clock.now(),
      );
    if (!isTogether) for (const change of changes) addSingle(context, channel, change);
    const throughEvent = read.at(-1)?.event.seq ?? slot.get().throughEvent;
    slot.set({ throughEvent, madeAt: isMade ? [...lately(), clock.now()] : lately() });
  });
  return true;
}

function takes(
  context: Uses<'store'>,
  { name, audience, routing }: Channel,
  { event, kind, state, news }: Change,
): boolean {
  const rated = { kind, severity: state.severity };
  if (!isCaseInScope(context, routing, event.caseId)) return false;
  if (audience === 'machines')
    return (event.type === 'overdue' ? takesOverdue : takesUpdates)(routing, rated);
  // People get these two as alerts.
  if (event.type === 'overdue' || (news && takesNews(routing, { kind, severity: news }))) return false;
  const told = context.store.told.get(name, event.caseId);
  // An alert that was made before the outcome could not say it.
  if (event.type === 'contained' && event.actor === LEAKBELL && told && told.event < event.seq) return true;
  // A ticket system would open a ticket for a case that it has not heard of.
  return takesUpdates(routing, rated) && (routing.bundle || told !== undefined);
}

function addSingle(context: Uses<'store' | 'clock'>, channel: Channel, change: CaseChange): void {
  const { id } = change.case;
  if (channel.audience === 'people')
    addForPeople(context, channel, { type: 'updates', changes: [change], omitted: 0 }, id);
  else
    context.store.messages.add(channel.name, { type: 'case', ...change }, context.clock.now(), caseName(id));
}
