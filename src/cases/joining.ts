import { normalise } from '../base/text/match.ts';
import { DAY, isNear } from '../base/time.ts';
import { isNotNews, type Sighting } from '../findings/finding.ts';
import { caseKeyHash } from '../findings/identity.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { Arrival } from '../findings/seen-set.ts';
import type { Case } from './case.ts';

export type Arrived = Pick<Arrival, 'baseline' | 'ignored' | 'novelty'>;

/**
 * What a finding joins a case of its organisation by: a hash, so that it names nobody. History, ignored findings
 * and those that are not news form cases of their own, so that none can change one that needs work.
 */
export function joinKeyOf(sighting: Sighting, arrival: Arrived): string {
  return caseKeyHash(joinPartsOf(sighting, arrival));
}

export function joinPartsOf(sighting: Sighting, arrival: Arrived): string[] {
  const { baseline, ignored } = arrival;
  return [
    sighting.kind,
    `${Number(baseline)}${Number(ignored)}${firstStatus(arrival) === 'resolved' ? '-' : ''}`,
    ...traitsOf(sighting.kind).caseKey(sighting).map(normalise),
  ];
}

/** The status of a case that such a finding opens. */
export function firstStatus({ ignored, novelty }: Arrived): 'open' | 'resolved' | 'dismissed' {
  if (ignored) return 'dismissed';
  return isNotNews(novelty) ? 'resolved' : 'open';
}

/** Neither history, nor ignored, nor a login that is known or dead. */
export function isNews(arrival: Arrived): boolean {
  return !arrival.baseline && firstStatus(arrival) === 'open';
}

export function incidentKeyOf(first: Pick<Sighting, 'id'>): string {
  return caseKeyHash(['incident', first.id]);
}

export function takesMore({ kind, openedAt }: Pick<Case, 'kind' | 'openedAt'>, now: number): boolean {
  return traitsOf(kind).caseIs !== 'batch' || isNear(openedAt, DAY, now);
}

/** Once somebody has acted on a batch or on history, what arrives next is a case of its own. */
export function actedOn(before: Case): Case {
  return before.history || traitsOf(before.kind).caseIs === 'batch' ? { ...before, joinKey: null } : before;
}
