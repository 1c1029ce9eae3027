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

/** The case says it, and so does an update that sessions were ended. */
export const AFTER_ENDING_SESSIONS =
  'Ending sessions does not end access tokens, which may last another hour, or sessions that applications keep ' +
  'themselves. The leaked password still works, and an infected machine can steal new sessions.';

const ENDED_PHRASES: Record<Progress['state'], string> = {
  planned: 'sessions not ended yet',
  'under way': 'sessions not ended yet',
  done: 'sessions ended',
  refused: 'sessions not ended',
  unknown: 'unknown whether sessions were ended',
};

/** @param length an alert is `brief`, and leaves the reasons to the case */
export function sessionsPhrase(
  { laterTry, ...sessions }: Sessions,
  length: 'full' | 'brief' = 'full',
): string {
  const why = ({ state, reason }: Progress) =>
    length === 'full' && (state === 'refused' || state === 'unknown') ? `: ${reason}` : '';
  const ended = ENDED_PHRASES[sessions.state] + why(sessions);
  if (!laterTry) return ended;
  return `${ended}; a later try ${laterTry.state === 'unknown' ? 'may have failed' : 'failed'}${why(laterTry)}`;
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
