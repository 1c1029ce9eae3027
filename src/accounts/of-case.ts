import { personOf } from '../base/text/match.ts';
import type { CaseSummary } from '../cases/case.ts';
import type { CaseContext } from '../cases/context.ts';
import type { CaseEvent } from '../cases/event.ts';
import { eventsOfCase } from '../cases/history.ts';
import { storedAccountsOf } from '../cases/list.ts';
import { machineAccounts, machineStateOf } from '../cases/machines.ts';
import { worstFindings } from '../cases/members.ts';
import { asKnownTo } from '../cases/queries.ts';
import { getCase } from '../cases/table.ts';
import { type CompanyAccount, mergeAccounts } from '../findings/company-accounts.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { MachineState } from '../findings/machine.ts';
import type { StoredFinding } from '../findings/row.ts';
import { type Actor, type Reader, within } from '../targets/actor.ts';
import { answersOf } from './answers.ts';
import { accountNamed } from './names.ts';

/** A case's accounts, each with what the directory last said, and what became of its sessions. */
export function accountsOfCase(
  { db, actions }: CaseContext,
  { parts }: Reader,
  caseId: number,
): CompanyAccount[] {
  const organisation = getCase(db, caseId)?.organisation ?? '';
  const tried = actions.sessionsOf(db, caseId);
  const all = [...storedAccountsOf(db, caseId, parts), ...machineAccounts(db, caseId)];
  return mergeAccounts(all).map((account) => {
    const [directory, sessions] = [
      answersOf(db, accountNamed(db, organisation, account.username)).directory?.facts,
      tried.get(personOf(account.username)),
    ];
    return { ...account, ...(directory && { directory }), ...(sessions && { sessions }) };
  });
}

export interface CaseDetails extends CaseSummary {
  /** Empty for a kind whose subjects are no accounts, or if they went unread. */
  accounts: CompanyAccount[];
  /** For an infection. Until it is `read`, there may be more accounts. */
  machine?: MachineState;
  events: CaseEvent[];
  /** Its worst finding. */
  lead?: StoredFinding;
}

/** @param mostFindings the accounts of a larger case go unread, since that takes all its findings */
export function caseDetails(
  context: CaseContext,
  actor: Actor,
  summary: CaseSummary,
  mostFindings = Infinity,
): CaseDetails {
  const [lead] = worstFindings(context.db, within(actor, { caseId: summary.id }), 1);
  const hasAccounts = traitsOf(summary.kind).subjectIs === 'account' && summary.count <= mostFindings;
  const accounts = hasAccounts ? accountsOfCase(context, actor, summary.id) : [];
  const machine = summary.kind === 'stealer' ? machineStateOf(context.db, summary.id) : undefined;
  return {
    ...summary,
    accounts,
    machine,
    lead,
    events: asKnownTo(context, actor, eventsOfCase(context.db, summary.id)),
  };
}
