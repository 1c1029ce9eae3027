import { isClosed, type Severity, type Status, type TaggedFinding } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { caseName } from './case.ts';
import { publicCase, publicEvent } from './public.ts';
import type { CaseChange } from './summary.ts';

// Events of OCSF 1.8. What the schema has no place for is under `unmapped`. A repeat has the same `metadata.uid`.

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

const ACTIVITIES = { Create: 1, Update: 2, Close: 3 };
const METADATA = { version: '1.8.0', product: { name: 'leakbell', vendor_name: 'leakbell' } };

function detectionFinding(activity: keyof typeof ACTIVITIES) {
  return {
    category_uid: 2,
    category_name: 'Findings',
    class_uid: 2004,
    class_name: 'Detection Finding',
    activity_id: ACTIVITIES[activity],
    activity_name: activity,
    type_uid: 200400 + ACTIVITIES[activity],
    type_name: `Detection Finding: ${activity}`,
  };
}

export function ocsfFinding(finding: TaggedFinding & { status: Status; baseline: boolean }) {
  const { id, kind, domain, tags, caseId, subject, details, baseline, occurredAt, firstSeenAt } = finding;
  const { label, steps, subjectIs } = traitsOf(kind);
  const title = `${label}: ${subject}`;
  return {
    ...detectionFinding('Create'),
    time: firstSeenAt,
    ...SEVERITIES[finding.severity],
    ...STATUSES[finding.status],
    is_alert: finding.status === 'open' && !baseline,
    message: title,
    metadata: {
      ...METADATA,
      uid: id,
      correlation_uid: caseId === undefined ? undefined : caseName(caseId),
      tenant_uid: finding.organisation,
      labels: tags,
    },
    finding_info: {
      uid: id,
      title,
      desc: finding.reasons.join('. '),
      types: [kind],
      created_time: firstSeenAt,
      first_seen_time: occurredAt ?? undefined,
    },
    resources: [
      { type: 'Domain', name: domain },
      ...(subjectIs === 'account' ? [{ type: 'Account', name: subject }] : []),
    ],
    remediation: { desc: steps(finding).join('. ') },
    unmapped: { subject, baseline, details },
  };
}

export function ocsfCaseChange(uid: string, { case: one, event }: CaseChange) {
  const name = caseName(one.id);
  return {
    ...detectionFinding(isClosed(one.status) && event.type === one.status ? 'Close' : 'Update'),
    time: event.at,
    ...SEVERITIES[one.severity],
    ...STATUSES[one.status],
    is_alert: event.type === 'overdue',
    message: `${name} ${event.type}`,
    comment: event.note ?? undefined,
    metadata: { ...METADATA, uid, correlation_uid: name, tenant_uid: one.organisation },
    finding_info: { uid: name, title: one.title, types: [one.kind], created_time: one.openedAt },
    unmapped: { case: publicCase(one), event: publicEvent(event) },
  };
}

/** A Base Event, for what is no finding. */
export function ocsfOther(uid: string, time: number, type: string, data: object) {
  return {
    category_uid: 0,
    category_name: 'Uncategorized',
    class_uid: 0,
    class_name: 'Base Event',
    activity_id: 99,
    activity_name: type,
    type_uid: 99,
    time,
    severity_id: 1,
    severity: 'Informational',
    message: `leakbell ${type}`,
    metadata: { ...METADATA, uid },
    unmapped: data,
  };
}
