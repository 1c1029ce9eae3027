import { caseName } from '../../cases/case.ts';
import { Refused } from '../../cases/refusal.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { contain, NOT_OFFERED } from '../../directories/containment/contain.ts';
import { readTag } from '../../directories/containment/offer.ts';
import { type ContainRef, previewContainment } from '../../directories/containment/preview.ts';
import { ACTION_LABELS, NOT_ENDED, tallyPhrase } from '../../directories/containment/wording.ts';
import { reportFailure, STATUS_OF_REFUSAL } from '../failures.ts';
import { containView, waitingView } from '../views/contain.ts';
import type { View } from '../views/layout.ts';
import { caseAt, casePageOf, listOf } from './case.ts';
import { accountsIn } from './form.ts';
import { casePath } from './list-query.ts';
import type { Result } from './outcome.ts';
import type { PageRequest } from './page-request.ts';
import { inTime, pageInTime } from './patience.ts';

const LEFT_OUT = `An account is left alone if ${NOT_OFFERED}, so preview again. `;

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
  const { c, here, now, show } = request;
  const { id } = caseAt(request);
  try {
    const back = casePath(id, listOf(request));
    const preview = await pageInTime(c.var.session, here, now, () => view(refOf(request, id), back));
    if (!preview) c.header('Refresh', '1');
    return show(preview ?? waitingView(back));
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

/** A slow directory is not waited for: the case's page is shown, and the outcome follows on a later one. */
export function confirmContainment(request: PageRequest, action: ActionName) {
  const { context, actor } = request;
  return request.act(
    async (form) => {
      const { id } = caseAt(request);
      const told = (text: string, tone: Result['tone']): Result => ({
        message: `${ACTION_LABELS[action]} in ${caseName(id)}: ${text}`,
        tone,
        leadsTo: casePath(id, listOf(request)),
        done: [],
      });
      const confirmation = { ...refOf(request, id), ...readTag(form.get('version') ?? '') };
      const work = contain(context, actor, confirmation, action).then(({ accounts }) =>
        told(
          `${tallyPhrase(accounts)}. ${accounts.some(({ reason }) => reason === NOT_OFFERED) ? LEFT_OUT : ''}${NOT_ENDED[action]}`,
          accounts.every(({ state }) => state === 'done') ? 'good' : 'medium',
        ),
      );
      const failed = (error: Error) =>
        told(error instanceof Refused ? error.message : reportFailure(context, error).reason, 'critical');
      return (
        (await inTime(work)) ?? {
          ...told('the directory is slow, and leakbell is still trying.', 'medium'),
          later: work.catch(failed),
        }
      );
    },
    (retry) => casePageOf(request, retry),
  );
}
