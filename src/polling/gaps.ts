import type { TonedFact } from '../alerts/cards/model.ts';
import { inert } from '../base/text/inert-text.ts';
import { ownList } from '../base/text/phrases.ts';
import { isoOrNull } from '../base/time.ts';
import type { Eraser } from '../findings/eraser.ts';
import type { SourceName } from '../findings/finding.ts';
import { sourceOf } from '../vendor/sources/registry.ts';

/** A source that could not be read for some domains. */
export interface CoverageGap {
  source: SourceName;
  domains: string[];
  /** A lower-case phrase in our own words, such as `outside your plan`. */
  reason: string;
  /** The last complete check, if there was one. */
  checkedAt: number | null;
}

const GAPS_SHOWN = 6;

/** One gap for each source and reason, as old as its oldest domain. */
export function mergeGaps(gaps: CoverageGap[]): CoverageGap[] {
  const merged = new Map<string, CoverageGap>();
  for (const gap of gaps) {
    const key = `${gap.source}/${gap.reason}`;
    const into = merged.get(key) ?? { ...gap, domains: [] };
    into.domains.push(...gap.domains);
    into.checkedAt =
      into.checkedAt === null || gap.checkedAt === null ? null : Math.min(into.checkedAt, gap.checkedAt);
    merged.set(key, into);
  }
  return [...merged.values()].map((gap) => ({ ...gap, domains: [...new Set(gap.domains)] }));
}

/** `combolists for example.com: the key was refused` */
export function gapPhrase({ source, domains, reason }: CoverageGap): string {
  const where = domains.length > 0 ? ` for ${ownList(domains)}` : '';
  return `${sourceOf(source).label}${where}: ${inert(reason, 160)}`;
}

export function gapFacts(
  label: string,
  gaps: CoverageGap[],
  forClient = false,
  suffix = (_gap: CoverageGap) => '',
): TonedFact[] {
  const values = gaps.slice(0, GAPS_SHOWN).map((gap) => gapPhrase(gap) + suffix(gap));
  if (gaps.length > GAPS_SHOWN)
    values.push(`and ${gaps.length - GAPS_SHOWN} more${forClient ? '' : ': see "leakbell status"'}`);
  return values.map((value) => ({ label, value, tone: 'medium' }));
}

/** As webhooks give it. */
export function publicCoverageGap({ source, domains, reason, checkedAt }: CoverageGap) {
  return { source, domains, reason, checkedAt: isoOrNull(checkedAt) };
}

/** Without a domain that is erased and no longer watched. */
export function eraseFromGaps({ forgets }: Eraser, gaps: CoverageGap[]): CoverageGap[] {
  return gaps.flatMap((gap) => {
    const domains = gap.domains.filter((domain) => domain !== forgets);
    return domains.length > 0 || gap.domains.length === 0 ? { ...gap, domains } : [];
  });
}
