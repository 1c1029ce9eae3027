import { DAY, formatDuration } from '../base/time.ts';
import type { PollingContext } from '../polling/context.ts';
import { adviceFor } from '../polling/planner/advice.ts';
import { type List, tasksOf } from '../polling/tracker/list.ts';
import { FOLLOW_UP_REPLIES } from '../polling/tracker/turns.ts';
import { operationOf } from '../polling/vendor-facts.ts';
import { warnAfterOf } from '../polling/watched.ts';
import type { VendorContext } from '../vendor/context.ts';
import { FAILURE_REASONS, isRefusal } from '../vendor/failure.ts';
import { emptyRepliesOf } from '../vendor/quotas/credits.ts';
import { SOURCE_NAMES, settingOf } from '../vendor/sources/registry.ts';
import { knownSince } from './announce.ts';
import { suffixOf } from './key-problems.ts';
import { type CurrentProblem, domainsNamedFor, sourceNamesOf, sourcesOf } from './problem.ts';

/** Once reported, a delay has to fall this far below the limit, so that one near it is not reported again and again. */
const RECOVERED = 0.95;

export interface Slowness {
  /** How long a new row has to wait: by the plan, or as long as one may have waited already. */
  delayMs: number;
  waitedMs: number;
  warnAfterMs: number;
  /** The next check will not end it, as it would an outage. */
  isLasting: boolean;
  /** The cause, and what would help. */
  advice(): string;
}

/** When the list's recent count or whole count began to fail, if that was longer ago than `warnAfter`. */
export function countFailingSince(
  { settings, clock }: VendorContext,
  { source, state }: List,
): number | null {
  const failure = [state.tasks.recent, state.tasks.whole]
    .map((task) => task?.failure)
    .find((one) => one && !isRefusal(one));
  return failure && clock.now() - failure.since > warnAfterOf(settings, source) ? failure.since : null;
}

/** Answers, for a list whose delay is beyond its source's `warnAfter`, how far and why. */
export function slownessTest(context: PollingContext, asOf: number): (list: List) => Slowness | null {
  const margin = knownSince(context).has(`slow${suffixOf(context.settings.key)}`) ? RECOVERED : 1;

  return (list) => {
    const { source, checkedAt, intervalMs, failure, state } = list;
    // A list that has never been checked is reported as an unfinished first read instead.
    if (checkedAt === null) return null;
    const warnAfterMs = warnAfterOf(context.settings, source);
    const backlogMs = asOf - (backlogSince(list) ?? asOf);
    const waitedMs = Math.max(asOf - checkedAt, backlogMs);
    const isPlannedSlow = intervalMs > warnAfterMs * margin && !isProvisional(context, list);
    // One long wait between checks is an outage. Two in a row show a slow schedule, such as a daily cron job.
    const usualMs = state.lastGaps.length > 1 ? Math.min(...state.lastGaps) : 0;
    const lastingMs = Math.max(backlogMs, usualMs, isPlannedSlow ? intervalMs : 0);
    const delayMs = Math.max(waitedMs, lastingMs);
    if (delayMs <= warnAfterMs * margin) return null;

    function advice(): string {
      if (failure && !isPlannedSlow) return `Its checks fail: ${FAILURE_REASONS[failure.cause]}.`;
      if (delayMs === backlogMs)
        return 'A large change is being read with spare credits. A larger quota would help.';
      if (isPlannedSlow || state.plan.limitedBy !== 'interval')
        return adviceFor(context, list, state.plan).replace('NAME', source);
      return 'Polls are running late. Check that the worker is running, or run "leakbell once --due" more often.';
    }
    return { delayMs, waitedMs, warnAfterMs, isLasting: lastingMs > warnAfterMs * margin, advice };
  };
}

/** When the oldest change that is still being read, as spare credits allow, was found. */
function backlogSince({ state }: List): number | null {
  const starts = tasksOf(state)
    .filter(([check, { paid, failure }]) => check !== 'read' && paid >= FOLLOW_UP_REPLIES && !failure)
    .flatMap(([, { beganAt }]) => beganAt ?? []);
  return starts.length > 0 ? Math.min(...starts) : null;
}

// A new key's first plan pays for every probe, until the first few show that they are free.
function isProvisional(context: VendorContext, { source, state }: List): boolean {
  const { main, limitedBy } = state.plan;
  const isProbed = main !== 'read' && main !== 'scan';
  return (
    limitedBy === 'credits' && isProbed && emptyRepliesOf(context, operationOf(source, main)) === 'untested'
  );
}

export function slowProblem(context: PollingContext, lists: List[], asOf: number): CurrentProblem[] {
  const slownessOf = slownessTest(context, asOf);
  const slow = lists.flatMap((list) => {
    const slowness = slownessOf(list);
    return slowness ? { list, ...slowness } : [];
  });
  const rank = ({ source }: List) => SOURCE_NAMES.indexOf(source);
  const [worst] = slow.toSorted((a, b) => rank(a.list) - rank(b.list) || b.delayMs - a.delayMs);
  if (!worst) return [];
  const { source } = worst.list;
  const affected = slow.map(({ list }) => list);
  const delay = `A new ${source} row can wait ${formatDuration(worst.delayMs)}, and warnAfter is ${formatDuration(worst.warnAfterMs)}.`;
  return [
    {
      key: 'slow',
      blocking: slow.some(({ waitedMs, warnAfterMs }) => waitedMs > warnAfterMs + DAY),
      title: `Findings from ${sourceNamesOf(affected)} are slow to be found`,
      advice: `${delay} ${worst.advice()} If this delay is acceptable, raise sources.${settingOf(source)}.warnAfter.`,
      since: context.clock.now(),
      domains: domainsNamedFor(context.settings, affected),
      sources: sourcesOf(affected),
    },
  ];
}
