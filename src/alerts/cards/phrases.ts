import { dotted } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import type { Block, Card } from './model.ts';

export const STEPS_LABEL = 'Do now';

/** Enough of a finding's id for commands and pages to find it by. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** `isolate the machine, revoke sessions, then reset the passwords.` */
export function stepsSentence(steps: string[]): string {
  const lowered = steps.map((step) => step.charAt(0).toLowerCase() + step.slice(1));
  return `${lowered.map((step, place) => (place > 0 && place === steps.length - 1 ? `then ${step}` : step)).join(', ')}.`;
}

export function cardTitle({ label, headline }: Card): string {
  return dotted(label, headline);
}

export function moreItemsPhrase({ moreItems }: Card): string | null {
  return moreItems > 0 ? `and ${number(moreItems)} more` : null;
}

export function omittedPhrase({ omitted, forClient }: Extract<Block, { type: 'cards' }>): string | null {
  const { groups, findings } = omitted;
  if (groups === 0) return null;
  const size = findings > 0 ? ` with ${count(findings, 'finding')}` : '';
  return `Not shown: ${count(groups, 'more case')}${size}. ${wholeListPhrase(forClient)}`;
}

export function wholeListPhrase(forClient = false, command = 'cases'): string {
  return forClient
    ? 'For the whole list, ask whoever runs leakbell for you.'
    : `For the whole list, run "leakbell ${command}".`;
}
