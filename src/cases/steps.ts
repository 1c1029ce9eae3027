import type { Accounts } from '../findings/company-accounts.ts';
import { isClosed, type Sighting, type Status } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { type CaseSummary, isReadyToClose } from './case.ts';

/**
 * What is left to do, for every message, page and command.
 * @param status the finding's, where it is shown by itself
 */
export function stepsLeft(
  one: CaseSummary,
  finding: Sighting,
  accounts: Accounts | undefined,
  status: Status = one.status,
): string[] {
  if (isClosed(status)) return [];
  const progress = { accounts, isAcknowledged: status === 'acknowledged', isReady: isReadyToClose(one) };
  return traitsOf(finding.kind).steps(finding, progress);
}
