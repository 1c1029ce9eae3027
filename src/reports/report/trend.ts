import { addDays, addMonths, wallClock } from '../../base/calendar.ts';
import { DAY } from '../../base/time.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import type { Span } from '../../health/coverage/spans.ts';
import type { CaseTimeline } from './course.ts';
import type { Report } from './report.ts';
import { forEachOf } from './tally.ts';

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
