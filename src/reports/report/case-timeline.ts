import { worse } from '../../cases/case.ts';
import type { LogEntry, LoggedCase } from '../../cases/log.ts';
import { isClosed, type Severity, type Status } from '../../findings/finding.ts';
import type { Span } from '../../health/coverage/spans.ts';

/** How a case had gone by the end of a period. */
export interface CaseTimeline {
  /** The worst that it has had. */
  severity: Severity;
  status: Status;
  openedAt: number;
  /** When it was first acknowledged or closed. */
  answeredAt: number | null;
  /** Null unless the case is closed. */
  closedAt: number | null;
  /** Null unless its status is `open`. */
  waitingSince: number | null;
  reopenedAt: number | null;
  removedAt: number | null;
  /** When each deadline was met, when each was missed, and the one that still runs. */
  met: number[];
  missed: number[];
  dueAt: number | null;
}

export function isWithin(time: number | null, { from, to }: Span): time is number {
  return time !== null && time >= from && time < to;
}

/** Null for a case that had not been open before `until`: a later one, or one that an ignore rule dismissed. */
export function timelineOf({ entries }: LoggedCase, until: number): CaseTimeline | null {
  let timeline: CaseTimeline | null = null;
  let before: LogEntry | undefined;
  for (const entry of entriesInForce(entries, until)) {
    if (!timeline && isClosed(entry.status)) continue;
    timeline ??= opened(entry);
    followDeadline(timeline, entry, before);
    followStatus(timeline, entry);
    before = entry;
  }
  if (timeline) missIfDue(timeline, until - 1);
  return timeline;
}

/** The entries from before `until`, without those that had been undone by then. */
function entriesInForce(entries: LogEntry[], until: number): LogEntry[] {
  let kept: LogEntry[] = [];
  for (const entry of entries) {
    const { at, restores } = entry;
    if (at >= until) continue;
    if (restores !== null) kept = kept.filter(({ version }) => version <= restores);
    kept.push(entry);
  }
  return kept;
}

function opened({ at, severity }: LogEntry): CaseTimeline {
  return {
    severity,
    status: 'open',
    openedAt: at,
    answeredAt: null,
    closedAt: null,
    waitingSince: at,
    reopenedAt: null,
    removedAt: null,
    met: [],
    missed: [],
    dueAt: null,
  };
}

function followStatus(timeline: CaseTimeline, { at, type, status, severity }: LogEntry): void {
  if (status !== 'open') timeline.answeredAt ??= at;
  if (isClosed(timeline.status) && !isClosed(status)) timeline.reopenedAt = at;
  if (type === 'removed') timeline.removedAt = at;
  timeline.closedAt = isClosed(status) ? (timeline.closedAt ?? at) : null;
  timeline.waitingSince = status === 'open' ? (timeline.waitingSince ?? at) : null;
  timeline.severity = worse(timeline.severity, severity);
  timeline.status = status;
}

function followDeadline(timeline: CaseTimeline, entry: LogEntry, before: LogEntry | undefined): void {
  const { at, type, status, dueAt } = entry;
  // A shorter deadline in the config writes no event, so the `overdue` event is the first to show the new time.
  if (type === 'overdue' && timeline.dueAt !== null) timeline.dueAt = dueAt;
  missIfDue(timeline, at);
  if (status !== 'open' && timeline.dueAt !== null) timeline.met.push(at);
  // A delivered alert moves a deadline that still runs, and takes back no miss.
  const startsAgain = before?.status !== 'open' || (dueAt !== before.dueAt && type !== 'alerted');
  const isRunning = status === 'open' && type !== 'removed' && (timeline.dueAt !== null || startsAgain);
  timeline.dueAt = isRunning && type !== 'overdue' ? dueAt : null;
}

function missIfDue(timeline: CaseTimeline, time: number): void {
  if (timeline.dueAt === null || timeline.dueAt > time) return;
  timeline.missed.push(timeline.dueAt);
  timeline.dueAt = null;
}
