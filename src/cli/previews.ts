import { getCase } from '../cases/table.ts';
import type { Database } from '../db/database.ts';
import { defineSlot, field } from '../db/slot.ts';

/** By command and the id of a system user, and in that by case: the accounts that were last offered, as digests. */
const previewsSlot = defineSlot('command-previews', field.byKey(field.listOf(field.text)));

/** What a command last offered for a case, which limits the `--yes` that follows, also when that is run again. */
export function lastPreview(db: Database, command: 'contain' | 'tell', caseId: number) {
  // By the system's user, since `--as` is often given only with `--yes`.
  const slot = previewsSlot(db, command, String(process.getuid?.() ?? 0));
  return {
    get: (): string[] | undefined => slot.get()[caseId],
    set(digests: string[]): void {
      slot.update((before) => ({
        ...Object.fromEntries(Object.entries(before).filter(([id]) => getCase(db, Number(id)))),
        [caseId]: digests,
      }));
    },
  };
}
