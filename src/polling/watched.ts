import { HOUR } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import type { SourceName } from '../findings/finding.ts';
import { inheritedId } from '../findings/masked-names.ts';
import { findingById } from '../findings/search.ts';
import { hasSeen } from '../findings/seen-set.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { EVERYTHING, type Target, targetKey } from '../targets/target.ts';
import { type Watched, watchedAt } from '../targets/watched.ts';
import type { ApiKey, VendorSettings } from '../vendor/context.ts';
import { keyOfDomain } from '../vendor/keys.ts';
import { isWatchedBy, SOURCE_NAMES, sourceOf } from '../vendor/sources/registry.ts';
import type { Check, Watch } from '../vendor/sources/source.ts';
import type { BaselineKey } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import { type List, type ListKey, type ListState, listId, listOf, newList } from './tracker/list.ts';
import { allLists, busyLists, getList, saveList } from './tracker/table.ts';

/** The vendor refuses a shorter search. */
const SHORTEST_SEARCH = 4;

/** What a list is followed for. */
export interface ListTargets {
  watched: Watched[];
  /** The domains that the list's rows may be filed under. */
  domains: Map<string, WatchedDomain>;
  /** The API keys that may poll the list. */
  keys: ApiKey[];
  /** What the vendor is asked for, and what people call that. Nothing, for a list of everything. */
  asked?: string;
  label?: string;
}

interface Layout {
  /** In the order of their first reads. */
  lists: ListKey[];
  /** A search is the list of the posts that name one target. It adds to a feed's scan, and has no delay of its own. */
  searches: ListKey[];
  /** Those of `lists` that several API keys may poll. */
  shared: ListKey[];
  /** By the id of a list. */
  targets: Map<string, ListTargets>;
  byBaseline: Map<string, Watched>;
}

/** By `settings.keys`, which the contexts of all keys share. */
const layouts = new WeakMap<ApiKey[], Layout>();

export function layoutOf(settings: VendorSettings): Layout {
  const known = layouts.get(settings.keys);
  if (known) return known;
  const layout: Layout = { lists: [], searches: [], shared: [], targets: new Map(), byBaseline: new Map() };
  const everything = [...settings.domains.values()].flatMap(watchedAt);
  // Lookalikes lead, since that reply always carries the credit counter.
  for (const source of new Set<SourceName>(['lookalikes', 'stealer', 'feed', ...SOURCE_NAMES])) {
    if (!(source in settings.sources)) continue;
    for (const watched of everything)
      if (isWatchedBy(source, watched)) addTo(layout, settings, source, watched);
  }
  layout.shared = layout.lists.filter((list) => (layout.targets.get(listId(list))?.keys.length ?? 0) > 1);
  layouts.set(settings.keys, layout);
  return layout;
}

function addTo(
  { lists, searches, targets, byBaseline }: Layout,
  settings: VendorSettings,
  source: SourceName,
  watched: Watched,
): void {
  const { target, domain, name } = watched;
  const { listFor, isPerKey } = sourceOf(source);
  const own = keyOfDomain(settings, domain.name) ?? settings.key;
  const apiKeys = listFor || isPerKey ? [own] : settings.keys;

  function join(keys: ListKey[], key: ListKey): void {
    const ofList: ListTargets = targets.get(listId(key)) ?? {
      watched: [],
      domains: new Map(),
      keys: [],
      ...namesFor(key.target, watched),
    };
    ofList.domains.set(domain.name, domain);
    ofList.keys = [...new Set([...ofList.keys, ...apiKeys])];
    targets.set(listId(key), ofList);
    if (ofList.watched.push(watched) === 1) keys.push(key);
  }

  join(lists, listKeyFor(settings, source, target));
  if (sourceOf(source).isSearched && [...name].length >= SHORTEST_SEARCH) join(searches, { source, target });
  byBaseline.set(baselineId(baselineKeyOf(source, watched)), watched);
}

function namesFor(list: Target, { name, label }: Watched): Pick<ListTargets, 'asked' | 'label'> {
  if (list.is === 'everything') return {};
  return list.is === 'domain' ? { asked: list.name, label: list.name } : { asked: name, label };
}

export function baselineKeyOf(source: SourceName, { domain, target }: Watched): BaselineKey {
  return { source, domain: domain.name, target: targetKey(target) };
}

