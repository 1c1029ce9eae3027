import { isoSeconds } from '../base/time.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { isOthersAddress, isOwnAddress, type Query } from '../targets/usernames.ts';
import type { DirectoryContext } from './context.ts';
import type { Account, Directory } from './directory.ts';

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
  // A directory may serve several companies, and have this short name in any of them.
  const isOurs = ({ signInName }: Account) =>
    query.mailDomain !== null ||
    !signInName.includes('@') ||
    isOwnAddress(signInName, domain, settings.domains);
  for (const name of query.names) {
    const accounts = (await directory.find(name, signal))?.filter(isOurs);
    if (!accounts) return { is: 'unchecked' };
    const [account, other] = accounts;
    if (other) return { is: 'ambiguous' };
    if (account)
      return isOthersAddress(account.signInName, domain, settings.domains)
        ? { is: 'foreign' }
        : { is: 'found', account };
  }
  return { is: 'missing' };
}

/** What the match alone says. */
export function factsOf(match: Match, { query }: Search, now: number): DirectoryFacts {
  if (match.is !== 'found') return { account: match.is === 'foreign' ? 'missing' : match.is, sure: false };
  const { enabled, isGuest, passwordChangedAt } = match.account;
  // A change in the future would lower every finding until then.
  const hasChanged = passwordChangedAt !== null && passwordChangedAt > 0 && passwordChangedAt <= now;
  return {
    account: enabled ? 'enabled' : 'disabled',
    sure: query.mailDomain !== null && !isGuest,
    ...(hasChanged && { passwordChangedAt: isoSeconds(passwordChangedAt) }),
  };
}

/** What further calls add to `factsOf`. One that fails adds nothing. */
export async function moreFactsOf(
  match: Match,
  { query: { mailDomain }, directory }: Search,
  signal: AbortSignal,
): Promise<Partial<DirectoryFacts>> {
  if (match.is === 'found') return directory.protectionOf(match.account.id, signal);
  return {
    sure: match.is === 'missing' && mailDomain !== null && (await directory.knowsAllAt(mailDomain, signal)),
  };
}

/** Begins them in order, a few at a time. */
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
