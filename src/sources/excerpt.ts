import type { WatchedNames } from '../api/rows/plain-token.ts';
import { prose } from '../api/rows/prose.ts';
import type { WatchedDomain } from '../core/targets/domain.ts';
import { accountDomainsOf } from '../core/targets/domain.ts';
import type { Names } from '../core/targets/mentions.ts';
import { inert } from '../core/text/inert-text.ts';

const EXCERPT_LENGTH = 300;

/** The start of a post or article, on one line and without passwords. */
export function excerptOf(written: string | undefined, watched?: WatchedNames): string | undefined {
  const kept = prose(written, { watched });
  return kept && inert(kept, EXCERPT_LENGTH);
}

/** Those of the domain's organisation, and those that were sought, which may be a supplier's. */
export function watchedNames(domain: WatchedDomain, sought: Names): WatchedNames {
  return {
    domains: [...accountDomainsOf(domain), sought.domain],
    keywords: [...domain.keywords, ...sought.keywords],
  };
}
