import { DAY, HOUR, isoSeconds, MINUTE } from '../../base/time.ts';
import type { FindingContext } from '../../findings/context.ts';
import { isCatchingUp } from '../../polling/tracker/list.ts';
import { getList } from '../../polling/tracker/table.ts';
import { targetAt } from '../../targets/target.ts';
import { readCoverage } from './record.ts';
import { gapsOf, joined, lengthOf, outside, type RecentGap, type Span } from './spans.ts';
import { GAP_REASONS, isGap, isLate } from './state.ts';
import type { Watch } from './watch-table.ts';

const RECENT = 7 * DAY;
/** A check that is only a little late is on record, but is no news. */
const SLIGHT = { ms: 5 * MINUTE, ofPromise: 0.1 };
/** Less than this without checks does not make a day look quieter than it was. */
const SLIGHT_IN_A_DAY = HOUR;

/**
 * The gaps that ended after `since`, by default in the last week, and those that the next check will end. Any other
 * ongoing gap is left out, since it is reported as a current problem. The longest is first.
 * @param domains null for all
 */
export function recentGaps(
  context: FindingContext,
  domains: string[] | null,
  since = context.clock.now() - RECENT,
): RecentGap[] {
  const now = context.clock.now();
  const parts = readCoverage(context, domains, { from: since, to: now }, (watch, spans) =>
    spans.flatMap(({ state, since: from, to }, index) => {
      if (!isGap(state) || (to === now && !isLate(state))) return [];
      const isOpen = spans.at(-1)?.to === now && spans.slice(index).every((span) => isLate(span.state));
      return { watch, source: watch.source, cause: state, from, to, isOpen };
    }),
  );
  return gapsOf(parts.flat(), now)
    .filter(({ parts }) =>
      parts.some(
        ({ from, to, watch }) => to - from >= Math.min(SLIGHT.ms, SLIGHT.ofPromise * watch.promisedMs),
      ),
    )
    .map(({ parts, ...gap }) => ({
      ...gap,
      isCaughtUp: parts.every(({ isOpen, watch }) => !isOpen && !isBehind(context, watch)),
    }))
    .sort((a, b) => b.to - b.from - (a.to - a.from));
}

/** Whether days that an outage missed are still unread. A list counts as checked before then, once its latest rows are read. */
function isBehind({ db }: FindingContext, { source, list }: Watch): boolean {
  const state = getList(db, { source, target: targetAt(list) });
  return state !== undefined && isCatchingUp(state);
}

/** As webhooks, `status` and the API give it. Its fields are permanent. */
export function publicGap({ from, to, cause, sources, isOngoing, isCaughtUp }: RecentGap) {
  return {
    from: isoSeconds(from),
    to: isOngoing ? null : isoSeconds(to),
    reason: GAP_REASONS[cause],
    sources,
    caughtUp: isCaughtUp,
  };
}

type DayWatched = 'watched' | 'partly watched' | 'not watched';

/**
 * Whether checks were made on each day from `from` up to today, so that a day without findings is not taken for a quiet one.
 * @param domains null for all
 */
export function daysWatched(context: FindingContext, domains: string[] | null, from: number): DayWatched[] {
  const period = { from, to: context.clock.now() };
  const spans = readCoverage(context, domains, period, (_, own) => own)
    .flat()
    .filter(({ state }) => state !== 'off');
  const checked = joined(spans.filter(({ state }) => !isLate(state)));
  const missed = joined([...outside(checked, period), ...spans.filter(({ state }) => isLate(state))]);
  return Array.from({ length: Math.floor((period.to - from) / DAY) + 1 }, (_, index) => {
    const day = { from: from + index * DAY, to: from + (index + 1) * DAY };
    if (lengthWithin(checked, day) === 0) return 'not watched';
    return lengthWithin(missed, day) < SLIGHT_IN_A_DAY ? 'watched' : 'partly watched';
  });
}

function lengthWithin(spans: Span[], day: Span): number {
  const clipped = spans.map(({ from, to }) => ({ from: Math.max(from, day.from), to: Math.min(to, day.to) }));
  return lengthOf(clipped.filter(({ from, to }) => from < to));
}
