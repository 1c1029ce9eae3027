import type { Lookup } from '../accounts/learn.ts';
import { withTag } from '../accounts/names.ts';
import { normalise, personOf } from '../base/text/match.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import { isOwnAddress } from '../targets/usernames.ts';
import type { DirectoryContext } from './context.ts';
import type { Reading, Search } from './match.ts';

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
  // A tagged address keeps its tag only if the directory knows it as written.
  const asWritten =
    query.mailDomain === null ? undefined : query.names.find((name) => addresses.includes(name));
  const isOwn = signInName.includes('@') && isOwnAddress(signInName, domain, settings.domains);
  return {
    organisation: organisationKeyOf(domain),
    name: asWritten ?? personOf(username),
    asked: withTag(username),
    at: clock.now(),
    facts,
    unchangedSince: passwordUnchangedSince,
    found: account ? { id: account.id, signInName: isOwn ? signInName : null, addresses } : null,
  };
}
