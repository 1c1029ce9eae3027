import type { StoredFinding } from '../findings/row.ts';
import type { CaseContext } from './context.ts';
import { machineAccounts, machineStateOf } from './machines.ts';
import { getCase } from './table.ts';

/**
 * A finding as programs get it, with how far its machine is known. Only one finding of a case lists the machine's
 * accounts, or their size would grow with the square of their number.
 */
export function withMachine(
  { db }: CaseContext,
  finding: StoredFinding,
  listsAccounts: () => boolean = () => getCase(db, finding.caseId)?.firstSeq === finding.seq,
): StoredFinding {
  if (finding.kind !== 'stealer' || finding.baseline) return finding;
  const machine = machineStateOf(db, finding.caseId);
  const companyAccounts = machine === 'read' && listsAccounts() && machineAccounts(db, finding.caseId);
  return {
    ...finding,
    details: { ...finding.details, machine, ...(companyAccounts && { companyAccounts }) },
  };
}
