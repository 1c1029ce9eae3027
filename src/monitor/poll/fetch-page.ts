import { InvalidRequestError } from '../../api/errors.ts';
import { mayBePageCap } from '../../core/paging.ts';
import { ALL_DOMAINS, type StreamKey } from '../../core/stream.ts';
import { SOURCES } from '../../sources/registry.ts';
import type { SourcePage } from '../../sources/source.ts';
import type { Polling } from './polling.ts';

const NO_ROWS: SourcePage = {
  sightings: [],
  rawCount: 0,
  unreadable: 0,
  fingerprint: '',
  reachesBackTo: null,
  empty: true,
  remaining: null,
};

export async function fetchPage(
  { client, store, settings }: Polling,
  { source, domain }: StreamKey,
  request: { limit: number; page: number },
): Promise<SourcePage> {
  const only = settings.domains.get(domain);
  const domains = only ? new Map([[domain, only]]) : settings.domains;
  const query = { ...request, domain: domain === ALL_DOMAINS ? undefined : domain };
  try {
    return await SOURCES[source].read(client, query, { domains, hasSeen: store.findings.hasSeen });
  } catch (error) {
    // A vendor may refuse the page after the last. After a round number of full pages, though, it
    // is more likely refusing to go any further, and rows remain.
    const hitCap = request.limit > 1 && request.page > 1 && mayBePageCap(request.page - 1);
    if (error instanceof InvalidRequestError && error.pastEnd && !hitCap) return NO_ROWS;
    throw error;
  }
}
