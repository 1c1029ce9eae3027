import { rewriteFinding } from '../../cases/changes.ts';
import { casesWithMachines, removeMachineLogins } from '../../cases/machines.ts';
import { heldLoginsReason } from '../../findings/kinds/stealer.ts';
import { newestFindings } from '../../findings/search.ts';
import { whoseSite } from '../../targets/company-login.ts';
import { mailHostOf, organisationKeyOf } from '../../targets/domain.ts';
import { whose } from '../../targets/owners.ts';
import type { PollingContext } from '../context.ts';

/**
 * Takes the accounts and hosts that another organisation has named out of the stored machines. Ratings stay as they
 * are. Call it inside `write`.
 */
export function removeOthersLogins({ db, settings }: PollingContext): void {
  const domains = new Map(
    [...settings.domains.values()].map((domain) => [organisationKeyOf(domain), domain]),
  );
  for (const { caseId, organisation } of casesWithMachines(db)) {
    const domain = domains.get(organisation);
    if (!domain) continue;
    const isOthers = (host: string) => whoseSite(host, domain) === 'theirs';
    removeMachineLogins(
      db,
      caseId,
      ({ username, host }) =>
        isOthers(host) || whose('mail', mailHostOf(username) ?? '', domain) === 'theirs',
    );
    for (const finding of newestFindings(db, { caseId }, Number.MAX_SAFE_INTEGER)) {
      if (finding.kind !== 'stealer' || !finding.details.companyHosts?.some(isOthers)) continue;
      const companyHosts = finding.details.companyHosts.filter((host) => !isOthers(host));
      // The finding's own site is shown in any case, and has a reason of its own.
      const { site } = finding.details;
      const removed = finding.details.companyHosts.filter((host) => isOthers(host) && host !== site);
      const reasons = finding.reasons.map((reason) =>
        reason.split(/,? /).some((word) => removed.includes(word)) ? heldLoginsReason(companyHosts) : reason,
      );
      rewriteFinding(db, { ...finding, reasons, details: { ...finding.details, companyHosts } });
    }
  }
}
