import { answersOf } from '../accounts/answers.ts';
import { learnOfFormerHolder } from '../accounts/former-holders.ts';
import { leaksOf } from '../accounts/leaks.ts';
import { answerIn, type Lookup, learnFromDirectory } from '../accounts/learn.ts';
import { accountNamed, aliasesOf, withTag } from '../accounts/names.ts';
import {
  dueAccounts,
  getAccount,
  mayBeOwnAccount,
  postponeLookup,
  type StoredAccount,
} from '../accounts/table.ts';
import { updateAccounts } from '../accounts/update.ts';
import { HOUR, happenedWithin, MINUTE } from '../base/time.ts';
import { domainIn } from '../cases/organisations.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import { queryFor } from '../targets/usernames.ts';
import { rateAsAdmin } from './admins.ts';
import type { DirectoryContext } from './context.ts';
import { type Account, asDirectoryError, type Directory, type DirectoryError } from './directory.ts';
import type { DirectoryLookups } from './lookups.ts';
import { forEachAtOnce, lookupOf, readAccount } from './match.ts';
import { createPace } from './pace.ts';
import { isUnavailable, recordFailure, recordWorking } from './status.ts';

// Looks accounts up again in the background, so that a change of password is seen without a new finding.

const LONGEST_RUN = MINUTE;
/** The answers for one batch are stored in one transaction. */
const ACCOUNTS_PER_BATCH = 20;
const AFTER_FAILURE = 5 * MINUTE;
/** For a name that the directory cannot be asked for, unless the config changes. */
const AFTER_NO_ANSWER = 20 * HOUR;

interface Outcome {
  account: StoredAccount;
  lookups: Lookup[];
  /** Of the former holders of its names, by their ids. */
  former?: Map<string, Lookup>;
  /** The wait before the account's next lookup, in place of the usual one. */
  waitMs?: number;
}

/** Answers a function that does what is due in every directory, for up to a minute, and counts the accounts that it tried. */
export function createRechecks(context: DirectoryContext, lookups: DirectoryLookups): () => Promise<number> {
  const { db, clock, signal } = context;
  const runs = [...context.directories].map(([organisation, directory]) => {
    const paced = createPace(clock, () => lookups.underWay(organisation));
    return async () => {
      const startedAt = clock.now();
      const mayGoOn = () => !signal.aborted && happenedWithin(startedAt, LONGEST_RUN, clock.now());
      const due = () =>
        mayGoOn() && !isUnavailable(context, organisation)
          ? dueAccounts(db, organisation, clock.now(), ACCOUNTS_PER_BATCH)
          : [];
      let tried = 0;
      if (due().length === 0) return tried;
      await db.withLock(`recheck/${organisation}`, async () => {
        for (let batch = due(); batch.length > 0; batch = due()) {
          await paced(() => recheck(context, organisation, directory, batch, mayGoOn));
          tried += batch.length;
        }
      });
      return tried;
    };
  });
  return async () => (await Promise.all(runs.map((run) => run()))).reduce((sum, tried) => sum + tried, 0);
}

/** Details cost up to three more calls. So roles are read until they are known, and after that only a missing date. */
function withoutNeedlessDetails(directory: Directory, knowsRoles: boolean): Directory {
  const lacksSome = ({ enabled, passwordChangedAt, passwordUnchangedSince }: Account) =>
    enabled && (!knowsRoles || (passwordChangedAt ?? passwordUnchangedSince) === undefined);
  return {
    ...directory,
    detailsOf: async (account, signal) => (lacksSome(account) ? directory.detailsOf(account, signal) : {}),
  };
}

async function recheck(
  context: DirectoryContext,
  organisation: string,
  directory: Directory,
  accounts: StoredAccount[],
  mayGoOn: () => boolean,
): Promise<void> {
  const { db, clock, signal } = context;
  const outcomes: Outcome[] = [];
  let failure: DirectoryError | undefined;
  await forEachAtOnce(accounts, async (account) => {
    if (failure || !mayGoOn()) return;
    try {
      outcomes.push(await lookUp(context, directory, account));
    } catch (error) {
      if (signal.aborted) return;
      // The first account to fail is postponed, in case the directory fails on that account alone.
      if (!failure) outcomes.push({ account, lookups: [], waitMs: AFTER_FAILURE });
      failure ??= asDirectoryError(error);
    }
  });
  // A stop cuts calls short, and the answers with them.
  if (signal.aborted) return;

  updateAccounts(context, (updater) => {
    for (const { account, lookups, former = [], waitMs } of outcomes) {
      // It may have been erased, or joined to another, while the directory was asked.
      if (!getAccount(db, account)) continue;
      for (const [id, lookup] of former) learnOfFormerHolder(db, account, id, answerIn(lookup));
      for (const lookup of lookups) {
        learnFromDirectory(context, updater, lookup);
        rateAsAdmin(context, updater, accountNamed(db, organisation, lookup.name));
      }
      // An answer that was about another account leaves this one due, and it would be asked for without end.
      const isStillDue = (getAccount(db, account)?.dueAt ?? Infinity) <= clock.now();
      if (waitMs !== undefined || isStillDue)
        postponeLookup(db, account, clock.now() + (waitMs ?? AFTER_FAILURE));
    }
  });
  if (failure) recordFailure(context, organisation, failure);
  else if (outcomes.some(({ lookups }) => lookups.length > 0)) recordWorking(context, organisation);
  // Accounts that need no call would otherwise keep everything else from running.
  await clock.sleep(0);
}

async function lookUp(
  context: DirectoryContext,
  directory: Directory,
  account: StoredAccount,
): Promise<Outcome> {
  const { settings, signal } = context;
  const first = settings.domains.get(account.domain);
  const domain =
    first && organisationKeyOf(first) === account.organisation
      ? first
      : domainIn(settings, account.organisation);
  const tagged = leaksOf(context, account).filter(mayBeOwnAccount);
  const answers = answersOf(context.db, account);
  const knowsRoles = answers.directory?.facts.admin !== undefined;
  const outcome: Outcome = { account, lookups: [] };
  const names = new Set([account.name, ...tagged.map(({ username }) => withTag(username))]);
  for (const name of names) {
    const query = domain && queryFor(name, domain, settings.domains);
    if (!query) break;
    const search = {
      query,
      domain,
      username: name,
      directory: withoutNeedlessDetails(directory, knowsRoles),
    };
    const reading = await readAccount(context, search, signal);
    const lookup = lookupOf(context, name, search, reading);
    if (!lookup) break;
    outcome.lookups.push(lookup);
    if (reading.isPartial) outcome.waitMs = AFTER_FAILURE;
    // An address that the account no longer has may have gone to somebody else.
    if (name === account.name && lookup.found)
      for (const alias of aliasesOf(context.db, account))
        if (alias.includes('@') && !lookup.found.addresses.includes(alias)) names.add(alias);
  }
  outcome.former = new Map();
  for (const { name, directory: known } of answers.former ?? []) {
    const query = domain && queryFor(name, domain, settings.domains);
    if (!query || !known?.id || outcome.former.has(known.id)) continue;
    const search = {
      query,
      domain,
      username: name,
      formerId: known.id,
      directory: withoutNeedlessDetails(directory, true),
    };
    const lookup = lookupOf(context, name, search, await readAccount(context, search, signal));
    if (lookup) outcome.former.set(known.id, lookup);
  }
  return outcome.lookups.length > 0 ? outcome : { ...outcome, waitMs: AFTER_NO_ANSWER };
}
