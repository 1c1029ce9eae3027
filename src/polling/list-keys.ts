import { z } from 'zod';
import { HOUR, happenedWithin } from '../base/time.ts';
import { defineSlot, field } from '../db/slot.ts';
import type { SourceName } from '../findings/finding.ts';
import { EVERYTHING } from '../targets/target.ts';
import type { ApiKey } from '../vendor/context.ts';
import { keyFailureOf } from '../vendor/gate.ts';
import { hasSeveralKeys, slotOfKey, withKey } from '../vendor/keys.ts';
import { balanceOf } from '../vendor/quotas/credits.ts';
import { quotasFor } from '../vendor/sources/registry.ts';
import { watchlistSlot } from '../vendor/watchlist.ts';
import type { PollingContext } from './context.ts';
import { type List, type ListKey, restart, wakeChecks } from './tracker/list.ts';
import { layoutOf, listAt, targetsOf, updateList, watchedLists, watchedSearches } from './watched.ts';

// Which API key polls a list. Most lists have only their organisation's. A shared one, such as the feed, has
// several to choose from, and stays with one of them until that fails or has no credits left.

/** By key id and source: when the key last failed a shared list, and whether its plan lacks the source. */
const setbackSlot = defineSlot('setback', z.object({ at: field.amount, isOutsidePlan: field.flag }));

export function isShared({ settings }: PollingContext, list: ListKey): boolean {
  return targetsOf(settings, list).keys.length > 1;
}

export function keyFor(context: PollingContext, list: ListKey): ApiKey {
  const { db, settings } = context;
  const { keys } = targetsOf(settings, list);
  if (keys.length < 2) return keys[0] ?? settings.key;
  const [best] = keys
    .map((key) => ({
      key,
      isRefused: isRefused(context, key),
      isSpent: quotasFor(list.source).some((quota) => balanceOf(withKey(context, key), quota).spendable < 1),
      ...setbackSlot(db, key.id, list.source).get(),
    }))
    .sort(
      (a, b) =>
        +a.isOutsidePlan - +b.isOutsidePlan ||
        +a.isRefused - +b.isRefused ||
        +a.isSpent - +b.isSpent ||
        a.at - b.at,
    );
  return best?.key ?? settings.key;
}

export function isRefused(context: PollingContext, key: ApiKey): boolean {
  return keyFailureOf(withKey(context, key)) !== null;
}

export function isPolledHere(context: PollingContext, list: ListKey): boolean {
  return keyFor(context, list) === context.settings.key;
}

/** The feeds that another key polls. Hundreds of their searches may be waiting, too many to ask about one by one. */
export function sourcesPolledElsewhere(context: PollingContext): SourceName[] {
  return layoutOf(context.settings)
    .shared.filter((list) => list.target.is === 'everything' && !isPolledHere(context, list))
    .map(({ source }) => source);
}

/** The watched lists that this context's key polls. */
export function listsOfKey(context: PollingContext): List[] {
  if (!hasSeveralKeys(context.settings)) return watchedLists(context);
  const own = layoutOf(context.settings).lists.filter((list) => isPolledHere(context, list));
  return own.map((list) => listAt(context, list));
}

export function searchesOfKey(context: PollingContext): List[] {
  return isPolledHere(context, { source: 'feed', target: EVERYTHING }) ? watchedSearches(context) : [];
}

/** Lists by the context of the key that polls them. A key that polls none of them is left out. */
export function byKey<Context extends PollingContext>(context: Context, lists: List[]): [Context, List[]][] {
  const groups = new Map(context.settings.keys.map((key): [ApiKey, List[]] => [key, []]));
  for (const list of lists) groups.get(keyFor(context, list))?.push(list);
  return [...groups].flatMap(([key, own]) => (own.length > 0 ? [[withKey(context, key), own]] : []));
}

/** The key that polls each shared list at present. */
export function sharedListKeys(context: PollingContext): ApiKey[] {
  return layoutOf(context.settings).shared.map((list) => keyFor(context, list));
}

/** Puts this key behind the others for the source's shared lists. */
export function recordSetback(context: PollingContext, source: SourceName, isOutsidePlan: boolean): void {
  const { db, settings, clock } = context;
  if (hasSeveralKeys(settings))
    setbackSlot(db, settings.key.id, source).set({ at: clock.now(), isOutsidePlan });
}

/** Whether the list has gone to a key that may have its source, as far as is known. */
export function isPassedOn(context: PollingContext, list: ListKey): boolean {
  if (!isShared(context, list)) return false;
  const { at, isOutsidePlan } = setbackSlot(context.db, keyFor(context, list).id, list.source).get();
  return !isOutsidePlan || !happenedWithin(at, HOUR, context.clock.now());
}

/**
 * Readies the lists that another key polled last. What is known of their rows stays, so no baseline begins again.
 * Answers whether there were any.
 */
export function takeOver(context: PollingContext, lists: List[]): boolean {
  const { id } = context.settings.key;
  const others = lists.filter(({ state }) => state.keyId !== id);
  for (const other of others) {
    updateList(context, other, (list) => {
      const isNew = list.keyId === undefined;
      list.keyId = id;
      if (isNew) return;
      // This key may be served pages of another size, so a place in the list means nothing to it.
      for (const task of Object.values(list.tasks)) restart(task);
      for (const record of Object.values(list.checks))
        Object.assign(record, { falseHits: 0, ruledOutAt: null });
      // Until a poll has shown this key's quota, the plan assumes the smallest, and would put that poll off.
      wakeChecks(list, context.clock.now());
      if (list.source === 'lookalikes')
        slotOfKey(watchlistSlot, context).update((watchlist) => ({ ...watchlist, listed: null, nextAt: 0 }));
    });
  }
  return others.length > 0;
}
