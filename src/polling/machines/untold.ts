import { personOf } from '../../base/text/match.ts';
import { caseToJoin } from '../../cases/filing.ts';
import { storedAccountsOf } from '../../cases/list.ts';
import { machineAccounts } from '../../cases/machines.ts';
import { isClosedOnMachine } from '../../cases/marks.ts';
import { organisationAt } from '../../cases/summary.ts';
import type { Database } from '../../db/database.ts';
import type { Sighting } from '../../findings/finding.ts';
import { findingId } from '../../findings/identity.ts';
import { findIgnoreRule } from '../../findings/ignore.ts';
import type { StealerSighting } from '../../findings/kinds/stealer.ts';
import { findingById } from '../../findings/search.ts';
import { hasSeen } from '../../findings/seen-set.ts';
import { domainsBeside } from '../../targets/domain.ts';
import { hostOf, nearestDomain } from '../../targets/usernames.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import { stealerSighting } from '../../vendor/sources/stealer.ts';
import type { PollingContext } from '../context.ts';
import { watchOf } from '../watched.ts';
import { hasLogId, type MachineRecords, type MachineView, viewOf } from './record.ts';

// An infection's first alert lists the accounts on its machine. When that alert has gone without them, or when there
// is none because its findings are ignored, each becomes a finding. That alerts, pages and contains like any other.

/** The untold accounts on the machines of a page's new infections, as sightings. */
export function untoldOfPage(context: PollingContext, news: Sighting[], records: MachineRecords): Sighting[] {
  const { settings, clock } = context;
  const infections = new Map<string, { record: InfectionRow; own: StealerSighting[] }>();
  for (const sighting of news.filter(hasLogId)) {
    const record = records.get(sighting.details.logId);
    if (!record) continue;
    const key = `${record.logId} ${organisationAt(settings, sighting.domain)}`;
    if (!infections.get(key)?.own.push(sighting)) infections.set(key, { record, own: [sighting] });
  }
  return [...infections.values()].flatMap(({ record, own }) => {
    const lead = leadOf(own);
    if (!lead) return [];
    const alerts = own.some((one) => !findIgnoreRule(settings.ignore, one, clock.now()));
    if (alerts && !alertedCase(context, lead)) return [];
    const onPage = new Set(own.map(({ subject }) => personOf(subject)));
    return untoldAccounts(context, lead, viewOf(context, record, lead)).filter(
      ({ subject }) => !onPage.has(personOf(subject)),
    );
  });
}

/** The untold accounts of a case whose machine is read late, as sightings. */
export function untoldOfCase(
  context: PollingContext,
  lead: StealerSighting & { caseId: number },
  view: MachineView,
): Sighting[] {
  const untold = untoldAccounts(context, lead, view);
  const alerted = alertedCase(context, lead);
  const { companyHosts, unnamedLogins = 0 } = view.details;
  const isUnderrated =
    companyHosts.length + unnamedLogins > 0 && alerted?.id === lead.caseId && alerted.severity !== 'critical';
  if (untold.length > 0 || !isUnderrated) return untold;
  // A company login makes an infection critical even if it names no new account, and only a finding raises a case.
  const { kind, domain, subject, occurredAt } = lead;
  const details = { ...lead.details, ...view.details };
  return [{ id: machineFindingId(lead), kind, domain, subject, occurredAt, details }];
}

/** A work address shows more of a machine than a private one does. */
export function leadOf<One extends StealerSighting>(own: One[]): One | undefined {
  return own.find(({ details }) => details.label === undefined) ?? own[0];
}

/**
 * A sighting for each account on the machine that no ignore rule covers, and that nobody has been told of. Where a
 * person has closed the account or the case, each new login gets one, since that decision was made without it.
 */
