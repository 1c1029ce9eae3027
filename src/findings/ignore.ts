import { asciiHost } from '../base/text/hosts.ts';
import { matchesPattern, normalise, personOf } from '../base/text/match.ts';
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
