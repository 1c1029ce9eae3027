import { SOURCE_NAMES, type SourceName } from '../core/finding.ts';
import { ALL_DOMAINS, newStream, type Stream, type StreamKey, streamId } from '../core/stream.ts';
import { HOUR } from '../core/time.ts';
import { SOURCES } from '../sources/registry.ts';
import type { Context, Settings } from './context.ts';

// The store also holds the streams of domains and sources that are no longer configured.

export function isWatched({ sources, domains }: Settings, { source, domain }: StreamKey): boolean {
  return source in sources && (domain === ALL_DOMAINS || domains.has(domain));
}

/** In the order of their first reads. Lookalikes lead, since that reply always carries the credit counter. */
function watchedKeys({ sources, domains }: Settings): StreamKey[] {
  const order = new Set<SourceName>(['lookalikes', 'stealer', 'feed', ...SOURCE_NAMES]);
  return [...order]
    .filter((source) => source in sources)
    .flatMap((source) => {
      const names = SOURCES[source].reach === 'domain' ? [...domains.keys()] : [ALL_DOMAINS];
      return names.map((domain) => ({ source, domain }));
    });
}

/** Every watched stream, including those that no worker has stored yet. */
export function watchedStreams({ store, settings, clock }: Context): Stream[] {
  const stored = new Map(store.streams.all().map((stream) => [streamId(stream), stream]));
  return watchedKeys(settings).map(
    (key) => stored.get(streamId(key)) ?? newStream(key, floorOf(settings, key.source), clock.now()),
  );
}

export function streamAt({ store, settings, clock }: Context, key: StreamKey): Stream {
  return store.streams.get(key) ?? newStream(key, floorOf(settings, key.source), clock.now());
}

export function domainsCoveredBy({ domains }: Settings, { domain }: StreamKey): string[] {
  return domain === ALL_DOMAINS ? [...domains.keys()] : [domain];
}

/** The stream that reads `source` for one domain. */
export function streamKeyFor({ source, domain }: StreamKey): StreamKey {
  return { source, domain: SOURCES[source].reach === 'domain' ? domain : ALL_DOMAINS };
}

export function floorOf({ sources }: Settings, source: SourceName): number {
  return sources[source]?.everyMs ?? SOURCES[source].everyMs;
}

export function shortestInterval({ sources }: Settings): number {
  return Math.min(HOUR, ...Object.values(sources).map(({ everyMs }) => everyMs));
}