function untoldAccounts(context: PollingContext, lead: StealerSighting, view: MachineView): Sighting[] {
  const { db, settings, clock } = context;
  const alerted = alertedCase(context, lead);
  const accounts = alerted ? [...storedAccountsOf(db, alerted.id), ...machineAccounts(db, alerted.id)] : [];
  const logins = loginsOf(context, lead, view);
  const told = new Set([
    ...accounts.map(({ username }) => personOf(username)),
    ...logins.filter(({ ids }) => ids.some((one) => hasSeen(db, one))).map(({ account }) => account),
  ]);
  const toldLogins = new Set(
    accounts.flatMap(({ username, hosts }) => hosts.map((host) => `${personOf(username)} ${host}`)),
  );
  return logins.flatMap(({ account, site, sighting, ownId, ids }) => {
    if (findIgnoreRule(settings.ignore, sighting, clock.now())) return [];
    const login = `${account} ${site}`;
    const isNewLogin = !toldLogins.has(login);
    toldLogins.add(login);
    if (!told.has(account)) {
      told.add(account);
      return sighting;
    }
    const isDecided = alerted && isNewLogin && isClosedOnMachine(db, alerted.id, account);
    return isDecided && !ids.some((id) => isRemoved(db, id)) ? { ...sighting, id: ownId } : [];
  });
}

function isRemoved(db: Database, id: string): boolean {
  return hasSeen(db, id) && !findingById(db, id);
}

/** A record that is read after somebody was erased from its infection must not bring them back. */
export function withoutErased(
  context: PollingContext,
  record: InfectionRow,
  lead: StealerSighting,
): InfectionRow {
  const everybody = record.logins.flatMap(({ username, site = '', url }) =>
    username ? { username, host: site, url } : [],
  );
  const erased = new Set(
    loginsOf(context, lead, { ...viewOf(context, record, lead), logins: everybody })
      .filter(({ ids }) => ids.some((id) => isRemoved(context.db, id)))
      .map(({ account }) => account),
  );
  if (erased.size === 0) return record;
  return {
    ...record,
    device: record.device && { ...record.device, osUser: undefined },
    logins: record.logins.filter(({ username = '' }) => !erased.has(personOf(username))),
  };
}

/** The id of a finding that comes from a machine's record. It is no list's, since each list counts its own new rows. */
function machineFindingId({ domain, subject, details }: StealerSighting, ...more: string[]): string {
  return findingId('stealer', domain, ['machine', String(details.logId), personOf(subject), ...more]);
}

/** The infection's case that is neither history nor ignored. */
function alertedCase(context: PollingContext, lead: StealerSighting) {
  return caseToJoin(context, lead, { baseline: false, ignored: false, firstSeenAt: context.clock.now() });
}

/** Each login as a sighting, with the `ids` under which it may be stored: its list's, its account's on the machine, and its own. */
function loginsOf({ db, settings }: PollingContext, lead: StealerSighting, { details, logins }: MachineView) {
  const { domains } = settings;
  const leadDomain = domains.get(lead.domain);
  if (!leadDomain) return [];
  const watch = watchOf(db, domains);
  const { logId, hostname, ip, antivirus, label } = lead.details;
  // On a private machine, these often spell out the address.
  const { malwarePath, osUser } = label === undefined ? { ...lead.details, ...details } : {};
  const machine = { date: lead.occurredAt, logId, hostname, ip, malwarePath, antivirus };

  return logins.flatMap(({ username, host: site, url }) => {
    const nearest = username.includes('@') ? nearestDomain(hostOf(username), domains) : undefined;
    const domain = nearest && domainsBeside(leadDomain).includes(nearest.name) ? nearest : leadDomain;
    const listed = stealerSighting({ ...machine, username, site, url, password: 'plaintext' }, domain, watch);
    if (!hasLogId(listed)) return [];
    const id = machineFindingId(listed);
    const sighting = { ...listed, id, details: { ...listed.details, ...details, osUser } };
    const ownId = machineFindingId(listed, site);
    return { account: personOf(username), site, ownId, ids: [listed.id, id, ownId], sighting };
  });
}
