import { addToAccounts, listInPeopleFiles, peopleByDomain } from '../../accounts/arrivals.ts';
import { createRater, type OwnLogin } from '../../accounts/rating.ts';
import { queueAlerts } from '../../alerts/outbox/queue.ts';
import { fileFindings } from '../../cases/filing.ts';
import { createSameMachineCheck } from '../../cases/same-machine.ts';
import { leaveToPeople, queueContainment } from '../../directories/containment/queue.ts';
import { markFromSandbox } from '../../directories/containment/sandbox.ts';
import { findIgnoreRule } from '../../findings/ignore.ts';
import type { StealerSighting } from '../../findings/kinds/stealer.ts';
import { hasSeen, markSeen } from '../../findings/seen-set.ts';
import { queueTellings } from '../../tell/automatic.ts';
import type { SourceSighting } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import { isOutsidePlan } from '../machines/ask.ts';
import { type MachineRecords, ownLoginsOn, storeMachines } from '../machines/record.ts';
import type { ListKey } from '../tracker/list.ts';
import { followLookalike } from './lookalike-moves.ts';
import { askOtherDomains } from './other-domains.ts';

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
  listInPeopleFiles(context, sightings, peopleAt);
  const rate = createRater(context, {
    sightings,
    now,
    peopleAt,
    loginsOnMachine: (sighting) => loginsOnMachine(context, sighting, machines),
  });
  const withSameMachine = createSameMachineCheck(context);
  const page = sightings.map((one) => {
    if (one.kind === 'lookalike') return followLookalike(context, one);
    return one.kind !== 'stealer' || isHistory(one) || hasSeen(db, one.id) ? one : withSameMachine(one);
  });

  const { ids, news, notNews, ignored, history } = fileFindings(context, page, (sighting) => {
    if (sighting.alsoSeenAs) markSeen(db, sighting.alsoSeenAs);
    const baseline = isHistory(sighting);
    const { severity, reasons, novelty } = rate(sighting, baseline);
    const rule = findIgnoreRule(settings.ignore, sighting, now);
    if ('label' in sighting.details && sighting.details.label) reasons.push('A watched private address');
    if (isMadeUp) reasons.unshift("MADE-UP DATA from the vendor's sandbox");
    if (rule) reasons.push(rule.reason ? `Ignored: ${rule.reason}` : 'Ignored by a rule');
    return {
      severity,
      reasons,
      firstSeenAt: now,
      novelty,
      baseline,
      ignored: rule !== undefined,
    };
  });

  if (isMadeUp) markFromSandbox(db, ids);
  if (machines) storeMachines(context, [...news, ...ignored], machines);
  addToAccounts(context, history, [...news, ...notNews, ...ignored]);
  if (isRestored) leaveToPeople(context, news);
  else queueTellings(context, news);
  queueContainment(context, news);
  const waits = foundIn ? askOtherDomains(context, news, foundIn) : new Map<number, number>();
  queueAlerts(context, [...news, ...notNews], {
    heldBy,
    lastDate: sightings.at(-1)?.occurredAt,
    waits,
    isRestored,
  });
  if (news.length > 0) log.info({ kind: sightings[0]?.kind, count: news.length }, 'New findings');
  return ids;
}

/** Null until the machine has been read, unless the plan cannot read machines. */
function loginsOnMachine(
  context: PollingContext,
  sighting: StealerSighting,
  machines?: MachineRecords,
): OwnLogin[] | null {
  const record = machines?.get(sighting.details.logId ?? 0);
  if (record) return ownLoginsOn(context, record, sighting);
  return isOutsidePlan(context) ? [] : null;
}
