import { HOUR } from '../base/time.ts';
import type { SourceName } from '../findings/finding.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import type { Target } from '../targets/target.ts';
import { EVERYTHING, targetKey } from '../targets/target.ts';
import type { Watched } from '../targets/watched.ts';
import { watchedAt } from '../targets/watched.ts';
import type { VendorSettings } from '../vendor/context.ts';
import { isWatchedBy, SOURCE_NAMES, sourceOf } from '../vendor/sources/registry.ts';
import type { BaselineKey } from './baseline/table.ts';
import type { PollingContext } from './context.ts';
import { type List, listOf, NO_TALLY } from './tracker/list.ts';
import { listTallies, listTally } from './tracker/list-table.ts';
import type { MethodName } from './tracker/method.ts';
import { newStream } from './tracker/methods.ts';
import { type ListKey, listId, type Stream, type StreamKey, streamId } from './tracker/stream.ts';
import { allStreams, busyLists, getStream } from './tracker/stream-table.ts';

// The database also holds the streams of domains and sources that are no longer configured.

/** The vendor refuses a shorter search. */
const SHORTEST_SEARCH = 4;

/** What the streams of a list, or of one search, are for. */
export interface Purview {
  watched: Watched[];
  /** Those that its rows may be filed under. */
  domains: Map<string, WatchedDomain>;
  /** What the vendor is asked for, and what people call that. Nothing, for a list of everything. */
  asked?: string;
  label?: string;
}

interface Layout {
  /** By id, in the order of their first reads. */
  lists: Map<string, ListKey & { streams: StreamKey[] }>;
  /** By the id of a list, or of a search. */
  purviews: Map<string, Purview>;
  byBaseline: Map<string, Watched>;
}

const layouts = new WeakMap<VendorSettings, Layout>();

function layoutOf(settings: VendorSettings): Layout {
  const known = layouts.get(settings);
  if (known) return known;
  const layout: Layout = { lists: new Map(), purviews: new Map(), byBaseline: new Map() };
  const everything = [...settings.domains.values()].flatMap(watchedAt);
  // Lookalikes lead, since that reply always carries the credit counter.
  for (const source of new Set<SourceName>(['lookalikes', 'stealer', 'feed', ...SOURCE_NAMES])) {
    if (!(source in settings.sources)) continue;
    for (const watched of everything) if (isWatchedBy(source, watched)) addTo(layout, source, watched);
  }
  layouts.set(settings, layout);
  return layout;
}

function addTo({ lists, purviews, byBaseline }: Layout, source: SourceName, watched: Watched): void {
  const { methods } = sourceOf(source);
  const { target, domain, name } = watched;
  /** Answers whether it is the first of that list or search. */
  function join(key: ListKey): boolean {
    const purview: Purview = purviews.get(listId(key)) ?? {
      watched: [],
      domains: new Map(),
      ...namesFor(key.target, watched),
    };
    purview.domains.set(domain.name, domain);
    purviews.set(listId(key), purview);
    return purview.watched.push(watched) === 1;
  }

  const key = listKeyFor(source, target);
  if (join(key)) {
    const streams = methods.filter((method) => method !== 'search').map((method) => ({ ...key, method }));
    lists.set(listId(key), { ...key, streams });
  }
  // Suppliers ride on the scan: a search for each would take more feed credits than any plan has.
  const isSought =
    methods.includes('search') && target.is !== 'supplier' && [...name].length >= SHORTEST_SEARCH;
  if (isSought && join({ source, target }))
    lists.get(listId(key))?.streams.push({ source, target, method: 'search' });
  byBaseline.set(baselineId(baselineKeyOf(source, watched)), watched);
}

function namesFor(list: Target, { name, label }: Watched): Pick<Purview, 'asked' | 'label'> {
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
export function listKeyFor(source: SourceName, target: Target): ListKey {
  return { source, target: sourceOf(source).listFor?.(target) ?? EVERYTHING };
}

/** A search is about one name, and belongs to the list of everything. */
export function listKeyOf({ source, target, method }: StreamKey): ListKey {
  return { source, target: method === 'search' ? EVERYTHING : target };
}

/** Nothing if the config no longer asks for it. */
export function watchedBy(settings: VendorSettings, baseline: BaselineKey): Watched | undefined {
  return layoutOf(settings).byBaseline.get(baselineId(baseline));
}

/** Empty if the config no longer asks for the stream or list. */
export function purviewOf(settings: VendorSettings, key: ListKey): Purview {
  return layoutOf(settings).purviews.get(listId(key)) ?? { watched: [], domains: new Map() };
}

/** A key as logs and reports give it. `domain` is what it is about, and empty for a list of everything. */
export function flatKey(
  settings: VendorSettings,
  key: StreamKey,
): { source: SourceName; domain: string; method: MethodName } {
  return { source: key.source, domain: purviewOf(settings, key).label ?? '', method: key.method };
}

/** Every watched list, including streams that no worker has stored yet. */
export function watchedLists(context: PollingContext): List[] {
  const { db, settings } = context;
  const stored = new Map(allStreams(db).map((stream) => [streamId(stream), stream]));
  const tallies = new Map(listTallies(db).map((tally) => [listId(tally), tally]));
  return [...layoutOf(settings).lists].map(([id, wanted]) => {
    const streams = wanted.streams.map((key) => stored.get(streamId(key)) ?? unstored(context, key));
    return listOf(
      wanted,
      [...purviewOf(settings, wanted).domains.keys()],
      streams,
      tallies.get(id) ?? NO_TALLY,
    );
  });
}

/** Without a feed's searches, of which there may be hundreds. */
export function listAt(context: PollingContext, key: ListKey): List {
  const { db, settings } = context;
  const streams = sourceOf(key.source)
    .methods.filter((method) => method !== 'search')
    .map((method) => streamAt(context, { source: key.source, target: key.target, method }));
  const domains = purviewOf(settings, key).domains.keys();
  return listOf(key, [...domains], streams, listTally(db, key));
}

export function streamAt(context: PollingContext, key: StreamKey): Stream {
  return getStream(context.db, key) ?? unstored(context, key);
}

function unstored({ settings, clock }: PollingContext, key: StreamKey): Stream {
  return newStream(key, floorOf(settings, key.source), clock.now());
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
    .flatMap((list) => [...purviewOf(settings, list).domains.values()])
    .some((domain) => organisationKeyOf(domain) === organisation);
}
