import { DAY, isAhead, MINUTE, SECOND } from '../../base/time.ts';

// Rows carry no index date, so the window's count is kept as batches, by when they were first seen.

export const WINDOW_LENGTH = DAY;
/** When a batch leaves is always unknown to within a poll. Only a longer doubt makes the window partly blind. */
const LEAST_DOUBT = 15 * MINUTE;

/** Raw rows that are surely in the window until one time, and have left it by another. */
export interface Batch {
  rows: number;
  staysUntil: number;
  leftBy: number;
}

/** No batch lasts two windows. */
export function inWindow(batches: Batch[], now: number): Batch[] {
  return batches.filter(({ leftBy }) => leftBy > now && !isAhead(leftBy, now, 2 * WINDOW_LENGTH + SECOND));
}

/** The most that the window can hold unless something was added. */
export function rowsInWindow(batches: Batch[], now: number): number {
  return inWindow(batches, now).reduce((sum, { rows }) => sum + rows, 0);
}

/** No counted row can have left, so an empty probe proves that none was added. */
export function isSure(batches: Batch[], now: number): boolean {
  return inWindow(batches, now).every(({ staysUntil }) => staysUntil >= now);
}

/**
 * Rows may have left unnoticed, and would hide as many new ones for more than a few polls. That is so with rows of
 * unknown age, and with batches that leave one right after another.
 */
export function isPartlyBlind(batches: Batch[], intervalMs: number, now: number): boolean {
  const inOrder = inWindow(batches, now).toSorted((a, b) => a.staysUntil - b.staysUntil);
  const from = inOrder[0]?.staysUntil ?? Infinity;
  let until = from;
  for (const { staysUntil, leftBy } of inOrder)
    if (staysUntil <= until + MINUTE) until = Math.max(until, leftBy);
  return from <= now && until - from > Math.max(3 * intervalMs, LEAST_DOUBT);
}

/**
 * The batches after a read that found `total` rows, `unseen` of them new findings.
 * @param sureAt the new rows arrived after this time, if it is known
 */
export function recountWindow(
  batches: Batch[],
  sureAt: number | null,
  { total, unseen, isExact }: { total: number; unseen: number; isExact: boolean },
  now: number,
): Batch[] {
  const leftBy = now + WINDOW_LENGTH + SECOND;
  const staysUntil = sureAt === null ? now : sureAt + WINDOW_LENGTH;
  const kept = inWindow(batches, now);
  const others = total - unseen - rowsInWindow(kept, now);
  const arrived = { rows: Math.min(unseen, total), staysUntil, leftBy };
  if (others <= 0) return withoutOldest([...kept, arrived], -others);

  // More rows than expected, just after a batch should have left, suggest a window that runs in whole days. The other
  // batches will then stay longer too, and counting on that saves a paid read for each of them.
  const mayLinger = batches.some((batch) => batch.leftBy <= now);
  const longer = (batch: Batch) => ({
    ...batch,
    leftBy: Math.max(batch.leftBy, batch.staysUntil + WINDOW_LENGTH),
  });
  const unexplained = { rows: others, staysUntil: mayLinger || !isExact ? now : staysUntil, leftBy };
  const rest = mayLinger ? [...kept, arrived].map(longer) : [...kept, arrived];
  return withoutOldest([...rest, unexplained], 0);
}

/** Also drops batches that are empty. */
function withoutOldest(batches: Batch[], rows: number): Batch[] {
  let left = rows;
  return batches
    .toSorted((a, b) => a.staysUntil - b.staysUntil)
    .flatMap((batch) => {
      const gone = Math.min(left, batch.rows);
      left -= gone;
      return gone < batch.rows ? [{ ...batch, rows: batch.rows - gone }] : [];
    });
}
