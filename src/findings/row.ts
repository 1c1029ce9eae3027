import { ORGANISATION_OF_CASE } from './filter.ts';
import { type Finding, SEVERITIES, type Severity, type Status } from './finding.ts';
import { FINDING_STATUS } from './status.ts';

export type StoredFinding = Finding & {
  /** The order of arrival. */
  seq: number;
  caseId: number;
  /** The organisation of the finding's case. */
  organisation: string;
  /** Found by a baseline as history, and stored without an alert. */
  baseline: boolean;
  status: Status;
};

export type FindingRow = Omit<StoredFinding, 'severity' | 'reasons' | 'details' | 'baseline'> & {
  severity: number;
  reasons: string;
  details: string;
  baseline: number;
};

export const FINDING_COLUMNS = `seq, case_id AS caseId, id, kind, domain, subject, severity, reasons, details,
  occurred_at AS occurredAt, first_seen_at AS firstSeenAt, baseline, ${FINDING_STATUS} AS status, ${ORGANISATION_OF_CASE} AS organisation`;

export function severityAt(rank: number): Severity {
  return SEVERITIES[rank] ?? 'critical';
}

export function fromFindingRow(row: FindingRow): StoredFinding {
  return {
    ...row,
    severity: severityAt(row.severity),
    reasons: JSON.parse(row.reasons),
    details: JSON.parse(row.details),
    baseline: row.baseline === 1,
  };
}
