import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import { isGuess } from '../targets/guess.ts';
import {
  type Answers,
  accountWithId,
  answersOf,
  evidenceIn,
  following,
  removeAnswers,
  saveAnswers,
} from './answers.ts';
import { type AccountKey, accountNamed, aliasesOf, setAccountOf } from './names.ts';
import type { People } from './person.ts';
import { recordVerifiedChange } from './record.ts';
import { getAccount, renameAccount } from './table.ts';
import type { Updater } from './update.ts';

// Takes in what the directory or the people file says of a name: whose it is, and the state of that account.

export interface Lookup extends AccountKey {
  at: number;
  facts: DirectoryFacts;
  unchangedSince: number | null;
  found: {
    id: string;
    /** Null unless it is an address of the organisation's own. */
    signInName: string | null;
    /** Every address that the directory lists for it. */
    addresses: string[];
  } | null;
}

/** Only a name that was looked up is joined to an account: a listed address may also be another account's sign-in name. */
export function learnFromDirectory(context: CaseContext, updater: Updater, lookup: Lookup): void {
  const { db } = context;
  const { organisation, name, at, facts, found } = lookup;
  const owner = facts.sure && found && (found.signInName ?? accountWithId(db, organisation, found.id));
  const account = { organisation, name: owner || name };
  join(context, updater, { organisation, name }, account.name);

  if (facts.sure) {
    const isLost = (alias: string) =>
      !found || (alias.includes('@') && alias !== name && !found.addresses.includes(alias));
    for (const alias of aliasesOf(db, account).filter(isLost))
      join(context, updater, { organisation, name: alias }, alias);
  }
  const directory = following(answersOf(db, account).directory, {
    at,
    id: found?.id ?? null,
    facts,
    changedAt: facts.sure && facts.passwordChangedAt ? Date.parse(facts.passwordChangedAt) : null,
    unchangedSince: facts.sure ? lookup.unchangedSince : null,
  });
  learn(context, updater, account, { directory });
}

/**
 * Somebody who is no longer listed keeps the last answer, since exports often drop those who have left.
 * @param tellsAliases false where a directory does, so that the two cannot undo each other
 */
export function learnFromFile(
  context: CaseContext,
  updater: Updater,
  { organisation, name }: AccountKey,
  people: People,
  tellsAliases: boolean,
): void {
  const person = isGuess(name) ? undefined : people.get(name);
  if (!person) return;
  const { address = name, hasLeft, passwordChangedAt: changedAt } = person;
  if (tellsAliases)
    join(context, updater, { organisation, name }, people.get(address) === person ? address : name);
  const inFile = { at: context.clock.now(), hasLeft, changedAt };
  learn(context, updater, accountNamed(context.db, organisation, name), { 'people-file': inFile });
}

function learn(context: CaseContext, updater: Updater, account: AccountKey, news: Answers): void {
  const { db } = context;
  const before = answersOf(db, account);
  saveAnswers(db, account, news);
  if (!getAccount(db, account)) return;
  const leaks = updater.refresh(account);
  recordVerifiedChange(context, account, leaks, evidenceIn(before), evidenceIn({ ...before, ...news }));
}

/** Makes a name mean `owner`, and moves its leaks there. */
function join({ db }: CaseContext, updater: Updater, named: AccountKey, owner: string): void {
  const { organisation, name } = named;
  const [was, ownerWas] = [accountNamed(db, organisation, name), accountNamed(db, organisation, owner)];
  if (was.name === owner && ownerWas.name === owner) return;
  const account = { organisation, name: owner };
  setAccountOf(db, named, owner);

  // The account that went by this name goes on under the other, with what was known of it.
  if (was.name === name) {
    saveAnswers(db, account, { ...answersOf(db, named), ...answersOf(db, account) });
    if (name !== owner) removeAnswers(db, named);
    const stored = getAccount(db, named);
    if (stored && !getAccount(db, account)) renameAccount(db, stored.id, owner);
  }
  for (const one of new Set([was.name, ownerWas.name, personOf(name), owner]))
    updater.refresh({ organisation, name: one });
}
