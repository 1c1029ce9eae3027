import { z } from 'zod';
import { type Database, RENUMBERING_DUE } from './database.ts';
import { defineSlot, field } from './slot.ts';

/**
 * When a backup was last restored, and whether a worker has yet to resume from it. Accounts of the cases up to
 * `throughCase` may have been contained in the time that was lost.
 */
export const restoreSlot = defineSlot(
  'restore',
  z.object({ at: field.amount, isDue: field.flag, throughCase: field.amount }),
);

/** Numbers after a restore count milliseconds from here. */
const NUMBERS_EPOCH = Date.UTC(2026, 0, 1);

export function needsRenumbering(db: Database): boolean {
  return db.sql('SELECT 1 FROM sqlite_schema WHERE name = ?').get(RENUMBERING_DUE) !== undefined;
}

/**
 * Moves the next case id, the next event number and every case's version past any that was given out after the
 * backup. The backup cannot know those, nor how often it has been restored, so they are taken from the clock,
 * which runs faster than they are used. Call it inside `write`.
 */
export function renumber(db: Database, now: number): void {
  const least = now - NUMBERS_EPOCH;
  for (const name of ['cases', 'events']) {
    const values = { name, least };
    const raise = 'UPDATE sqlite_sequence SET seq = max(seq, CAST(:least AS INTEGER)) WHERE name = :name';
    if (db.sql(raise).run(values).changes === 0)
      db.sql('INSERT INTO sqlite_sequence VALUES (:name, CAST(:least AS INTEGER))').run(values);
  }
  db.sql('UPDATE cases SET version = max(version, ?)').run(least);
  db.connection.exec(`DROP TABLE ${RENUMBERING_DUE}`);
}
