import { baselinesUnderWay } from './baseline/baselines.ts';
import { pagingOf } from './planner/paging.ts';
import { usesDates } from './planner/trust.ts';
import type { Polling } from './polling.ts';
import { listCounts } from './tracker/list-table.ts';
import type { Situation } from './tracker/method.ts';
import { methodOf } from './tracker/methods.ts';
import { NO_ROWS } from './tracker/row-counts.ts';
import type { Stream } from './tracker/stream.ts';
import { longestWait, streamAt } from './watched.ts';

export function situationOf(polling: Polling, stream: Stream): Situation {
  return {
    now: polling.clock.now(),
    paging: pagingOf(polling, stream),
    counts: methodOf(stream).isByArrival ? NO_ROWS : listCounts(polling.db, stream),
    usesDates: !methodOf(stream).isByArrival && usesDates(polling, stream.source),
    isInBaseline: stream.method === 'scan' && baselinesUnderWay(polling, stream).length > 0,
    wholeCount:
      stream.method === 'recent' ? stateOf(streamAt(polling, { ...stream, method: 'whole' })) : 'idle',
    customersBorne: polling.budget.plan().customersBorne,
    isLookDue: (since) =>
      polling.clock.now() - since >= longestWait(polling.settings, stream.source) &&
      polling.budget.allows('daily', 'extra'),
  };
}

function stateOf({ role, waitingSince, failure }: Stream): Situation['wholeCount'] {
  if (role === 'idle' || failure) return 'idle';
  return waitingSince === null ? 'ready' : 'busy';
}
