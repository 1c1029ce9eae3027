import type { AccountCounts } from '../../accounts/account.ts';
import type { ListedAccount } from '../../accounts/listed.ts';
import type { ExposureMoves } from '../../accounts/record.ts';
import type { AlertCounts } from '../../alerts/outbox/alert-log.ts';
import type { LoggedEvent } from '../../cases/log.ts';
import type { Severity, SourceName, Status } from '../../findings/finding.ts';
import type { Kind } from '../../findings/kinds/kinds.ts';
import type { Gap, Span } from '../../health/coverage/spans.ts';
import type { Target } from '../../targets/target.ts';

// A report, as data. The outbox stores it, so fields can be added but not renamed or removed. Everything in it
// is as it stood at the end of the period, but for `exposure.now`.
// Titles, accounts, notes and actors are other people's text.

export interface Period extends Span {
  /** Set when the period is one calendar month, or as much of it as has passed. */
  month: string | null;
  /** It ends now, which is earlier than was asked for. */
  isUnfinished: boolean;
}

export interface CaseCounts {
  opened: number;
  closed: number;
  /** Not closed: waiting or acknowledged. */
  open: number;
}

export interface Times {
  count: number;
  /** In minutes. Null when the count is 0. */
  median: number | null;
  p90: number | null;
}

export interface Minutes extends Times {
  /** The cases that were still waiting at the end of the period, and the longest of their waits. */
  waiting: number;
  longestWait: number | null;
}

/** What is counted for the period before, too. History and ignored cases are in none of it. */
export interface Figures {
  /** `removed` are those of `open` that were erased or pruned in the period. */
  cases: CaseCounts & { reopened: number; removed: number };
  bySeverity: Record<Severity, CaseCounts>;
  byKind: Record<Kind, CaseCounts>;
  minutesToAcknowledge: Minutes;
  minutesToResolve: Minutes;
  deadlines: { met: number; missed: number; running: number };
}

export interface ReportCase {
  id: number;
  organisation: string;
  /** The domain of the finding that gave the title. Only erasure uses it. */
  domain: string;
  kind: Kind;
  /** Null once the case has been erased or pruned. */
  title: string | null;
  severity: Severity;
  status: Status;
  openedAt: number;
  missedDeadline: boolean;
  events: LoggedEvent[];
}

export interface RepeatedAccount {
  /** A private address goes by its label. */
  account: string;
  domain: string;
  cases: number;
}

/** Of accounts, history included. */
export interface ReportExposure {
  /** Each is null if it lies before an upgraded database began its record. */
  atStart: AccountCounts | null;
  atEnd: AccountCounts | null;
  moves: ExposureMoves;
  /** From an alert to a change of password that was verified in the period. */
  minutesToChange: Times;
  /** When the report was made. */
  now: AccountCounts & { at: number; listed: ListedAccount[] };
}

export interface WatchedTarget {
  type: Target['is'];
  /** Null for one that is known only by its hash, having left the config. */
  name: string | null;
  /** What its findings are filed under. */
  domain: string;
  sources: SourceName[];
  percent: number;
  /** For some of the time, a source watched others and not this. */
  partlyWatched: boolean;
}

export interface ReportCoverage {
  /** When the watching began, if that was within the period. Absent in messages of schema 10. */
  since?: number | null;
  /** Of the period since then, so time that is not recorded lowers it. */
  percent: number;
  /** Null if nothing was recorded. */
  percentOfRecorded: number | null;
  notRecorded: Span[];
  gaps: (Gap & { domains: string[] })[];
  /** `blind` is when any of its watches had a gap. */
  sources: {
    source: SourceName;
    promisedMs: number | null;
    percent: number;
    /** For some of the time, others were in use and this was not. */
    partlyWatched: boolean;
    recorded: Span[];
    blind: Span[];
  }[];
  watched: WatchedTarget[];
  outsidePlan: SourceName[];
  switchedOff: SourceName[];
}

export interface OrganisationLine extends CaseCounts {
  key: string;
  name: string;
  domains: string[];
  coveragePercent: number;
  /** Accounts, at the end. */
  exposed?: number | null;
}

export interface Report<Cases extends Iterable<ReportCase> = Iterable<ReportCase>> extends Figures {
  /** Null when it is about several. */
  organisation: { key: string; name: string } | null;
  /** All that it is about. */
  domains: string[];
  timezone: string;
  period: Period;
  reachesPastRetention: boolean;
  previous: Figures & {
    period: Period;
    reachesPastRetention: boolean;
    coveragePercent: number | null;
    /** Under half of it was covered, so its figures are nothing to compare with. */
    isHardlyWatched?: boolean;
  };
  /** Cases opened on each day, or in each month of a long period. */
  trend: { label: string; opened: Record<Severity, number> }[];
  /** The worst first, and then the oldest. `listed` may be read from the database as it is iterated. */
  criticalAndHigh: { total: number; listed: Cases };
  /** The accounts that are in the most cases come first. */
  repeatedAccounts: { total: number; listed: RepeatedAccount[] };
  /** Absent in a message that an earlier release made. */
  exposure?: ReportExposure;
  history: CaseCounts & { openCriticalOrHigh: number };
  ignored: number;
  alerts: AlertCounts;
  coverage: ReportCoverage;
  /** Empty when it is about one. */
  organisations: OrganisationLine[];
}
