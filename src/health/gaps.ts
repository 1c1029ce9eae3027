import type { CoverageGap } from '../alerts/notice.ts';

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
