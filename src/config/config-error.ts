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
