import type { CaseSummary } from '../cases/case.ts';
import type { CaseEvent } from '../cases/event.ts';
import type { CaseChange } from '../cases/summary.ts';
import type { Accounts } from '../findings/company-accounts.ts';
import type { Severity, SourceName, TaggedFinding } from '../findings/finding.ts';
import type { Kind } from '../findings/kinds/kinds.ts';
import type { RecentGap } from '../health/coverage/spans.ts';
import type { Report, ReportCase } from '../reports/report/report.ts';

// A notice is what a message says, as data. The outbox stores it as JSON and a later version may
// send it, so fields can be added here but not renamed or removed.

/** One case in a message: all of its findings, or those that are news. */
export interface Group {
  case: CaseSummary;
  /** In an alert, of a case that is not new. */
  update?: Update;
  kind: Kind;
  domain: string;
  /** The worst of its findings. */
  severity: Severity;
  count: number;
  /** Distinct subjects: accounts, for the three kinds that hold credentials. Null in a huge case. */
  subjects: number | null;
  /** Those of `subjects` that no earlier finding named. Always 0 in a baseline. */
  newSubjects: number;
  /** Of the whole case, if that is an infection. */
  accounts?: Accounts;
  /** The worst few, company logins first. Never empty. */
  findings: TaggedFinding[];
  /** The triage page of the first finding. Ours, so it may be shown as a link. */
  link?: string;
}

export interface Update {
  is: 'overdue' | 'reopened' | 'grown';
  /** Its severity when the channel last heard of it, if it has risen since. */
  was?: Severity;
  /** What people wrote before it was reopened: the last few, oldest first. */
  notes?: CaseEvent[];
}

/** Groups that a notice counts instead of showing. */
export interface Omitted {
  groups: number;
  findings: number;
}

interface Addressed {
  /** Its readers are a client's people, who cannot run leakbell's commands. */
  forClient?: boolean;
}

/** For a channel that gets one case to a message. */
interface Threaded {
  /** `follows` is the id of the channel's first message about the case, unless this is that one. */
  ticket?: { follows: string | null };
}

/** New findings or overdue cases, for people. A pager gets one case, or a summary. */
export interface AlertNotice extends Addressed, Threaded {
  type: 'alert';
  /** Worst first. Never empty. */
  groups: Group[];
  omitted: Omitted;
  /** The channel was flooded, so this stands for everything that was waiting. */
  folded: boolean;
  /** These were folded because they waited through an outage, in which so many of their cases were closed. */
  late?: { closed: number };
  /** These are old-dated infections, of which one read found too many to tell one by one. */
  oldDated?: boolean;
  /** These may have been told before a backup was restored, and nobody has been contained for them since. */
  restored?: boolean;
  /** The key of the one incident that a pager opens for all of these groups. */
  incident?: string;
  /** That incident is open already, and this must wake somebody all the same. */
  pagesAgain?: boolean;
}

/** One change, for machines. */
export interface CaseNotice extends CaseChange {
  type: 'case';
}

/** Changes that waited together, for people. */
export interface UpdatesNotice extends Threaded {
  type: 'updates';
  /** Oldest first. Never empty. */
  changes: CaseChange[];
  omitted: number;
}

/** New findings, for machines: at most 100. */
export interface FindingsNotice {
  type: 'findings';
  findings: TaggedFinding[];
}

/** What the first full reads found. It was stored without alerts. */
export interface BaselineNotice extends Addressed {
  type: 'baseline';
  domains: string[];
  /** The staff hosts, private addresses and suppliers that were read, each with the domain that it is filed under. */
  besides?: { domain: string; label: string }[];
  /** It is of those alone: their domains were read before. */
  isAddition?: boolean;
  /** Only kinds that were read; 0 means read and empty. */
  counts: Partial<Record<Kind, number>>;
  /** Infections first: at most three for people, and ten for machines. */
  worst: Group[];
  /** What could not be read, and why. */
  unread: CoverageGap[];
}

