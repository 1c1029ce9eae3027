import type { TonedFact } from '../../alerts/cards/model.ts';
import { moment } from '../../base/text/dates.ts';
import { inert } from '../../base/text/inert-text.ts';
import { ownList, present } from '../../base/text/phrases.ts';
import { count, listSome } from '../../base/text/wording.ts';
import { formatDuration } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { gapFacts } from '../../polling/gaps.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { Coverage } from './current.ts';
import type { RecentGap } from './spans.ts';
import { GAP_REASONS } from './state.ts';

/** Only then may a digest say "coverage OK" or "all clear". */
export function isCovered({ gaps, checkedAt, recent = [], problems = [] }: Coverage): boolean {
  return (
    gaps.length + problems.length === 0 && checkedAt !== null && recent.every(({ isCaughtUp }) => isCaughtUp)
  );
}

export function coverageVerdict(coverage: Coverage): string {
  if (isCovered(coverage)) return 'coverage OK';
  if (coverage.gaps.length > 0) return count(coverage.gaps.length, 'coverage gap');
  if (coverage.checkedAt === null) return 'nothing checked yet';
  return coverage.problems?.length
    ? `leakbell has ${count(coverage.problems.length, 'problem')}`
    : 'still catching up after a gap';
}

/**
 * `14d from 5 Jan 10:00 to 19 Jan 09:00, in 5 sources: no worker ran; caught up since`, of the gap that
 * matters most; null if there is none. It names no domain.
 */
export function recentGapPhrase(gaps: RecentGap[], timezone: string): string | null {
  const gap = gaps.find(({ isCaughtUp }) => !isCaughtUp) ?? gaps[0];
  if (!gap) return null;
  const { from, to, cause, sources, isOngoing, isCaughtUp } = gap;
  const when = isOngoing
    ? `since ${moment(from, timezone)}`
    : `from ${moment(from, timezone)} to ${moment(to, timezone)}`;
  const what = sources.length > 2 ? count(sources.length, 'source') : sourcesPhrase(sources);
  const more = gaps.length > 1 ? `, and ${count(gaps.length - 1, 'other gap')}` : '';
  return (
    `${formatDuration(to - from)} ${when}, in ${what}: ${GAP_REASONS[cause]}; ` +
    `${isCaughtUp ? 'caught up since' : 'not caught up yet'}${more}`
  );
}

export function coverageGapFacts(
  { gaps, problems = [] }: Coverage,
  timezone: string,
  forClient = false,
): TonedFact[] {
  const unchecked = gapFacts('Not checked', gaps, forClient, ({ checkedAt }) =>
    checkedAt === null ? ' (never checked)' : ` (last checked ${moment(checkedAt, timezone)})`,
  );
  return [
    ...unchecked,
    ...problems.map((title) => ({ label: 'Problem', value: inert(title, 200), tone: 'medium' as const })),
  ];
}

/** What was checked, apart from the gaps. */
export function coveragePhrases(coverage: Coverage, timezone: string): string[] {
  const { domains, checkedAt, gaps, off } = coverage;
  const own = domains.length > 2 ? [count(domains.length, 'domain')] : domains;
  const what = gaps.length > 0 ? 'the rest' : ownList([...own, ...besidesOf(coverage)], 5);
  const recent = recentGapPhrase(coverage.recent ?? [], timezone);
  return present(
    checkedAt === null
      ? 'No check has finished yet'
      : `Checked ${what}, ${moment(checkedAt, timezone)} or later`,
    recent && `Recent gap: ${recent}`,
    off.length > 0 && `Not in your plan: ${sourcesPhrase(off)}`,
  );
}

function besidesOf({ besides }: Coverage): string[] {
  const { host = 0, address = 0, supplier = 0 } = besides ?? {};
  return [
    ...(host > 0 ? [count(host, 'staff host')] : []),
    ...(address > 0 ? [count(address, 'private address', 'private addresses')] : []),
    ...(supplier > 0 ? [count(supplier, 'supplier')] : []),
  ];
}

export function sourcesPhrase(sources: SourceName[]): string {
  return listSome(
    sources.map((source) => sourceOf(source).label),
    sources.length,
  );
}
