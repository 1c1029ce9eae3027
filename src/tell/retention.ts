import type { CaseContext } from '../cases/context.ts';
import { ERASED, isErasedAccount } from '../findings/eraser.ts';
import { asTraces, mentions, type Retention } from '../findings/traces.ts';
import type { Telling } from './table.ts';

/** Pruning needs nothing, since a telling goes with its case. The notice's type erases what is in the outbox. */
export const tellRetention: Retention<CaseContext> = {
  traces({ db }, { eraser }) {
    const rows = db
      .sql<Pick<Telling, 'id' | 'account' | 'address' | 'actor'>>(
        'SELECT id, account, address, actor FROM tellings',
      )
      .all();
    const writes = rows.flatMap(({ id, account, address, actor }) => {
      if (isErasedAccount(eraser, account) || (address && isErasedAccount(eraser, address)))
        return () => void db.sql('DELETE FROM tellings WHERE id = ?').run(id);
      if (!mentions(eraser, actor)) return [];
      return () => void db.sql('UPDATE tellings SET actor = ? WHERE id = ?').run(ERASED, id);
    });
    return asTraces('records', writes);
  },
};
