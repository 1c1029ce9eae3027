import { countUnchecked, worstExposed } from '../../accounts/listed.ts';
import { workloadOf } from '../../accounts/verdict.ts';
import { describeCase } from '../../alerts/case-entry.ts';
import type { Channel } from '../../alerts/channels/channel.ts';
import { inScope, takesKind } from '../../alerts/routing.ts';
import { type CaseSize, caseSizes, countMembers, worstOfHistory } from '../../cases/members.ts';
import { organisationAt } from '../../cases/summary.ts';
import { type SourceName, severityRank } from '../../findings/finding.ts';
import type { Kind } from '../../findings/kinds/kinds.ts';
import { lastFindingSeqBefore } from '../../findings/seen-set.ts';
import { countedTallies, sumTallies } from '../../findings/totals.ts';
import { within } from '../../targets/actor.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { PollingContext } from '../context.ts';
import { type CoverageGap, mergeGaps } from '../gaps.ts';
import { watchedBy } from '../watched.ts';
import type { BaselineNotice } from './notice.ts';
import type { Baseline } from './table.ts';

const WORST_SHOWN = { people: 3, machines: 10 };
const ACCOUNTS_SHOWN = 5;

const kindOf = ({ source }: { source: SourceName }) => sourceOf(source).kind;

/** Null if the channel takes nothing of it, or is for reports alone. */
export function summaryFor(
  context: PollingContext,
  { routing, audience }: Channel,
  ended: Baseline[],
  gaps: CoverageGap[],
): BaselineNotice | null {
  if (routing.report && routing.alerts.length === 0 && !routing.digest) return null;
  const own = ended.filter(({ domain }) => inScope(routing, domain));
  const read = own.filter((one) => takesKind(routing, kindOf(one)));
  const unread = gaps.filter(
    (gap) => takesKind(routing, kindOf(gap)) && gap.domains.every((domain) => inScope(routing, domain)),
  );
  if (audience === 'pager' || !routing.bundle || own.length === 0 || read.length + unread.length === 0)
    return null;

  const ofDomains = read.filter(({ domain, target }) => target === domain);
  const counts: Partial<Record<Kind, number>> = {};
  const added: (CaseSize & { afterSeq: number })[] = [];
  for (const kind of new Set(read.map(kindOf))) {
    const domains = ofDomains.filter((one) => kindOf(one) === kind).map(({ domain }) => domain);
    // Where only a host, an address or a supplier is new, the domain's own history has been told before.
    const later = read.filter((one) => kindOf(one) === kind && !domains.includes(one.domain));
    const afterSeq = lastFindingSeqBefore(context.db, Math.min(...later.map(({ startedAt }) => startedAt)));
    const sizes = caseSizes(
      context.db,
      within(routing, {
        domains: later.map(({ domain }) => domain),
        kinds: [kind],
        baseline: true,
        afterSeq,
      }),
    );
    added.push(...sizes.slice(0, WORST_SHOWN[audience]).map((size) => ({ ...size, afterSeq })));
    counts[kind] = sizes.reduce(
      (sum, { count }) => sum + count,
      sumTallies(countedTallies(context.db, within(routing, { domains, kinds: [kind], baseline: true }))),
    );
  }

  const whole = {
    domains: [...new Set(ofDomains.map(({ domain }) => domain))],
    kinds: [...new Set(ofDomains.map(kindOf))],
  };
  const worst = [
    ...worstOfHistory(context.db, within(routing, whole), WORST_SHOWN[audience]).map((caseId) => ({
      caseId,
      count: countMembers(context.db, within(routing, { caseId, baseline: true })),
      afterSeq: undefined,
    })),
    ...added.sort((a, b) => severityRank(b.severity) - severityRank(a.severity)),
  ]
    .slice(0, WORST_SHOWN[audience])
    .flatMap(
      ({ caseId, count, afterSeq }) =>
        describeCase(
          context,
          routing,
          { caseId, afterSeq, baseline: true, ignored: false },
          count,
          audience,
        ) ?? [],
    );
  const organisations = [...new Set(read.map(({ domain }) => organisationAt(context.settings, domain)))];
  const work = workloadOf(context, routing, { organisations, kinds: [...new Set(read.map(kindOf))] });
  const isListed = work.exposed.total > 0 && audience === 'people';
  return {
    type: 'baseline',
    work,
    accounts: isListed ? worstExposed(context, routing, organisations, ACCOUNTS_SHOWN) : [],
    unchecked: isListed ? countUnchecked(context, routing, organisations) : 0,
    domains: [...new Set([...read.map(({ domain }) => domain), ...unread.flatMap((gap) => gap.domains)])],
    besides: besidesIn(context, read),
    isAddition: ofDomains.length === 0 && read.length > 0,
    counts,
    worst,
    unread: mergeGaps(unread),
  };
}

function besidesIn({ settings }: PollingContext, baselines: Baseline[]): BaselineNotice['besides'] {
  const watched = new Set(baselines.flatMap((baseline) => watchedBy(settings, baseline) ?? []));
  return [...watched]
    .filter(({ target }) => target.is !== 'domain')
    .map(({ domain, label }) => ({ domain: domain.name, label }));
}
