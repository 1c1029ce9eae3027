import type { Uses } from '../app/context.ts';
import { DAY } from '../base/time.ts';
import { followOrganisations } from '../cases/moves.ts';
import { within } from '../targets/actor.ts';
import { targetAt } from '../targets/target.ts';
import type { Watched } from '../targets/watched.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import { baselinesUnderWay, summariseBaselines } from './baseline/baselines.ts';
import { reconsiderCustomerSites } from './customer-sites.ts';
import { removeOthersLogins } from './machines/others-logins.ts';
import type { List } from './tracker/list.ts';
import { listId } from './tracker/stream.ts';
import { baselineKeyOf, listAt, listKeyFor, purviewOf, watchedBy, watchedLists } from './watched.ts';

/** What a domain missed while it was out of the config for longer than this is history. */
const LONGEST_ABSENCE = 30 * DAY;

/** Brings the store in line with the config. As the first write, it also fails before any credit is spent. */
export function register(context: Uses<'store' | 'settings' | 'channels' | 'clock' | 'log'>): void {
  const { store, channels } = context;
  store.write(() => {
    forgetOldKey(context);
    followOrganisations(context);
    reconsiderCustomerSites(context);
    const changed = trackAbsences(context);
    for (const list of watchedLists(context)) beginBaselines(context, list, changed.has(listId(list)));
    for (const { name, routing } of channels) {
      if (routing.scope) store.items.removeOutside(name, within(routing, {}));
    }
    // The last baseline under way may have been that of a domain that is no longer watched.
    summariseBaselines(context);
  });
}

/**
 * A migration cannot see the config, so the first command after it gives the cases their organisations. Later
 * changes are left to the worker, which may still be running on the config from before them.
 */
export function adoptUpgradedCases(context: Uses<'store' | 'settings' | 'clock'>): void {
  const { store, settings } = context;
  const isDue = () =>
    settings.domains.size > 0 && store.cases.lastId() > 0 && store.organisations.tenures().length === 0;
  if (!isDue()) return;
  store.write(() => {
    // Asked again under the write lock: another process may have been quicker.
    if (!isDue()) return;
    followOrganisations(context);
    removeOthersLogins(context);
  });
}

/** Answers the lists that a domain has left or returned to. */
function trackAbsences({ store, settings, clock }: Uses<'store' | 'settings' | 'clock'>): Set<string> {
  const now = clock.now();
  const changed = new Set<string>();
  for (const baseline of store.baselines.all()) {
    const { endedAt, leftAt } = baseline;
    const isBack = watchedBy(settings, baseline) !== undefined;
    if (isBack === (leftAt === null)) continue;
    changed.add(listId(listKeyFor(baseline.source, targetAt(baseline.target))));
    if (endedAt === null || now - (leftAt ?? now) > LONGEST_ABSENCE) store.baselines.remove(baseline);
    else store.baselines.setLeftAt(baseline, isBack ? null : now);
  }
  return changed;
}

function beginBaselines(
  context: Uses<'store' | 'settings' | 'clock'>,
  list: List,
  hasChanged: boolean,
): void {
  const { store, settings, clock } = context;
  const { source } = list;
  const now = clock.now();
  const { watched } = purviewOf(settings, list);
  // An upgrade finds keywords that were matched all along, so what has come since the last scan is news.
  const startOf = ({ target }: Watched) => (target.is === 'keyword' ? (list.checkedAt ?? now) : now);
  const begun = watched.filter((one) => store.baselines.begin(baselineKeyOf(source, one), startOf(one)));
  // Nothing that was known of the list is of use then, and its first read deserves a first read's credits.
  if (begun.length === watched.length) forget(context, list);
  if (sourceOf(source).methods.includes('search'))
    for (const { target } of begun) store.streams.remove({ source, target });
  if (begun.length > 0 && source === 'lookalikes')
    store.slot('watchlist').update((watchlist) => ({ ...watchlist, nextAt: 0 }));

  // Rows that were counted as a neighbour's may now be a watched domain's, and only a read finds them.
  const isRecounted = hasChanged && list.target.is === 'domain';
  if (!isRecounted && baselinesUnderWay(context, list).length === 0) return;
  const { reader } = listAt(context, list);
  const pausedUntil = begun.length > 0 ? 0 : reader.pausedUntil;
  store.streams.save({ ...reader, waitingSince: reader.waitingSince ?? now, pausedUntil });
}

/** Drops a list's streams and counts. Its findings stay. */
export function forget({ store }: Uses<'store'>, list: List): void {
  store.streams.remove(list);
  store.lists.remove(list);
}

// Another key may be served pages of another size, so a place in a list means nothing to it.
function forgetOldKey(context: Uses<'store' | 'settings' | 'clock'>): void {
  const { store, settings, clock } = context;
  const key = store.slot('apiKey');
  if (key.get().id === settings.keyId) return;
  key.set({ id: settings.keyId });
  for (const stream of store.streams.all())
    store.streams.save({ ...stream, step: null, paid: 0, falseHits: 0, ruledOutAt: null });
  // Until a poll has shown the new key's quota, the plan assumes the smallest, and would put that poll off.
  store.streams.wakeChecks(clock.now());
  store.slot('watchlist').update((watchlist) => ({ ...watchlist, listed: null, nextAt: 0 }));
}

/** Whatever was resting after a failure is tried again at once. */
export function unpause(context: Uses<'store'>): void {
  context.store.write(() => {
    context.store.streams.unpauseAll();
    context.store.slot('keyFailure').update((key) => ({ ...key, pausedUntil: 0 }));
  });
}
