import type { SourceName } from '../../findings/finding.ts';
import { quotaOf } from '../../vendor/client/gate.ts';
import type { Quota } from '../../vendor/quotas/quota.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { Lane } from '../tracker/method.ts';
import type { Budget, Purpose } from './budget.ts';

const PURPOSES: Record<Quota, Record<Lane, Purpose>> = {
  daily: { urgent: 'poll', routine: 'poll', first: 'first', long: 'bulk', spare: 'bulk' },
  username: { urgent: 'poll', routine: 'poll', first: 'poll', long: 'poll', spare: 'bulk' },
  feed: { urgent: 'poll', routine: 'poll', first: 'poll', long: 'bulk', spare: 'extra' },
};

/** A username call takes a daily credit too. */
export function quotasFor(source: SourceName): Quota[] {
  const own = quotaOf(sourceOf(source).operation);
  return own === 'username' ? [own, 'daily'] : [own];
}

/** The quota that keeps the source from making a request in this lane, if one does. */
export function shortOf(budget: Budget, source: SourceName, lane: Lane): Quota | undefined {
  return quotasFor(source).find((quota) => !budget.allows(quota, PURPOSES[quota][lane]));
}
