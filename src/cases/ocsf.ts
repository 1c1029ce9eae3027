import type { Severity, Status, TaggedFinding } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { caseName } from './case.ts';

const SEVERITIES: Record<Severity, { severity_id: number; severity: string }> = {
  low: { severity_id: 2, severity: 'Low' },
  medium: { severity_id: 3, severity: 'Medium' },
  high: { severity_id: 4, severity: 'High' },
  critical: { severity_id: 5, severity: 'Critical' },
};

const STATUSES: Record<Status, { status_id: number; status: string }> = {
  open: { status_id: 1, status: 'New' },
  acknowledged: { status_id: 2, status: 'In Progress' },
  dismissed: { status_id: 3, status: 'Suppressed' },
  resolved: { status_id: 4, status: 'Resolved' },
};

/** An OCSF 1.8 Detection Finding. What the schema has no place for is under `unmapped`. */
export function ocsfFinding(
  finding: TaggedFinding & { caseId: number; status: Status; baseline: boolean },
  wording: { title: string; steps: string[] },
) {
  const { id, kind, domain, tags, caseId, subject, details, baseline, occurredAt, firstSeenAt } = finding;
  return {
    category_uid: 2,
    category_name: 'Findings',
    class_uid: 2004,
    class_name: 'Detection Finding',
    activity_id: 1,
    activity_name: 'Create',
    type_uid: 200401,
    type_name: 'Detection Finding: Create',
    time: firstSeenAt,
    ...SEVERITIES[finding.severity],
    ...STATUSES[finding.status],
    is_alert: finding.status === 'open' && !baseline,
    message: wording.title,
    metadata: {
      version: '1.8.0',
      product: { name: 'leakbell', vendor_name: 'leakbell' },
      correlation_uid: caseName(caseId),
      labels: tags,
    },
    finding_info: {
      uid: id,
      title: wording.title,
      desc: finding.reasons.join('. '),
      types: [kind],
      created_time: firstSeenAt,
      first_seen_time: occurredAt ?? undefined,
    },
    resources: [
      { type: 'Domain', name: domain },
      ...(traitsOf(kind).subjectIs === 'account' ? [{ type: 'Account', name: subject }] : []),
    ],
    remediation: { desc: wording.steps.join('. ') },
    unmapped: { subject, baseline, details },
  };
}
