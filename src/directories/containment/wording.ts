import { inert } from '../../base/text/inert-text.ts';
import { dotted } from '../../base/text/phrases.ts';
import { ago, count } from '../../base/text/wording.ts';
import type { Progress, Sessions } from '../../findings/sessions.ts';
import { AFTER_ENDING_SESSIONS, sessionsPhrase } from '../../findings/sessions.ts';
import type { Action, ActionName } from './action.ts';

// The words that commands, pages, the API and messages share. None of them calls an account safe.

const LONGEST_NAME = 200;

export const ACTION_LABELS: Record<ActionName, string> = {
  'revoke-sessions': 'End sessions',
  'require-reset': 'Require a new password',
};

/** Show it beside every preview and every outcome. */
export const NOT_ENDED: Record<ActionName, string> = {
  'revoke-sessions': AFTER_ENDING_SESSIONS,
  'require-reset':
    'Requiring a new password ends no session. The leaked password works until somebody uses it to choose ' +
    'a new one, and without MFA that may be the thief.',
};

/** `done`, `would be done`, `refused: it is in contain.except` */
function progressPhrase({ state, reason }: Progress): string {
  const words = state === 'planned' ? 'would be done' : state;
  return reason === null ? words : `${words}: ${reason}`;
}

/** Raw. `sales@example.com (a.user@example.com)` where the account signs in under another name. */
export function accountPhrase({ username, signInName }: Pick<Action, 'username' | 'signInName'>): string {
  return signInName === null || signInName.toLowerCase() === username
    ? username
    : `${username} (${signInName})`;
}

/** The note of a `contained` event. `names` is raw. */
export function outcomeNote(action: ActionName, names: string, progress: Progress): string {
  return `${ACTION_LABELS[action]} for ${inert(names, LONGEST_NAME)}: ${progressPhrase(progress)}`;
}

/** `sessions ended`, `new password required`: what an action did to an account, and no more. */
export function resultPhrase(action: ActionName, progress: Sessions): string {
  if (action === 'revoke-sessions') return sessionsPhrase(progress);
  const { state, reason } = progress;
  if (state === 'done') return 'new password required';
  if (state === 'unknown') return `unknown whether a new password was required: ${reason}`;
  return state === 'refused' ? `failed to require a new password: ${reason}` : 'requiring a new password';
}

const TALLIES = { done: 'done', unknown: 'the outcome is unknown', refused: 'not done' } as const;

/** `done for 1 account; the outcome is unknown for 2 accounts` */
export function tallyPhrase(accounts: Progress[]): string {
  const phrases = Object.entries(TALLIES).flatMap(([state, words]) => {
    const amount = accounts.filter((one) => one.state === state).length;
    return amount > 0 ? `${words} for ${count(amount, 'account')}` : [];
  });
  return phrases.join('; ');
}

/** `would be done · last done 5m ago by analyst-1` */
export function outcomePhrase(
  account: Progress & { doneBefore: { at: number; actor: string } | null },
  now: number,
): string {
  const { doneBefore } = account;
  return dotted(
    progressPhrase(account),
    doneBefore && `last done ${ago(doneBefore.at, now)} by ${doneBefore.actor}`,
  );
}
