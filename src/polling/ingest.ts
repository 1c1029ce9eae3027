import { type People, peopleFileFor, personFrom, weighPerson } from '../accounts/person.ts';
import { queueAlerts } from '../alerts/outbox/queue.ts';
import { normalise } from '../base/text/match.ts';
import { fileFindings } from '../cases/filing.ts';
import { queueContainment } from '../directories/containment/queue.ts';
import { leaveToPeople } from '../directories/containment/restored.ts';
import { markFromSandbox } from '../directories/containment/sandbox.ts';
import { directoryReason } from '../findings/directory-facts.ts';
import type { Assessment, Sighting } from '../findings/finding.ts';
import { findIgnoreRule } from '../findings/ignore.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { accountResolvedAt, hasLogin, markSeen } from '../findings/seen-set.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { namedIn } from '../targets/guess.ts';
import type { SourceSighting } from '../vendor/sources/source.ts';
import type { PollingContext } from './context.ts';
import { type MachineRecords, storeMachines } from './machines/record.ts';
import { askOtherDomains } from './other-domains.ts';
import type { ListKey } from './tracker/stream.ts';

export interface Intake {
  /** Whether a sighting is history, to be stored without an alert. */
  isHistory(sighting: SourceSighting): boolean;
  /** The read that more pages may follow from. The caller releases its items when it ends. */
  heldBy: string | null;
  /** The list that the page is of. */
  foundIn?: ListKey;
  /** It came from the vendor's sandbox. */
  isMadeUp?: boolean;
  /** It is of a first check since a backup was restored, and so may have been dealt with before. */
  isRestored?: boolean;
  /** The records that were read of its infections. The other machines wait to be read, unless this is absent. */
  machines?: MachineRecords;
}

/**
 * Turns one page's unseen sightings into findings, cases and outbox items, and answers their ids.
 * Call it inside `db.write`, along with saving how far the read has got.
 */
export function ingest(
  context: PollingContext,
  sightings: SourceSighting[],
  { isHistory, heldBy, foundIn, isMadeUp, isRestored, machines }: Intake,
): Set<string> {
  const { db, settings, clock, log } = context;
  const now = clock.now();
  const peopleAt = peopleByDomain(context);

  const { ids, news, ignored } = fileFindings(context, sightings, (sighting) => {
    if (sighting.alsoSeenAs) markSeen(db, sighting.alsoSeenAs);
    const { severity, reasons } = rate(context, sighting, peopleAt, now);
    const rule = findIgnoreRule(settings.ignore, sighting, now);
    if ('label' in sighting.details && sighting.details.label) reasons.push('A watched private address');
    if (isMadeUp) reasons.unshift("MADE-UP DATA from the vendor's sandbox");
    if (rule) reasons.push(rule.reason ? `Ignored: ${rule.reason}` : 'Ignored by a rule');
    return {
      severity,
      reasons,
      firstSeenAt: now,
      baseline: isHistory(sighting),
      ignored: rule !== undefined,
    };
  });

  if (isMadeUp) markFromSandbox(db, ids);
  if (machines) storeMachines(context, [...news, ...ignored], machines);
  if (isRestored) leaveToPeople(context, news);
  queueContainment(context, news);
  const waits = foundIn ? askOtherDomains(context, news, foundIn) : new Map<number, number>();
  queueAlerts(context, news, { heldBy, lastDate: sightings.at(-1)?.occurredAt, waits, isRestored });
  if (news.length > 0) log.info({ kind: sightings[0]?.kind, count: news.length }, 'New findings');
  return ids;
}

/** Each file is looked at once for a page, not for each row. */
function peopleByDomain({ peopleFiles }: PollingContext): (domain: WatchedDomain) => People | undefined {
  const known = new Map<WatchedDomain, People | undefined>();
  return (domain) => {
    if (!known.has(domain)) known.set(domain, peopleFileFor(peopleFiles, domain)?.read().people);
    return known.get(domain);
  };
}

function rate(
  { db, settings }: PollingContext,
  sighting: Sighting,
  peopleAt: ReturnType<typeof peopleByDomain>,
  now: number,
): Assessment {
  const domain = settings.domains.get(sighting.domain);
  if (!domain) throw new Error(`A source reported on ${sighting.domain}, which is not watched`);
  const { rate, subjectIs } = traitsOf(sighting.kind);
  const { subject } = sighting;
  const assessment = rate(sighting, {
    domain,
    now,
    hasLoginAt: (site, since) => hasLogin(db, domain.name, subject, site, since),
    resolvedBefore: (time) => accountResolvedAt(db, domain.name, subject, time),
  });
  const people = subjectIs === 'account' ? peopleAt(domain) : undefined;
  const facts = 'directory' in sighting.details ? sighting.details.directory : undefined;
  if (facts) assessment.reasons.push(directoryReason(facts));
  const person = personFrom(facts, people?.get(normalise(subject)) ?? people?.get(namedIn(subject)));
  return person ? weighPerson(assessment, sighting, person) : assessment;
}
