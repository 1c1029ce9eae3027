import { isoOrNull, isoSeconds } from '../base/time.ts';
import type { CompanyAccount } from '../findings/company-accounts.ts';
import type { MachineState } from '../findings/machine.ts';
import { type CaseSummary, caseName } from './case.ts';
import type { CaseEvent } from './event.ts';

// The objects that commands and webhooks carry. Their fields are permanent.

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
