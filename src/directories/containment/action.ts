import { personOf } from '../../base/text/match.ts';
import type { Progress, Sessions } from '../../findings/sessions.ts';

export const ACTIONS = ['revoke-sessions', 'require-reset'] as const;
export type ActionName = (typeof ACTIONS)[number];

/** `unknown`: it was sent, and neither a reply nor the directory says what came of it. */
export type Outcome = 'done' | 'refused' | 'unknown';

/** One thing done to one account, for one case. It is stored before the call, and settled after it. */
export interface Action {
  id: number;
  caseId: number;
  /** Whose directory it is for. */
  organisation: string;
  action: ActionName;
  /** `LEAKBELL` for an automatic one. */
  actor: string;
  /** As the vendor spells it, normalised. */
  username: string;
  /** These two are set once the directory has matched it to one account. */
  accountId: string | null;
  signInName: string | null;
  /** `sent` from just before a call. `merged` if the account has an action under another username. */
  state: 'waiting' | 'sent' | 'merged' | Outcome;
  /** Why it was refused, or is unknown: a lower-case clause that names nobody. */
  reason: string | null;
  /** The calls that may have taken effect. */
  sends: number;
  queuedAt: number;
  askedAt: number | null;
  sentAt: number | null;
}

/** For each of a case's people, by `personOf`. `actions` are the case's, oldest first. */
export function sessionsByPerson(actions: Action[]): Map<string, Sessions> {
  const own = actions.filter(({ action }) => action === 'revoke-sessions');
  const usernames = [...new Set(own.map(({ username }) => username))];
  const all = usernames.map(
    (username) => [personOf(username), progressAfter(triesFor(username, own))] as const,
  );
  // `boss+admin@example.com` may be an account beside `boss@example.com`. The one whose sessions remain is shown.
  const trouble = ({ state, laterTry }: Sessions) => (state === 'done' ? Number(laterTry !== undefined) : 2);
  return new Map(all.sort(([, a], [, b]) => trouble(a) - trouble(b)));
}

/** The actions for the account that `username` last matched, under any name, and those for `username` that matched no account. */
export function triesFor(username: string, actions: Action[]): Action[] {
  const named = actions.filter((one) => one.username === username);
  const accountId = named.findLast((one) => one.accountId !== null)?.accountId;
  const tries = actions.filter(
    (one) =>
      one.state !== 'merged' &&
      (one.accountId === null ? one.username === username : one.accountId === accountId),
  );
  return tries.length > 0 ? tries : named;
}

/** How far the tries of one action for one account have got. */
export function progressAfter(tries: Action[]): Sessions {
  const last = tries.reduce((_, one) => one);
  const furthest =
    tries.findLast(({ state }) => state === 'done') ??
    tries.findLast(({ state }) => state !== 'refused') ??
    last;
  const hasFailed = last.state === 'refused' || last.state === 'unknown';
  // An automatic action may wait out an outage, and so be sent after a person's try that was stored later.
  const isLater = last !== furthest && last.queuedAt >= (furthest.sentAt ?? Infinity);
  return { ...progressOf(furthest), ...(hasFailed && isLater && { laterTry: progressOf(last) }) };
}

export function progressOf({ state, reason }: Action): Progress {
  if (state === 'waiting' || state === 'sent') return { state: 'under way', reason: null };
  // Only erasure leaves a merged action without the one that it was merged into.
  return state === 'merged' ? { state: 'unknown', reason: 'the record was erased' } : { state, reason };
}
