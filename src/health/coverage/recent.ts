import { DAY, isoSeconds, MINUTE } from '../../base/time.ts';
import type { FindingContext } from '../../findings/context.ts';
import { isCatchingUp } from '../../polling/tracker/list.ts';
import { getList } from '../../polling/tracker/table.ts';
import { targetAt } from '../../targets/target.ts';
import { readCoverage } from './record.ts';
import { gapsOf, type RecentGap } from './spans.ts';
import { GAP_REASONS, isGap, isLate } from './state.ts';
import type { Watch } from './watch-table.ts';

const RECENT = 7 * DAY;
/** A check that is only a little late is on record, but is no news. */
const SLIGHT = { ms: 5 * MINUTE, ofPromise: 0.1 };

/**
 * The gaps that ended after `since`, by default in the last week, and those that wait for a check. Any other
 * that goes on is a problem of the present, and is told as one. The longest is first.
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
