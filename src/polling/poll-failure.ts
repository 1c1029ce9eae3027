import type { Note } from '../alerts/context.ts';
import { releaseItems } from '../alerts/outbox/items.ts';
import { inert } from '../base/text/inert-text.ts';
import { type AnyApiError, isApiError } from '../vendor/client/errors.ts';
import { type Failure, isRefusal, pollBackoff, repeated } from '../vendor/failure.ts';
import { keyFailureSlot } from '../vendor/gate.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import { baselinesUnderWay, summariseBaselines } from './baseline/baselines.ts';
import { postponeBaseline } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import type { Polling } from './polling.ts';
import { isOff } from './tracker/list.ts';
import { methodOf } from './tracker/methods.ts';
import type { ListKey } from './tracker/stream.ts';
import { type Stream, type StreamKey, streamId } from './tracker/stream.ts';
import { saveStream } from './tracker/stream-table.ts';
import { flatKey, floorOf, streamAt, watchedLists } from './watched.ts';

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

export class EndlessListError extends Error {}

/** Rests whatever the failure concerns: the whole account, a source, a method, or the one stream. */
export function recordPollFailure(
  polling: Polling,
  key: StreamKey,
  error: unknown,
): Failure['cause'] | 'quota' {
  const { db, budget, log, redact } = polling;
  const cause = causeOf(error);
  const message = inert(redact(error instanceof Error ? error.message : String(error)), 300);

  db.write(() => {
    if (cause === 'key') pauseAccount(polling, key, message);
    else if (cause === 'plan') switchOff(polling, key, message);
    else if (cause !== 'quota') rest(polling, streamAt(polling, key), cause, message);
    if (cause !== 'key' && cause !== 'quota') summariseBaselines(polling);
    if (cause !== 'network') releaseItems(db, streamId(key));
  });
  budget.invalidate();
  if (cause === 'bug')
    log.error(
      {
        ...flatKey(polling.settings, key),
        error: error instanceof Error ? redact(String(error.stack)) : message,
      },
      'Poll failed with an unexpected error',
    );
  else if (cause !== 'plan')
    log.warn({ ...flatKey(polling.settings, key), cause, error: message }, 'Poll failed');
  return cause;
}

function causeOf(error: unknown): Failure['cause'] | 'quota' {
  if (isApiError(error)) return error.kind === 'quota' ? 'quota' : CAUSES[error.kind];
  // An error that we did not foresee must not let one stream's rows block all the others.
  return error instanceof EndlessListError ? 'endless' : 'bug';
}

function rest(context: PollingContext, stream: Stream, cause: Failure['cause'], message: string): void {
  const { db, settings, clock } = context;
  const now = clock.now();
  const failure = repeated(stream.failure, cause, message, now);
  const pausedUntil = now + pollBackoff(failure, floorOf(settings, stream.source), stream.intervalMs);
  saveStream(db, { ...stream, failure, waitingSince: now, pausedUntil });
  if (!isRefusal(failure) || stream.step || methodOf(stream).isOptional) return;
  for (const baseline of baselinesUnderWay(context, stream)) postponeBaseline(db, baseline, now);
}

function pauseAccount(context: PollingContext, { source }: StreamKey, message: string): void {
  const now = context.clock.now();
  const floor = floorOf(context.settings, source);
  keyFailureSlot(context.db).update((before) => {
    const failure = repeated(before.failure, 'key', message, now);
    return { failure, pausedUntil: now + pollBackoff(failure, floor, floor) };
  });
}

function switchOff(context: PollingContext, key: StreamKey, message: string): void {
  const { source, method } = key;
  const all = watchedLists(context);
  const lists = all.filter((list) => list.source === source);
  const { isByArrival } = methodOf(key);
  // People rely on a source that has worked, so losing it is a problem and not just a note.
  const hasWorked = lists.some(({ checkedAt }) => checkedAt !== null);
  const said = offWording(key);
  const wasSaid = all.some((list) => isOff(list) && offWording(list).key === said.key);
  if (!isByArrival && !hasWorked && !wasSaid) {
    const domains = sourceOf(source).follows ? [...new Set(lists.flatMap((list) => list.domains))] : [];
    context.note({ ...said, detail: message, domains });
  }
  const cause = hasWorked && !isByArrival ? 'lapsed' : 'plan';
  // A list's reader carries the refusal of the source's own operation. Streams that are idle anyway need no rest.
  const refused = lists.flatMap(({ streams, reader }) =>
    streams.filter((stream) =>
      isByArrival
        ? stream.method === method && (stream.role !== 'idle' || stream.waitingSince !== null)
        : stream === reader ||
          (!methodOf(stream).isByArrival && (stream.role !== 'idle' || stream.waitingSince !== null)),
    ),
  );
  for (const stream of refused) rest(context, stream, cause, message);
}

function offWording({ source, target }: ListKey): Note {
  const [name, what, toStop] =
    target.is === 'host'
      ? ['staffHosts', 'Staff hosts are outside your plan, so they are not watched', 'Remove staffHosts']
      : target.is === 'address'
        ? [
            'addresses',
            'Private addresses are outside your plan, so they are not watched',
            'Remove addresses',
          ]
        : [
            source,
            `The ${source} source is outside your plan, so it is off`,
            `Set sources.${source} to false`,
          ];
  return { key: `off/${name}`, title: what, advice: `It is tried again daily. ${toStop} to stop that.` };
}
