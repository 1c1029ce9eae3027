import { isoOrNull, isoSeconds } from '../base/time.ts';
import type { Status, TaggedFinding } from '../findings/finding.ts';
import { caseName } from './case.ts';

/** The object that webhooks and exports carry. Its fields are permanent. */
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
