import type { Uses } from '../app/context.ts';
import type { StoredFinding } from '../findings/row.ts';

/**
 * A finding as programs get it, with how far its machine is known. Only one finding of a case lists the machine's
 * accounts, or their size would grow with the square of their number.
 */
export function withMachine(
  { store }: Uses<'store'>,
  finding: StoredFinding,
  listsAccounts: () => boolean = () => store.cases.get(finding.caseId)?.firstSeq === finding.seq,
): StoredFinding {
  if (finding.kind !== 'stealer' || finding.baseline) return finding;
  const machine = store.machines.stateOf(finding.caseId);
  const companyAccounts = machine === 'read' && listsAccounts() && store.machines.accounts(finding.caseId);
  return {
    ...finding,
    details: { ...finding.details, machine, ...(companyAccounts && { companyAccounts }) },
  };
}
