import type { Uses } from '../app/context.ts';
import { personOf } from '../base/text/match.ts';
import { sessionsByPerson } from '../directories/containment/action.ts';
import { type CompanyAccount, mergeAccounts } from '../findings/company-accounts.ts';
import type { Reader } from '../targets/actor.ts';

/** A case's accounts, each with what the directory said when it was found, and what became of its sessions. */
export function accountsOfCase(
  { store }: Uses<'store'>,
  { parts }: Reader,
  caseId: number,
): CompanyAccount[] {
  const facts = store.actions.directoryFacts(caseId, parts);
  const tried = sessionsByPerson(store.actions.of(caseId));
  const all = [...store.caseList.accounts(caseId, parts), ...store.machines.accounts(caseId)];
  return mergeAccounts(all).map((account) => {
    const [directory, sessions] = [
      facts.get(personOf(account.username)),
      tried.get(personOf(account.username)),
    ];
    return { ...account, ...(directory && { directory }), ...(sessions && { sessions }) };
  });
}
