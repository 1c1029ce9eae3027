import { normalise } from '../base/text/match.ts';
import { DAY } from '../base/time.ts';
import type { Sighting } from '../findings/finding.ts';
import { hasSameRecord } from '../findings/seen-set.ts';
import { REMOVED } from '../vendor/rows/secrets.ts';
import type { PollingContext } from './context.ts';

/**
 * The ids of stealer sightings that are a stored record, or an earlier one of these, under another log id.
 * Account, site, day and machine must all be known: a row that may be new is never dropped.
 */
export function renumbered({ db }: PollingContext, sightings: Sighting[]): Set<string> {
  const ids = new Set<string>();
  const firsts = new Map<string, string>();
  for (const sighting of sightings) {
    if (sighting.kind !== 'stealer') continue;
    const { id, domain, subject, occurredAt } = sighting;
    const { site, hostname } = sighting.details;
    if (!site || !hostname || hostname.includes(REMOVED) || occurredAt === null) continue;
    const day = Math.floor(occurredAt / DAY) * DAY;
    const record = [domain, normalise(subject), site, day, normalise(hostname)].join('\n');
    const first = firsts.get(record) ?? id;
    firsts.set(record, first);
    if (first !== id || hasSameRecord(db, sighting, site, day, hostname)) ids.add(id);
  }
  return ids;
}
