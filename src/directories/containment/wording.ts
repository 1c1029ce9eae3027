import { inert } from '../../base/text/inert-text.ts';
import { dotted } from '../../base/text/phrases.ts';
import { ago } from '../../base/text/wording.ts';
import type { DirectoryFacts } from '../../findings/directory-facts.ts';
import { directoryPhrase } from '../../findings/directory-facts.ts';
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
  if (state === 'planned') return 'would be done';
  return reason === null ? state : `${state}: ${reason}`;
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

/** What is known of an account beside its name, or nothing. */
export function standingPhrase({
  directory,
  sessions,
}: {
  directory?: DirectoryFacts;
  sessions?: Sessions;
}): string {
  return dotted(directory && directoryPhrase(directory), sessions && sessionsPhrase(sessions));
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
