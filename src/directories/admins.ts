import { answersOf, evidenceIn } from '../accounts/answers.ts';
import { peopleByDomain } from '../accounts/arrivals.ts';
import { leaksOf } from '../accounts/leaks.ts';
import type { AccountKey } from '../accounts/names.ts';
import { asPrivileged, isPrivileged } from '../accounts/rating.ts';
import { upgradeSlot } from '../accounts/record.ts';
import { stateOf } from '../accounts/state.ts';
import type { Updater } from '../accounts/update.ts';
import { queueRaised } from '../alerts/outbox/queue.ts';
import { raiseFinding } from '../cases/rate-again.ts';
import { type DirectoryFacts, directoryReason, UNCHECKED } from '../findings/directory-facts.ts';
import { isClosed } from '../findings/finding.ts';
import type { StoredFinding } from '../findings/row.ts';
import { findingBySeq } from '../findings/search.ts';
import type { DirectoryContext } from './context.ts';

/**
 * Raises the open findings that were rated before their account was known to be an admin's, as those of history and
 * most of a dump are. People and pagers hear of it, unless it is history.
 */
export function rateAsAdmin(context: DirectoryContext, updater: Updater, account: AccountKey): void {
  const { db, settings } = context;
  const answers = answersOf(db, account);
  const facts = answers.directory?.facts;
  if (!facts?.admin) return;
  const peopleAt = peopleByDomain(context);
  for (const leak of leaksOf(context, account)) {
    const finding = leak.finding === null ? undefined : findingBySeq(db, leak.finding);
    const domain = settings.domains.get(leak.domain);
    if (!finding || !domain || isPrivileged(finding, peopleAt(domain))) continue;
    const wasLowered = finding.severity !== leak.severity;
    const keepsRating = wasLowered || leak.novelty === 'own-host' || leak.novelty === 'still-works';
    if (keepsRating || isClosed(finding.status) || stateOf(leak, evidenceIn(answers)) !== 'exposed') continue;
    // A finding from before an upgrade keeps its rating, so that upgrading sends no alert.
    if (!finding.baseline && finding.seq <= upgradeSlot(db).get().throughSeq) continue;

    const raised = asPrivileged(withFacts(finding, facts));
    raiseFinding(context, raised, "an account is an admin's");
    if (!finding.baseline && raised.severity !== finding.severity) queueRaised(context, raised);
  }
  updater.refresh(account);
}

function withFacts<One extends StoredFinding>(finding: One, directory: DirectoryFacts): One {
  const { details, reasons } = finding;
  const outdated = directoryReason(('directory' in details && details.directory) || UNCHECKED);
  return {
    ...finding,
    details: { ...details, directory },
    reasons: [...reasons.filter((reason) => reason !== outdated), directoryReason(directory)],
  };
}
