import { MINUTE, SECOND } from '../../base/time.ts';
import { recordChange } from '../../cases/changes.ts';
import { LEAKBELL } from '../../cases/event.ts';
import { lastEventSeq } from '../../cases/history.ts';
import { actedOn } from '../../cases/joining.ts';
import { getCase } from '../../cases/table.ts';
import type { DirectoryContext } from '../context.ts';
import { asDirectoryError, type Directory } from '../directory.ts';
import { recordActing, recordRefusal } from '../permission.ts';
import type { Action, Outcome } from './action.ts';
import { saveAction } from './action-table.ts';
import { accountPhrase, outcomeNote } from './wording.ts';

/** Ending sessions twice does no harm. A second reset could undo the new password that the first one led to. */
const MOST_SENDS = { 'revoke-sessions': 3, 'require-reset': 1 };
/** The waits before an automatic action is sent again. They are few, since each send may sign somebody out, and span a short outage. */
export const RESEND_GAPS = [SECOND, 2 * SECOND, 2 * MINUTE, 20 * MINUTE];
const CUT_SHORT = 'leakbell was stopped before the reply came';

/** The name of the lock that a process must hold to send or settle an organisation's actions. */
export function lockOf(organisation: string): string {
  return `contain/${organisation}`;
}

/** Stores the outcome together with its event. The case keeps its status, since the machine is still infected. */
function settle(context: DirectoryContext, action: Action, state: Outcome, reason: string | null): void {
  const { db, clock } = context;
  Object.assign(action, { state, reason });
  const { caseId, actor } = action;
  const note = outcomeNote(action.action, accountPhrase(action), { state, reason });
  db.write(() => {
    if (state === 'done') recordActing(context, action);
    const one = getCase(db, caseId);
    // An action that has been erased meanwhile must not bring its name back.
    if (!one || !saveAction(db, action)) return;
    recordChange(context, actor === LEAKBELL ? one : actedOn(one), {
      at: clock.now(),
      actor,
      type: 'contained',
      note,
    });
    saveAction(db, action, lastEventSeq(db));
  });
}

/** Settles an action without sending it again. If it was sent before, its outcome is unknown. */
export function giveUp(context: DirectoryContext, action: Action, reason: string): void {
  settle(context, action, action.sends > 0 ? 'unknown' : 'refused', reason);
}

/**
 * Sends an action whose account is known, and settles it. `action` is updated along with its row. Call it under `lockOf`.
 * @param objection is asked before each call
 * @throws DirectoryError for a failure that leaves the action unsettled
 */
export async function carryOut(
  context: DirectoryContext,
  directory: Directory,
  action: Action,
  objection: () => string | null = () => null,
): Promise<void> {
  const { db, clock, signal } = context;
  const { accountId } = action;
  if (accountId === null) throw new Error('An action needs its account before it is carried out');
  const isAutomatic = action.actor === LEAKBELL;
  const mostSends = isAutomatic ? 1 + RESEND_GAPS.length : MOST_SENDS[action.action];
  const save = (changes: Partial<Action>) => db.write(() => saveAction(db, Object.assign(action, changes)));

  for (;;) {
    const { state, sends, sentAt, reason } = action;
    if (sentAt !== null) {
      if (await directory.shows(action.action, accountId, sentAt, signal))
        return settle(context, action, 'done', null);
      if (sends >= mostSends) return giveUp(context, action, reason ?? CUT_SHORT);
    }
    const against = objection();
    if (against !== null) return giveUp(context, action, against);
    signal.throwIfAborted();
    if (!save({ state: 'sent', sends: sends + 1, sentAt: clock.now(), reason: null }))
      return settle(context, action, 'refused', 'the record was erased');

    const failure = await directory.act(action.action, accountId).then(() => null, asDirectoryError);
    if (!failure) return settle(context, action, 'done', null);
    if (failure.kind === 'lost') {
      save({ reason: failure.message });
      // An automatic action is tried again in a later run. A person is waiting, so theirs is settled now.
      if (isAutomatic) throw failure;
      await clock.sleep(action.sends * SECOND, signal);
      continue;
    }
    // This call did nothing, so it does not count.
    Object.assign(action, { state, sends, sentAt, reason });
    if (failure.kind === 'refused') {
      giveUp(context, action, failure.message);
      return recordRefusal(context, directory, action, failure);
    }
    save({});
    throw failure;
  }
}
