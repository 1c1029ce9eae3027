import { lastCaseId } from '../../cases/table.ts';
import { needsRenumbering, renumber, restoreSlot } from '../../db/restore.ts';
import type { Context } from '../context.ts';

/** Call it on opening the database, since any command may write an event. It does nothing unless a backup was restored. */
export function renumberIfRestored({ db, clock }: Context): void {
  if (!needsRenumbering(db)) return;
  db.write(() => {
    // Asked again under the write lock: another process may have done it in the meantime.
    if (!needsRenumbering(db)) return;
    restoreSlot(db).set({ isDue: true, at: clock.now(), throughCase: lastCaseId(db) });
    renumber(db, clock.now());
  });
}
