import { DAY, MINUTE } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import type { PollingContext } from '../../polling/context.ts';
import { type CoverageGap, mergeGaps } from '../../polling/gaps.ts';
import { isCustomerSite } from '../../polling/intake/customer-sites.ts';
import { byKey } from '../../polling/list-keys.ts';
import { sandboxSlot } from '../../polling/sandbox.ts';
import { isOff, type List, suspicionOf } from '../../polling/tracker/list.ts';
import { reasonOf } from '../../polling/tracker/turns.ts';
import { isVendorEmptied } from '../../polling/vendor-facts.ts';
import { targetsOf, watchedLists } from '../../polling/watched.ts';
import { type Other, targetKey } from '../../targets/target.ts';
import { FAILURE_REASONS } from '../../vendor/failure.ts';
import { keyFailureOf } from '../../vendor/gate.ts';
import { eachKey } from '../../vendor/keys.ts';
import { unlistedDomains } from '../../vendor/watchlist.ts';
import { countFailingSince, slownessTest } from '../delay.ts';
import { isOwnKey } from '../key-problems.ts';
import type { RecentGap } from './spans.ts';
import { GAP_REASONS, type GapCause } from './state.ts';

export interface Coverage {
  domains: string[];
  /** How many of each are watched beside the domains. Absent in messages of schema 1. */
  besides?: Record<'host' | 'address' | 'supplier', number>;
  /** Everything that is not a gap was checked at this time or later. */
  checkedAt: number | null;
  /** "All clear" needs this to be empty. */
  gaps: CoverageGap[];
  /** Sources outside the plan: not checked, and not a failure. */
  off: SourceName[];
  /** In a digest: the gaps in its period that `gaps` does not tell of. */
  recent?: RecentGap[];
  /** In a digest with no `gaps`: the titles of the problems that may hide something all the same. */
  problems?: string[];
}

/** With intervals of seconds, a poll that is merely queued behind others is not yet missing. */
const LEAST_PATIENCE = MINUTE;

/** No successful poll for three planned intervals. A list in its first read is stale only if that is failing. */
export function isStale(list: List, now: number): boolean {
  const { checkedAt, failure, state } = list;
  if (checkedAt === null) return failure !== null;
  // A long read that is under way shows that the vendor answers. If it takes too long, it is reported as slow.
  if (!failure && ['baseline', 'large-change'].includes(reasonOf(state, state.plan.main))) return false;
  return now > staleAt(list);
}

/** When a list goes stale, unless it is checked first. */
export function staleAt({ checkedAt, intervalMs, failure, state }: List): number {
  // The longer interval counts, so that a plan that has just sped up does not make the past look late.
  const patience = 3 * Math.max(intervalMs, state.lastIntervalMs);
  return checkedAt === null
    ? (failure?.since ?? Infinity)
    : checkedAt + (failure ? patience : Math.max(patience, LEAST_PATIENCE));
}

/**
 * Rows that nobody can read stay at the vendor for good, so they are reported for a day after their
 * number grows, and for as long as a list holds nothing else.
 */
export function hasUnreadableRows(
  { state: { unreadable, unreadableGrewAt, rows } }: List,
  now: number,
): boolean {
  return unreadable > 0 && (now - unreadableGrewAt < DAY || unreadable === rows);
}

/** What was really checked for `domains` in the last day. */
export function coverageOf(
  context: PollingContext,
  domains: string[],
  lists = watchedLists(context),
): Coverage {
  const now = context.clock.now();
  const wanted = new Set(domains);
  const coverage: Coverage = { domains, checkedAt: null, gaps: [], off: [] };

  for (const [own, polled] of byKey(context, lists)) {
    const ofKey = keyGapReason(own, domains);
    const slownessOf = slownessTest(own, now);
    for (const list of polled) {
      const { source, checkedAt } = list;
      const covered = list.domains.filter((domain) => wanted.has(domain));
      if (covered.length === 0) continue;
      const reason = ofKey ?? gapReason(own, list, slownessOf(list) !== null);
      if (isOff(list)) coverage.off.push(source);
      else if (reason) coverage.gaps.push({ source, domains: covered, reason, checkedAt });
      else coverage.checkedAt = Math.min(coverage.checkedAt ?? now, checkedAt ?? now);
    }
  }
  const unlisted = eachKey(context)
    .flatMap(unlistedDomains)
    .filter((domain) => wanted.has(domain));
  if (unlisted.length > 0) {
    coverage.gaps.push({
      source: 'lookalikes',
      domains: unlisted,
      reason: GAP_REASONS.unlisted,
      checkedAt: null,
    });
  }
  const targets = lists
    .flatMap((list) => (isOff(list) ? [] : targetsOf(context.settings, list).watched))
    .flatMap(({ domain, target }) => (wanted.has(domain.name) ? target : []));
  const amountOf = (is: Other) => new Set(targets.filter((target) => target.is === is).map(targetKey)).size;
  const besides = { host: amountOf('host'), address: amountOf('address'), supplier: amountOf('supplier') };
  return { ...coverage, besides, gaps: mergeGaps(coverage.gaps), off: [...new Set(coverage.off)] };
}

function keyGapReason(context: PollingContext, domains: string[]): string | null {
  if (keyFailureOf(context))
    return isOwnKey(context.settings, domains) ? FAILURE_REASONS.key : 'polls are paused';
  return sandboxSlot(context.db).get().since === null ? null : GAP_REASONS.sandbox;
}

function gapReason(context: PollingContext, list: List, isSlow: boolean): string | null {
  const now = context.clock.now();
  const { failure, checkedAt, readAt } = list;
  if (failure && (failure.cause !== 'network' || isStale(list, now))) return FAILURE_REASONS[failure.cause];
  if (checkedAt === null || readAt === null) return GAP_REASONS['first-read'];
  if (isStale(list, now)) return 'polls are overdue';
  if (now - checkedAt > DAY) return 'not checked in the last day';
  if (isSlow) return 'findings are slower than warnAfter';
  const cause = partialBlindness(context, list);
  return cause && GAP_REASONS[cause];
}

/** Why some of a list's rows may be missed or late, though it is checked on time. */
export function partialBlindness(context: PollingContext, list: List): GapCause | null {
  if (suspicionOf(list.state) || isVendorEmptied(context, list.source)) return 'suspect';
  if (countFailingSince(context, list) !== null) return 'counts';
  if (isCustomerSite(context, list)) return 'customer-site';
  return hasUnreadableRows(list, context.clock.now()) ? 'unreadable-rows' : null;
}
