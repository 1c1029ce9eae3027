import { type Finding, type Severity, severityRank } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import type { Reader } from '../targets/actor.ts';

export interface AlertFilter {
  minSeverity?: Severity;
  kinds?: Kind[];
  /** It takes a case that is past its deadline, and no new finding. */
  overdue?: boolean;
}

export interface DigestTime {
  /** `HH:MM` */
  at: string;
  /** IANA name. */
  timezone: string;
}

/** What one channel takes. */
export interface Routing extends Reader {
  /** A finding needs to pass any one: `[{}]` takes everything, `[]` nothing. */
  alerts: AlertFilter[];
  digest: DigestTime | null;
  /** It gets a report for each calendar month of this zone. */
  report: { timezone: string } | null;
  health: boolean;
  /** It hears of each change to the cases that it takes. */
  updates: boolean;
  /** False for a ticket system, which gets one case to a message. */
  bundle: boolean;
}

/**
 * Who reads a channel, and so which form of a notice it sends: `content` to people, `json` to machines and
 * `pages` to a pager.
 */
export type Audience = 'people' | 'machines' | 'pager';

/** The part of a channel that decides what it is told. */
export interface Route {
  /** Permanent: waiting messages are kept under it. */
  name: string;
  routing: Routing;
  audience: Audience;
}

export function inScope({ scope }: Routing, domain: string): boolean {
  return scope === null || scope.includes(domain);
}

type Rated = Pick<Finding, 'kind' | 'severity'>;

function passes({ kind, severity }: Rated, { minSeverity = 'low', kinds }: AlertFilter): boolean {
  return severityRank(severity) >= severityRank(minSeverity) && (kinds?.includes(kind) ?? true);
}

/** For people and pagers: only a filter that asks for `low` by name takes a row that is not news. */
export function takesNotNews({ alerts }: Routing, kind: Kind): boolean {
  return alerts.some(
    (filter) => !filter.overdue && filter.minSeverity === 'low' && passes({ kind, severity: 'low' }, filter),
  );
}

export function takesAlert(routing: Routing, finding: Rated & { domain: string }): boolean {
  return inScope(routing, finding.domain) && takesNews(routing, finding);
}

/** This and the next two leave the scope to the caller, since a case may span several domains. */
export function takesNews({ alerts }: Routing, rated: Rated): boolean {
  return alerts.some((filter) => !filter.overdue && passes(rated, filter));
}

/** A channel that takes no alerts has chosen no cases, so it hears of them all. */
export function takesUpdates({ alerts, updates }: Routing, rated: Rated): boolean {
  return updates && (alerts.length === 0 || alerts.some((filter) => passes(rated, filter)));
}

export function takesOverdue(routing: Routing, rated: Rated): boolean {
  return (
    takesUpdates(routing, rated) || routing.alerts.some((filter) => filter.overdue && passes(rated, filter))
  );
}

/** A channel that takes no alerts has chosen no kinds, so a summary tells it of them all. */
export function takesKind({ alerts }: Routing, kind: Kind): boolean {
  return alerts.length === 0 || alerts.some(({ kinds }) => kinds?.includes(kind) ?? true);
}
