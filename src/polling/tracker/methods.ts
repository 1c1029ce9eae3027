import { pageToAsk } from '../../vendor/client/cursor.ts';
import type { Lane, Method, MethodName, Step } from './method.ts';
import { catchUp } from './methods/catch-up.ts';
import { read } from './methods/read.ts';
import { recent } from './methods/recent.ts';
import { scan } from './methods/scan.ts';
import { search } from './methods/search.ts';
import { whole } from './methods/whole.ts';
import { window } from './methods/window.ts';
import type { Stream, StreamKey } from './stream.ts';

const METHODS: { [Name in MethodName]: Method<Name> } = {
  window,
  'catch-up': catchUp,
  recent,
  whole,
  read,
  scan,
  search,
};

export function methodOf<Name extends MethodName>({ method }: { method: Name }): Method<Name> {
  return METHODS[method];
}

export function laneOf(stream: Stream): Lane {
  return methodOf(stream).lane(stream);
}

export function newStream<Name extends MethodName>(
  key: StreamKey<Name>,
  intervalMs: number,
  now: number,
): Stream<Name> {
  return {
    source: key.source,
    target: key.target,
    method: key.method,
    role: 'idle',
    intervalMs,
    limitedBy: 'interval',
    createdAt: now,
    checkedAt: null,
    intervalAtCheck: intervalMs,
    waitingSince: null,
    pausedUntil: 0,
    failure: null,
    gaps: [],
    step: null,
    beganAt: null,
    paid: 0,
    falseHits: 0,
    ruledOutAt: null,
    progress: methodOf(key).initial,
    changes: 0,
    changedAt: now,
  };
}

export function requestOf(step: Step): { limit: number; page: number } {
  if (step.stage === 'pages') return { limit: step.cursor.size, page: pageToAsk(step.cursor) };
  return { limit: step.limit, page: step.page };
}
