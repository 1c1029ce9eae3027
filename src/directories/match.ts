import { answersOf } from '../accounts/answers.ts';
import type { Lookup } from '../accounts/learn.ts';
import { accountNamed, withTag } from '../accounts/names.ts';
import { normalise, personOf } from '../base/text/match.ts';
import { isoSeconds } from '../base/time.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { hostOf, isOthersAddress, isOwnAddress, type Query } from '../targets/usernames.ts';
import type { DirectoryContext } from './context.ts';
import type { Account, Details, Directory } from './directory.ts';

const CALLS_AT_ONCE = 5;

/** One username, and where to look for it. */
export interface Search {
  query: Query;
  domain: WatchedDomain;
  directory: Directory;
}

/** `foreign`: an alias of another organisation's account, of which nothing may be told. */
export type Match =
  { is: 'found'; account: Account } | { is: 'missing' | 'foreign' | 'ambiguous' | 'unchecked' };

/** @throws DirectoryError */
export async function matchAccount(
  { settings }: DirectoryContext,
  { query, domain, directory }: Search,
  signal: AbortSignal,
): Promise<Match> {
  const isOwn = (address: string) => isOwnAddress(address, domain, settings.domains);

  /** A directory may serve several companies, so a bare name can match another company's account. */
  function mayBeMeant(account: Account): boolean {
    const { signInName, windowsDomains } = account;
    if (query.mailDomain !== null) return true;
    if (query.windowsDomain && windowsDomains) return windowsDomains.includes(query.windowsDomain);
    const address = companyAddressOf(account);
    return !signInName.includes('@') || isOwn(address) || windowsDomains?.includes(hostOf(address)) === true;
  }

  for (const name of query.names) {
    const accounts = (await directory.find(name, signal))?.filter(mayBeMeant);
    if (!accounts) return { is: 'unchecked' };
    const [account, other] = accounts;
    if (other) return { is: 'ambiguous' };
    if (account) return matchOf(account, domain, settings.domains);
  }
  return { is: 'missing' };
}

/**
 * A name that no account has any more is followed to the account that surely had it, since a password outlives a
 * rename. This is only for a leak's state: containment and notices use `matchAccount`.
 * @throws DirectoryError
 */
async function matchOrFollow(
  context: DirectoryContext,
  search: Search & { username: string },
  signal: AbortSignal,
): Promise<Match> {
  const { db } = context;
  const { domain, username } = search;
  const match = await matchAccount(context, search, signal);
  if (match.is !== 'missing') return match;
  const known = answersOf(db, accountNamed(db, organisationKeyOf(domain), username)).directory;
  return known?.facts.sure && known.id ? matchById(context, search, known.id, signal) : match;
}

async function matchById(
  { settings }: DirectoryContext,
  { domain, directory }: Search,
  id: string,
  signal: AbortSignal,
): Promise<Match> {
  const account = await directory.findById(id, signal);
  if (!account) return { is: 'missing' };
  const followed = matchOf(account, domain, settings.domains);
  // An account that has moved to another organisation must not be described to this one, so the last answer stands.
  return followed.is === 'foreign' ? { is: 'unchecked' } : followed;
}

function matchOf(
  account: Account,
  domain: WatchedDomain,
  domains: ReadonlyMap<string, WatchedDomain>,
): Match {
  return isOthersAddress(companyAddressOf(account), domain, domains)
    ? { is: 'foreign' }
    : { is: 'found', account };
}

/** The address that shows whose an account is. A sign-in name at a Windows domain, such as `corp.local`, does not. */
function companyAddressOf({ signInName, primaryAddress, windowsDomains }: Account): string {
  return (windowsDomains?.includes(hostOf(signInName)) && primaryAddress) || signInName;
}

/** All that a directory says of one username. */
export interface Reading {
  match: Match;
  facts: DirectoryFacts;
  /** The password has not been changed after this time. Null where that cannot be told. */
  passwordUnchangedSince: number | null;
  /** Some of it could not be read just now, and asking again soon may tell it. */
  isPartial: boolean;
}

