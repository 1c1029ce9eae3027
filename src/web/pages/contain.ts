import { count, number } from '../../base/text/wording.ts';
import { Refused } from '../../cases/refusal.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { contain } from '../../directories/containment/contain.ts';
import { readTag } from '../../directories/containment/offer.ts';
import { type ContainRef, previewContainment } from '../../directories/containment/preview.ts';
import { ACTION_LABELS, NOT_ENDED } from '../../directories/containment/wording.ts';
import { STATUS_OF_REFUSAL } from '../failures.ts';
import { containView } from '../views/contain.ts';
import type { View } from '../views/layout.ts';
import { caseAt, casePageOf, listOf } from './case.ts';
import { accountsIn } from './form.ts';
import { casePath } from './list-query.ts';
import type { PageRequest } from './page-request.ts';

/** It asks the directory, and changes nothing. */
export function showContainment(request: PageRequest, action: ActionName) {
  const { context, actor, here, now } = request;
  return showPreview(request, async (ref, back) =>
    containView(await previewContainment(context, actor, ref, action), here, back, now),
  );
}

/** Shows what would be done to a case's accounts, or the case's page with the reason why nothing can. */
export async function showPreview(
  request: PageRequest,
  view: (ref: ContainRef, back: string) => Promise<View>,
) {
  const { show } = request;
  const { id } = caseAt(request);
  try {
    return show(await view(refOf(request, id), casePath(id, listOf(request))));
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return show(
      casePageOf(request, { note: '', selected: [], reason: error.message }),
      STATUS_OF_REFUSAL[error.reason],
    );
  }
}

/** The accounts that were ticked on the case's page come in the query. */
export function refOf({ c }: PageRequest, caseId: number): ContainRef {
  const accounts = accountsIn(new URL(c.req.url).searchParams);
  return accounts.length > 0 ? { caseId, accounts } : { caseId };
}

export function confirmContainment(request: PageRequest, action: ActionName) {
  return request.act(
    async (form) => {
      const { id } = caseAt(request);
      const { accounts } = await contain(
        request.context,
        request.actor,
        { ...refOf(request, id), ...readTag(form.get('version') ?? '') },
        action,
      );
      const done = accounts.filter(({ state }) => state === 'done').length;
      const rest = done < accounts.length ? ' The history says why not for the rest.' : '';
      return {
        message: `${ACTION_LABELS[action]}: done for ${number(done)} of ${count(accounts.length, 'account')}.${rest} ${NOT_ENDED[action]}`,
        tone: done < accounts.length ? 'medium' : 'good',
        leadsTo: casePath(id, listOf(request)),
        done: [],
      };
    },
    (retry) => casePageOf(request, retry),
  );
}
