import { groupBy } from '../base/group-by.ts';
import { normalise } from '../base/text/match.ts';
import type { Database } from '../db/database.ts';
import { answersOf, type DirectoryAnswer, type FormerHolder, mergeAnswers } from './answers.ts';
import { type AccountKey, accountNamed, aliasesOf, withTag } from './names.ts';
import { isOfHolder, type Leak, leakDate } from './state.ts';

// A name can pass to another account, but a leaked password stays with the one that had it. So a name keeps its former
// holders: what leaked in their time ends only with their passwords, and its new holder is neither acted on nor told.

/** The account in the directory that has a name now. */
export interface Holder {
  id: string;
  signInName: string;
  aliases: string[];
  createdAt: number | null;
}

/** Records a name's last holder as a former one, if the directory now has it as another account, `id`. Call it before `join`. */
export function noteHolder(db: Database, named: AccountKey, id: string): void {
  const { organisation, name } = named;
  const account = accountNamed(db, organisation, name);
  const { directory } = answersOf(db, account);
  if (!directory || !showsHolder(directory) || directory.id === id) return;
  // A tagged address that turns out to be an account of its own never was the plain one's.
  if (name.includes('+') && account.name !== name) return;
  // The aliases move to the new holder with the name until each is looked up, so they get the former holder too.
  for (const one of account.name === name ? [name, ...aliasesOf(db, account)] : [name]) {
    const alias = { organisation, name: one };
    const earlier = holdersOf(db, alias);
    const others = earlier.filter((holder) => holder.directory?.id !== id);
    if (others.length < earlier.length) saveHolders(db, alias, others);
    else addHolder(db, organisation, { name: one, until: directory.at, directory });
  }
}

export function addHolder(db: Database, organisation: string, holder: FormerHolder): void {
  const named = { organisation, name: holder.name };
  saveHolders(db, named, [...holdersOf(db, named), holder]);
}

export function learnOfFormerHolder(
  db: Database,
  account: AccountKey,
  id: string,
  answer: DirectoryAnswer,
): void {
  const holders = (answersOf(db, account).former ?? []).map((holder) =>
    holder.directory?.id === id ? { ...holder, directory: mergeAnswers(holder.directory, answer) } : holder,
  );
  for (const [name, own] of groupBy(holders, (holder) => holder.name))
    saveHolders(db, { organisation: account.organisation, name }, own);
}

/**
 * Whose password a leak is, given the account that has its username now. It is `unsure` if that account is newer than
 * the leak, or took the name after a time in which no account had it: it may be the same person's, made anew.
 * @param holder absent where only the people file knows the person
 */
export function whoseLeak(
  db: Database,
  organisation: string,
  leak: Leak,
  holder?: Holder,
): 'holder' | 'other' | 'unsure' {
  const name = withTag(leak.username);
  const account = accountNamed(db, organisation, name);
  const { directory, former = [] } = answersOf(db, account);
  if (!holder) return former.some((one) => isOfHolder(leak, one)) ? 'other' : 'holder';
  // The last answer on a plain address says nothing of a tagged one that is an account of its own.
  const isOwnAccount =
    name.includes('+') &&
    account.name !== name &&
    [normalise(holder.signInName), ...holder.aliases].includes(name);
  // The name may have passed on since that answer.
  const last =
    directory && showsHolder(directory) && !isOwnAccount ? [{ name, until: directory.at, directory }] : [];
  const earlier = [...former, ...last].find((one) => isOfHolder(leak, one));
  const id = earlier ? (earlier.directory?.id ?? null) : holder.id;
  if (id !== null && id !== holder.id) return 'other';
  return id === null || leakDate(leak) < (holder.createdAt ?? 0) ? 'unsure' : 'holder';
}

/** Whether an answer shows who had the name: an account that surely did, or none. A possible match shows neither. */
function showsHolder({ id, facts }: DirectoryAnswer): boolean {
  return id === null || facts.sure;
}

function holdersOf(db: Database, named: AccountKey): FormerHolder[] {
  return answersOf(db, named).former?.filter(({ name }) => name === named.name) ?? [];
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
