import { leaksOf } from '../../accounts/leaks.ts';
import { accountsNamed } from '../../accounts/marking.ts';
import { withTag } from '../../accounts/names.ts';
import { refang } from '../../base/text/inert-text.ts';
import { normalise } from '../../base/text/match.ts';
import { caseName } from '../../cases/case.ts';
import { type CaseRef, caseToChange, Refused } from '../../cases/refusal.ts';
import { MOST_ACCOUNTS } from '../../findings/company-accounts.ts';
import { type DirectoryFacts, UNCHECKED } from '../../findings/directory-facts.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { Progress } from '../../findings/sessions.ts';
import type { Actor } from '../../targets/actor.ts';
import type { DirectoryContext } from '../context.ts';
import { DirectoryError } from '../directory.ts';
import { factsOf, forEachAtOnce, matchAccount, moreFactsOf } from '../match.ts';
import { withRetries } from '../status.ts';
import { type Action, type ActionName, triesFor } from './action.ts';
import { actionsOf, usernamesOf } from './action-table.ts';
import { accountDigest, type Offer } from './offer.ts';
import { DOUBTFUL_HOLDER, directoryOfCase, doubtsHolder, objectionTo, queryOrObjection } from './rules.ts';
import { isFromSandbox } from './sandbox.ts';

/** A case, or some of its accounts. */
export interface ContainRef extends CaseRef {
  /** As a person typed them. With these, the case may be of any size. */
  accounts?: string[];
}

/**
 * What would be done, or was done, to one account. The `reason` of a planned one is a caution. The names are raw vendor
 * and directory text.
 */
export interface AccountOutcome extends Progress {
  username: string;
  /** These two are null unless it matches one account. */
  accountId: string | null;
  signInName: string | null;
  directory: DirectoryFacts;
  /** The directory failed or refused. False for an account that a rule leaves alone. */
  hasFailed: boolean;
  /** The last time before this that it was done for the case. */
  doneBefore: { at: number; actor: string } | null;
}

export interface Containment {
  caseId: number;
  /** The case's. */
  version: number;
  action: ActionName;
  /** The directory's, such as `Entra ID`. */
  product: string;
  accounts: AccountOutcome[];
  /** The case has too many accounts, so these are only the ones with a company login. */
  isCompanyOnly: boolean;
}

export const COMPANY_ONLY = `The case has over ${MOST_ACCOUNTS} accounts, so this takes only those with a company login.`;

const UNMATCHED = {
  accountId: null,
  signInName: null,
  directory: UNCHECKED,
  state: 'refused',
  reason: null,
  hasFailed: false,
} as const;

/**
 * Looks the case's accounts up, and changes nothing.
 * @throws Refused
 */
export async function previewContainment(
  given: DirectoryContext,
  actor: Actor,
  ref: ContainRef,
  action: ActionName,
): Promise<Containment> {
  const context = withoutAbort(given);
  const { db, clock, signal } = context;
  const { caseDirectory, version, usernames, isCompanyOnly } = checkContainable(context, actor, ref, action);
  const earlier = actionsOf(db, ref.caseId).filter((one) => one.action === action);
  const accounts = usernames.map(
    (username): AccountOutcome => ({
      username,
      ...UNMATCHED,
      doneBefore: lastDone(triesFor(username, earlier)),
    }),
  );
  let outage: DirectoryError | undefined;

  await forEachAtOnce(accounts, async (account) => {
    const change = (changes: Partial<AccountOutcome>) => void Object.assign(account, changes);
    const query = queryOrObjection(context, caseDirectory, account.username);
    if (typeof query === 'string') return change({ reason: query });
    const search = { ...caseDirectory, query };
    const match =
      outage ??
      (await withRetries(context, caseDirectory.organisation, () => matchAccount(context, search, signal)));
    if (match instanceof DirectoryError) {
      outage = match;
      return change({ reason: match.message, hasFailed: true });
    }
    const wanted = { action, caseId: ref.caseId, username: account.username };
    const reason = objectionTo(context, match, wanted, caseDirectory);
    const directory = {
      ...factsOf(match, search, clock.now()),
      ...(await moreFactsOf(match, search, signal)),
    };
    const isAllowed = reason === null || (reason === DOUBTFUL_HOLDER && ref.accounts !== undefined);
    change({ state: isAllowed ? 'planned' : 'refused', reason, directory });
    if (match.is !== 'found' || (!isAllowed && doubtsHolder(reason))) return;
    const { id: accountId, signInName } = match.account;
    change({
      accountId,
      signInName,
      doneBefore: lastDone(earlier.filter((one) => one.accountId === accountId)),
    });
  });
  return {
    caseId: ref.caseId,
    version,
    action,
    product: caseDirectory.directory.label,
    accounts,
    isCompanyOnly,
  };
}

