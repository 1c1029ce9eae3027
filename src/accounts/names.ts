import { normalise, personOf } from '../base/text/match.ts';
import type { Database } from '../db/database.ts';

// Which account a username means. Tags and prefixes need no record. `account_names` holds what only the directory or
// the people file can tell: that a name is an alias, or that `boss+admin@example.com` is an account of its own.

/** An account of an organisation, by the name that it is listed under. */
export interface AccountKey {
  organisation: string;
  name: string;
}

export function accountNamed(db: Database, organisation: string, username: string): AccountKey {
  const select = db
    .sql<string>('SELECT account FROM account_names WHERE organisation = ? AND name = ?')
    .pluck();
  const person = personOf(username);
  const tagged = username.includes('+') ? select.get(organisation, withTag(username)) : undefined;
  return { organisation, name: tagged ?? select.get(organisation, person) ?? person };
}

/** A username as a record spells it, in the organisation that holds the record. */
export interface Named {
  organisation: string;
  username: string;
}

/** The accounts that these usernames mean, each once. */
export function accountsOf(db: Database, names: Named[]): AccountKey[] {
  return distinctAccounts(
    names.map(({ organisation, username }) => accountNamed(db, organisation, username)),
  );
}

export function distinctAccounts<One extends AccountKey>(accounts: One[]): One[] {
  return [...new Map(accounts.map((one) => [`${one.organisation} ${one.name}`, one])).values()];
}

/** An address without its prefix, but with its tag. */
export function withTag(username: string): string {
  return normalise(username).replace(/^[^\\]+\\(?=[^@]+@)/, '');
}

export function aliasesOf(db: Database, { organisation, name }: AccountKey): string[] {
  return db
    .sql<string>(`
      SELECT name FROM account_names INDEXED BY names_by_account
      WHERE organisation = ? AND account = ? AND name <> account ORDER BY name
    `)
    .pluck()
    .all(organisation, name);
}

/** What the account's findings, machine logins and marks are stored under. */
export function storedNamesOf(db: Database, account: AccountKey): string[] {
  return [...new Set([account.name, ...aliasesOf(db, account)].map(personOf))];
}

/** Every name of the accounts that have this one, in any organisation. */
export function namesBeside(db: Database, name: string): string[] {
  return db
    .sql<string>(`
      WITH found AS (SELECT organisation, account FROM account_names WHERE :name IN (name, account))
      SELECT account FROM found UNION SELECT name FROM found JOIN account_names USING (organisation, account)
    `)
    .pluck()
    .all({ name });
}

/** Makes a name, and the aliases that it had, mean `account`. With both the same, the name is its own account. */
export function setAccountOf(db: Database, { organisation, name }: AccountKey, account: string): void {
  const values = { organisation, name, account };
  db.sql('DELETE FROM account_names WHERE organisation = :organisation AND name IN (:name, :account)').run(
    values,
  );
  db.sql(`
    UPDATE account_names INDEXED BY names_by_account SET account = :account
    WHERE organisation = :organisation AND account = :name
  `).run(values);
  for (const one of new Set([name, account])) {
    if (one !== account || one !== personOf(one))
      db.sql('INSERT INTO account_names VALUES (?, ?, ?)').run(organisation, one, account);
  }
}

export function removeNames(db: Database, { organisation, name }: AccountKey): void {
  db.sql('DELETE FROM account_names INDEXED BY names_by_account WHERE organisation = ? AND account = ?').run(
    organisation,
    name,
  );
}
