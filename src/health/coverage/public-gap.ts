import { isoSeconds } from '../../base/time.ts';
import type { RecentGap } from './spans.ts';
import { GAP_REASONS } from './state.ts';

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
