import type { Status } from '../findings/finding.ts';

export const EVENT_TYPES = [
  'opened',
  'updated',
  'alerted',
  'acknowledged',
  'resolved',
  'dismissed',
  'reopened',
  'assigned',
  'noted',
  'overdue',
  'contained',
  'told',
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** The actor of what leakbell does by itself. No person may take the name. */
export const LEAKBELL = 'leakbell';

/** One entry in a case's history. Only erasure changes it. */
export interface CaseEvent {
  seq: number;
  caseId: number;
  at: number;
  actor: string;
  type: EventType;
  /** A person's words, or leakbell's reason. */
  note: string | null;
  /** To whom it was assigned; null for any other type. */
  owner: string | null;
  /** The account that it is about, if it is about one. A watched private address goes by its label. */
  account?: string | null;
  /** Only in a message, for a `contained` event: what its action leaves undone. */
  caveat?: string;
}

export function eventOfStatus(status: Status): EventType {
  return status === 'open' ? 'reopened' : status;
}
