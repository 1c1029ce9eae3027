import { count, number } from '../../base/text/wording.ts';
import { Refused } from '../../cases/refusal.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { contain } from '../../directories/containment/contain.ts';
import { readTag } from '../../directories/containment/offer.ts';
import { previewContainment } from '../../directories/containment/preview.ts';
import { ACTION_LABELS, NOT_ENDED } from '../../directories/containment/wording.ts';
import { STATUS_OF_REFUSAL } from '../failures.ts';
import { containView } from '../views/contain.ts';
import { caseAt, casePageOf, listOf } from './case.ts';
import { casePath } from './list-query.ts';
import type { Visit } from './visit.ts';

/** It asks the directory, and changes nothing. */
export async function showContainment(visit: Visit, action: ActionName) {
  const { context, actor, here, now, show } = visit;
  const { id } = caseAt(visit);
  try {
    const preview = await previewContainment(context, actor, { caseId: id }, action);
    return show(containView(preview, here, casePath(id, listOf(visit)), now));
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return show(
      casePageOf(visit, { note: '', selected: [], reason: error.message }),
      STATUS_OF_REFUSAL[error.reason],
    );
  }
}

export function confirmContainment(visit: Visit, action: ActionName) {
  return visit.act(
    async (form) => {
      const { id } = caseAt(visit);
      const { accounts } = await contain(
        visit.context,
        visit.actor,
        { caseId: id, ...readTag(form.get('version') ?? '') },
        action,
      );
      const done = accounts.filter(({ state }) => state === 'done').length;
      const rest = done < accounts.length ? ' The history says why not for the rest.' : '';
      return {
        message: `${ACTION_LABELS[action]}: done for ${number(done)} of ${count(accounts.length, 'account')}.${rest} ${NOT_ENDED[action]}`,
        tone: done < accounts.length ? 'medium' : 'good',
        leadsTo: casePath(id, listOf(visit)),
        done: [],
      };
    },
    (retry) => casePageOf(visit, retry),
  );
}
