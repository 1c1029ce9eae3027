import { personOf, plainAccount } from '../base/text/match.ts';
import type { DirectoryFacts } from './directory-facts.ts';
import type { MachineState } from './machine.ts';
import type { SessionCounts, Sessions } from './sessions.ts';
import type { Labelled } from './sighting.ts';

/** That a message lists, or a command shows or contains of a dump. An infection's case has all of its own. */
export const MOST_ACCOUNTS = 100;

/** An account to reset, with the hosts of its company and work logins. */
export interface CompanyAccount extends Labelled {
  username: string;
  hosts: string[];
  /** These two are added when a case is shown, where they are known. */
  directory?: DirectoryFacts;
  sessions?: Sessions;
}

/** The last two are absent in a message that an earlier release made. */
export interface AccountOnCard extends CompanyAccount {
  /** Within its case. While it is exposed, `hosts` has only those that still are. */
  state?: 'exposed' | 'done' | 'gone' | 'changed' | 'dismissed';
  /** The directory shows no change of password since the leak. */
  isUnchanged?: boolean;
}

/** For a message: the accounts of a whole infection, or of the worst findings of a list. */
export interface Accounts {
  /** The exposed first. */
  shown: AccountOnCard[];
  total: number;
  /** These two are an infection's. `sessions` is absent unless somebody has tried to end any. */
  machine?: MachineState;
  sessions?: SessionCounts;
}

/** One for each person, in the order in which they first appear. */
export function mergeAccounts(accounts: CompanyAccount[]): CompanyAccount[] {
  const merged = new Map<string, CompanyAccount>();
  for (const { username, hosts, label } of accounts) {
    const person = personOf(username);
    const account = merged.get(person) ?? { username: plainAccount(username), hosts: [] };
    merged.set(person, account);
    account.hosts.push(...hosts);
    if (label !== undefined) account.label = label;
  }
  return [...merged.values()].map((account) => ({ ...account, hosts: [...new Set(account.hosts)].sort() }));
}
