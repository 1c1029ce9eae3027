import { normalise, personOf } from '../base/text/match.ts';
import { asciiHost } from '../targets/domain.ts';
import type { Sighting } from './finding.ts';
import type { Kind } from './kinds/kinds.ts';

/** Every condition that is present must hold. */
export interface IgnoreRule {
  kind?: Kind;
  domain?: string;
  /** Matched whole and in any letter case; `*` stands for any run of characters. */
  subject?: string;
  reason?: string;
  /** The first moment at which the rule no longer applies. */
  expiresAt?: number;
}

/** A sighting, or an account that an infection's record lists. */
type Ignorable = Sighting | { kind: 'stealer'; domain: string; subject: string };

export function findIgnoreRule(
  rules: IgnoreRule[],
  sighting: Ignorable,
  now: number,
): IgnoreRule | undefined {
  return rules.find(
    ({ kind = sighting.kind, domain = sighting.domain, subject, expiresAt = Infinity }) =>
      now < expiresAt &&
      kind === sighting.kind &&
      domain === sighting.domain &&
      (subject === undefined || spellings(sighting).some((text) => matchesPattern(normalise(subject), text))),
  );
}

function spellings(sighting: Ignorable): string[] {
  if (sighting.kind !== 'lookalike') return [normalise(sighting.subject), personOf(sighting.subject)];
  return [asciiHost(sighting.subject), sighting.details.unicode ?? sighting.subject];
}

// Not a regular expression: a subject is hostile text, and several stars would let it force backtracking.
export function matchesPattern(pattern: string, text: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.slice(position).endsWith(tail);
}