function lastDone(tries: Action[]): AccountOutcome['doneBefore'] {
  const last = tries.findLast(({ state }) => state === 'done');
  return last ? { at: last.sentAt ?? last.queuedAt, actor: last.actor } : null;
}

export function offerOf({ caseId, action, accounts }: Containment): Offer {
  const digests = accounts.flatMap(({ state, accountId }) =>
    state === 'planned' && accountId !== null ? accountDigest(caseId, accountId) : [],
  );
  return { action, accounts: [...new Set(digests)] };
}

/** The actions that a view may offer for a case, or for some of its accounts. It asks no directory. */
export function actionsOffered(
  context: DirectoryContext,
  actor: Actor,
  caseId: number,
  accounts?: string[],
): readonly ActionName[] {
  try {
    return checkContainable(context, actor, { caseId, accounts }).caseDirectory.directory.actions;
  } catch (error) {
    if (error instanceof Refused) return [];
    throw error;
  }
}

/** @throws Refused */
export function checkContainable(
  context: DirectoryContext,
  actor: Actor,
  ref: ContainRef,
  action?: ActionName,
) {
  const { db, directories } = context;
  const one = caseToChange(context, actor, ref);
  const refused = (why: string) => new Refused('invalid', `${caseName(one.id)} cannot be contained: ${why}.`);
  if (traitsOf(one.kind).subjectIs !== 'account') throw refused('it is not about accounts');
  const caseDirectory = directoryOfCase(context, one);
  if (!caseDirectory) {
    throw refused(
      directories.has(one.organisation)
        ? 'its organisation\'s directory is for reading only. To allow it, add "contain: {}" beside "directory" in the config'
        : 'its organisation has no directory in the config',
    );
  }
  const { label, actions } = caseDirectory.directory;
  if (action && !actions.includes(action))
    throw refused(`${label} cannot do ${action}. Choose the action ${actions.join(' or ')}`);
  if (isFromSandbox(context.db, one.id)) throw refused("it is made-up data from the vendor's sandbox");
  const most = one.kind === 'stealer' || ref.accounts ? Infinity : MOST_ACCOUNTS;
  const limit = most === Infinity ? undefined : most + 1;
  let usernames = ref.accounts
    ? usernamesNamed(context, actor, one.id, ref.accounts)
    : usernamesOf(db, one.id, { limit });
  if (usernames.length === 0)
    throw refused(ref.accounts ? 'a private address is in no directory' : 'it has no company account');
  const isCompanyOnly = usernames.length > most;
  if (isCompanyOnly) usernames = usernamesOf(db, one.id, { limit, isCompanyOnly });
  if (usernames.length === 0 || usernames.length > most)
    throw refused(
      `it has over ${most} accounts${usernames.length > 0 ? ' with a company login' : ', and no company login'}. ` +
        `Name those to contain with --account; "leakbell accounts --case ${caseName(one.id)}" lists them, the worst first`,
    );
  return { caseDirectory, version: one.version, usernames, isCompanyOnly };
}

/**
 * The names under which these accounts are in the case.
 * @throws Refused
 */
function usernamesNamed(context: DirectoryContext, actor: Actor, caseId: number, names: string[]): string[] {
  const typed = names.map((name) => withTag(refang(name)));
  const usernames = accountsNamed(context, actor, names, caseId).flatMap((account) =>
    leaksOf(context, account)
      .filter((leak) => leak.caseId === caseId && leak.label === null)
      // A tagged address may be an account of its own, which nobody has asked for.
      .map(({ username }) =>
        !username.includes('+') || typed.includes(withTag(username)) ? normalise(username) : account.name,
      ),
  );
  return [...new Set(usernames)];
}

/** What a person has asked for is finished, even if the config is reloaded meanwhile. */
export function withoutAbort(context: DirectoryContext): DirectoryContext {
  return { ...context, signal: new AbortController().signal };
}
