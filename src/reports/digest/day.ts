import type { DigestTime } from '../../alerts/routing.ts';
import { addDays, wallClock } from '../../base/calendar.ts';

/**
 * The latest local date whose digest time has come. Comparing dates, not instants, gives one digest
 * a day when the clocks skip that time and when they pass it twice.
 */
export function digestDay({ at, timezone }: DigestTime, now: number): string {
  const { day, clock } = wallClock(now, timezone);
  return clock >= at ? day : addDays(day, -1);
}
