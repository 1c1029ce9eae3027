import type { ActionRecord } from '../../cases/context.ts';
import { progressOf, sessionsByPerson } from './action.ts';
import { actionsOf, actionToldBy } from './action-table.ts';
import { accountPhrase, NOT_ENDED, outcomeNote } from './wording.ts';

/** Handed down to cases, accounts and alerts, which know nothing of directories. */
export const actionRecord: ActionRecord = {
  sessionsOf: (db, caseId) => sessionsByPerson(actionsOf(db, caseId)),

  toldBy(db, caseId, seq) {
    const action = actionToldBy(db, caseId, seq);
    if (!action) return undefined;
    const { username, signInName } = action;
    return {
      caveat: NOT_ENDED[action.action],
      note(mayName) {
        const shown = {
          username,
          signInName: signInName !== null && mayName(signInName) ? signInName : null,
        };
        const names = mayName(username) ? accountPhrase(shown) : 'another account';
        return outcomeNote(action.action, names, progressOf(action));
      },
    };
  },
};
