import { inert } from '../base/text/inert-text.ts';
import { count } from '../base/text/wording.ts';

export type KeyPath = readonly PropertyKey[];

/** A `cause` never quotes a value, since any value may be a secret in the wrong place. */
export interface Mistake {
  path: KeyPath;
  cause: string;
}

const MOST_LISTED = 100;

/** The config is wrong: exit status 2. The message is safe to print. */
export class ConfigError extends Error {
  /** Each of `mistakes` says where it is and what is wrong. */
  constructor(mistakes: string[], advice?: string) {
    const lines = mistakes.slice(0, MOST_LISTED).map((mistake) => inert(mistake));
    if (mistakes.length > MOST_LISTED) lines.push(`and ${mistakes.length - MOST_LISTED} more`);
    if (lines.length > 1) lines.unshift(`The configuration has ${count(mistakes.length, 'mistake')}:`);
    super(lines.join('\n  ') + (advice ? `\n${inert(advice)}` : ''));
  }
}

const WORD = /^(?:[A-Z]{1,12}|[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{1,12})?)?\d{0,2}$/;

/** Whether a message may show `text`: a few plain words, which no generated secret or URL is. */
export function looksLikeName(text: string): boolean {
  const words = text.split(/[_-]/);
  return text.length <= 40 && words.length <= 5 && words.every((word) => WORD.test(word));
}

/** `channels.soc.alerts[0].kinds`. A key that is among `secrets`, or could be one, is shown as `…`. */
export function formatPath(path: KeyPath, secrets: readonly string[]): string {
  return path
    .map((key, depth) => {
      if (typeof key === 'number') return `[${key}]`;
      const name = String(key);
      const isOwnName = depth === 1 && ['channels', 'organisations', 'users'].includes(String(path[0]));
      const isShown = looksLikeName(name) && (isOwnName || !/\d/.test(name)) && !secrets.includes(name);
      return `${depth > 0 ? '.' : ''}${isShown ? name : '…'}`;
    })
    .join('');
}

export function isWithin(path: KeyPath, parent: KeyPath): boolean {
  return parent.every((key, depth) => path[depth] === key);
}
