import { isoOrNull, isoSeconds } from '../base/time.ts';
import type { CompanyAccount } from '../findings/company-accounts.ts';
import type { Status, TaggedFinding } from '../findings/finding.ts';
import type { MachineState } from '../findings/machine.ts';
import { type CaseSummary, caseName } from './case.ts';
import type { CaseEvent } from './event.ts';

// The objects that commands, webhooks and the API carry. Their fields are permanent.

export function publicFinding(finding: TaggedFinding) {
  const { id, kind, domain, tags, subject, severity, reasons, occurredAt, firstSeenAt, details } = finding;
  return {
    id,
    kind,
    domain,
    tags,
    subject,
    severity,
    reasons,
    occurredAt: isoOrNull(occurredAt),
    firstSeenAt: isoSeconds(firstSeenAt),
    details,
    case: finding.caseId === undefined ? undefined : caseName(finding.caseId),
    organisation: finding.organisation,
  };
}

/** As `findings` and the API give it. */
export function listedFinding(finding: TaggedFinding & { status: Status }) {
  return { ...publicFinding(finding), status: finding.status };
}

export function publicCase(summary: CaseSummary) {
  const { organisation, kind, title, severity, reasons, status, owner, history, count, version, link } =
    summary;
  return {
    id: caseName(summary.id),
    organisation,
    kind,
    title,
    severity,
    reasons,
    status,
    owner,
    history,
    count,
    version,
    link,
    openedAt: isoSeconds(summary.openedAt),
    dueAt: isoOrNull(summary.dueAt),
    acknowledgedAt: isoOrNull(summary.acknowledgedAt),
    closedAt: isoOrNull(summary.closedAt),
    exposed: summary.exposed,
  };
}

export function publicEvent({ seq, caseId, at, actor, type, note, owner, account }: CaseEvent) {
  return {
    seq,
    case: caseName(caseId),
    at: isoSeconds(at),
    actor,
    type,
    ...(note !== null && { note }),
    ...(owner !== null && { owner }),
    ...(account && { account }),
  };
}

export function publicCaseInFull(
  details: CaseSummary & { accounts: CompanyAccount[]; machine?: MachineState; events: CaseEvent[] },
) {
  const { accounts, machine, events } = details;
  return { ...publicCase(details), accounts, machine, events: events.map(publicEvent) };
}
