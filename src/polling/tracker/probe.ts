import { DAY, happenedWithin } from '../../base/time.ts';
import { mayBeLimitCap, mayBePageCap } from '../../vendor/client/cursor.ts';
import type { Filter, Step } from './method.ts';
import { beginRead, type PageRead, type Paging, pageSizeOf } from './page-read.ts';
import type { Probe, Stream } from './stream.ts';

// A probe asks for the page that begins just past a list's last known row. An empty reply is free, and
// means that nothing was added. docs/budget.md gives the reasoning and the blind spots.

/** After so many in a row, a page past the end is taken not to be empty. */
const FALSE_HITS_BORNE = 2;
const MOST_DAYS_RULED_OUT = 7;

/** The first page of an empty list is as good as a probe, and needs no second request to read it. */
export function beginProbe(filter: Filter, rows: number, paging: Paging, now: number): Step {
  if (rows === 0) return beginRead(filter, paging.maxPageSize, now);
  const { largestPage, highestPage } = paging;
  const limit = largestDivisor(
    rows,
    largestPage > 0 && mayBeLimitCap(largestPage) ? largestPage : pageSizeOf(paging),
  );
  const page = rows / limit + 1;
  const isProven = page <= highestPage || (page === highestPage + 1 && !mayBePageCap(highestPage));
  if (isProven) return { stage: 'probe', filter, rows, limit, page };
  return { stage: 'depth', filter, rows, limit: 1, page: Math.min(page, rows) };
}

/** The probe that a depth test was for. Null if an empty reply to it might only mean that pages stop short. */
export function afterDepthTest({ filter, rows }: Probe, paging: Paging, now: number): Step | null {
  const next = beginProbe(filter, rows, paging, now);
  return next.stage === 'depth' ? null : next;
}

/** A probe promised a row which the list does not have, or a depth test missed one that it has. */
export function isFalseAlarm({ hit, unseen }: PageRead, total: number): boolean {
  return hit !== null && unseen === 0 && (hit.more > 0 ? total <= hit.rows : total === hit.rows);
}

export function afterHit(
  stream: Stream,
  wasFalse: boolean,
  now: number,
): Pick<Stream, 'falseHits' | 'ruledOutAt'> {
  const falseHits = wasFalse ? stream.falseHits + 1 : 0;
  return { falseHits, ruledOutAt: falseHits >= FALSE_HITS_BORNE ? now : null };
}

/** A probe that failed a check gets another try after a day, and a day later each time that it fails again. */
export function isRuledOut({ ruledOutAt, falseHits }: Stream, { isEndless }: Paging, now: number): boolean {
  const days = Math.min(Math.max(falseHits - 1, 1), MOST_DAYS_RULED_OUT);
  return isEndless || happenedWithin(ruledOutAt, days * DAY, now);
}

// The longest pages that end exactly at the last row keep the page number low.
function largestDivisor(rows: number, most: number): number {
  let divisor = Math.min(rows, most);
  while (rows % divisor !== 0) divisor -= 1;
  return divisor;
}
