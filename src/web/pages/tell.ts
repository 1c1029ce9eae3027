import { count, number } from '../../base/text/wording.ts';
import { Refused } from '../../cases/refusal.ts';
import { previewNotices, sendNotices } from '../../tell/tell.ts';
import { tellView } from '../views/tell.ts';
import { caseAt, casePageOf, listOf } from './case.ts';
import { refOf, showPreview } from './contain.ts';
import { casePath } from './list-query.ts';
import type { PageRequest } from './page-request.ts';

/** It asks the directory, and changes nothing. */
export function showNotices(request: PageRequest) {
  const { context, actor, here } = request;
  return showPreview(request, async (ref, back) =>
    tellView(await previewNotices(context, actor, ref), here, back),
  );
}

export function confirmNotices(request: PageRequest) {
  return request.act(
    async (form) => {
      const { id } = caseAt(request);
      const offered = form.get('offered')?.split('.');
      if (!offered) throw new Refused('invalid', 'Look the notices over first.');
      const { people } = await sendNotices(request.context, request.actor, refOf(request, id), offered);
      const queued = people.filter(({ state }) => state === 'queued').length;
      const rest = queued < offered.length ? ' Open the notices again to see why not for the rest.' : '';
      return {
        message: `Notices are on their way to ${number(queued)} of ${count(offered.length, 'person', 'people')}.${rest} The history shows each delivery.`,
        tone: queued < offered.length ? 'medium' : 'good',
        leadsTo: casePath(id, listOf(request)),
        done: [],
      };
    },
    (retry) => casePageOf(request, retry),
  );
}
