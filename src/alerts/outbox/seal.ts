import { z } from 'zod';
import { waitLeft } from '../../base/time.ts';
import { withMachine } from '../../cases/machine-details.ts';
import { tagged } from '../../cases/summary.ts';
import { defineSlot, field } from '../../db/slot.ts';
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
import type { AlertContext } from '../context.ts';
import { omittedOf } from '../describe.ts';
import { newMessageId } from '../message-id.ts';
import type { AlertNotice } from '../notices/alert.ts';
import { logSealed } from './alert-log.ts';
import { addForPeople, alertGroup } from './case-messages.ts';
import { page } from './incidents.ts';
import type { Waiting } from './items.ts';
import {
  endHolds,
  firstReadyItem,
  readyBatches,
  readyCases,
  removeCaseItems,
  takeWorstFindings,
  waitingCases,
} from './items.ts';
import { addMessage, countAlerts } from './messages.ts';
import { LONGEST_HOLD, summariesSlot } from './queue.ts';
import { recordTold, toldOfCase } from './told.ts';

/** By channel. */
const lastFoldSlot = defineSlot('last-fold', z.object({ at: field.amount }));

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
  context: AlertContext,
  { name, audience, routing }: Channel,
  flush: boolean,
): Draft | null {
  const { db, clock } = context;
  const now = clock.now();
  // Machines get single findings, and so wait for none. A hold that ends later than any can was set by a wrong clock.
  endHolds(db, name, flush || audience === 'machines' ? now + LONGEST_HOLD : now, now + UPDATE_GAP);
  const worst = firstReadyItem(db, name);
  if (!worst) return null;
  if (audience === 'machines') return { severity: worst.severity, bundle: { is: 'findings' } };
  // A summary would leave cases without a ticket.
  if (!routing.bundle) return { severity: worst.severity, bundle: { is: 'cases', most: 1 } };

  const bundle = nextBundle(audience, worst, {
    messages: countAlerts(db, name, now - FLOOD_WINDOW, now, MESSAGES_PER_WINDOW[audience]),
    msSinceFold: flush
      ? Infinity
      : FLOOD_WINDOW - waitLeft(lastFoldSlot(db, name).get().at, FLOOD_WINDOW, now),
  });
  return bundle && { severity: worst.severity, bundle };
}

/** Turns a draft's items into a message, in one transaction. Call it under the channel's lock. */
export function seal(context: AlertContext, channel: Channel, { bundle }: Draft): void {
  context.db.write(() =>
    bundle.is === 'findings' ? sealFindings(context, channel) : sealAlert(context, channel, bundle),
  );
}

function sealFindings(context: AlertContext, { name }: Channel): void {
  const { db, settings } = context;
  const taken = takeWorstFindings(db, name, FINDINGS_PER_REQUEST);
  // The first finding that a channel gets of a case is not always the case's first.
  const firsts = new Map(taken.toReversed().map((one) => [one.caseId, one]));
  const findings = taken.map((one) => {
    const isFirst = () => firsts.get(one.caseId) === one && !toldOfCase(db, name, one.caseId);
    return tagged(settings, withMachine(context, one, isFirst));
  });
  if (findings.length === 0) return;
  const id = addMessage(context, name, { type: 'findings', findings });
  recordTold(db, name, taken, id);
  logSealed(db, name, taken, id);
}

function sealAlert(context: AlertContext, channel: Channel, bundle: Bundle): void {
  const { db, clock } = context;
  const { name } = channel;
  const now = clock.now();
  const batches =
    bundle.is === 'fold'
      ? readyBatches(db, name).filter((key) => !isRestoreBatch(key))
      : bundle.is === 'batch'
        ? [bundle.key]
        : [];
  const waiting = waitingFor(context, channel, bundle, batches);
  const groups = waiting
    .slice(0, CASES_PER_SUMMARY)
    .flatMap((one) => alertGroup(context, channel, one) ?? []);
  removeCaseItems(
    db,
    name,
    waiting.map(({ caseId }) => caseId),
  );
  const [worst] = groups;
  if (!worst) return;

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
  recordTold(db, name, waiting, id);
  logSealed(db, name, waiting, id);

  if (bundle.is === 'fold') lastFoldSlot(db, name).set({ at: now });
  if (batches.length > 0) noteTold(context, name, batches, worst.severity);
}

/** The cases of a bundle. Of those that were closed while they waited, people get one summary and a pager nothing. */
function waitingFor(
  { db }: AlertContext,
  { name, audience, routing }: Channel,
  bundle: Bundle,
  batches: string[],
): Waiting[] {
  const lone =
    bundle.is === 'batch' ? [] : readyCases(db, name, bundle.is === 'fold' ? Infinity : bundle.most);
  const waiting = waitingCases(db, name, lone, batches);
  const closed = waiting.filter(({ isClosed }) => isClosed);
  if (closed.length === 0) return waiting;
  if (audience === 'pager') {
    removeCaseItems(
      db,
      name,
      closed.map(({ caseId }) => caseId),
    );
    // Under an id that no message has, so that reports count them as never delivered.
    logSealed(db, name, closed, newMessageId());
    return waiting.filter(({ isClosed }) => !isClosed);
  }
  if (bundle.is !== 'cases' || !routing.bundle) return waiting;
  return waitingCases(db, name, readyCases(db, name, Infinity), []).filter(({ isClosed }) => isClosed);
}

function noteTold(context: AlertContext, channel: string, batches: string[], severity: Severity): void {
  const at = context.clock.now();
  summariesSlot(context.db, channel).update((before) => {
    const lately = Object.entries(before).filter(([, told]) => waitLeft(told.at, UPDATE_GAP, at) > 0);
    return Object.fromEntries([
      ...lately,
      ...batches.map((key) => [key, toldAgain(before[key], { at, severity })]),
    ]);
  });
}
