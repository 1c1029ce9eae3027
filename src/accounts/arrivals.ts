import { groupBy } from '../base/group-by.ts';
import { memoize } from '../base/memoize.ts';
import type { CaseContext } from '../cases/context.ts';
import { organisationAt } from '../cases/summary.ts';
import type { Sighting } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { type Filed, hasSeen } from '../findings/seen-set.ts';
import { bareDomain, organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import type { AccountContext } from './context.ts';
import { leakOf } from './leaks.ts';
import { learnFromFile } from './learn.ts';
import { accountsOf, type Named } from './names.ts';
import { type People, peopleFileFor } from './person.ts';
import { updateAccounts } from './update.ts';

// How accounts take in a page of sightings. Call these inside the `write` that stores it.

export type PeopleAt = (domain: WatchedDomain) => People | undefined;

export function isOfAccount({ kind }: Pick<Sighting, 'kind'>): boolean {
  return traitsOf(kind).subjectIs === 'account';
}

/** Each file is looked at once for a page, not for each row. */
export function peopleByDomain({ peopleFiles }: AccountContext): PeopleAt {
  return memoize((domain) => peopleFileFor(peopleFiles, domain)?.read().people);
}

/** Stores what the people files say of the unseen sightings' accounts, so that they are rated by it. */
export function listInPeopleFiles(context: AccountContext, sightings: Sighting[], peopleAt: PeopleAt): void {
  const { db, settings, peopleFiles, directories } = context;
  if (peopleFiles.length === 0) return;
  const unseen = sightings.filter((one) => isOfAccount(one) && !hasSeen(db, one.id));
  updateAccounts(context, (updater) => {
    for (const [at, own] of groupBy(unseen, ({ domain }) => settings.domains.get(domain))) {
      const people = at && peopleAt(at);
      if (!people) continue;
      const organisation = organisationKeyOf(at);
      for (const username of new Set(own.map(({ subject }) => subject)))
        learnFromFile(context, updater, { organisation, username }, people, !directories.has(organisation));
    }
  });
}

/** Gives findings that have just been stored, and the logins on their machines, to their accounts. */
export function addToAccounts(
  context: CaseContext,
  history: Filed<Sighting>[],
  others: Filed<Sighting>[],
): void {
  const { db, settings } = context;
  const leaks = history
    .filter(({ sighting }) => isOfAccount(sighting))
    .map(({ sighting, arrival, caseId }) => {
      const domain = settings.domains.get(sighting.domain) ?? bareDomain(sighting.domain);
      const leak = leakOf(sighting, domain, arrival, caseId);
      if (arrival.ignored) leak.decision = { status: 'dismissed', at: arrival.firstSeenAt };
      return { organisation: organisationKeyOf(domain), leak };
    });
  const names: Named[] = [];
  for (const [caseId, own] of groupBy(others, (one) => one.caseId)) {
    const { sighting } = own[0];
    if (!isOfAccount(sighting)) continue;
    const organisation = organisationAt(settings, sighting.domain);
    for (const { sighting, arrival } of own)
      if (arrival.novelty !== 'known') names.push({ organisation, username: sighting.subject });
    if (sighting.kind === 'stealer') names.push(...namesOnMachine(context, caseId, organisation));
  }
  if (leaks.length + names.length === 0) return;
  updateAccounts(context, ({ add, refresh }) => {
    add(leaks);
    accountsOf(db, names).forEach(refresh);
  });
}

/** For a machine that is read after its findings were stored. */
export function addMachineToAccounts(context: CaseContext, caseId: number, organisation: string): void {
  const accounts = accountsOf(context.db, namesOnMachine(context, caseId, organisation));
  updateAccounts(context, ({ refresh }) => accounts.forEach(refresh));
}

function namesOnMachine({ db }: CaseContext, caseId: number, organisation: string): Named[] {
  return db
    .sql<string>('SELECT DISTINCT username FROM machine_logins WHERE case_id = ?')
    .pluck()
    .all(caseId)
    .map((username) => ({ organisation, username }));
}
