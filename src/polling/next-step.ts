import { happenedWithin, SECOND } from '../base/time.ts';
import type { SourceName } from '../findings/finding.ts';
import { isKeyResting, slotMs } from '../vendor/gate.ts';
import { balanceOf, mayLookForReset } from '../vendor/quotas/credits.ts';
import type { Quota } from '../vendor/quotas/quota.ts';
import { SOURCE_NAMES } from '../vendor/sources/registry.ts';
import type { PollingContext } from './context.ts';
import { nextCostTest, nextResetCheck } from './counter-check.ts';
import { nextMachineRead } from './machines/read.ts';
import { quotasFor, shortOf } from './planner/lanes.ts';
import type { Chore, Polling } from './polling.ts';
import type { Lane } from './tracker/method.ts';
import type { StreamKey } from './tracker/stream.ts';
import { firstDueStream } from './tracker/stream-table.ts';
import { listAt, purviewOf } from './watched.ts';
import { nextWatchlistCheck } from './watchlist-check.ts';

/** So many replies of unknown cost are tested at once, before they eat up the estimate of what is left. */
const EMPTIES_TESTED_AT_ONCE = 3;

/** While other work is due, full reads get about the part of the slots that the plan gives them. */
const STEPS_PER_SPARE = 15;

const JUST_NOW = 30 * SECOND;

export interface Round {
  /** Polls that come due after this are left for later. */
  dueBy: number;
  /** When a person asked for this sweep, if one did. */
  askedAt: number | null;
  /** Steps so far. Routine and bulk work take turns, so that neither holds up the other. */
  steps: number;
}

/** What to do next, and why. */
export type Choice =
  | { to: 'poll'; reason: Lane; key: StreamKey }
  | { to: 'run'; reason: 'cost-test' | 'reset-check' | 'watchlist-check' | 'machine-read'; chore: Chore }
  | { to: 'wait'; reason: 'key-refused' | 'no-credits' | 'nothing-due' };

/** The account allows one request at a time. This decides which is next: a stream's, or a chore. */
export function nextStep(polling: Polling, { dueBy, askedAt, steps }: Round): Choice {
  const { db, settings, budget, clock } = polling;
  const now = clock.now();
  if (isKeyResting(polling, dueBy)) return { to: 'wait', reason: 'key-refused' };
  const short = new Set<Quota>();

  function poll(lane: Lane, except: SourceName[] = []): Choice | undefined {
    const key = firstDueStream(
      db,
      { lane, now, dueBy, except },
      (one) => purviewOf(settings, one).watched.length > 0,
    );
    if (!key) return undefined;
    const quota = shortOf(budget, key.source, lane);
    if (!quota || looksForReset(polling, key, askedAt))
      return { to: 'poll', reason: lane, key: fasterFirst(polling, key) ?? key };
    short.add(quota);
    return poll(lane, [...except, ...SOURCE_NAMES.filter((source) => quotasFor(source).includes(quota))]);
  }

  function run(
    reason: Extract<Choice, { to: 'run' }>['reason'],
    chore: Chore | undefined,
  ): Choice | undefined {
    return chore && { to: 'run', reason, chore };
  }

  const bulk = () =>
    poll('first') ??
    run('machine-read', nextMachineRead(polling)) ??
    run('watchlist-check', nextWatchlistCheck(polling, askedAt)) ??
    poll('long');
  return (
    poll('urgent') ??
    run('cost-test', nextCostTest(polling, EMPTIES_TESTED_AT_ONCE)) ??
    (steps % STEPS_PER_SPARE === STEPS_PER_SPARE - 1 ? poll('spare') : undefined) ??
    (steps % 2 === 0 ? (bulk() ?? poll('routine')) : (poll('routine') ?? bulk())) ??
    poll('spare') ??
    run('cost-test', nextCostTest(polling, 1)) ??
    (short.has('daily') ? run('reset-check', nextResetCheck(polling, askedAt)) : undefined) ?? {
      to: 'wait',
      reason: short.size > 0 ? 'no-credits' : 'nothing-due',
    }
  );
}

// A faster method reads a change for fewer credits, so it gets to see one before a count that would too.
function fasterFirst(context: PollingContext, key: StreamKey): StreamKey | null {
  if (key.method !== 'recent' && key.method !== 'whole') return null;
  const { streams, lead } = listAt(context, key);
  // Where the whole count leads, that would double the list's requests.
  if (lead.method === 'whole') return null;
  const own = streams.findIndex(({ method }) => method === key.method);
  if (streams[own]?.step) return null;
  const faster = streams.slice(0, own).find(({ role, failure }) => role !== 'idle' && !failure);
  const justNow = JUST_NOW + 3 * slotMs(context);
  if (!faster || faster.step || happenedWithin(faster.checkedAt, justNow, context.clock.now())) return null;
  return { source: faster.source, target: faster.target, method: faster.method };
}

// Every feed reply carries its counter, so there the scan itself can look for a reset.
function looksForReset(context: PollingContext, { method }: StreamKey, askedAt: number | null): boolean {
  return method === 'scan' && mayLookForReset(balanceOf(context, 'feed'), context.clock.now(), askedAt);
}
