import { followDecisions } from '../../accounts/marking.ts';
import { present } from '../../base/text/phrases.ts';
import { count, listSome } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import { Refused } from '../../cases/refusal.ts';
import { canUndo, undo } from '../../cases/undo.ts';
import { destination } from '../auth/sign-in.ts';
import { messageView } from '../views/layout.ts';
import type { Result } from './outcome.ts';
import type { PageRequest } from './page-request.ts';

const NAMES_SHOWN = 10;

/** What was undone, and what was not, is told on the page that the button was on. */
export function undoLast(request: PageRequest) {
  return request.act(
    async (form) => ({ ...takeBack(request, form), leadsTo: destination(`/${form.get('back')}`).slice(1) }),
    ({ reason }) => messageView('That cannot be undone', reason),
  );
}

/** The button in a case's history names that case in `only`. The rest of the change can then still be undone. */
function takeBack({ context, actor, outcome }: PageRequest, form: URLSearchParams): Omit<Result, 'leadsTo'> {
  if (!outcome?.result || outcome.id !== form.get('outcome'))
    throw new Refused('stale', 'Only your last change can be undone.');
  const all = outcome.result.done.filter(canUndo);
  const wanted = all.filter(({ after }) => !form.has('only') || form.get('only') === caseName(after.id));
  const changed = undo(context, actor, wanted).map(caseName);
  followDecisions(context);

  const undone = wanted.length - changed.length;
  const rest = all.filter((one) => !wanted.includes(one));
  const extent = undone < all.length ? ` for ${form.has('only') ? 'this case' : count(undone, 'case')}` : '';
  const sentences = present(
    undone > 0 ? `The change was undone${extent}.` : 'Nothing was undone.',
    changed.length > 0 &&
      `${listSome(changed, NAMES_SHOWN)} ${changed.length > 1 ? 'have changed since, and were' : 'has changed since, and was'} left alone.`,
    rest.length > 0 && `It still holds for ${count(rest.length, 'other case')}.`,
  );
  return { message: sentences.join(' '), tone: changed.length > 0 ? 'high' : 'good', done: rest };
}
