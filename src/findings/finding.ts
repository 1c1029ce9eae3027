import type { DetailsOf, Kind } from './kinds/kinds.ts';
import type { Assessment } from './severity.ts';
import type { SightingOf } from './sighting.ts';

export { type Assessment, SEVERITIES, type Severity, severityRank } from './severity.ts';

export const STATUSES = ['open', 'acknowledged', 'resolved', 'dismissed'] as const;
export type Status = (typeof STATUSES)[number];

/** A key of `SOURCES`. */
export type SourceName = string;

export type Sighting = { [Name in Kind]: { kind: Name } & SightingOf<DetailsOf<Name>> }[Kind];

/**
 * What sets a combolist or breach row apart from an ordinary first sighting. It is stored.
 * - `known`, `dead`: not news, since its login is known, or its password no longer works.
 * - `own-host`, `still-works`, `new-password`: news all the same.
 */
export type Novelty = 'known' | 'dead' | 'own-host' | 'still-works' | 'new-password';

export function isNotNews(novelty: Novelty | null | undefined): boolean {
  return novelty === 'known' || novelty === 'dead';
}

export type Finding = Sighting & Assessment & { firstSeenAt: number };

/**
 * A finding as it leaves leakbell: with what the config says of its domain at that moment. In a message from
 * before there were cases, it has only its tags.
 */
export type TaggedFinding = Finding & { tags: string[]; organisation?: string; caseId?: number };

export function isClosed(status: Status): boolean {
  return !NOT_CLOSED.includes(status);
}

export const NOT_CLOSED: Status[] = ['open', 'acknowledged'];
