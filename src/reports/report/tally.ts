import { addDays, addMonths, wallClock } from '../../base/calendar.ts';
import { DAY, MINUTE } from '../../base/time.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import { KINDS, type Kind } from '../../findings/kinds/kinds.ts';
import type { Span } from '../../health/coverage/spans.ts';
import { type CaseTimeline, isWithin } from './case-timeline.ts';
import type { CaseCounts, Figures, Minutes, Report, Times } from './report.ts';

export const noCases = (): CaseCounts => ({ opened: 0, closed: 0, open: 0 });

function forEachOf<Key extends string, Value>(keys: readonly Key[], make: () => Value) {
  return Object.fromEntries(keys.map((key) => [key, make()])) as Record<Key, Value>;
}

/** A case that was removed unclosed is open for the rest of that period, so that erasure changes no count. */
export function isOpenAtEnd({ closedAt, removedAt }: CaseTimeline, period: Span): boolean {
  return closedAt === null && (removedAt ?? Infinity) >= period.from;
}

export function countIn(counts: CaseCounts, timeline: CaseTimeline, period: Span): void {
  counts.opened += Number(isWithin(timeline.openedAt, period));
  counts.closed += Number(isWithin(timeline.closedAt, period));
  counts.open += Number(isOpenAtEnd(timeline, period));
}

/** Adds up a period's figures, one case at a time. Each timeline must be as of the period's end. */
export function createTally(period: Span) {
  const cases = { ...noCases(), reopened: 0, removed: 0 };
  const bySeverity = forEachOf(SEVERITIES, noCases);
  const byKind = forEachOf(KINDS, noCases);
  const deadlines = { met: 0, missed: 0, running: 0 };
  const [toAcknowledge, toResolve] = [createTimes(period), createTimes(period)];
  const inPeriod = (times: number[]) => times.filter((time) => isWithin(time, period)).length;

  return {
    add(kind: Kind, timeline: CaseTimeline): void {
      const isOpen = isOpenAtEnd(timeline, period);
      for (const counts of [cases, bySeverity[timeline.severity], byKind[kind]])
        countIn(counts, timeline, period);
      cases.reopened += Number(isWithin(timeline.reopenedAt, period));
      cases.removed += Number(isOpen && timeline.removedAt !== null);
      toAcknowledge.add(timeline, timeline.answeredAt, isOpen ? timeline.waitingSince : null);
      toResolve.add(timeline, timeline.closedAt, isOpen ? timeline.openedAt : null);
      deadlines.met += inPeriod(timeline.met);
      deadlines.missed += inPeriod(timeline.missed);
      deadlines.running += Number(timeline.dueAt !== null);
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
    add({ openedAt }: CaseTimeline, doneAt: number | null, waitingSince: number | null): void {
      // A command's clock may be behind the worker's.
      if (isWithin(doneAt, period)) taken.push(Math.max(0, doneAt - openedAt));
      if (waitingSince === null) return;
      waiting += 1;
      longest = Math.max(longest, period.to - waitingSince);
    },

    minutes: (): Minutes => ({
      ...timesOf(taken),
      waiting,
      longestWait: waiting > 0 ? inMinutes(longest) : null,
    }),
  };
}

/** @param lengths in milliseconds */
export function timesOf(lengths: number[]): Times {
  const sorted = lengths.toSorted((a, b) => a - b);
  const count = sorted.length;
  const [below, above] = [sorted[Math.ceil(count / 2) - 1], sorted[Math.floor(count / 2)]];
  const p90 = sorted[Math.ceil((count * 9) / 10) - 1];
  return {
    count,
    median: below === undefined || above === undefined ? null : inMinutes((below + above) / 2),
    p90: p90 === undefined ? null : inMinutes(p90),
  };
}

function inMinutes(ms: number): number {
  return Math.round((10 * ms) / MINUTE) / 10;
}

/** A quarter, even one in which the clocks go back. */
const LONGEST_BY_DAY = 93 * DAY;

/** Counts openings by local day, or by month in a long period. */
export function createTrend({ from, to }: Span, timezone: string) {
  const isByDay = to - from <= LONGEST_BY_DAY;
  const labelOf = (time: number) => wallClock(time, timezone).day.slice(0, isByDay ? 10 : 7);
  const bars = new Map<string, Report['trend'][number]>();
  const last = labelOf(to - 1);
  for (let label = labelOf(from); label <= last; label = (isByDay ? addDays : addMonths)(label, 1))
    bars.set(label, { label, opened: forEachOf(SEVERITIES, () => 0) });

  return {
    bars: [...bars.values()],
    add({ openedAt, severity }: CaseTimeline): void {
      const bar = bars.get(labelOf(openedAt));
      if (bar) bar.opened[severity] += 1;
    },
  };
}