export interface CoverageGap {
  source: SourceName;
  domains: string[];
  /** A lower-case phrase in our own words, such as `outside your plan`. */
  reason: string;
  /** The last complete check, if there was one. */
  checkedAt: number | null;
}

export interface Coverage {
  domains: string[];
  /** How many of each are watched beside the domains. Absent in messages from before there were any. */
  besides?: Record<'host' | 'address' | 'supplier', number>;
  /** Everything that is not a gap was checked at this time or later. */
  checkedAt: number | null;
  /** "All clear" needs this to be empty. */
  gaps: CoverageGap[];
  /** Sources outside the plan: not checked, and not a failure. */
  off: SourceName[];
  /** In a digest: the gaps in its period that `gaps` does not tell of. */
  recent?: RecentGap[];
}

export interface Credits {
  quota: 'daily' | 'feed' | 'username';
  remaining: number;
  size: number;
}

/** History is left out, except what somebody is working on. */
export interface DigestCases {
  /** Cases with new findings in the period, by the worst of those. */
  new: Record<Severity, number>;
  /** Acknowledged. */
  inProgress: { total: number; shown: CaseSummary[] };
  /** In the period, each with the event that closed it. Notes are left out, since a client may read this. */
  closed: { total: number; shown: CaseChange[] };
  /** Open, critical or high, and from a baseline. */
  openHistory: number;
}

export interface DigestNotice extends Addressed {
  type: 'digest';
  from: number;
  to: number;
  /** IANA name, for showing dates and times. */
  timezone: string;
  coverage: Coverage;
  /** New findings in the period, without history and ignored ones. */
  counts: Record<Severity, number>;
  /** The new findings above `low`, worst first. For people, only those of cases that are open. */
  groups: Group[];
  omitted: Omitted;
  cases: DigestCases;
  /** Findings of the period that are only counted. `repeats` and `otherLow` add up to `counts.low`. */
  counted: { repeats: number; otherLow: number; ignored: number; history: number };
  /** Cases that are critical or high and still open, new or not. `total` counts those that are not shown too. */
  needAction: { total: number; groups: Group[] };
  /** Critical or high findings from baselines that are still open. They do not spoil a quiet day. */
  openHistory: number;
  /** New findings on each of the last 30 UTC days, oldest first. */
  trend: { day: string; count: number }[];
  /** Only for unscoped channels. People get only the credits that are low. */
  operations?: { credits: Credits[]; undelivered: number };
}

/** One calendar month. */
export interface ReportNotice {
  type: 'report';
  report: Report<ReportCase[]>;
}

export interface Problem {
  /** The same for as long as the cause lasts. */
  key: string;
  /** Names no domain, so that any channel may be shown it. */
  title: string;
  /** The cause as the vendor, a server or the system put it. Treat it as hostile text. */
  detail?: string;
  advice: string;
  since: number;
  /** The domains affected; empty when the problem is not about particular ones. */
  domains: string[];
}

export interface HealthChange {
  /** `note` is said once and has no end, like a source that is outside the plan. */
  state: 'started' | 'ongoing' | 'ended' | 'note';
  problem: Problem;
}

export interface HealthNotice extends HealthChange {
  type: 'health';
  /** The key of a pager's incident, if that is not the problem's own. */
  incident?: string;
}

/** Health notices that waited together, for people. */
export interface HealthSummaryNotice {
  type: 'health-summary';
  /** The last one of each problem. */
  changes: HealthChange[];
}

/** All that a pager was told of in one incident has been acknowledged, or closed. */
export interface IncidentNotice {
  type: 'acknowledged' | 'resolved';
  /** The incident's key. */
  groupKey: string;
}

export interface TestNotice {
  type: 'test';
}

export type Notice =
  | AlertNotice
  | FindingsNotice
  | BaselineNotice
  | DigestNotice
  | ReportNotice
  | HealthNotice
  | HealthSummaryNotice
  | CaseNotice
  | UpdatesNotice
  | IncidentNotice
  | TestNotice;
