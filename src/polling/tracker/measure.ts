import type { Filter, PageRead } from './page-read.ts';

// What is too long to read at once is counted by finding its last page, so that it can be probed
// while another stream reads it on spare credits.

const STRIDE = 8;
const MOST_PAGES = 100_000;

export interface Measure {
  stage: 'measure';
  filter: Filter;
  limit: number;
  page: number;
  /** The highest page known to be full, and the lowest known to be empty. */
  full: number;
  empty: number | null;
  unseen: number;
}

export function beginMeasure({ filter, cursor, unseen }: PageRead): Measure {
  const full = cursor.page - 1;
  return nextGuess({ stage: 'measure', filter, limit: cursor.size, page: 0, full, empty: null, unseen });
}

/** The next request, or the number of rows. */
export function advanceMeasure(measure: Measure, rawCount: number): Measure | number | 'endless' {
  const { limit, page } = measure;
  if (rawCount > 0 && rawCount < limit) return (page - 1) * limit + rawCount;
  const next = rawCount === 0 ? { ...measure, empty: page } : { ...measure, full: page };
  if (next.empty === next.full + 1) return next.full * limit;
  return next.full > MOST_PAGES ? 'endless' : nextGuess(next);
}

// Guesses lean high, since an empty page is free.
function nextGuess(measure: Measure): Measure {
  const { full, empty } = measure;
  return {
    ...measure,
    page: empty === null ? (full + 1) * STRIDE : empty - Math.ceil((empty - full) / STRIDE),
  };
}
