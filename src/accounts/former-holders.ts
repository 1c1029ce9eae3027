import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import type { Database } from '../db/database.ts';
import { answersOf, type DirectoryAnswer, type FormerHolder, following } from './answers.ts';
import { recordsOf } from './leaks.ts';
import { type AccountKey, accountNamed, aliasesOf, type Named, withTag } from './names.ts';
import { isOfHolder, leakDate } from './state.ts';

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

/**
 * Whether all that leaked under a username in one case is from before `holder` had that name.
 * @returns `other` if another account had it then, and `newer` if the holder did not exist yet
 */
export function leakedBeforeHolder(
  context: CaseContext,
  { organisation, username, caseId }: Named & { caseId: number },
  holder: { id: string; createdAt: number | null },
): 'other' | 'newer' | null {
  const account = accountNamed(context.db, organisation, username);
  const leaks = recordsOf(context, account).filter(
    (leak) => leak.caseId === caseId && personOf(leak.username) === personOf(username),
  );
  if (leaks.length === 0) return null;
  const { directory, former = [] } = answersOf(context.db, account);
  // The name may have passed on since the last lookup. That of a plain address says nothing of a tagged one.
  const isOfName = !username.includes('+') || account.name === withTag(username);
  const last = isOfName && directory?.facts.sure ? [{ name: username, until: directory.at, directory }] : [];
  const holders = [...former, ...last];
  const ids = leaks.map((leak) => holders.find((one) => isOfHolder(leak, one))?.directory.id ?? holder.id);
  if (!ids.includes(holder.id)) return 'other';
  return leaks.every((leak) => leakDate(leak) < (holder.createdAt ?? 0)) ? 'newer' : null;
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
