import { blankDomain, type Retention, uncounted } from '../findings/traces.ts';
import type { PollingContext } from '../polling/context.ts';
import { keepRepeats, moveRepeats, pruneRepeats } from './report/repeats.ts';

export const reportRetention: Retention<PollingContext> = {
  lastTraces: ({ db }, { forgets }) =>
    forgets ? [uncounted(() => blankDomain(db, 'repeats', forgets))] : [],
  beforeRemoval: ({ db }, seqs) => keepRepeats(db, seqs),
  afterMove: ({ db }, from, to) => moveRepeats(db, from, to),
  prune: ({ db }, keptSince) => pruneRepeats(db, keptSince),
};
