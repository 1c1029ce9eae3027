import type { DetailsOf, Kind } from './kinds/kinds.ts';

/** Least to most severe. The database keeps the index, so the order is permanent. */
export const SEVERITIES = ['low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const STATUSES = ['open', 'acknowledged', 'resolved', 'dismissed'] as const;
export type Status = (typeof STATUSES)[number];

/** A key of `SOURCES`. */
export type SourceName = string;

export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

/** What a source makes of a vendor row, before anything says whether it is new or how bad it is. */
export interface SightingOf<Details> {
  id: string;
  domain: string;
  /** One infection, one breach, or else one kind on one domain. */
  groupKey: string;
  subject: string;
  occurredAt: number | null;
  details: Details;
  /** The vendor's own id of the record, where it has one. It is not stored. */
  vendorId?: string;
  /** The id of a stored finding whose case this one belongs in. It is not stored either. */
  joins?: string;
}

export type Sighting = { [Name in Kind]: { kind: Name } & SightingOf<DetailsOf<Name>> }[Kind];

/** The first reason of every finding from the sandbox. Containment knows them by it, so it must not be reworded. */
export const MADE_UP = "MADE-UP DATA from the vendor's sandbox";

export interface Assessment {
  severity: Severity;
  /** Plain words. They may quote vendor text, but never name the host of a private login. */
  reasons: string[];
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
