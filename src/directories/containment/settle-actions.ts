import { channelBackoff } from '../../base/retry.ts';
import { HOUR, happenedWithin, isNear, MINUTE, waitLeft } from '../../base/time.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { DirectoryContext } from '../context.ts';
import { DirectoryError } from '../directory.ts';
import { matchAccount } from '../match.ts';
import { directorySlot, withRetries } from '../status.ts';
import type { Action } from './action.ts';
import {
  actionsOf,
  infectionDate,
  saveAction,
  unsettledActions,
  wasEndedBeforeErasure,
} from './action-table.ts';
import { carryOut, giveUp, RESEND_GAPS } from './carry-out.ts';
import { daysOld, directoryOfAction, judge } from './judge.ts';
import { doubtsHolder, objectionTo } from './rules.ts';

const ACTIONS_PER_TRANSACTION = 200;
const PAUSE_MS = 10;
/** An action that still fails after this long is given up. */
const LONGEST_TRYING = HOUR;
const LONGEST_WAIT_FOR_NEWER = 2 * MINUTE;

/**
 * Settles an organisation's actions, the newest infection's first, until its directory fails. They are the automatic
 * ones, and any that a command left unsettled when it died. Call it under `lockOf`.
 * @param isFlush the process is about to exit, so nothing is a reason to wait
 */
export async function settleActions(
  context: DirectoryContext,
  organisation: string,
  isFlush: boolean,
): Promise<void> {
  const { db, clock, signal } = context;
  const tried = new Set<number>();
  const isDue = (action: Action) =>
    (action.sentAt === null || !tried.has(action.id)) && (isFlush || !isWaiting(context, action));
  while (!signal.aborted) {
    const actions = unsettledActions(db, organisation, ACTIONS_PER_TRANSACTION);
    if (refuseBarred(context, actions) > 0) {
      if (actions.length === ACTIONS_PER_TRANSACTION) await clock.sleep(PAUSE_MS);
      continue;
    }
    const next = actions.find(isDue);
    if (!next || (!isFlush && isBackingOff(context, organisation))) return;
    const { id, sends } = next;
    tried.add(id);
    const failure = await withRetries(
      context,
      organisation,
      () => advance(context, next),
      sends > 0 ? 1 : undefined,
    );
    if (!(failure instanceof DirectoryError)) continue;

    const isLate = ({ queuedAt }: Action) => !isNear(queuedAt, LONGEST_TRYING, clock.now());
    const abandoned = failure.kind === 'refused' ? [next] : actions.filter(isLate);
    // A call that was lost may be one account's trouble, and must not hold up the others.
    if (abandoned.length === 0 && next.sends === sends) return;
    db.write(() => {
      for (const action of abandoned) giveUp(context, action, failure.message);
    });
  }
}

export function hasDueAction(context: DirectoryContext, organisation: string): boolean {
  if (isBackingOff(context, organisation)) return false;
  const actions = unsettledActions(context.db, organisation, ACTIONS_PER_TRANSACTION);
  return actions.some((action) => !isWaiting(context, action));
}

function isWaiting(context: DirectoryContext, action: Action): boolean {
  const { sends, sentAt } = action;
  if (sentAt === null) return waitsForNewer(context, action);
  return waitLeft(sentAt, RESEND_GAPS[sends - 1] ?? 0, context.clock.now()) > 0;
}

/**
 * The next page, or the organisation's next list, may hold a newer infection, which should get the hourly limit first.
 * An infection of today or yesterday does not wait for that.
 */
function waitsForNewer(
  { db, clock, isReadingInfections }: DirectoryContext,
  { actor, caseId, organisation, queuedAt }: Action,
): boolean {
  const now = clock.now();
  if (actor !== LEAKBELL || !happenedWithin(queuedAt, LONGEST_WAIT_FOR_NEWER, now)) return false;
  if (daysOld(infectionDate(db, caseId) ?? now, now) <= 1) return false;
  return isReadingInfections(organisation);
}

/** Settles the actions that a rule forbids, and counts them. That takes no call, so it works while the directory is down. */
function refuseBarred(context: DirectoryContext, actions: Action[]): number {
  const barred = actions
    // One that was sent is first checked against its directory.
    .filter((action) => action.state === 'waiting' || !directoryOfAction(context, action))
    .flatMap((action) => {
      const objection = objectionToSending(context, action);
      return objection === null ? [] : { action, objection };
    });
  if (barred.length > 0)
    context.db.write(() => {
      for (const { action, objection } of barred) giveUp(context, action, objection);
    });
  return barred.length;
}

function objectionToSending(context: DirectoryContext, action: Action): string | null {
  const verdict = judge(context, action);
  return typeof verdict === 'string' ? verdict : null;
}

function isBackingOff({ db, clock }: DirectoryContext, organisation: string): boolean {
  const { failure, triedAt } = directorySlot(db, organisation).get();
  return failure?.isFinal === false && waitLeft(triedAt, channelBackoff(failure.count), clock.now()) > 0;
}

async function advance(context: DirectoryContext, action: Action): Promise<void> {
  if (action.accountId === null) await findAccount(context, action);
  const caseDirectory = directoryOfAction(context, action);
  if (caseDirectory && (action.state === 'waiting' || action.state === 'sent'))
    await carryOut(context, caseDirectory.directory, action, () => objectionToSending(context, action));
}

/** Gives the action its account, or settles it. */
async function findAccount(context: DirectoryContext, action: Action): Promise<void> {
  const { db, clock, signal } = context;
  const verdict = judge(context, action);
  if (typeof verdict === 'string') return giveUp(context, action, verdict);
  const { caseDirectory, query } = verdict;
  const match = await matchAccount(context, { ...caseDirectory, query }, signal);
  const objection = objectionTo(context, match, action, caseDirectory);
  const { id: accountId = null, signInName = null } =
    match.is === 'found' && !doubtsHolder(objection) ? match.account : {};
  if (action.actor === LEAKBELL && accountId !== null && wasEndedBeforeErasure(db, action.caseId, accountId))
    return giveUp(context, action, 'it was done for this infection before an erasure');
  Object.assign(action, { askedAt: clock.now(), accountId, signInName });

  if (accountId !== null && isAlreadyHandled(context, action)) action.state = 'merged';
  else if (objection !== null) return giveUp(context, action, objection);
  db.write(() => saveAction(db, action));
}

/** Whether the same account has been dealt with for this case, by leakbell under another name or by a person. */
function isAlreadyHandled({ db }: DirectoryContext, { caseId, action, accountId }: Action): boolean {
  return actionsOf(db, caseId)
    .filter((other) => other.accountId === accountId && other.action === action)
    .some(({ actor, state }) => actor === LEAKBELL || state === 'done');
}
