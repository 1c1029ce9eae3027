import { personOf } from '../base/text/match.ts';

// A username that lost a doubtful part says so itself, as in `Student [masked 3f9a1c22b0e7]`. Its tag differs for
// each username that arrived, so it is an account of its own wherever names are compared or hashed.

export const MASK_START = '[masked';
const MASK = /\[masked(?: [\da-f]+)?\]/;

/** What stands in a username where a part was taken out. */
export function mask(tag?: string): string {
  return tag ? `${MASK_START} ${tag}]` : `${MASK_START}]`;
}

/** Whether nobody can be sure who is meant. Some sources mask names themselves, with stars. */
export function isGuess(username: string): boolean {
  return username.includes(MASK_START) || username.includes('*');
}

/** The person whom a username names. A guess may mean somebody else, so never act on this or lower by it. */
export function namedIn(username: string): string {
  return personOf(username.replace(MASK, ''));
}
