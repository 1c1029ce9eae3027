import { worse } from '../../cases/case.ts';
import type { EventType } from '../../cases/event.ts';
import { isClosed, type Severity, type Status } from '../../findings/finding.ts';
import type { Kind } from '../../findings/kinds/kinds.ts';
import type { Span } from '../../health/coverage/spans.ts';

/** A case as one change left it. */
export interface LogEntry {
  at: number;
  type: EventType | 'rated' | 'removed';
  severity: Severity;
  status: Status;
  dueAt: number | null;
  version: number;
  /** For an undo: the version that it brings back. */
  restores: number | null;
}

export interface LoggedCase {
  id: number;
  kind: Kind;
  history: boolean;
  /** In the order in which they were stored. */
  entries: LogEntry[];
}

/** How a case had gone by the end of a period. */
export interface Course {
  /** The worst that it has had. */
  severity: Severity;
  status: Status;
  openedAt: number;
  /** When it was first acknowledged or closed. */
  answeredAt: number | null;
  /** Null unless it is closed, and unless it is `open`. */
  closedAt: number | null;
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
export function courseOf({ entries }: LoggedCase, until: number): Course | null {
  let course: Course | null = null;
  let before: LogEntry | undefined;
  for (const entry of standing(entries, until)) {
    if (!course && isClosed(entry.status)) continue;
    course ??= opened(entry);
    followDeadline(course, entry, before);
    followStatus(course, entry);
    before = entry;
  }
  if (course) missIfDue(course, until - 1);
  return course;
}

/** The entries from before `until`, without those that had been undone by then. */
function standing(entries: LogEntry[], until: number): LogEntry[] {
  let kept: LogEntry[] = [];
  for (const entry of entries) {
    const { at, restores } = entry;
    if (at >= until) continue;
    if (restores !== null) kept = kept.filter(({ version }) => version <= restores);
    kept.push(entry);
  }
  return kept;
}

function opened({ at, severity }: LogEntry): Course {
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

function followStatus(course: Course, { at, type, status, severity }: LogEntry): void {
  if (status !== 'open') course.answeredAt ??= at;
  if (isClosed(course.status) && !isClosed(status)) course.reopenedAt = at;
  if (type === 'removed') course.removedAt = at;
  course.closedAt = isClosed(status) ? (course.closedAt ?? at) : null;
  course.waitingSince = status === 'open' ? (course.waitingSince ?? at) : null;
  course.severity = worse(course.severity, severity);
  course.status = status;
}

function followDeadline(course: Course, entry: LogEntry, before: LogEntry | undefined): void {
  const { at, type, status, dueAt } = entry;
  // A config that allows less time pulls a deadline in, with no event until it passes.
  if (type === 'overdue' && course.dueAt !== null) course.dueAt = dueAt;
  missIfDue(course, at);
  if (status !== 'open' && course.dueAt !== null) course.met.push(at);
  // A delivered alert moves a deadline that still runs, and takes back no miss.
  const startsAgain = before?.status !== 'open' || (dueAt !== before.dueAt && type !== 'alerted');
  const isRunning = status === 'open' && type !== 'removed' && (course.dueAt !== null || startsAgain);
  course.dueAt = isRunning && type !== 'overdue' ? dueAt : null;
}

function missIfDue(course: Course, time: number): void {
  if (course.dueAt === null || course.dueAt > time) return;
  course.missed.push(course.dueAt);
  course.dueAt = null;
}
