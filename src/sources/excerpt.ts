import { inert } from '../core/inert-text.ts';

const EXCERPT_LENGTH = 300;
// A post that proves its claim with sample credentials writes them as `address:password`.
const SAMPLE_CREDENTIAL =
  /(@[\w.-]+\.[a-z]{2,}\s?[:|;])\s?\S+|\b((?:password|passwd|pass|pwd)\s?[:=])\s?\S+/gi;

/** The start of a post or article, without any credentials that it quotes. */
export function excerptOf(text: string): string {
  const start = inert(text.slice(0, 4 * EXCERPT_LENGTH));
  return inert(start.replace(SAMPLE_CREDENTIAL, '$1$2[removed]'), EXCERPT_LENGTH);
}
