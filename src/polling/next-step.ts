import { isKeyResting } from '../vendor/gate.ts';
import { balanceOf, mayLookForReset } from '../vendor/quotas/credits.ts';
import type { Quota } from '../vendor/quotas/quota.ts';
import { quotasFor, SOURCE_NAMES, sourceOf } from '../vendor/sources/registry.ts';
import { nextCostTest, nextResetCheck, nextWatchlistCheck } from './chores.ts';
import type { PollingContext } from './context.ts';
import { isPolledHere, sourcesPolledElsewhere } from './list-keys.ts';
import { nextMachineRead } from './machines/read.ts';
import type { Chore, Polling } from './polling.ts';
import type { ListKey } from './tracker/list.ts';
import { firstReadyList } from './tracker/table.ts';
import { REASONS, type Reason } from './tracker/turns.ts';
import { targetsOf } from './watched.ts';

/** So many replies of unknown cost are tested at once, before they eat up the estimate of what is left. */
const EMPTIES_TESTED_AT_ONCE = 3;

/** While other work is due, full reads get about the part of the slots that the plan gives them. */
const STEPS_PER_FULL_READ = 15;

export interface Round {
  /** Checks that come due after this are left for later. */
  dueBy: number;
  /** When a person asked for this sweep, if one did. */
  askedAt: number | null;
  /** Steps so far. Checks and background reading take turns, so that neither holds up the other. */
  steps: number;
}

/** What to do next, and why. */
export type Choice =
  | { to: 'poll'; reason: Reason; key: ListKey }
  | { to: 'run'; reason: 'cost-test' | 'reset-check' | 'watchlist-check' | 'machine-read'; chore: Chore }
  | { to: 'wait'; reason: 'key-refused' | 'no-credits' | 'nothing-due' };

/** The account allows one request at a time. This decides which is next: a list's, or a chore. */
export function nextStep(polling: Polling, { dueBy, askedAt, steps }: Round): Choice {
  const { db, settings, budget, clock } = polling;
  const now = clock.now();
  if (isKeyResting(polling, dueBy)) return { to: 'wait', reason: 'key-refused' };
  const short = new Set<Quota>();
  const isOurs = (key: ListKey) => targetsOf(settings, key).watched.length > 0 && isPolledHere(polling, key);

  const elsewhere = sourcesPolledElsewhere(polling);

  function poll(reasons: readonly Reason[], except = elsewhere): Choice | undefined {
    const ready = firstReadyList(db, reasons, { now, dueBy, except }, isOurs);
    if (!ready) return undefined;
    const quota = budget.shortOf(ready.key.source, ready.reason);
    if (!quota || looksForReset(polling, ready.key, askedAt)) return { to: 'poll', ...ready };
    short.add(quota);
    return poll(reasons, [...except, ...SOURCE_NAMES.filter((source) => quotasFor(source).includes(quota))]);
  }

  function run(
    reason: Extract<Choice, { to: 'run' }>['reason'],
    chore: Chore | undefined,
  ): Choice | undefined {
    return chore && { to: 'run', reason, chore };
  }

  const due = () => poll(REASONS.due);
  const backlog = () =>
    poll(['baseline-start']) ??
    run('machine-read', nextMachineRead(polling)) ??
    run('watchlist-check', nextWatchlistCheck(polling, askedAt)) ??
    poll(['baseline', 'first-search', 'large-change']);
  const fullRead = () => poll(['full-read', 'search']);
  return (
    poll(REASONS.followUp) ??
    run('cost-test', nextCostTest(polling, EMPTIES_TESTED_AT_ONCE)) ??
    (steps % STEPS_PER_FULL_READ === STEPS_PER_FULL_READ - 1 ? fullRead() : undefined) ??
    (steps % 2 === 0 ? (backlog() ?? due()) : (due() ?? backlog())) ??
    fullRead() ??
    run('cost-test', nextCostTest(polling, 1)) ??
    (short.has('daily') ? run('reset-check', nextResetCheck(polling, askedAt)) : undefined) ?? {
      to: 'wait',
      reason: short.size > 0 ? 'no-credits' : 'nothing-due',
    }
  );
}

// Every feed reply carries its counter, so there the scan itself can look for a reset.
function looksForReset(
  context: PollingContext,
  { source, target }: ListKey,
  askedAt: number | null,
): boolean {
  const isScan = target.is === 'everything' && sourceOf(source).operation === 'feed';
  return isScan && mayLookForReset(balanceOf(context, 'feed'), context.clock.now(), askedAt);
}