/**
 * @param search with `formerId`, it reads that account, whoever has the name now
 * @param onMatch gets what the match alone says, for a caller that may not be able to wait for the rest
 * @throws DirectoryError
 */
export async function readAccount(
  context: DirectoryContext,
  search: Search & { username: string; formerId?: string },
  signal: AbortSignal,
  onMatch?: (reading: Reading) => void,
): Promise<Reading> {
  function readingOf(match: Match): Reading {
    const { passwordUnchangedSince = null, isPartial = false } = match.is === 'found' ? match.account : {};
    return { match, facts: factsOf(match, search, context.clock.now()), passwordUnchangedSince, isPartial };
  }

  const match = await (search.formerId
    ? matchById(context, search, search.formerId, signal)
    : matchOrFollow(context, search, signal));
  const first = readingOf(match);
  onMatch?.(first);
  if (match.is !== 'found')
    return { ...first, facts: { ...first.facts, ...(await moreFactsOf(match, search, signal)) } };
  const details = await search.directory.detailsOf(match.account, signal);
  return readingOf({ ...match, account: { ...match.account, ...details } });
}

/** What the match alone says. */
export function factsOf(match: Match, { query }: Search, now: number): DirectoryFacts {
  if (match.is !== 'found') return { account: match.is === 'foreign' ? 'missing' : match.is, sure: false };
  const { account } = match;
  const isNamedInFull =
    query.mailDomain !== null || account.windowsDomains?.includes(query.windowsDomain ?? '') === true;
  // A change in the future would lower every finding until then.
  const isFuture = (account.passwordChangedAt ?? now) > now;
  return {
    account: account.enabled ? 'enabled' : 'disabled',
    sure: isNamedInFull && !account.isGuest,
    ...factsIn(isFuture ? { ...account, passwordChangedAt: undefined } : account),
  };
}

/** What further calls add to `factsOf`. One that fails adds nothing. */
export async function moreFactsOf(
  match: Match,
  { query: { mailDomain }, directory }: Search,
  signal: AbortSignal,
): Promise<Partial<DirectoryFacts>> {
  if (match.is === 'found') return factsIn(await directory.detailsOf(match.account, signal));
  return {
    sure: match.is === 'missing' && mailDomain !== null && (await directory.knowsAllAt(mailDomain, signal)),
  };
}

function factsIn({ admin, mfa, passwordChangedAt }: Details): Partial<DirectoryFacts> {
  return {
    ...(admin !== undefined && { admin }),
    ...(mfa !== undefined && { mfa }),
    ...(passwordChangedAt !== undefined && { passwordChangedAt: isoSeconds(passwordChangedAt) }),
  };
}

/** Runs `work` on the items in order, a few at a time. */
export async function forEachAtOnce<Item>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = [...items].values();
  await Promise.all(
    Array.from({ length: CALLS_AT_ONCE }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}

/** A directory's reading of a username, as accounts take it in. Nothing if the directory could not be asked. */
export function lookupOf(
  { settings, clock }: DirectoryContext,
  username: string,
  { query, domain }: Search,
  { match, facts, passwordUnchangedSince }: Reading,
): Lookup | undefined {
  if (match.is === 'unchecked') return undefined;
  const account = match.is === 'found' ? match.account : undefined;
  const signInName = normalise(account?.signInName ?? '');
  const addresses = [signInName, ...(account?.aliases ?? [])];
  // An address such as `boss+admin@example.com` keeps its tag only if the directory lists it with the tag.
  const keepsTag = query.names.some((name) => name.includes('+') && addresses.includes(name));
  const isOwn = signInName.includes('@') && isOwnAddress(signInName, domain, settings.domains);
  return {
    organisation: organisationKeyOf(domain),
    name: keepsTag ? withTag(username) : personOf(username),
    asked: withTag(username),
    at: clock.now(),
    facts,
    unchangedSince: passwordUnchangedSince,
    found: account ? { id: account.id, signInName: isOwn ? signInName : null, addresses } : null,
  };
}
