import { removeItemsOutside } from '../alerts/outbox/items.ts';
import { DAY } from '../base/time.ts';
import { within } from '../targets/actor.ts';
import { targetAt } from '../targets/target.ts';
import type { Watched } from '../targets/watched.ts';
import { eachKey, slotOfKey } from '../vendor/keys.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import { watchlistSlot } from '../vendor/watchlist.ts';
import { baselinesUnderWay, summariseBaselines } from './baseline/baselines.ts';
import { allBaselines, beginBaseline, removeBaseline, setBaselineLeftAt } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import { reconsiderCustomerSites } from './intake/customer-sites.ts';
import { byKey, listsOfKey, searchesOfKey, takeOver } from './list-keys.ts';
import { type List, listId, readerOf, wake } from './tracker/list.ts';
import { removeList } from './tracker/table.ts';
import {
  baselineKeyOf,
  listKeyFor,
  targetsOf,
  updateList,
  watchedBy,
  watchedLists,
  watchedSearches,
} from './watched.ts';

/** What a domain missed while it was out of the config for longer than this is history. */
const LONGEST_ABSENCE = 30 * DAY;

/** Brings the database in line with the config. As the first write, it also fails before any credit is spent. */
export function register(context: PollingContext): void {
  const { db, channels } = context;
  db.write(() => {
    reconsiderCustomerSites(context);
    const changed = trackAbsences(context);
    for (const [own, lists] of byKey(context, watchedLists(context)))
      for (const list of lists) beginBaselines(own, list, changed.has(listId(list)));
    // Saving gives a list its turns, which one that is new or was upgraded does not have yet.
    for (const search of watchedSearches(context)) updateList(context, search, () => {});
    for (const own of eachKey(context)) takeOver(own, [...listsOfKey(own), ...searchesOfKey(own)]);
    for (const { name, routing } of channels) {
      if (routing.scope) removeItemsOutside(db, name, within(routing, {}));
    }
    // The last baseline under way may have been that of a domain that is no longer watched.
    summariseBaselines(context);
  });
}

/** Answers the lists that a domain has left or returned to. */
function trackAbsences({ db, settings, clock }: PollingContext): Set<string> {
  const now = clock.now();
  const changed = new Set<string>();
  for (const baseline of allBaselines(db)) {
    const { endedAt, leftAt } = baseline;
    const isBack = watchedBy(settings, baseline) !== undefined;
    if (isBack === (leftAt === null)) continue;
    changed.add(listId(listKeyFor(settings, baseline.source, targetAt(baseline.target))));
    if (endedAt === null || now - (leftAt ?? now) > LONGEST_ABSENCE) removeBaseline(db, baseline);
    else setBaselineLeftAt(db, baseline, isBack ? null : now);
  }
  return changed;
}

function beginBaselines(context: PollingContext, list: List, hasChanged: boolean): void {
  const { db, settings, clock } = context;
  const { source } = list;
  const now = clock.now();
  const { watched } = targetsOf(settings, list);
  // An upgrade finds keywords that were matched all along, so what has come since the last scan is news.
  const startOf = ({ target }: Watched) => (target.is === 'keyword' ? (list.checkedAt ?? now) : now);
  const begun = watched.filter((one) => beginBaseline(db, baselineKeyOf(source, one), startOf(one)));
  // Nothing that was known of the list is of use then, and its first read deserves a first read's credits.
  if (begun.length === watched.length) removeList(db, list);
  if (sourceOf(source).isSearched) for (const { target } of begun) removeList(db, { source, target });
  if (source === 'lookalikes') recheckWatchlist(context, begun.length > 0, list.domains);

  // Rows that were counted as a neighbour's may now be a watched domain's, and only a read finds them.
  const isRecounted = hasChanged && list.target.is === 'domain';
  const isToRead = isRecounted || baselinesUnderWay(context, list).length > 0;
  updateList(context, list, (state) => {
    if (!isToRead) return;
    const task = wake(state, readerOf(state), now);
    task.hasNewIds = true;
    if (begun.length > 0) task.restMs = 0;
  });
}

/** The key's watchlist is looked at again for a domain that is new, or has moved here from another key. */
function recheckWatchlist(context: PollingContext, hasNewDomain: boolean, domains: string[]): void {
  const slot = slotOfKey(watchlistSlot, context);
  const watchlist = slot.get();
  if (hasNewDomain || (watchlist.listed && domains.some((domain) => !watchlist.askedAbout.includes(domain))))
    slot.set({ ...watchlist, nextAt: 0 });
}
