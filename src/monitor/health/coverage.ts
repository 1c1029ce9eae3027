import type { Coverage, CoverageGap } from '../../core/notice.ts';
import { type Failure, isOff, type Stream } from '../../core/stream.ts';
import { DAY, MINUTE } from '../../core/time.ts';
import type { Context } from '../context.ts';
import { domainsCoveredBy, watchedStreams } from '../watched.ts';
import { keyFailureSlot } from './key-failure.ts';
import { unlistedDomains } from './watchlist.ts';

/** With intervals of seconds, a poll that is merely queued behind others is not yet missing. */
const LEAST_PATIENCE = MINUTE;

export const REFUSALS: Record<Failure['cause'], string> = {
  key: 'the API key is refused',
  plan: 'outside your plan',
  lapsed: 'no longer in your plan',
  endless: 'the list does not end',
  query: 'the vendor refuses the query',
  unreadable: 'replies cannot be read',
  network: 'the vendor cannot be reached',
};

/** No successful poll for three planned intervals. A first read gets none, unless it is failing. */
export function isStale({ checkedAt, intervalMs, intervalAtCheck, failure }: Stream, now: number): boolean {
  if (checkedAt === null) return failure !== null;
  // The longer of the two, so that a plan that has just sped up does not make the past look late.
  const patience = 3 * Math.max(intervalMs, intervalAtCheck);
  return now - checkedAt > (failure ? patience : Math.max(patience, LEAST_PATIENCE));
}

/**
 * Rows that nobody can read stay at the vendor for good, so they are reported for a day after their
 * number grows, and for as long as a list holds nothing else.
 */
export function hasUnreadableRows({ unreadable, unreadableGrewAt, total }: Stream, now: number): boolean {
  return unreadable > 0 && (now - unreadableGrewAt < DAY || unreadable === total);
}

/** What was really checked for `domains` in the last day. */
export function coverageOf(context: Context, domains: string[], streams = watchedStreams(context)): Coverage {
  const now = context.clock.now();
  const wanted = new Set(domains);
  const isKeyRefused = keyFailureSlot(context).get().failure !== null;
  const coverage: Coverage = { domains, checkedAt: null, gaps: [], off: [] };

  for (const stream of streams) {
    const { source, checkedAt } = stream;
    const covered = domainsCoveredBy(context.settings, stream).filter((domain) => wanted.has(domain));
    if (covered.length === 0) continue;
    const reason = isKeyRefused ? REFUSALS.key : gapReason(stream, now);
    if (isOff(stream)) coverage.off.push(source);
    else if (reason) coverage.gaps.push({ source, domains: covered, reason, checkedAt });
    else coverage.checkedAt = Math.min(coverage.checkedAt ?? now, checkedAt ?? now);
  }
  const unlisted = unlistedDomains(context).filter((domain) => wanted.has(domain));
  if (unlisted.length > 0) {
    coverage.gaps.push({
      source: 'lookalikes',
      domains: unlisted,
      reason: "not on the vendor's watchlist",
      checkedAt: null,
    });
  }
  return { ...coverage, gaps: mergeGaps(coverage.gaps), off: [...new Set(coverage.off)] };
}

function gapReason(stream: Stream, now: number): string | null {
  const { failure, checkedAt } = stream;
  if (failure && (failure.cause !== 'network' || isStale(stream, now))) return REFUSALS[failure.cause];
  if (checkedAt === null) return 'the first read is not finished';
  if (isStale(stream, now)) return 'polls are overdue';
  if (now - checkedAt > DAY) return 'not checked in the last day';
  return hasUnreadableRows(stream, now) ? 'some rows cannot be read' : null;
}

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
  return [...merged.values()];
}
