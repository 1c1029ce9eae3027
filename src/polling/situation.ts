import { elapsed } from '../base/time.ts';
import { slotMs } from '../vendor/gate.ts';
import { baselinesUnderWay } from './baseline/baselines.ts';
import type { Polling } from './polling.ts';
import type { ListKey } from './tracker/list.ts';
import { listCounts } from './tracker/table.ts';
import type { Situation } from './tracker/tracking.ts';
import { factsOf, isVendorEmptied } from './vendor-facts.ts';
import { longestWait } from './watched.ts';

export function situationOf(polling: Polling, key: ListKey): Situation {
  const { db, settings, budget } = polling;
  const facts = factsOf(polling, key.source);
  return {
    ...facts,
    counts: listCounts(db, key),
    slotMs: slotMs(polling),
    affordableCustomers: budget.plan().affordableCustomers,
    isInBaseline: () => baselinesUnderWay(polling, key).length > 0,
    isVendorEmptied: () => isVendorEmptied(polling, key.source),
    mayRereadWindow(since, isInDoubt) {
      const waitMs = Math.max(
        longestWait(settings, key.source),
        isInDoubt ? 0 : budget.plan().windowRereadMs,
      );
      return elapsed(since, facts.now) >= waitMs && budget.allows('daily', isInDoubt ? 'extra' : 'bulk');
    },
  };
}
