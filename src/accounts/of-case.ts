import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import { storedAccountsOf } from '../cases/list.ts';
import { machineAccounts } from '../cases/machines.ts';
import type { Database } from '../db/database.ts';
import { type CompanyAccount, mergeAccounts } from '../findings/company-accounts.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import { whereClause } from '../findings/filter.ts';
import type { Part, Reader } from '../targets/actor.ts';

/** A case's accounts, each with what the directory said when it was found, and what became of its sessions. */
export function accountsOfCase(
  { db, actions }: CaseContext,
  { parts }: Reader,
  caseId: number,
): CompanyAccount[] {
  const facts = storedDirectoryFacts(db, caseId, parts);
  const tried = actions.sessionsOf(db, caseId);
  const all = [...storedAccountsOf(db, caseId, parts), ...machineAccounts(db, caseId)];
  return mergeAccounts(all).map((account) => {
    const [directory, sessions] = [
      facts.get(personOf(account.username)),
      tried.get(personOf(account.username)),
    ];
    return { ...account, ...(directory && { directory }), ...(sessions && { sessions }) };
  });
}

/** By `personOf` each account: the last that the directory said of it. What a later reply left out still stands. */
function storedDirectoryFacts(db: Database, caseId: number, parts?: Part[]): Map<string, DirectoryFacts> {
  const { where, values } = whereClause({ caseId, parts });
  const rows = db
    .sql<{ account: string; facts: string }>(`
      SELECT account, details -> 'directory' AS facts FROM findings INDEXED BY findings_by_case
      WHERE ${where} AND facts IS NOT NULL ORDER BY facts ->> 'account' <> 'unchecked', seq
    `)
    .all(values);
  const known = new Map<string, DirectoryFacts>();
  for (const row of rows) {
    const facts: DirectoryFacts = JSON.parse(row.facts);
    const isSameAccount = facts.account === known.get(row.account)?.account;
    known.set(row.account, { ...(isSameAccount && known.get(row.account)), ...facts });
  }
  return known;
}
