import { normalise } from '../base/text/match.ts';
import { DAY, isNear } from '../base/time.ts';
import type { Sighting } from '../findings/finding.ts';
import { caseKeyHash } from '../findings/identity.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { Case } from './case.ts';

interface Arrived {
  baseline: boolean;
  ignored: boolean;
}

/**
 * What a finding joins a case of its organisation by: a hash, so that it names nobody. History and ignored
 * findings form cases of their own, so that neither can change one that needs work.
 */
export function joinKeyOf(sighting: Sighting, arrival: Arrived): string {
  return caseKeyHash(joinPartsOf(sighting, arrival));
}

export function joinPartsOf(sighting: Sighting, { baseline, ignored }: Arrived): string[] {
  return [
    sighting.kind,
    `${Number(baseline)}${Number(ignored)}`,
    ...traitsOf(sighting.kind).caseKey(sighting).map(normalise),
  ];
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
