import type { Database } from '../db/database.ts';
import { answersOf, type DirectoryAnswer, type FormerHolder, following } from './answers.ts';
import { type AccountKey, accountNamed, aliasesOf } from './names.ts';

// A name can pass to another account, but a leaked password stays with the one that had it. So a name keeps its former
// holders, and what leaked in their time ends only with their passwords.

/** Call it before a name that was surely found as the account `id` is joined to that. */
export function noteHolder(db: Database, named: AccountKey, id: string): void {
  const { organisation, name } = named;
  const account = accountNamed(db, organisation, name);
  const { directory, former = [] } = answersOf(db, account);
  if (!directory?.facts.sure || directory.id === null || directory.id === id) return;
  // A tagged address that turns out to be an account of its own never was the plain one's.
  if (name.includes('+') && account.name !== name) return;
  // An account's aliases go with its name, until each is asked for.
  for (const one of account.name === name ? [name, ...aliasesOf(db, account)] : [name]) {
    const earlier = former.filter((holder) => holder.name === one);
    const isBack = earlier.some((holder) => holder.directory.id === id);
    const holders = isBack
      ? earlier.filter((holder) => holder.directory.id !== id)
      : [...earlier, { name: one, until: directory.at, directory }];
    saveHolders(db, { organisation, name: one }, holders);
  }
}

/** @param answer null if the account `id` has been deleted: it may have been made anew, with the same password */
export function learnOfFormerHolder(
  db: Database,
  account: AccountKey,
  id: string,
  answer: DirectoryAnswer | null,
): void {
  const { former = [] } = answersOf(db, account);
  const holders = former.flatMap((holder) => {
    if (holder.directory.id !== id) return holder;
    return answer ? { ...holder, directory: following(holder.directory, answer) } : [];
  });
  for (const name of new Set(former.map((holder) => holder.name)))
    saveHolders(
      db,
      { organisation: account.organisation, name },
      holders.filter((holder) => holder.name === name),
    );
}

function saveHolders(db: Database, { organisation, name }: AccountKey, holders: FormerHolder[]): void {
  db.sql("DELETE FROM account_answers WHERE organisation = ? AND name = ? AND source = 'former'").run(
    organisation,
    name,
  );
  if (holders.length === 0) return;
  db.sql("INSERT INTO account_answers VALUES (?, ?, 'former', ?)").run(
    organisation,
    name,
    JSON.stringify(holders),
  );
}
