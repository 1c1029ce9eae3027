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

/** Empty replies count as charged until the counter is read, so after this many it is read ahead of the checks. */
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

/** A list's request and its reason, or a chore. */
export type Step = { key: ListKey; reason: Reason } | Chore;

/** The account allows one request at a time. This decides which is next, if any is due and has credits. */
export function nextStep(polling: Polling, { dueBy, askedAt, steps }: Round): Step | undefined {
  if (isKeyResting(polling, dueBy)) return undefined;
  const { db, settings, budget, clock } = polling;
  const now = clock.now();
  const short = new Set<Quota>();
  const isOurs = (key: ListKey) => targetsOf(settings, key).watched.length > 0 && isPolledHere(polling, key);
  const elsewhere = sourcesPolledElsewhere(polling);

  function poll(reasons: readonly Reason[], except = elsewhere): Step | undefined {
    const ready = firstReadyList(db, reasons, { now, dueBy, except }, isOurs);
    if (!ready) return undefined;
    const quota = budget.shortOf(ready.key.source, ready.reason);
    if (!quota || looksForReset(polling, ready.key, askedAt)) return ready;
    short.add(quota);
    return poll(reasons, [...except, ...SOURCE_NAMES.filter((source) => quotasFor(source).includes(quota))]);
  }

  const due = () => poll(REASONS.due);
  const backlog = () =>
    poll(['baseline-start']) ??
    nextMachineRead(polling) ??
    nextWatchlistCheck(polling, askedAt) ??
    poll(['baseline', 'first-search', 'large-change']);
  const fullRead = () => poll(['full-read', 'search']);
  return (
    poll(REASONS.followUp) ??
    nextCostTest(polling, EMPTIES_TESTED_AT_ONCE) ??
    (steps % STEPS_PER_FULL_READ === STEPS_PER_FULL_READ - 1 ? fullRead() : undefined) ??
    (steps % 2 === 0 ? (backlog() ?? due()) : (due() ?? backlog())) ??
    fullRead() ??
    nextCostTest(polling, 1) ??
    (short.has('daily') ? nextResetCheck(polling, askedAt) : undefined)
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
