import { whoseLeak } from '../../accounts/former-holders.ts';
import { recordsOf } from '../../accounts/leaks.ts';
import { accountNamed } from '../../accounts/names.ts';
import { personOf } from '../../base/text/match.ts';
import type { Case } from '../../cases/case.ts';
import { domainIn } from '../../cases/organisations.ts';
import { type ContainPolicy, organisationKeyOf, type WatchedDomain } from '../../targets/domain.ts';
import { isGuess } from '../../targets/guess.ts';
import { isExcepted, type Query, queryFor } from '../../targets/usernames.ts';
import type { DirectoryContext } from '../context.ts';
import type { Directory } from '../directory.ts';
import type { Match } from '../match.ts';
import type { Action } from './action.ts';

// The rules for both automatic and confirmed actions. An objection is a reason not to act, in words that name nobody.

export const EXCEPTED = 'it is in contain.except';
const OTHER_HOLDER = 'the name has passed to another account since the leak';
export const DOUBTFUL_HOLDER =
  "the account got this name after the leak and may be somebody else's, so it is contained only when chosen by name";

const UNMATCHED = {
  missing: 'the directory has no account of that name',
  foreign: "it is an alias of an account that is not the organisation's",
  ambiguous: 'several accounts have that name',
  unchecked: 'the directory cannot be asked for that name',
};

/** The one directory in which a case's accounts may be touched. */
export interface CaseDirectory {
  organisation: string;
  domain: WatchedDomain;
  directory: Directory;
  policy: ContainPolicy;
}

export function directoryOfCase(
  { settings, directories }: DirectoryContext,
  one: Case,
): CaseDirectory | undefined {
  const domain = domainIn(settings, one.organisation);
  const directory = domain && directories.get(organisationKeyOf(domain));
  const policy = domain?.organisation?.contain;
  return directory && policy && { organisation: organisationKeyOf(domain), domain, directory, policy };
}

/** What to ask the directory, or why it is not asked. */
export function queryOrObjection(
  { settings }: DirectoryContext,
  { domain, policy }: CaseDirectory,
  username: string,
): Query | string {
  if (isGuess(username)) return 'part of the name is masked, so it may be somebody else';
  const query = queryFor(username, domain, settings.domains);
  if (!query) return "it is no username at one of the organisation's domains";
  return isExcepted(policy.except, [username, ...query.names]) ? EXCEPTED : query;
}

/** Whether the objection is that the account may not be the one that leaked. The action then gets no account id, so that it never merges with that account's own. */
export function doubtsHolder(objection: string | null): boolean {
  return objection === OTHER_HOLDER || objection === DOUBTFUL_HOLDER;
}

/** Why a match must not be acted on, or null. `DOUBTFUL_HOLDER` is checked last, so a caller that overrides it skips no other rule. */
export function objectionTo(
  context: DirectoryContext,
  match: Match,
  { action, caseId, username }: Pick<Action, 'action' | 'caseId' | 'username'>,
  { organisation, policy }: CaseDirectory,
): string | null {
  if (match.is !== 'found') return UNMATCHED[match.is];
  const { signInName, aliases, isGuest, resetObjection } = match.account;
  if (isExcepted(policy.except, [signInName, ...aliases])) return EXCEPTED;
  if (isGuest) return 'it is a guest, whose account is in another directory';
  const owners = recordsOf(context, accountNamed(context.db, organisation, username))
    .filter((leak) => leak.caseId === caseId && personOf(leak.username) === personOf(username))
    .map((leak) => whoseLeak(context.db, organisation, leak, match.account));
  if (owners.length > 0 && owners.every((owner) => owner === 'other')) return OTHER_HOLDER;
  if (action === 'require-reset' && resetObjection !== null) return resetObjection;
  return owners.includes('unsure') && !owners.includes('holder') ? DOUBTFUL_HOLDER : null;
}
