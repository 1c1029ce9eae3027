import { MINUTE } from '../../base/time.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import { KINDS, type Kind } from '../../findings/kinds/kinds.ts';
import type { Span } from '../../health/coverage/spans.ts';
import { type Course, isWithin } from './course.ts';
import type { CaseCounts, Figures, Minutes } from './report.ts';

export const noCases = (): CaseCounts => ({ opened: 0, closed: 0, open: 0 });

export function forEachOf<Key extends string, Value>(keys: readonly Key[], make: () => Value) {
  return Object.fromEntries(keys.map((key) => [key, make()])) as Record<Key, Value>;
}

/** A case that was removed unclosed is open for the rest of that period, so that erasure changes no count. */
export function isOpenAtEnd({ closedAt, removedAt }: Course, period: Span): boolean {
  return closedAt === null && (removedAt ?? Infinity) >= period.from;
}

export function countIn(counts: CaseCounts, course: Course, period: Span): void {
  counts.opened += Number(isWithin(course.openedAt, period));
  counts.closed += Number(isWithin(course.closedAt, period));
  counts.open += Number(isOpenAtEnd(course, period));
}

/** Adds up a period's figures, one case at a time. Each course must be as of the period's end. */
export function createTally(period: Span) {
  const cases = { ...noCases(), reopened: 0, removed: 0 };
  const bySeverity = forEachOf(SEVERITIES, noCases);
  const byKind = forEachOf(KINDS, noCases);
  const deadlines = { met: 0, missed: 0, running: 0 };
  const [toAcknowledge, toResolve] = [createTimes(period), createTimes(period)];
  const inPeriod = (times: number[]) => times.filter((time) => isWithin(time, period)).length;

  return {
    add(kind: Kind, course: Course): void {
      const isOpen = isOpenAtEnd(course, period);
      for (const counts of [cases, bySeverity[course.severity], byKind[kind]])
        countIn(counts, course, period);
      cases.reopened += Number(isWithin(course.reopenedAt, period));
      cases.removed += Number(isOpen && course.removedAt !== null);
      toAcknowledge.add(course, course.answeredAt, isOpen ? course.waitingSince : null);
      toResolve.add(course, course.closedAt, isOpen ? course.openedAt : null);
      deadlines.met += inPeriod(course.met);
      deadlines.missed += inPeriod(course.missed);
      deadlines.running += Number(course.dueAt !== null);
    },

    figures: (): Figures => ({
      cases,
      bySeverity,
      byKind,
      minutesToAcknowledge: toAcknowledge.minutes(),
      minutesToResolve: toResolve.minutes(),
      deadlines,
    }),
  };
}

function createTimes(period: Span) {
  const taken: number[] = [];
  let [waiting, longest] = [0, 0];
  return {
    add({ openedAt }: Course, doneAt: number | null, waitingSince: number | null): void {
      // A command's clock may be behind the worker's.
      if (isWithin(doneAt, period)) taken.push(Math.max(0, doneAt - openedAt));
      if (waitingSince === null) return;
      waiting += 1;
      longest = Math.max(longest, period.to - waitingSince);
    },

    minutes(): Minutes {
      const count = taken.sort((a, b) => a - b).length;
      const [below, above] = [taken[Math.ceil(count / 2) - 1], taken[Math.floor(count / 2)]];
      const p90 = taken[Math.ceil((count * 9) / 10) - 1];
      return {
        count,
        median: below === undefined || above === undefined ? null : inMinutes((below + above) / 2),
        p90: p90 === undefined ? null : inMinutes(p90),
        waiting,
        longestWait: waiting > 0 ? inMinutes(longest) : null,
      };
    },
  };
}

function inMinutes(ms: number): number {
  return Math.round((10 * ms) / MINUTE) / 10;
}
