import { isKeyResting } from '../../vendor/gate.ts';
import type { PollingContext } from '../context.ts';
import { laneOf } from '../tracker/methods.ts';
import type { Pace, Stream } from '../tracker/stream.ts';
import { flatKey } from '../watched.ts';
import { createBudget } from './budget.ts';
import { shortOf } from './lanes.ts';

/** Why a stream is not making a request at this moment. */
export type Wait = 'turn' | 'interval' | 'credits' | 'spare-credits' | 'retry' | 'key-refused' | 'not-needed';

export interface StreamReport extends ReturnType<typeof flatKey>, Pace {
  checkedAt: number | null;
  waitsFor: Wait;
  /** When a wait for the interval or a retry ends. */
  nextAt: number | null;
  failure: string | null;
}

/** Every watched stream, as the next plan would have it. It writes nothing. */
export function streamReports(context: PollingContext, budget = createBudget(context)): StreamReport[] {
  const now = context.clock.now();
  const isKeyRefused = isKeyResting(context, now);

  function waitOf(stream: Stream): Pick<StreamReport, 'waitsFor' | 'nextAt'> {
    const { role, checkedAt, intervalMs, waitingSince, pausedUntil, source } = stream;
    if (role === 'idle' && waitingSince === null) return { waitsFor: 'not-needed', nextAt: null };
    if (isKeyRefused) return { waitsFor: 'key-refused', nextAt: null };
    if (pausedUntil > now) return { waitsFor: 'retry', nextAt: pausedUntil };
    if (shortOf(budget, source, 'routine')) return { waitsFor: 'credits', nextAt: null };
    const dueAt = waitingSince === null && checkedAt !== null ? checkedAt + intervalMs : now;
    if (dueAt > now) return { waitsFor: 'interval', nextAt: dueAt };
    return { waitsFor: shortOf(budget, source, laneOf(stream)) ? 'spare-credits' : 'turn', nextAt: null };
  }

  return budget.plan().streams.map(({ stream, role, intervalMs, limitedBy }) => {
    const { checkedAt, failure } = stream;
    const pace = { role, intervalMs, limitedBy };
    return {
      ...flatKey(context.settings, stream),
      ...pace,
      checkedAt,
      ...waitOf({ ...stream, ...pace }),
      failure: failure?.message ?? null,
    };
  });
}
