/** Least to most severe. The database keeps the index, so the order is permanent. */
export const SEVERITIES = ['low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

export interface Assessment {
  severity: Severity;
  /** Plain words. They may quote vendor text, but never name the host of a private login. */
  reasons: string[];
}
