import type { Note } from '../alerts/context.ts';
import { releaseItems } from '../alerts/outbox/items.ts';
import { inert } from '../base/text/inert-text.ts';
import { type AnyApiError, isApiError } from '../vendor/client/errors.ts';
import { type Failure, isRefusal, pollBackoff, repeated } from '../vendor/failure.ts';
import { keyFailureSlot } from '../vendor/gate.ts';
import { hasSeveralKeys, keyLabel, slotOfKey } from '../vendor/keys.ts';
import { quotasFor, sourceOf } from '../vendor/sources/registry.ts';
import type { Check } from '../vendor/sources/source.ts';
import { baselinesUnderWay, summariseBaselines } from './baseline/baselines.ts';
import { postponeBaseline } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import { isPassedOn, isShared, listsOfKey, recordSetback } from './list-keys.ts';
import type { Polling } from './polling.ts';
import {
  checksOf,
  dropTimesAhead,
  intervalOf,
  isByArrival,
  isOff,
  isPlanned,
  type ListKey,
  readerOf,
  taskId,
  wake,
} from './tracker/list.ts';
import { flatKey, floorOf, updateList } from './watched.ts';

const CAUSES: Record<Exclude<AnyApiError['kind'], 'quota'>, Failure['cause']> = {
  key: 'key',
  plan: 'plan',
  restricted: 'query',
  invalid: 'query',
  'not-on-watchlist': 'query',
  unreadable: 'unreadable',
  network: 'network',
  throttled: 'network',
};

/** The vendor answered, but its replies go nowhere or contradict what is known. */
export class ListError extends Error {
  override readonly cause: Failure['cause'];

  constructor({ cause, message }: Pick<Failure, 'cause' | 'message'>) {
    super(message);
    this.cause = cause;
  }
}

/** Rests whatever the failure concerns: the whole account, an operation, or the one check. */
export function recordPollFailure(
  polling: Polling,
  key: ListKey,
  check: Check,
  error: unknown,
): Failure['cause'] | 'quota' {
  const { db, settings, budget, log, redact } = polling;
  const cause = causeOf(error);
  const message = inert(redact(error instanceof Error ? error.message : String(error)), 300);

  db.write(() => {
    if (cause === 'key') pauseAccount(polling, key, message);
    else if (cause === 'plan') switchOff(polling, key, check, message);
    else if (cause !== 'quota') rest(polling, key, check, cause, message);
    if (!['key', 'plan', 'quota'].includes(cause) && isShared(polling, key))
      recordSetback(polling, key.source, false);
    if (cause !== 'key' && cause !== 'quota') summariseBaselines(polling);
    if (cause !== 'network') releaseItems(db, taskId(key, check));
  });
  budget.invalidate();
  const about = { ...keyLabel(settings), ...flatKey(settings, key), method: check };
  const stack = error instanceof Error ? redact(String(error.stack)) : message;
  if (cause === 'bug') log.error({ ...about, error: stack }, 'Poll failed with an unexpected error');
  else if (cause !== 'plan') log.warn({ ...about, cause, error: message }, 'Poll failed');
  return cause;
}

function causeOf(error: unknown): Failure['cause'] | 'quota' {
  if (isApiError(error)) return error.kind === 'quota' ? 'quota' : CAUSES[error.kind];
  // An error that we did not foresee must not let one list's rows block all the others.
  return error instanceof ListError ? error.cause : 'bug';
}

function rest(
  context: PollingContext,
  key: ListKey,
  check: Check,
  cause: Failure['cause'],
  message: string,
): void {
  const { db, settings, clock } = context;
  const now = clock.now();
  updateList(context, key, (list) => {
    dropTimesAhead(list, now);
    const task = wake(list, check, now);
    const failure = repeated(task.failure, cause, message, now);
    const restMs = pollBackoff(failure, floorOf(settings, key.source), intervalOf(list, check));
    Object.assign(task, { failure, waitingSince: now, restMs });
    if (!isRefusal(failure) || task.request || check === 'search' || check !== readerOf(list)) return;
    for (const baseline of baselinesUnderWay(context, key)) postponeBaseline(db, baseline, now);
  });
}

function pauseAccount(context: PollingContext, { source }: ListKey, message: string): void {
  const now = context.clock.now();
  const floor = floorOf(context.settings, source);
  slotOfKey(keyFailureSlot, context).update((before) => {
    const failure = repeated(before.failure, 'key', message, now);
    return { failure, pausedUntil: now + pollBackoff(failure, floor, floor) };
  });
}

function switchOff(context: PollingContext, key: ListKey, check: Check, message: string): void {
  const { source } = key;
  const isOfWindow = isByArrival(check);
  const polled = listsOfKey(context);
  if (!isOfWindow) recordSetback(context, source, true);
  const all = polled.filter((list) => isOfWindow || list.source !== source || !isPassedOn(context, list));
  const lists = all.filter((list) => list.source === source);
  if (lists.length === 0) return;
  // People rely on a source that has worked, so losing it is a problem and not just a note.
  const hasWorked = lists.some(({ checkedAt }) => checkedAt !== null);
  const said = offWording(key);
  const wasSaid = all.some((list) => isOff(list) && offWording(list).key === said.key);
  if (!isOfWindow && !hasWorked && !wasSaid) {
    const isOfAll = hasSeveralKeys(context.settings)
      ? quotasFor(source).includes('feed')
      : !sourceOf(source).follows;
    const domains = isOfAll ? [] : [...new Set(lists.flatMap((list) => list.domains))];
    context.note({ ...said, detail: message, domains });
  }
  const cause = hasWorked && !isOfWindow ? 'lapsed' : 'plan';
  if (check === 'search') rest(context, key, check, cause, message);
  for (const { state } of lists) {
    // A list's full read carries the refusal of the source's own operation. Checks that are not made need no rest.
    const isMade = (one: Check) => isPlanned(state, one) || one in state.tasks || one === readerOf(state);
    for (const one of checksOf(state))
      if (isByArrival(one) === isOfWindow && isMade(one)) rest(context, state, one, cause, message);
  }
}

function offWording({ source, target }: ListKey): Note {
  const note = (name: string, title: string, toStop = `Remove ${name}`) => ({
    key: `off/${name}`,
    title,
    advice: `It is tried again daily. ${toStop} to stop that.`,
  });
  const unwatched = 'are outside your plan, so they are not watched';
  if (target.is === 'host') return note('staffHosts', `Staff hosts ${unwatched}`);
  if (target.is === 'address') return note('addresses', `Private addresses ${unwatched}`);
  return note(
    source,
    `The ${source} source is outside your plan, so it is off`,
    `Set sources.${source} to false`,
  );
}
