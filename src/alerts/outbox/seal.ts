import type { Uses } from '../../app/context.ts';
import { waitLeft } from '../../base/retry.ts';
import { withMachine } from '../../cases/machine-details.ts';
import { tagged } from '../../cases/summary.ts';
import type { Severity } from '../../findings/finding.ts';
import { isOldBatch, isRestoreBatch, toldAgain, UPDATE_GAP } from '../batches.ts';
import {
  type Bundle,
  CASES_PER_SUMMARY,
  FLOOD_WINDOW,
  MESSAGES_PER_WINDOW,
  nextBundle,
} from '../bundling.ts';
import type { Channel } from '../channels/channel.ts';
import { isForClient } from '../channels/channel.ts';
import { omittedOf } from '../describe.ts';
import { newMessageId } from '../message-id.ts';
import type { AlertNotice } from '../notice.ts';
import { addForPeople, alertGroup } from './case-messages.ts';
import { page } from './incidents.ts';
import type { Waiting } from './items.ts';
import { LONGEST_HOLD } from './queue.ts';

// One message is sealed at a time, just before it is sent. Until then items can be overtaken or folded.

const FINDINGS_PER_REQUEST = 100;

/** The message that a channel's items would make next. */
export interface Draft {
  severity: Severity;
  bundle: Bundle | { is: 'findings' };
}

/**
 * Ends the holds that are over, and looks at the first item in line. It costs the same however many wait.
 * @param flush the process is about to exit, so only the update of a summary is left waiting
 */
export function nextDraft(
  context: Uses<'store' | 'clock'>,
  { name, audience, routing }: Channel,
  flush: boolean,
): Draft | null {
  const { store, clock } = context;
  const now = clock.now();
  // Machines get single findings, and so wait for none. A hold that ends later than any can was set by a wrong clock.
  store.items.endHolds(name, flush || audience === 'machines' ? now + LONGEST_HOLD : now, now + UPDATE_GAP);
  const worst = store.items.firstReady(name);
  if (!worst) return null;
  if (audience === 'machines') return { severity: worst.severity, bundle: { is: 'findings' } };
  // A summary would leave cases without a ticket.
  if (!routing.bundle) return { severity: worst.severity, bundle: { is: 'cases', most: 1 } };

  const bundle = nextBundle(audience, worst, {
    messages: store.messages.countAlerts(name, now - FLOOD_WINDOW, now, MESSAGES_PER_WINDOW[audience]),
    msSinceFold: flush
      ? Infinity
      : FLOOD_WINDOW - waitLeft(store.slot('lastFold', name).get().at, FLOOD_WINDOW, now),
  });
  return bundle && { severity: worst.severity, bundle };
}

/** Turns a draft's items into a message, in one transaction. Call it under the channel's lock. */
export function seal(
  context: Uses<'store' | 'settings' | 'clock'>,
  channel: Channel,
  { bundle }: Draft,
): void {
  context.store.write(() =>
    bundle.is === 'findings' ? sealFindings(context, channel) : sealAlert(context, channel, bundle),
  );
}

function sealFindings(
  { store, settings, clock }: Uses<'store' | 'settings' | 'clock'>,
  { name }: Channel,
): void {
  const taken = store.items.takeWorst(name, FINDINGS_PER_REQUEST);
  // The first finding that a channel gets of a case is not always the case's first.
  const firsts = new Map(taken.toReversed().map((one) => [one.caseId, one]));
  const findings = taken.map((one) => {
    const isFirst = () => firsts.get(one.caseId) === one && !store.told.get(name, one.caseId);
    return tagged(settings, withMachine({ store }, one, isFirst));
  });
  if (findings.length === 0) return;
  const id = store.messages.add(name, { type: 'findings', findings }, clock.now());
  store.told.record(name, taken, id);
  store.alertLog.markSealed(name, taken, id);
}

function sealAlert(context: Uses<'store' | 'settings' | 'clock'>, channel: Channel, bundle: Bundle): void {
  const { store, clock } = context;
  const { name } = channel;
  const now = clock.now();
  const batches =
    bundle.is === 'fold'
      ? store.items.readyBatches(name).filter((key) => !isRestoreBatch(key))
      : bundle.is === 'batch'
        ? [bundle.key]
        : [];
  const waiting = waitingFor(context, channel, bundle, batches);
  const groups = waiting
    .slice(0, CASES_PER_SUMMARY)
    .flatMap((one) => alertGroup(context, channel, one) ?? []);
  store.items.removeCases(
    name,
    waiting.map(({ caseId }) => caseId),
  );
  const [worst] = groups;
  if (!worst?.case) return;

  const oldDated = bundle.is === 'batch' && isOldBatch(bundle.key);
  const late = waiting.length > 1 && waiting.every(({ isClosed }) => isClosed) && { closed: waiting.length };
  const folded = late !== false || (bundle.is !== 'cases' && !oldDated && waiting.length > 1);
  const omitted = omittedOf(waiting.slice(CASES_PER_SUMMARY));
  const alert: AlertNotice = {
    type: 'alert',
    groups,
    omitted,
    folded,
    ...(oldDated && { oldDated }),
    ...(batches.some(isRestoreBatch) && { restored: true }),
    ...(late && { late }),
  };
  const caseId = worst.case.id;
  const id =
    channel.audience === 'pager'
      ? page(context, channel, alert, waiting, bundle.is === 'batch' ? bundle.key : null)
      : addForPeople(context, channel, { ...alert, forClient: isForClient(channel) }, caseId);
  store.told.record(name, waiting, id);
  store.alertLog.markSealed(name, waiting, id);

  if (bundle.is === 'fold') store.slot('lastFold', name).set({ at: now });
  if (batches.length > 0) noteTold(context, name, batches, worst.severity);
}

/** The cases of a bundle. Of those that were closed while they waited, people get one summary and a pager nothing. */
function waitingFor(
  { store }: Uses<'store'>,
  { name, audience, routing }: Channel,
  bundle: Bundle,
  batches: string[],
): Waiting[] {
  const lone =
    bundle.is === 'batch' ? [] : store.items.readyCases(name, bundle.is === 'fold' ? Infinity : bundle.most);
  const waiting = store.items.waiting(name, lone, batches);
  const closed = waiting.filter(({ isClosed }) => isClosed);
  if (closed.length === 0) return waiting;
  if (audience === 'pager') {
    store.items.removeCases(
      name,
      closed.map(({ caseId }) => caseId),
    );
    // Under an id that no message has, so that reports count them as never delivered.
    store.alertLog.markSealed(name, closed, newMessageId());
    return waiting.filter(({ isClosed }) => !isClosed);
  }
  if (bundle.is !== 'cases' || !routing.bundle) return waiting;
  return store.items
    .waiting(name, store.items.readyCases(name, Infinity), [])
    .filter(({ isClosed }) => isClosed);
}

function noteTold(
  context: Uses<'store' | 'clock'>,
  channel: string,
  batches: string[],
  severity: Severity,
): void {
  const at = context.clock.now();
  context.store.slot('summaries', channel).update((before) => {
    const lately = Object.entries(before).filter(([, told]) => waitLeft(told.at, UPDATE_GAP, at) > 0);
    return Object.fromEntries([
      ...lately,
      ...batches.map((key) => [key, toldAgain(before[key], { at, severity })]),
    ]);
  });
}
