import { count, number } from '../base/text/wording.ts';

// An infection steals sessions as well as passwords, so its alert says what became of them.

/** How far something that is done to an account has got. `planned` is for a preview. */
export interface Progress {
  state: 'planned' | 'under way' | 'done' | 'refused' | 'unknown';
  reason: string | null;
}

/** What became of an account's sessions. A try that fails does not take back what an earlier one did. */
export interface Sessions extends Progress {
  /** The last try, if it came after the one that `state` is about, and failed. */
  laterTry?: Progress;
}

/** Of one case's accounts. */
export interface SessionCounts {
  ended: number;
  underWay: number;
}

/** Show it wherever sessions are said to be ended. */
export const AFTER_ENDING_SESSIONS =
  'Ending sessions does not end access tokens, which may last another hour, or sessions that applications keep ' +
  'themselves. The leaked password still works, and an infected machine can steal new sessions.';

/** For an account's line in an alert. */
export function sessionsPhrase({ laterTry, ...sessions }: Sessions): string {
  if (!laterTry) return endedPhrase(sessions);
  const failed = laterTry.state === 'unknown' ? 'may have failed' : 'failed';
  return `${endedPhrase(sessions)}; a later try ${failed}: ${laterTry.reason}`;
}

function endedPhrase({ state, reason }: Progress): string {
  if (state === 'done') return 'sessions ended';
  if (state === 'unknown') return `unknown whether sessions were ended: ${reason}`;
  return state === 'refused' ? `sessions not ended: ${reason}` : 'sessions not ended yet';
}

/** `ended for 2 of 4 accounts, 1 still being tried, 1 left to you` */
export function sessionCountsPhrase({ ended, underWay }: SessionCounts, accounts: number): string {
  const left = accounts - ended - underWay;
  return [
    `ended for ${ended < accounts ? `${number(ended)} of ` : ''}${count(accounts, 'account')}`,
    underWay > 0 && `${number(underWay)} still being tried`,
    left > 0 && `${number(left)} left to you`,
  ]
    .filter(Boolean)
    .join(', ');
}
