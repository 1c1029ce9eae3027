import { DAY, HOUR } from '../../base/time.ts';
import type { FindingContext } from '../../findings/context.ts';
import { readCoverage } from './record.ts';
import { joined, lengthOf, outside, type Span } from './spans.ts';
import { isLate } from './state.ts';

/** Less than this without checks does not make a day look quieter than it was. */
const SLIGHT = HOUR;

export type DayWatched = 'watched' | 'partly watched' | 'not watched';

/**
 * Whether checks were made on each day from `from` up to today, so that a day without findings is not taken for a quiet one.
 * @param domains null for all
 */
export function daysWatched(context: FindingContext, domains: string[] | null, from: number): DayWatched[] {
  const period = { from, to: context.clock.now() };
  const spans = readCoverage(context, domains, period, (_, own) => own)
    .flat()
    .filter(({ state }) => state !== 'off');
  const checked = joined(spans.filter(({ state }) => !isLate(state)));
  const missed = joined([...outside(checked, period), ...spans.filter(({ state }) => isLate(state))]);
  return Array.from({ length: Math.floor((period.to - from) / DAY) + 1 }, (_, index) => {
    const day = { from: from + index * DAY, to: from + (index + 1) * DAY };
    if (lengthWithin(checked, day) === 0) return 'not watched';
    return lengthWithin(missed, day) < SLIGHT ? 'watched' : 'partly watched';
  });
}

function lengthWithin(spans: Span[], day: Span): number {
  const clipped = spans.map(({ from, to }) => ({ from: Math.max(from, day.from), to: Math.min(to, day.to) }));
  return lengthOf(clipped.filter(({ from, to }) => from < to));
}
