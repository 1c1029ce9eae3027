import type { Retention } from '../findings/traces.ts';
import { blankDomain, uncounted } from '../findings/traces.ts';
import type { PollingContext } from '../polling/context.ts';
import { keepRepeats, pruneRepeats } from './report/repeats.ts';

export const reportRetention: Retention<PollingContext> = {
  lastTraces: ({ db }, { forgets }) =>
    forgets ? [uncounted(() => blankDomain(db, 'repeats', forgets))] : [],
  beforeRemoval: ({ db }, seqs) => keepRepeats(db, seqs),
  prune: ({ db }, keptSince) => pruneRepeats(db, keptSince),
};
