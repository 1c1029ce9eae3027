import { type Severity, severityRank } from '../findings/finding.ts';
import { partOf } from '../targets/actor.ts';
import type { HealthChange, Notice } from './notice.ts';
import { inScope, type Routing } from './routing.ts';

/** No other notice has it. */
export const HEALTH_PRIORITY = 25;

/** The higher goes first. Health notices rank between high and critical, summaries below high. */
export function priorityOf(notice: Notice): number {
  const worst = (rated: { severity: Severity }[]) =>
    Math.max(...rated.map((one) => alertPriority(one.severity)));
  switch (notice.type) {
    case 'alert':
      return worst(notice.groups);
    case 'findings':
      return worst(notice.findings);
    case 'health':
    case 'health-summary':
      return HEALTH_PRIORITY;
    // Behind the alerts, one of which may be the first word of the case.
    case 'case':
      return notice.event.type === 'overdue' ? worst([notice.case]) : 0;
    case 'updates':
    case 'report':
      return 0;
    case 'baseline':
    case 'digest':
    case 'acknowledged':
    case 'resolved':
    case 'test':
      return 15;
  }
}

export function alertPriority(worst: Severity): number {
  return 10 * severityRank(worst);
}

/** Whether a channel may still be sent a notice that has waited. A case's domain may have left its organisation since. */
export function isStillInScope(notice: Notice, routing: Routing): boolean {
  if (domainsOf(notice).every((domain) => inScope(routing, domain))) return true;
  return organisationsOf(notice)?.every((key) => partOf(routing, key) === undefined) ?? false;
}

/** Nothing for a notice that is about domains, and not about cases. */
function organisationsOf(notice: Notice): string[] | undefined {
  const keys = (owned: { organisation?: string }[]) => owned.map(({ organisation = '' }) => organisation);
  if (notice.type === 'alert') return keys(notice.groups.map((group) => group.case));
  if (notice.type === 'findings') return keys(notice.findings);
  if (notice.type === 'case') return keys([notice.case]);
  if (notice.type === 'updates') return keys(notice.changes.map((change) => change.case));
  if (notice.type !== 'report') return undefined;
  const { organisation, organisations } = notice.report;
  const covered = organisation ? [organisation] : organisations;
  return covered.length > 0 ? covered.map(({ key }) => key) : undefined;
}

/** The watched domains that a notice says anything about. */
export function domainsOf(notice: Notice): string[] {
  switch (notice.type) {
    case 'alert':
      return notice.groups.map((group) => group.domain);
    case 'findings':
      return notice.findings.map((finding) => finding.domain);
    case 'baseline':
      return notice.domains;
    case 'digest':
      return notice.coverage.domains;
    case 'report':
      return notice.report.domains;
    case 'health':
    case 'health-summary':
      return changesOf(notice).flatMap(({ problem }) => problem.domains);
    case 'case':
      return notice.case.domains;
    case 'updates':
      return notice.changes.flatMap((change) => change.case.domains);
    case 'acknowledged':
    case 'resolved':
    case 'test':
      return [];
  }
}

/** What a notice says about leakbell's own problems. */
export function changesOf(notice: Notice): HealthChange[] {
  if (notice.type === 'health') return [{ state: notice.state, problem: notice.problem }];
  return notice.type === 'health-summary' ? notice.changes : [];
}
