import { z } from 'zod';
import { moveAccounts } from '../accounts/retention.ts';
import { removeItemsOutside } from '../alerts/outbox/items.ts';
import { DAY } from '../base/time.ts';
import { followOrganisations, tenuresOf } from '../cases/organisations.ts';
import { lastCaseId } from '../cases/table.ts';
import { defineSlot, field } from '../db/slot.ts';
import { within } from '../targets/actor.ts';

import { targetAt } from '../targets/target.ts';
import type { Watched } from '../targets/watched.ts';
import { keyFailureSlot } from '../vendor/gate.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import { watchlistSlot } from '../vendor/watchlist.ts';
import { baselinesUnderWay, summariseBaselines } from './baseline/baselines.ts';
import { allBaselines, beginBaseline, removeBaseline, setBaselineLeftAt } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import { reconsiderCustomerSites } from './customer-sites.ts';
import { removeOthersLogins } from './machines/others-logins.ts';
import type { List } from './tracker/list.ts';
import { removeList } from './tracker/list-table.ts';
import { listId } from './tracker/stream.ts';
import { allStreams, removeStreams, saveStream, unpauseStreams, wakeChecks } from './tracker/stream-table.ts';
import { baselineKeyOf, listAt, listKeyFor, purviewOf, watchedBy, watchedLists } from './watched.ts';

/** The id of the API key that the streams were last polled with. */
const apiKeySlot = defineSlot('key', z.object({ id: field.text }));

/** What a domain missed while it was out of the config for longer than this is history. */
const LONGEST_ABSENCE = 30 * DAY;

/** Brings the database in line with the config. As the first write, it also fails before any credit is spent. */
export function register(context: PollingContext): void {
  const { db, channels } = context;
  db.write(() => {
    forgetOldKey(context);
    followOrganisations(context, (from, to) => moveAccounts(context, from, to));
    reconsiderCustomerSites(context);
    const changed = trackAbsences(context);
    for (const list of watchedLists(context)) beginBaselines(context, list, changed.has(listId(list)));
    for (const { name, routing } of channels) {
      if (routing.scope) removeItemsOutside(db, name, within(routing, {}));
    }
    // The last baseline under way may have been that of a domain that is no longer watched.
    summariseBaselines(context);
  });
}

/**
 * A migration cannot see the config, so the first command after it gives the cases their organisations. Later
 * changes are left to the worker, which may still be running on the config from before them.
 */
export function adoptUpgradedCases(context: PollingContext): void {
  const { db, settings } = context;
  const isDue = () => settings.domains.size > 0 && lastCaseId(db) > 0 && tenuresOf(db).length === 0;
  if (!isDue()) return;
  db.write(() => {
    // Asked again under the write lock: another process may have been quicker.
    if (!isDue()) return;
    followOrganisations(context, (from, to) => moveAccounts(context, from, to));
    removeOthersLogins(context);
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
    changed.add(listId(listKeyFor(baseline.source, targetAt(baseline.target))));
    if (endedAt === null || now - (leftAt ?? now) > LONGEST_ABSENCE) removeBaseline(db, baseline);
    else setBaselineLeftAt(db, baseline, isBack ? null : now);
  }
  return changed;
}

function beginBaselines(context: PollingContext, list: List, hasChanged: boolean): void {
  const { db, settings, clock } = context;
  const { source } = list;
  const now = clock.now();
  const { watched } = purviewOf(settings, list);
  // An upgrade finds keywords that were matched all along, so what has come since the last scan is news.
  const startOf = ({ target }: Watched) => (target.is === 'keyword' ? (list.checkedAt ?? now) : now);
  const begun = watched.filter((one) => beginBaseline(db, baselineKeyOf(source, one), startOf(one)));
  // Nothing that was known of the list is of use then, and its first read deserves a first read's credits.
  if (begun.length === watched.length) forget(context, list);
  if (sourceOf(source).methods.includes('search'))
    for (const { target } of begun) removeStreams(db, { source, target });
  if (begun.length > 0 && source === 'lookalikes')
    watchlistSlot(db).update((watchlist) => ({ ...watchlist, nextAt: 0 }));

  // Rows that were counted as a neighbour's may now be a watched domain's, and only a read finds them.
  const isRecounted = hasChanged && list.target.is === 'domain';
  if (!isRecounted && baselinesUnderWay(context, list).length === 0) return;
  const { reader } = listAt(context, list);
  const pausedUntil = begun.length > 0 ? 0 : reader.pausedUntil;
  saveStream(db, { ...reader, waitingSince: reader.waitingSince ?? now, pausedUntil });
}

/** Drops a list's streams and counts. Its findings stay. */
export function forget({ db }: PollingContext, list: List): void {
  removeStreams(db, list);
  removeList(db, list);
}

// Another key may be served pages of another size, so a place in a list means nothing to it.
function forgetOldKey(context: PollingContext): void {
  const { db, settings, clock } = context;
  const key = apiKeySlot(db);
  if (key.get().id === settings.keyId) return;
  key.set({ id: settings.keyId });
  for (const stream of allStreams(db))
    saveStream(db, { ...stream, step: null, paid: 0, falseHits: 0, ruledOutAt: null });
  // Until a poll has shown the new key's quota, the plan assumes the smallest, and would put that poll off.
  wakeChecks(db, clock.now());
  watchlistSlot(db).update((watchlist) => ({ ...watchlist, listed: null, nextAt: 0 }));
}

/** Whatever was resting after a failure is tried again at once. */
export function unpause(context: PollingContext): void {
  context.db.write(() => {
    unpauseStreams(context.db);
    keyFailureSlot(context.db).update((key) => ({ ...key, pausedUntil: 0 }));
  });
}
