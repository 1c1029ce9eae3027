import type { Database } from '../../db/database.ts';

// The usernames in the vendor's sandbox are made up, but may be somebody's all the same, so none is acted on.

/** Call it inside the `write` that stores the findings, before any action is queued. */
export function markFromSandbox(db: Database, findingIds: Iterable<string>): void {
  db.sql(`
    INSERT OR IGNORE INTO sandbox_cases SELECT case_id FROM seen JOIN findings ON seq = finding
    WHERE seen.id IN (SELECT value FROM json_each(?))
  `).run(JSON.stringify([...findingIds]));
}

export function isFromSandbox(db: Database, caseId: number): boolean {
  return db.sql('SELECT 1 FROM sandbox_cases WHERE case_id = ?').get(caseId) !== undefined;
}
