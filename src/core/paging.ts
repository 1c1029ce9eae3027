import { count } from './wording.ts';

const MAX_PAGES = 10_000;
const TRIAL_PAGE_SIZE = 20;

/** A place in a list that has no cursors and no total. */
export interface Cursor {
  page: number;
  size: number;
  /** The fingerprint of the last page, and how many times in a row it has come again. */
  previous: string | null;
  repeats: number;
  /** The read began again with a smaller page, to learn whether the vendor turns pages at all. */
  restarted: boolean;
}

export type Turn =
  | { to: 'page'; cursor: Cursor }
  | { to: 'end'; total: number; size: number }
  | { to: 'stuck'; reason: string };

export function cursorAt(page: number, size: number): Cursor {
  return { page, size, previous: null, repeats: 0, restarted: false };
}

/** Whether the vendor might have cut a page to this length without saying so. */
export function mayBeLimitCap(rows: number): boolean {
  return rows === TRIAL_PAGE_SIZE || rows % 50 === 0;
}

/** Whether the vendor might serve no page beyond this one. */
export function mayBePageCap(page: number): boolean {
  return page % 100 === 0;
}

/** @param firstPageIsWhole the caller has other proof that a short first page is the whole list */
export function turnPage(
  cursor: Cursor,
  { rawCount, fingerprint }: { rawCount: number; fingerprint: string },
  firstPageIsWhole: boolean,
): Turn {
  const { page, size } = cursor;
  const isShort = rawCount < size;
  if (rawCount === 0 || (isShort && (page > 1 || firstPageIsWhole))) {
    return { to: 'end', total: (page - 1) * size + rawCount, size };
  }
  if (page >= MAX_PAGES) {
    return { to: 'stuck', reason: `the list did not end within ${count(MAX_PAGES, 'page')}` };
  }
  // One repeat can be chance: a page's worth of rows arrived and pushed the last page down.
  const repeats = fingerprint === cursor.previous ? cursor.repeats + 1 : 0;
  if (repeats === 2) return afterRepeats(cursor, page - repeats);

  // A short first page may have been cut. Asking for as many as were served keeps the offsets right,
  // whether the vendor counts them in the limit that we asked for or in the one that it applied.
  const served = Math.min(size, rawCount);
  return { to: 'page', cursor: { ...cursor, page: page + 1, size: served, previous: fingerprint, repeats } };
}

// Either the vendor answers every page past the end with the last one, or it has stopped turning pages.
function afterRepeats({ size, restarted }: Cursor, lastPage: number): Turn {
  const turnsPages = lastPage > 1 && !mayBePageCap(lastPage);
  if (turnsPages || lastPage * size === 1) return { to: 'end', total: lastPage * size, size };
  if (lastPage === 1 && !restarted)
    return { to: 'page', cursor: { ...cursorAt(1, size - 1), restarted: true } };
  return { to: 'stuck', reason: `the vendor sends page ${lastPage} again for every later page` };
}
