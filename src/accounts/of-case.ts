import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import { storedAccountsOf } from '../cases/list.ts';
import { machineAccounts } from '../cases/machines.ts';
import { sessionsByPerson } from '../directories/containment/action.ts';
import { actionsOf, storedDirectoryFacts } from '../directories/containment/action-table.ts';
import { type CompanyAccount, mergeAccounts } from '../findings/company-accounts.ts';
import type { Reader } from '../targets/actor.ts';

/** A case's accounts, each with what the directory said when it was found, and what became of its sessions. */
export function accountsOfCase({ db }: CaseContext, { parts }: Reader, caseId: number): CompanyAccount[] {
  const facts = storedDirectoryFacts(db, caseId, parts);
  const tried = sessionsByPerson(actionsOf(db, caseId));
  const all = [...storedAccountsOf(db, caseId, parts), ...machineAccounts(db, caseId)];
  return mergeAccounts(all).map((account) => {
    const [directory, sessions] = [
      facts.get(personOf(account.username)),
      tried.get(personOf(account.username)),
    ];
    return { ...account, ...(directory && { directory }), ...(sessions && { sessions }) };
  });
}
