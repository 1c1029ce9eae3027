import { personOf } from '../base/text/match.ts';
import { DAY } from '../base/time.ts';
import { worse } from '../cases/case.ts';
import type { Novelty, Severity } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import { isGuess } from '../targets/guess.ts';
import type { LoginClass } from '../targets/login-class.ts';

// The one place that says whether a leaked password may still work.

/** Logins in several states give their account the first of these that any has. */
export const ACCOUNT_STATES = ['exposed', 'done', 'gone', 'changed', 'dismissed'] as const;
export type AccountState = (typeof ACCOUNT_STATES)[number];

/** One record of a login's password getting out: a finding, or a login on an infected machine. */
export interface Leak {
  /** Null once retention has removed its finding or its case. */
  caseId: number | null;
  /** Its `seq`, if it is a stored finding. */
  finding: number | null;
  kind: Kind;
  domain: string;
  username: string;
  /** The label of a watched private address. */
  label: string | null;
  /** A host, or the name of a breach. It is empty where the record has none. */
  site: string;
  /** Whether it rates as a company login, as one at AWS does. */
  companyLogin: boolean;
  class: LoginClass;
  /** How bad it is while the password works. */
  severity: Severity;
  /** The vendor's date, or `seenAt` if that is sooner or there is none. */
  datedAt: number;
  seenAt: number;
  isHistory: boolean;
  novelty: Novelty | null;
  /** What a person decided. A case that resolved itself is no decision. */
  decision: { status: 'resolved' | 'dismissed'; at: number } | null;
}

/** What the directory and the people file show of an account. Each time is null where they do not show it. */
export interface Evidence {
  /** When the account was last found to be disabled or missing. */
  goneAt: number | null;
  changedAt: number | null;
  /** The directory shows that the password has not been changed after this time. */
  unchangedSince: number | null;
  /** The evidence on the accounts that had this one's names before it, the earliest first. */
  former?: (Evidence & { name: string; until: number })[];
}

/** The state of a login, of an account, or of an account within a case. */
export interface Exposure {
  state: AccountState;
  /** The worst of the exposed leaks, or of them all if none is. */
  severity: Severity;
  lastLeakedAt: number;
}

/** An address can be given to a new colleague, so an older answer says nothing of a leak that arrives now. */
const GONE_HOLDS_FOR = DAY;

/** The latest time at which the password can have leaked. The vendor gives only a day. */
export function leakDate({ datedAt, seenAt }: Pick<Leak, 'datedAt' | 'seenAt'>): number {
  return Math.min(datedAt - (datedAt % DAY) + DAY - 1, seenAt);
}

/** Whether the leak is of a holder's name, and dated before that stopped being its own. */
export function isOfHolder(
  { username, datedAt }: Leak,
  { name, until }: { name: string; until: number },
): boolean {
  return datedAt <= until && personOf(name) === personOf(username);
}

/** The evidence on the account that had the leak's username when it leaked. */
export function evidenceOn(leak: Leak, evidence: Evidence): Evidence {
  return evidence.former?.find((holder) => isOfHolder(leak, holder)) ?? evidence;
}

export function stateOf(leak: Leak, evidence: Evidence): AccountState {
  const { goneAt, changedAt } = evidenceOn(leak, evidence);
  if (leak.class !== 'work' && !isGuess(leak.username)) {
    if (goneAt !== null && leak.seenAt <= goneAt + GONE_HOLDS_FOR) return 'gone';
    if (changedAt !== null && changedAt > leakDate(leak)) return 'changed';
  }
  if (leak.decision === null) return 'exposed';
  if (leak.decision.status === 'dismissed') return 'dismissed';
  return leak.class === 'company' && isUnchanged(leak, evidence) ? 'exposed' : 'done';
}

/** Whether the directory shows that the password is still the one from before the leak. */
export function isUnchanged(leak: Leak, evidence: Evidence): boolean {
  const { unchangedSince } = evidenceOn(leak, evidence);
  return unchangedSince !== null && unchangedSince <= leakDate(leak);
}

/** A person has resolved it, and the directory says that the password still works. */
export function isContradicted(leak: Leak, evidence: Evidence): boolean {
  return leak.decision !== null && stateOf(leak, evidence) === 'exposed';
}

/** @param leaks at least one */
export function exposureOf(leaks: Leak[], evidence: Evidence): Exposure {
  return leaks
    .map((leak) => ({ state: stateOf(leak, evidence), severity: leak.severity, lastLeakedAt: leak.datedAt }))
    .reduce(combine);
}

/** The order does not matter, so new leaks can be added to a stored exposure without reading the earlier ones. */
export function combine(one: Exposure, other: Exposure): Exposure {
  const [first, second] =
    ACCOUNT_STATES.indexOf(one.state) <= ACCOUNT_STATES.indexOf(other.state) ? [one, other] : [other, one];
  const isOnlyExposed = first.state === 'exposed' && second.state !== 'exposed';
  return {
    state: first.state,
    severity: isOnlyExposed ? first.severity : worse(one.severity, other.severity),
    lastLeakedAt: Math.max(one.lastLeakedAt, other.lastLeakedAt),
  };
}

/** Equal for the leaks of one login of an account. */
export function loginKey({ kind, site }: Pick<Leak, 'kind' | 'site'>): string {
  return kind === 'breach' ? `breach ${site}` : site;
}
