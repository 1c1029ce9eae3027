import { type AnyApiError, isApiError } from '../../api/errors.ts';
import { inert } from '../../core/inert-text.ts';
import { pollBackoff } from '../../core/retry.ts';
import { type Failure, isOff, type Stream, type StreamKey, streamId } from '../../core/stream.ts';
import { summariseBaselines } from '../baseline/baselines.ts';
import type { Context } from '../context.ts';
import { note } from '../health/announce.ts';
import { keyFailureSlot } from '../health/key-failure.ts';
import { floorOf, streamAt, watchedStreams } from '../watched.ts';
import type { Polling } from './polling.ts';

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

/** Rests whatever the failure concerns: the whole account, a source, or the one stream. */
export function recordPollFailure(
  polling: Polling,
  key: StreamKey,
  error: unknown,
): Failure['cause'] | 'quota' {
  const { store, budget, log, redact } = polling;
  // An error that we did not foresee must not let one stream's rows block all the others.
  const kind = isApiError(error) ? error.kind : 'unreadable';
  const cause = kind === 'quota' ? kind : CAUSES[kind];
  const message = inert(redact(error instanceof Error ? error.message : String(error)), 300);

  store.write(() => {
    if (cause === 'key') pauseAccount(polling, key, message);
    else if (cause === 'plan') switchOff(polling, key, message);
    else if (cause !== 'quota') store.streams.save(failed(polling, streamAt(polling, key), cause, message));
    if (cause === 'plan' || cause === 'query') summariseBaselines(polling);
    if (cause !== 'network') store.items.release(streamId(key));
  });
  if (cause === 'plan') budget.invalidate();
  else log.warn({ ...key, cause, error: message }, 'Poll failed');
  return cause;
}

function repeated(before: Failure | null, cause: Failure['cause'], message: string, now: number): Failure {
  const streak = before?.cause === cause ? before : { since: now, count: 0 };
  return { cause, message, since: streak.since, count: streak.count + 1 };
}

function failed(
  { settings, clock }: Context,
  stream: Stream,
  cause: Failure['cause'],
  message: string,
): Stream {
  const now = clock.now();
  const failure = repeated(stream.failure, cause, message, now);
  const pausedUntil = now + pollBackoff(failure, floorOf(settings, stream.source), stream.intervalMs);
  // A page that keeps being refused may be one that no longer exists.
  const read = cause === 'query' && failure.count > 1 ? null : stream.read;
  return { ...stream, failure, read, waitingSince: now, pausedUntil };
}

function pauseAccount(context: Context, { source }: StreamKey, message: string): void {
  const now = context.clock.now();
  const floor = floorOf(context.settings, source);
  keyFailureSlot(context).update((before) => {
    const failure = repeated(before.failure, 'key', message, now);
    return { failure, pausedUntil: now + pollBackoff(failure, floor, floor) };
  });
}

function switchOff(context: Context, { source }: StreamKey, message: string): void {
  const streams = watchedStreams(context).filter((stream) => stream.source === source);
  if (!streams.some(isOff)) {
    const title = `The ${source} source is outside your plan, so it is off`;
    const advice = `It is tried again daily. Set sources.${source} to false to stop that.`;
    note(context, { key: `off/${source}`, title, detail: message, advice });
  }
  for (const stream of streams) context.store.streams.save(failed(context, stream, 'plan', message));
  context.store.baselines.postpone(source, context.clock.now());
}
