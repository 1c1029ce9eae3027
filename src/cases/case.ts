import { isClosed, type Severity, type Status, severityRank } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';

/** What changes in a case. Each event keeps a copy, as it left it. */
export interface CaseState {
  severity: Severity;
  status: Status;
  owner: string | null;
  /** Goes up with each change, so that one made from a stale view can be refused. */
  version: number;
  /** When it has to be acknowledged by. */
  dueAt: number | null;
  acknowledgedAt: number | null;
  closedAt: number | null;
}

/** What a person works on. */
export interface Case extends CaseState {
  id: number;
  kind: Kind;
  /** The key of the one in which it opened. Its findings, events and notes are that organisation's too. */
  organisation: string;
  firstSeq: number;
  history: boolean;
  /** What new findings join it by; null once it takes no more. */
  joinKey: string | null;
  /** Its `dedup_key` at a pager. History has none. */
  incidentKey: string | null;
  openedAt: number;
  /** Cleared when new findings reopen it or raise its severity: the deadline then runs from their alert. */
  alertedAt: number | null;
  /** Cleared when its deadline starts again. */
  overdueAt: number | null;
  /** leakbell resolved it because none of its logins is exposed, so they do not count as resolved by a person. */
  isSelfResolved: boolean;
  /** When a person last acknowledged or resolved this lookalike by itself, which blocks it until it is dismissed. */
  confirmedAt: number | null;
}

/** A case as people and other systems see it. Messages store it, so fields can be added but not renamed. */
export interface CaseSummary
  extends CaseState,
    Pick<Case, 'id' | 'kind' | 'organisation' | 'history' | 'openedAt'> {
  /** What people call its organisation, if the config gives that a name. */
  organisationName?: string;
  domains: string[];
  /** It may hold vendor text, which is not defanged. So may `reasons`. */
  title: string;
  reasons: string[];
  count: number;
  /** How many accounts it has, and how many of those are still exposed in it. */
  accountCount: number;
  exposed: number;
  /** An infection's machine has yet to be read, and may add accounts. */
  isMachineWaiting?: boolean;
  link: string | null;
}

/** How long a case of each severity may go unacknowledged. */
export type TimesAllowed = Partial<Record<Severity, number>>;

export interface Deadlines {
  usual: TimesAllowed;
  /** By the key of an organisation: the severities for which it has a time of its own. */
  own: ReadonlyMap<string, TimesAllowed>;
}

export function timeAllowed({ usual, own }: Deadlines, { organisation, severity }: Case): number | undefined {
  return own.get(organisation)?.[severity] ?? usual[severity];
}

/** `C-12` */
export function caseName(id: number): string {
  return `C-${id}`;
}

export function caseIdOf(typed: string): number | null {
  const [, digits] = /^c-(\d{1,15})$/i.exec(typed.trim()) ?? [];
  return digits === undefined ? null : Number(digits);
}

export function caseStateOf({
  severity,
  status,
  owner,
  version,
  dueAt,
  acknowledgedAt,
  closedAt,
}: CaseState): CaseState {
  return { severity, status, owner, version, dueAt, acknowledgedAt, closedAt };
}

export function isOverdue({ status, dueAt }: CaseState, now: number): boolean {
  return status === 'open' && dueAt !== null && dueAt <= now;
}

/** An infection never resolves itself, since its machine needs a person. */
export function isReadyToClose({
  kind,
  status,
  accountCount,
  exposed,
  isMachineWaiting,
}: CaseSummary): boolean {
  return kind === 'stealer' && !isClosed(status) && accountCount > 0 && exposed === 0 && !isMachineWaiting;
}

export function worse(one: Severity, other: Severity): Severity {
  return severityRank(other) > severityRank(one) ? other : one;
}

/** Setting `open` starts the deadline again, even if the case is open already. */
export function withStatus(before: Case, status: Status, deadlines: Deadlines, now: number): Case {
  const confirmedAt = status === 'dismissed' ? null : before.confirmedAt;
  const changed = { ...before, status, confirmedAt, isSelfResolved: false };
  if (isClosed(status)) return { ...changed, closedAt: before.closedAt ?? now };
  if (status === 'acknowledged') return { ...changed, acknowledgedAt: now, closedAt: null };
  const allowed = before.history ? undefined : timeAllowed(deadlines, before);
  const dueAt = allowed === undefined ? null : now + allowed;
  return { ...changed, dueAt, overdueAt: null, acknowledgedAt: null, closedAt: null };
}

/** A case's status once some of its findings have changed or gone, given the statuses that they now have. */
export function statusByFindings(before: Status, statuses: Status[]): Status {
  if (statuses.includes('open')) return isClosed(before) ? 'open' : before;
  if (statuses.includes('acknowledged')) return 'acknowledged';
  return statuses.includes('resolved') ? 'resolved' : 'dismissed';
}
