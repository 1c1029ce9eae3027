import { isIPv4 } from 'node:net';
import { getDomain } from 'tldts';
import { asciiHost } from '../../base/text/hosts.ts';
import { happenedWithin } from '../../base/time.ts';
import { rewriteFinding } from '../../cases/changes.ts';
import { organisationAt } from '../../cases/summary.ts';
import { findingId } from '../../findings/identity.ts';
import { MONTH } from '../../findings/kinds/kind.ts';
import type { LookalikeDetails } from '../../findings/kinds/lookalike.ts';
import { lookalikesNamed, type StoredLookalike } from '../../findings/search.ts';
import { hasSeen } from '../../findings/seen-set.ts';
import type { SourceSighting } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';

/** A name that has changed its network this often in a month is at a host that rotates through many. */
const MOST_NETWORK_MOVES = 2;

/**
 * Compares a lookalike that has been seen with its stored findings. Answers a new sighting if it is somewhere that
 * it has never been, and else the same one. Call it inside `write`.
 */
export function followLookalike(context: PollingContext, sighting: SourceSighting): SourceSighting {
  const { db, settings, clock } = context;
  if (sighting.kind !== 'lookalike' || !hasSeen(db, sighting.id)) return sighting;
  const { domain, subject, details } = sighting;
  const organisation = organisationAt(settings, domain);
  const stored = lookalikesNamed(db, subject).filter(
    (one) => one.domain === domain && one.organisation === organisation,
  );
  const latest = stored.at(-1);
  if (!latest || latest.status === 'dismissed') return sighting;

  const hasLeft = (placesOf: (details: LookalikeDetails) => string[]) => {
    const [known, current] = [stored.flatMap((one) => placesOf(one.details)), placesOf(details)];
    return known.length > 0 && current.length > 0 && !current.some((place) => known.includes(place));
  };
  const recentMoves = stored.filter(
    (one) => one.details.moved === 'network' && happenedWithin(one.firstSeenAt, MONTH, clock.now()),
  );
  const hasLeftNetwork = recentMoves.length < MOST_NETWORK_MOVES && hasLeft(networksOf);
  if (!hasLeft(providersOf) && !hasLeftNetwork) {
    fillBlanks(context, latest, details);
    return sighting;
  }
  return {
    ...sighting,
    id: findingId('lookalike', domain, [subject, 'moved', ...providersOf(details), ...networksOf(details)]),
    details: { ...details, gainedAddress: false, moved: hasLeft(providersOf) ? 'nameservers' : 'network' },
  };
}

/** `ns1.host.example` and `ns7.host.example` are one provider's. */
function providersOf({ nameservers }: LookalikeDetails): string[] {
  return [...new Set(nameservers.flatMap((name) => getDomain(asciiHost(name)) ?? []))].sort();
}

/** Nothing is resolved or looked up, so the first 16 bits of an IPv4 address, or 32 of an IPv6 one, stand for its host. */
function networksOf({ addresses }: LookalikeDetails): string[] {
  const networks = addresses.map((address) =>
    isIPv4(address)
      ? address.split('.', 2).join('.')
      : address
          .split(':', 2)
          .map((group) => Number.parseInt(group || '0', 16))
          .join(':'),
  );
  return [...new Set(networks)].sort();
}

/** The vendor may learn these later. Without its first nameservers, a move away from them would go unnoticed. */
function fillBlanks({ db }: PollingContext, stored: StoredLookalike, current: LookalikeDetails): void {
  const { details } = stored;
  const gainsNameservers = providersOf(details).length === 0 && providersOf(current).length > 0;
  if (!gainsNameservers && (details.abuseContact || !current.abuseContact)) return;
  const nameservers = gainsNameservers ? current.nameservers : details.nameservers;
  const abuseContact = details.abuseContact ?? current.abuseContact;
  rewriteFinding(db, { ...stored, details: { ...details, nameservers, abuseContact } });
}
