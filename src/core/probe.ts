import { beginFullRead, type PageResult, type Paging } from './page-read.ts';
import { type Cursor, cursorAt, mayBePageCap, pageToAsk, turnPage } from './paging.ts';
import { type PageRead, pageCount, type Read, type Stream } from './stream.ts';
import { DAY } from './time.ts';

// The probe asks for row N + 1 of a list of N rows: an empty reply means that nothing was added.
// docs/budget.md gives the reasoning and the blind spots.

/** Up to here, reading everything costs no more than reading the tail and then page 1. */
const PAGES_READ_WHOLE = 2;

/** Whether an empty page N + 1 would mean anything. */
export function canProbe(
  { known, plainUntil, fullReadAt }: Stream,
  { highestPage }: Paging,
  now: number,
): boolean {
  if (fullReadAt === null || known === 0 || now < plainUntil) return false;
  return known !== highestPage || !mayBePageCap(known);
}

/** Until page N has been seen to hold a row, an empty page N + 1 might only mean that pages stop short of it. */
export function needsCheck({ known }: Stream, { highestPage }: Paging): boolean {
  return known > highestPage;
}

export function beginProbe(stream: Stream, paging: Paging): Read {
  return needsCheck(stream, paging) ? { stage: 'check', isPoll: true } : { stage: 'probe' };
}

export function requestOf(read: Read, { known }: Stream): { limit: number; page: number } {
  if (read.stage === 'probe') return { limit: 1, page: known + 1 };
  if (read.stage === 'check') return { limit: 1, page: known };
  return { limit: read.cursor.size, page: pageToAsk(read.cursor) };
}

/** The stream after a request that only counts rows. */
export function advanceProbe(
  stream: Stream,
  read: Exclude<Read, PageRead>,
  page: Pick<PageResult, 'rawCount' | 'fingerprint'>,
  paging: Paging,
  now: number,
): Stream {
  switch (read.stage) {
    case 'check': {
      if (page.rawCount > 0 && !mayBePageCap(stream.known)) return { ...stream, read: { stage: 'probe' } };
      const plainUntil = page.rawCount === 0 ? now + DAY : stream.plainUntil;
      return { ...stream, plainUntil, read: read.isPoll ? beginFullRead(stream, paging, now) : null };
    }
    case 'probe':
      return { ...stream, read: page.rawCount === 0 ? null : afterHit(stream, paging, now) };
    case 'tail':
      return { ...stream, read: afterTail(stream, read.cursor, page, paging, now) };
  }
}

function afterHit(stream: Stream, paging: Paging, now: number): Read {
  const pages = pageCount(stream);
  if (pages > PAGES_READ_WHOLE) return { stage: 'tail', cursor: cursorAt(pages, stream.pageSize) };
  return readAfterHit(stream, paging, now);
}

function readAfterHit(stream: Stream, paging: Paging, now: number): PageRead {
  const heldBefore = Math.max(stream.known + 1, stream.total);
  return { ...beginFullRead(stream, paging, now), heldBefore, afterHit: true };
}

function afterTail(
  stream: Stream,
  cursor: Cursor,
  page: Pick<PageResult, 'rawCount' | 'fingerprint'>,
  paging: Paging,
  now: number,
): Read {
  const turn = turnPage(cursor, page, false);
  if (turn.to === 'page') return { stage: 'tail', cursor: turn.cursor };
  const whole = readAfterHit(stream, paging, now);
  const foundNoTail = cursor.previous === null && page.rawCount === 0;
  if (turn.to === 'stuck' || foundNoTail || turn.total <= stream.known) return whole;
  return {
    ...whole,
    cursor: cursorAt(1, paging.maxPageSize),
    heldBefore: turn.total,
    wanted: turn.total - stream.known,
    full: false,
  };
}

/** What the probe wants done straight after a finished read. */
export function afterRead(stream: Stream, read: PageRead, paging: Paging, now: number): Stream {
  const hitWasFalse = read.afterHit && stream.total <= read.knownBefore;
  if (hitWasFalse) return { ...stream, plainUntil: now + DAY, read: null };
  const mayHaveShifted = stream.known < stream.total || read.wanted !== null;
  // An empty reply between two charged ones shows what empty replies cost.
  const testsCost = paging.emptyReplies === 'untested' && !needsCheck(stream, paging);
  const goesOn = canProbe(stream, paging, now) && (mayHaveShifted || testsCost);
  return { ...stream, read: goesOn ? beginProbe(stream, paging) : null };
}
