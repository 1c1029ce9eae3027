import { answersOf, evidenceIn } from '../accounts/answers.ts';
import { type Holder, whoseLeak } from '../accounts/former-holders.ts';
import { type AccountKey, withTag } from '../accounts/names.ts';
import { type People, peopleFileFor } from '../accounts/person.ts';
import type { Leak } from '../accounts/state.ts';
import { plainAddress } from '../alerts/channels/email/addresses.ts';
import { normalise, personOf } from '../base/text/match.ts';
import type { DirectoryContext } from '../directories/context.ts';
import { type Directory, DirectoryError } from '../directories/directory.ts';
import { factsOf, matchAccount } from '../directories/match.ts';
import { withRetries } from '../directories/status.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { isGuess } from '../targets/guess.ts';
import { isOwnAddress, queryFor } from '../targets/usernames.ts';

// Whose an account's leaks are, and where that person's mail goes. It is asked afresh for each notice, since an alias
// can move and a person can leave at any time. In doubt, there is no recipient.

const NOT_LISTED = 'neither a directory nor a people file lists it';

/** Each is a lower-case clause. */
export const OBJECTIONS = {
  guess: 'part of the name was masked, so it may be somebody else',
  shared: 'several people may have this address',
  left: 'the person has left, or the account is disabled',
  unknown: NOT_LISTED,
  // An alias of another organisation's account reads as unlisted, so as not to reveal that account.
  others: NOT_LISTED,
  foreign: "the address is not at one of the organisation's domains",
  earlier: 'the leak may be of whoever had the address before',
  unclear: 'its row in the people file is unclear',
  'no-address': 'no mail address is known for sure',
  'directory-failed': 'the directory could not be asked',
  'file-failed': 'the people file cannot be read',
};
export type Objection = keyof typeof OBJECTIONS;

export interface Recipient {
  address: string;
  /** A directory or a people file knows the person as active. */
  isVerified: boolean;
  /** Whether a leak of the account is surely this person's. */
  owns(leak: Leak): boolean;
}

interface Owner {
  address: string;
  isVerified: boolean;
  /** Their account, if a directory knows them. */
  holder?: Holder;
}

/** Mailboxes that a team usually reads. No directory shows who reads a mailbox. */
const ROLE_MAILBOX =
  /^(abuse|accounting|accounts|admin|all|billing|careers|contact|enquiries|everyone|finance|hello|help|helpdesk|hostmaster|hr|info|invoices|it|jobs|legal|mail|marketing|no-?reply|office|orders|postmaster|press|reception|sales|security|service|staff|support|team|webmaster)@/;

/** Whether asking again later may give another answer. */
export function isTransient(objection: Objection): boolean {
  return objection === 'directory-failed' || objection === 'file-failed';
}

/** For one organisation. After its directory has failed once, the finder asks it nothing more. */
export function createRecipientFinder(context: DirectoryContext, domain: WatchedDomain) {
  const { db, settings, directories, peopleFiles } = context;
  const organisation = organisationKeyOf(domain);
  const directory = directories.get(organisation);
  const file = peopleFileFor(peopleFiles, domain)?.read();
  const isOwn = (address: string) => address.includes('@') && isOwnAddress(address, domain, settings.domains);
  let hasFailed = false;

  async function askDirectory(directory: Directory, name: string): Promise<Owner | Objection> {
    if (hasFailed) return 'directory-failed';
    const answer = await withRetries(context, organisation, () =>
      inDirectory(context, domain, directory, name),
    );
    if (!(answer instanceof DirectoryError)) return answer;
    hasFailed = true;
    return 'directory-failed';
  }

  async function ownerOf(name: string): Promise<Owner | Objection> {
    if (isGuess(name)) return 'guess';
    if (domain.organisation?.addresses.some(({ address }) => address === personOf(name)))
      return { address: personOf(name), isVerified: false };
    if (name.includes('@') && !isOwn(name)) return 'foreign';
    if (file?.error) return 'file-failed';

    const listed = file && inFile(file.people, name);
    // The file may know of a leaver, or of a shared mailbox, whose account is enabled.
    if (listed === 'left' || listed === 'shared') return listed;
    const found = directory && (await askDirectory(directory, name));
    const owner = (found === 'unknown' ? listed : found) ?? listed ?? found ?? byItsName(name);
    if (typeof owner === 'string') return owner;
    if (file?.people.get(owner.address)?.hasLeft) return 'left';
    return isOwn(owner.address) ? owner : 'foreign';
  }

  /** @param leaks those of the account that the notice would tell of */
  return async (account: AccountKey, leaks: Leak[]): Promise<Recipient | Objection> => {
    const owner = await ownerOf(account.name);
    if (typeof owner === 'string') return owner;
    if (evidenceIn(answersOf(db, account)).goneAt !== null) return 'left';
    const address = plainAddress(owner.address);
    if (!address) return 'no-address';

    const names = new Set([account.name]);
    for (const name of new Set(leaks.map(({ username }) => withTag(username)))) {
      const other = names.has(name) ? owner : await ownerOf(name);
      if (typeof other !== 'string' && other.address === owner.address) names.add(name);
      else if (typeof other === 'string' && isTransient(other)) return other;
    }
    const isNamed = ({ username }: Leak) => names.has(withTag(username));
    const owns = (leak: Leak) =>
      isNamed(leak) && whoseLeak(db, organisation, leak, owner.holder) === 'holder';
    if (!leaks.some(owns)) return leaks.some(isNamed) ? 'earlier' : 'shared';
    return { address, isVerified: owner.isVerified, owns };
  };
}

/** @throws DirectoryError */
async function inDirectory(
  context: DirectoryContext,
  domain: WatchedDomain,
  directory: Directory,
  name: string,
): Promise<Owner | Objection> {
  const { settings, signal, clock } = context;
  const query = queryFor(name, domain, settings.domains);
  if (!query) return 'no-address';
  const search = { query, domain, directory };
  const match = await matchAccount(context, search, signal);
  if (match.is !== 'found')
    return ({ missing: 'unknown', foreign: 'others', ambiguous: 'shared', unchecked: 'no-address' } as const)[
      match.is
    ];
  const { id, enabled, primaryAddress, signInName } = match.account;
  if (!enabled) return 'left';
  if (!factsOf(match, search, clock.now()).sure || !primaryAddress) return 'no-address';

  // A directory lets an account have a colleague's address, or a team's, as its own.
  const address = normalise(primaryAddress);
  if (address !== normalise(signInName)) {
    if (!isOwnAddress(address, domain, settings.domains)) return 'foreign';
    if (ROLE_MAILBOX.test(address) && !query.names.includes(address)) return 'shared';
    const holders = await directory.find(address, signal);
    if (holders?.some((holder) => holder.id !== id)) return 'shared';
  }
  return { address, isVerified: true, holder: match.account };
}

function inFile(people: People, name: string): Owner | Objection {
  if (!name.includes('@')) return 'no-address';
  const listedAs = people.has(name) ? name : personOf(name);
  const person = people.get(listedAs);
  if (!person) return 'unknown';
  if (person.hasLeft) return 'left';
  const { address = listedAs } = person;
  return person.doubt ?? people.get(address)?.doubt ?? { address, isVerified: true };
}

function byItsName(name: string): Owner | Objection {
  const address = personOf(name);
  if (!address.includes('@')) return 'no-address';
  return ROLE_MAILBOX.test(address) ? 'shared' : { address, isVerified: false };
}
