import { peopleByDomain } from '../../accounts/arrivals.ts';
import { isOldInfection } from '../../accounts/news.ts';
import { asSighting, createRater } from '../../accounts/rating.ts';
import { groupBy } from '../../base/group-by.ts';
import { worstFindings } from '../../cases/members.ts';
import { lowerCase } from '../../cases/rate-again.ts';
import { getCase } from '../../cases/table.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { StealerSighting } from '../../findings/kinds/stealer.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import type { PollingContext } from '../context.ts';
import { hasLogId, type MachineRecords, ownLoginsOn, viewKeyOf } from './record.ts';

// An infection is lowered only by what is known of every account on its machine.

/** The accounts that only the machines show, for the infections that an answer about them could lower. */
export function othersToLookUp(
  context: PollingContext,
  sightings: Sighting[],
  records: MachineRecords,
): Sighting[] {
  const listed = new Set(sightings.map(({ subject }) => subject));
  return [...groupBy(sightings.filter(hasLogId), viewKeyOf).values()].flatMap(([lead]) => {
    const record = records.get(lead.details.logId);
    const logins = (record && ownLoginsOn(context, record, lead)) ?? [];
    const isPrivateOnly = logins.every(({ site }) => site === undefined);
    if (!isPrivateOnly && !isOldInfection(lead.occurredAt, context.clock.now())) return [];
    return logins.filter(({ username }) => !listed.has(username)).map((login) => asSighting(login, lead));
  });
}

/** For a machine that is read after its alert. A case that a person has taken up stays as it is. Call it inside `write`. */
export function lowerOnceRead(
  context: PollingContext,
  lead: StealerSighting & { caseId: number },
  record: InfectionRow,
): void {
  const { db, clock } = context;
  const one = getCase(db, lead.caseId);
  if (one?.status !== 'open' || one.severity === 'medium') return;
  const rate = createRater(context, {
    sightings: worstFindings(db, { caseId: one.id }, Number.MAX_SAFE_INTEGER),
    now: clock.now(),
    peopleAt: peopleByDomain(context),
    loginsOnMachine: () => ownLoginsOn(context, record, lead),
  });
  const { severity, reasons } = rate(lead, false);
  if (severity === 'medium') lowerCase(context, one, severity, reasons.at(-1) ?? '');
}