export function baselineId({ source, domain, target }: BaselineKey): string {
  return `${source}/${domain}/${target}`;
}

/** The list that holds `source`'s rows for a target. Targets that would send the same request share one. */
export function listKeyFor(settings: VendorSettings, source: SourceName, target: Target): ListKey {
  const { listFor, isPerKey } = sourceOf(source);
  const owner = isPerKey && target.is === 'domain' && keyOfDomain(settings, target.name)?.owner;
  if (owner) return { source, target: { is: 'everything', id: owner } };
  if (!listFor) return { source, target: EVERYTHING };
  return {
    source,
    target: target.is === 'domain' && settings.domains.get(target.name)?.exact ? target : listFor(target),
  };
}

/** Nothing if the config no longer asks for it. */
export function watchedBy(settings: VendorSettings, baseline: BaselineKey): Watched | undefined {
  return layoutOf(settings).byBaseline.get(baselineId(baseline));
}

/** Empty if the config no longer asks for the list. */
export function targetsOf(settings: VendorSettings, key: ListKey): ListTargets {
  return layoutOf(settings).targets.get(listId(key)) ?? { watched: [], domains: new Map(), keys: [] };
}

/** What a source may know of the config and of stored findings, as it turns rows into sightings. */
export function watchOf(db: Database, domains: Watch['domains']): Watch {
  return {
    domains,
    hasSeen: (id) => hasSeen(db, id),
    formerId: (...row) => inheritedId(db, ...row),
    stored: (id) => findingById(db, id),
  };
}

/** A key as logs and reports give it. `domain` is what it is about, and empty for a list of everything. */
export function flatKey(settings: VendorSettings, key: ListKey): { source: SourceName; domain: string } {
  return { source: key.source, domain: targetsOf(settings, key).label ?? '' };
}

/** Every watched list, including those that no worker has stored yet. */
export function watchedLists(context: PollingContext): List[] {
  return listsOf(context, layoutOf(context.settings).lists);
}

export function watchedSearches(context: PollingContext): List[] {
  return listsOf(context, layoutOf(context.settings).searches);
}

function listsOf(context: PollingContext, keys: ListKey[]): List[] {
  const sources = [...new Set(keys.map(({ source }) => source))];
  const stored = new Map(allLists(context.db, sources).map((list) => [listId(list), list]));
  return keys.map((key) => withDomains(context, stored.get(listId(key)) ?? unstored(context, key)));
}

export function listAt(context: PollingContext, key: ListKey): List {
  return withDomains(context, stateAt(context, key));
}

function withDomains({ settings }: PollingContext, state: ListState): List {
  return listOf(state, [...targetsOf(settings, state).domains.keys()]);
}

export function stateAt(context: PollingContext, key: ListKey): ListState {
  return getList(context.db, key) ?? unstored(context, key);
}

/** Reads, changes and saves a list's state in one transaction. */
export function updateList(context: PollingContext, key: ListKey, change: (list: ListState) => void): void {
  context.db.write(() => {
    const list = stateAt(context, key);
    change(list);
    saveList(context.db, list);
  });
}

function unstored({ settings, clock }: PollingContext, key: ListKey): ListState {
  const { checks, isSearched } = sourceOf(key.source);
  const own: Check[] = isSearched && key.target.is !== 'everything' ? ['search'] : checks;
  return newList(key, own, floorOf(settings, key.source), clock.now());
}

export function floorOf({ sources }: VendorSettings, source: SourceName): number {
  return (sources[source] ?? sourceOf(source)).everyMs;
}

export function warnAfterOf({ sources }: VendorSettings, source: SourceName): number {
  return (sources[source] ?? sourceOf(source)).warnAfterMs;
}

/** The longest that is ever planned, if it can be helped. It leaves a poll time to wait its turn. */
export function longestWait(settings: VendorSettings, source: SourceName): number {
  return 0.9 * warnAfterOf(settings, source);
}

export function shortestInterval({ sources }: VendorSettings): number {
  return Math.min(HOUR, ...Object.values(sources).map(({ everyMs }) => everyMs));
}

export function isReadingInfections({ db, settings }: PollingContext, organisation: string): boolean {
  return busyLists(db)
    .filter(({ source }) => sourceOf(source).kind === 'stealer')
    .flatMap((list) => [...targetsOf(settings, list).domains.values()])
    .some((domain) => organisationKeyOf(domain) === organisation);
}
