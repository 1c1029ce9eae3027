import type { OwnLogin } from '../../accounts/rating.ts';
import { addMachine, markMachineRead } from '../../cases/machines.ts';
import type { Sighting } from '../../findings/finding.ts';
import type { InfectionContext, StealerSighting } from '../../findings/kinds/stealer.ts';
import type { MachineLogin } from '../../findings/machine.ts';
import type { Filed } from '../../findings/seen-set.ts';
import { companyLoginReason, type LoginVisibility, visibilityOf } from '../../targets/company-login.ts';
import { mailHostOf } from '../../targets/domain.ts';
import { workAppOf } from '../../targets/login-class.ts';
import { whose } from '../../targets/owners.ts';
import { labelOf } from '../../targets/watched.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import type { PollingContext } from '../context.ts';
import { isOutsidePlan } from './ask.ts';

const HOSTS_IN_DETAILS = 20;

/** The vendor's whole records, by log id. */
export type MachineRecords = Map<number, InfectionRow>;

/** What one organisation may know of a machine. Of a person's private logins, that is only their number. */
export interface MachineView {
  /** It goes into each finding, so its size has a bound. */
  details: InfectionContext;
  /** The company logins, and then the work logins. */
  logins: (MachineLogin & { url?: string })[];
}

/** @param lead one of the infection's sightings, which says whose view it is */
export function viewOf(
  { settings }: PollingContext,
  { device, logins }: InfectionRow,
  lead: StealerSighting,
): MachineView {
  const domain = settings.domains.get(lead.domain);
  const isPrivate = lead.details.label !== undefined;
  const standings = logins.map(({ site, url, username = '' }): LoginVisibility | 'work' => {
    if (!domain || !site || url?.startsWith('android:')) return 'other';
    const visibility = visibilityOf(site, username, domain, isPrivate);
    return visibility === 'other' && workAppOf({ site, username, companyLogin: false }, domain)
      ? 'work'
      : visibility;
  });
  const that = (visibility: LoginVisibility | 'work') =>
    logins.filter((_, index) => standings[index] === visibility);
  return {
    details: {
      country: device?.country,
      osUser: device?.osUser,
      companyHosts: [...new Set(that('named').map(({ site = '' }) => site))].slice(0, HOSTS_IN_DETAILS),
      unnamedLogins: that('counted').length || undefined,
      otherLogins: that('other').length,
    },
    logins: [...that('named'), ...that('work')].flatMap(({ site: host = '', url, username }) =>
      username ? { username, host, url, label: domain && labelOf(username, domain) } : [],
    ),
  };
}

/** The organisation's logins on a machine, private ones too. Null if it has company logins whose accounts cannot be told. */
export function ownLoginsOn(
  context: PollingContext,
  record: InfectionRow,
  lead: StealerSighting,
): OwnLogin[] | null {
  const domain = context.settings.domains.get(lead.domain);
  const { details, logins } = viewOf(context, record, lead);
  if (
    !domain ||
    details.unnamedLogins ||
    details.companyHosts.some((host) => !logins.some((one) => one.host === host))
  )
    return null;
  const isOwn = (username: string) => whose('mail', mailHostOf(username) ?? '', domain) === 'ours';
  return [
    ...logins.map(({ username, host }) => ({
      username,
      site: host,
      companyLogin: companyLoginReason(host, domain) !== null,
    })),
    ...record.logins.flatMap(({ username = '' }) =>
      isOwn(username) ? { username, companyLogin: false } : [],
    ),
  ];
}

/** Sightings with the same key have the same view of their machine. */
export function viewKeyOf({ domain, details }: StealerSighting): string {
  return `${details.logId} ${domain} ${details.label !== undefined}`;
}

export function hasLogId<One extends Sighting>(
  sighting: One,
): sighting is One & StealerSighting & { details: { logId: number } } {
  return sighting.kind === 'stealer' && (sighting.details.logId ?? 0) > 0;
}

/**
 * Gives the cases of new findings their machines. One without a record waits to be read. Call it inside the `write`
 * that stores the findings, so that no crash can come between the two.
 */
export function storeMachines(
  context: PollingContext,
  filed: Filed<Sighting>[],
  records: MachineRecords,
): void {
  const done = new Set<string>();
  for (const { sighting, arrival, caseId } of filed) {
    if (!hasLogId(sighting)) continue;
    const key = `${caseId} ${viewKeyOf(sighting)}`;
    if (done.has(key)) continue;
    done.add(key);
    const { logId } = sighting.details;
    const state = isOutsidePlan(context) ? 'outside-plan' : 'waiting';
    addMachine(context.db, { caseId, logId, datedAt: sighting.occurredAt ?? arrival.firstSeenAt, state });
    const record = records.get(logId);
    if (record) markMachineRead(context.db, caseId, viewOf(context, record, sighting).logins);
  }
}
