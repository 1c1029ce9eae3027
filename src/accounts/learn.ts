import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import { saveNovelty } from '../cases/rate-again.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import { isGuess } from '../targets/guess.ts';
import {
  type Answers,
  accountWithId,
  answersOf,
  type DirectoryAnswer,
  evidenceIn,
  mergeAnswers,
  moveAnswers,
  removeAnswers,
  saveAnswers,
} from './answers.ts';
import { addHolder, noteHolder } from './former-holders.ts';
import { recordsOf } from './leaks.ts';
import {
  type AccountKey,
  accountNamed,
  aliasesOf,
  type Named,
  removeNames,
  setAccountOf,
  withTag,
} from './names.ts';
import { noveltyOf } from './news.ts';
import type { People } from './person.ts';
import { recordVerifiedChange, upgradeSlot } from './record.ts';
import { type Evidence, stateOf } from './state.ts';
import { getAccount, renameAccount } from './table.ts';
import type { Updater } from './update.ts';

// Takes in what the directory or the people file says of a name: whose it is, and the state of that account.

export interface Lookup extends AccountKey {
  /** The name that was asked about, with its tag. `name` has the tag only if the directory lists it. */
  asked: string;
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
  const { organisation, name, asked, facts, found } = lookup;
  if (facts.sure && asked !== name) endTaggedAccount(context, updater, { organisation, name: asked });
  if (facts.sure && found) noteHolder(db, { organisation, name }, found.id);
  const owner = facts.sure && found && (found.signInName ?? accountWithId(db, organisation, found.id));
  const account = { organisation, name: owner || name };
  join(context, updater, { organisation, name }, account.name);

  const directory = mergeAnswers(answersOf(db, account).directory, answerIn(lookup));
  // The aliases of an account that was deleted may be others' now, so each is asked for by itself.
  if (facts.sure && !found)
    for (const alias of aliasesOf(db, account)) {
      addHolder(db, organisation, { name: alias, until: directory.at, directory });
      join(context, updater, { organisation, name: alias }, alias);
    }
  learn(context, updater, account, { directory });
}

export function answerIn({ at, facts, found, unchangedSince }: Lookup): DirectoryAnswer {
  return {
    at,
    id: found?.id ?? null,
    facts,
    changedAt: facts.sure && facts.passwordChangedAt ? Date.parse(facts.passwordChangedAt) : null,
    unchangedSince: facts.sure ? unchangedSince : null,
  };
}

/**
 * Somebody who is no longer listed keeps the last answer, since exports often drop those who have left.
 * @param tellsAliases whether the file decides whose alias a name is. A directory does, if there is one.
 */
export function learnFromFile(
  context: CaseContext,
  updater: Updater,
  { organisation, username }: Named,
  people: People,
  tellsAliases: boolean,
): void {
  const { db, clock } = context;
  const name = people.has(withTag(username)) ? withTag(username) : personOf(username);
  const person = isGuess(username) ? undefined : people.get(name);
  if (!person) return;
  const { address = name, hasLeft, passwordChangedAt: changedAt } = person;
  const at = clock.now();
  if (tellsAliases) {
    const was = accountNamed(db, organisation, name);
    const mayHaveMoved = was.name !== address && name === personOf(name);
    const last = mayHaveMoved && answersOf(db, was)['people-file'];
    const owner = people.get(address) === person ? address : name;
    // The file has no ids. It is no rename if the name's last holder had left, or still has a row of their own.
    if (last && was.name !== owner && (last.hasLeft || (people.get(was.name) ?? person) !== person))
      addHolder(db, organisation, { name, until: at, 'people-file': last });
    join(context, updater, { organisation, name }, owner);
  }
  const account = accountNamed(db, organisation, name);
  // A tagged address's own row says nothing of the plain one, with which it stays until the directory parts them.
  if (name !== personOf(name) && people.get(account.name) !== person) return;
  learn(context, updater, account, { 'people-file': { at, hasLeft, changedAt } });
}

/** If a tagged address was an account of its own, it goes back to being the plain one's. */
function endTaggedAccount({ db }: CaseContext, updater: Updater, tagged: AccountKey): void {
  if (accountNamed(db, tagged.organisation, tagged.name).name !== tagged.name) return;
  const names = [tagged.name, ...aliasesOf(db, tagged)];
  removeAnswers(db, tagged);
  removeNames(db, tagged);
  updater.refresh(tagged);
  for (const name of names) updater.refresh(accountNamed(db, tagged.organisation, name));
}

function learn(context: CaseContext, updater: Updater, account: AccountKey, news: Answers): void {
  const { db } = context;
  const known = answersOf(db, account);
  saveAnswers(db, account, news);
  if (!getAccount(db, account)) return;
  const [before, after] = [evidenceIn(known), evidenceIn({ ...known, ...news })];
  const isEnabledAgain = before.goneAt !== null && after.goneAt === null;
  if (isEnabledAgain || after.changedAt !== before.changedAt) rateRepeatsAgain(context, account, after);
  const leaks = updater.refresh(account);
  for (const leak of leaks)
    if (leak.caseId !== null && stateOf(leak, before) === 'gone' && stateOf(leak, after) === 'exposed')
      updater.noteMove(leak.caseId, 'enabled');
  recordVerifiedChange(context, account, leaks, before, after);
}

/**
 * A row that arrived before a change of password was known, or while the account was disabled, was taken for a repeat.
 * If it may be the new password after all, it becomes a leak, and so reopens its case.
 */
function rateRepeatsAgain(context: CaseContext, account: AccountKey, evidence: Evidence): void {
  const { db, clock } = context;
  const records = recordsOf(context, account);
  for (const row of records) {
    // No alert follows from an upgrade.
    if (row.novelty !== 'known' || row.finding === null || row.finding <= upgradeSlot(db).get().throughSeq)
      continue;
    if (noveltyOf(row, records, evidence, clock.now()) !== 'new-password') continue;
    row.novelty = 'new-password';
    saveNovelty(db, row.finding, row.novelty);
  }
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
    moveAnswers(db, named, account);
    const stored = getAccount(db, named);
    if (stored && !getAccount(db, account)) renameAccount(db, stored.id, owner);
  }
  for (const one of new Set([was.name, ownerWas.name, personOf(name), owner]))
    updater.refresh({ organisation, name: one });
}
