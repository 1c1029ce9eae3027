import { type AnyApiError, isApiError } from '../../api/errors.ts';
import { inert } from '../../core/inert-text.ts';
import { pollBackoff } from '../../core/retry.ts';
import { type Failure, isOff, isRefused, type Stream, type StreamKey, streamId } from '../../core/stream.ts';
import { baselinesUnderWay, summariseBaselines } from '../baseline/baselines.ts';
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

export class EndlessListError extends Error {}

/** Rests whatever the failure concerns: the whole account, a source, or the one stream. */
export function recordPollFailure(
  polling: Polling,
  key: StreamKey,
  error: unknown,
): Failure['cause'] | 'quota' {
  const { store, budget, log, redact } = polling;
  const cause = causeOf(error);
  const message = inert(redact(error instanceof Error ? error.message : String(error)), 300);

  store.write(() => {
    if (cause === 'key') pauseAccount(polling, key, message);
    else if (cause === 'plan') switchOff(polling, key, message);
    else if (cause !== 'quota') rest(polling, streamAt(polling, key), cause, message);
    if (cause === 'plan' || cause === 'query') summariseBaselines(polling);
    if (cause !== 'network') store.items.release(streamId(key));
  });
  if (cause === 'plan') budget.invalidate();
  else log.warn({ ...key, cause, error: message }, 'Poll failed');
  return cause;
}

function causeOf(error: unknown): Failure['cause'] | 'quota' {
  if (isApiError(error)) return error.kind === 'quota' ? 'quota' : CAUSES[error.kind];
  // An error that we did not foresee must not let one stream's rows block all the others.
  return error instanceof EndlessListError ? 'endless' : 'unreadable';
}

function repeated(before: Failure | null, cause: Failure['cause'], message: string, now: number): Failure {
  const streak = before?.cause === cause ? before : { since: now, count: 0 };
  return { cause, message, since: streak.since, count: streak.count + 1 };
}

function rest(context: Context, stream: Stream, cause: Failure['cause'], message: string): void {
  const { store, settings, clock } = context;
  const now = clock.now();
  const failure = repeated(stream.failure, cause, message, now);
  const pausedUntil = now + pollBackoff(failure, floorOf(settings, stream.source), stream.intervalMs);
  const rested = { ...stream, failure, waitingSince: now, pausedUntil };
  store.streams.save(rested);
  if (!isRefused(rested) || stream.read) return;
  for (const baseline of baselinesUnderWay(context, stream)) store.baselines.postpone(baseline, now);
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
  // People rely on a source that has worked, so losing it is a problem and not just a note.
  const hasWorked = streams.some(({ checkedAt }) => checkedAt !== null);
  if (!hasWorked && !streams.some(isOff)) {
    const title = `The ${source} source is outside your plan, so it is off`;
    const advice = `It is tried again daily. Set sources.${source} to false to stop that.`;
    note(context, { key: `off/${source}`, title, detail: message, advice });
  }
  for (const stream of streams) rest(context, stream, hasWorked ? 'lapsed' : 'plan', message);
}
