import { happenedWithin } from '../../base/time.ts';
import type { PollingContext } from '../../polling/context.ts';
import { byKey } from '../../polling/list-keys.ts';
import { sandboxSlot } from '../../polling/sandbox.ts';
import { type List, withoutOff } from '../../polling/tracker/list.ts';
import { baselineKeyOf, targetsOf, warnAfterOf, watchedLists } from '../../polling/watched.ts';
import { targetKey } from '../../targets/target.ts';
import { keyFailureOf } from '../../vendor/gate.ts';
import { balanceOf } from '../../vendor/quotas/credits.ts';
import { QUOTAS } from '../../vendor/quotas/quota.ts';
import { quotasFor } from '../../vendor/sources/registry.ts';
import { unlistedDomains } from '../../vendor/watchlist.ts';
import { slownessTest } from '../delay.ts';
import { faultsSlot } from '../faults.ts';
import { LONGEST_BETWEEN_RECORDS } from './changes.ts';
import { partialBlindness } from './current.ts';
import { type ObservedWatch, recordCoverage } from './record.ts';
import type { GapCause, WatchState } from './state.ts';

const RECORDS_PER_PROMISE = 10;

/** Makes a function that updates the coverage record every few minutes. That is enough, since polls note their own lateness. */
export function createRecorder(context: PollingContext): () => void {
  const { settings, clock } = context;
  let recordedAt: number | null = null;
  return () => {
    const promises = Object.values(settings.sources).map(({ warnAfterMs }) => warnAfterMs);
    const everyMs = Math.min(LONGEST_BETWEEN_RECORDS, Math.min(...promises) / RECORDS_PER_PROMISE);
    if (happenedWithin(recordedAt, everyMs, clock.now())) return;
    const hasBegun = recordCoverage(context, () =>
      byKey(context, watchedLists(context)).flatMap(([own, lists]) => observe(own, lists)),
    );
    recordedAt = hasBegun ? clock.now() : null;
  };
}

function observe(context: PollingContext, lists: List[]): ObservedWatch[] {
  const { db, settings, clock } = context;
  const now = clock.now();

  const inPlan = new Set(withoutOff(lists));
  const unlisted = new Set(unlistedDomains(context));
  const slownessOf = slownessTest(context, now);
  const spent = QUOTAS.filter((quota) => balanceOf(context, quota).spendable < 1);
  const isKeyRefused = keyFailureOf(context) !== null;
  const isMadeUp = sandboxSlot(db).get().since !== null;
  const hasFault = Object.values(faultsSlot(db).get()).some(({ cause }) => cause === 'storage');

  function obstacleOf({ source, failure }: List): GapCause | null {
    if (isKeyRefused) return 'key';
    if (hasFault) return 'fault';
    return failure?.cause ?? (quotasFor(source).some((quota) => spent.includes(quota)) ? 'credits' : null);
  }

  function stateOf(list: List, obstacle: GapCause | null): WatchState | null {
    if (!inPlan.has(list)) return 'off';
    if (isMadeUp) return 'sandbox';
    const isLate = now - (list.checkedAt ?? list.state.createdAt) > warnAfterOf(settings, list.source);
    if (list.checkedAt === null) return obstacle ?? (isLate ? 'first-read' : null);
    // The obstacle is the cause even if the list's window is still read, since that cannot replace a failing main check.
    if (isLate && obstacle) return obstacle;
    return slownessOf(list)?.isLasting ? 'slow' : (partialBlindness(context, list) ?? 'watched');
  }

  return lists.flatMap((list) => {
    const obstacle = obstacleOf(list);
    const state = stateOf(list, obstacle);
    return (
      targetsOf(settings, list)
        // A keyword is only another name of its domain.
        .watched.filter(({ target }) => target.is !== 'keyword')
        .map((watched) => ({
          ...baselineKeyOf(list.source, watched),
          list: targetKey(list.target),
          obstacle,
          state:
            list.source === 'lookalikes' && state !== 'off' && unlisted.has(watched.domain.name)
              ? 'unlisted'
              : state,
        }))
    );
  });
}
