import { closingWarnings, followDecisions, markAccounts } from '../../accounts/marking.ts';
import { amend } from '../../cases/amend.ts';
import { blockingPhrase } from '../../cases/blocklist.ts';
import { caseIdOf } from '../../cases/case.ts';
import { Refused } from '../../cases/refusal.ts';
import { canUndo } from '../../cases/undo.ts';
import { ACTIONS } from '../../directories/containment/action.ts';
import { actionsOffered } from '../../directories/containment/preview.ts';
import { FilterRefused } from '../../findings/filter-words.ts';
import { isClosed } from '../../findings/finding.ts';
import { mayKnow } from '../../targets/actor.ts';
import { type CasePage, casePageData } from '../page-data/case.ts';
import { inView, queuePage } from '../page-data/queue.ts';
import { caseView } from '../views/case.ts';
import type { View } from '../views/layout.ts';
import { describeMarked } from './accounts.ts';
import { accountFields, accountsIn, markIn, ownerIn, type Retry, statusIn } from './form.ts';
import { casePath, type ListQuery, listPath, withParameters } from './list-query.ts';
import { describeDone, type Result, withWarnings } from './outcome.ts';
import { NotFound, type PageRequest } from './page-request.ts';
import { firstPage } from './paging.ts';
import { selectionOfQuery } from './queue.ts';

export function showCase(request: PageRequest) {
  return request.show(casePageOf(request, request.retry));
}

export async function showNextCase(request: PageRequest) {
  return request.goTo(await pathAfter(request, caseAt(request), listOf(request) ?? {}));
}

/** Every button saves the note and the owner. Closing a case that was reached from a list leads on to the next. */
export function changeCase(request: PageRequest) {
  const { context, actor, here } = request;
  return request.act(
    async (form) => {
      const one = caseAt(request);
      if (form.has('mark')) return changeAccounts(request, one.id, form);
      const [status, note] = [statusIn(form, 'status'), form.get('note')?.trim()];
      const named = form.has('take') ? actor.name : ownerIn(form);
      const action = ACTIONS.find((name) => name === form.get('contain'));
      const list = listOf(request);
      const stay = action ? casePath(one.id, list, `/${action}`) : here;
      if (!status && !note && named === undefined) {
        if (action) return { leadsTo: stay, done: [] };
        throw new Refused('invalid', 'Write a note, or name another owner.');
      }
      const ref = { caseId: one.id, version: Number(form.get('version')) };
      const done = amend(context, actor, [ref], { status, note, owner: named === '' ? null : named });
      followDecisions(context);
      const leadsTo = list && status && isClosed(status) ? await pathAfter(request, one, list) : stay;
      const warnings = status === 'resolved' ? closingWarnings(context, actor, done) : [];
      // Closing may lead on to the next case, so what became of a lookalike is said here too.
      const message = [describeDone(done), status && blockingPhrase(context, one.id)]
        .filter(Boolean)
        .join(' ');
      return { ...withWarnings(message, warnings), leadsTo, back: here, done };
    },
    (retry) => casePageOf(request, retry),
  );
}

/** Marks the ticked accounts, or leads on to a preview of containing or telling them. */
function changeAccounts(request: PageRequest, caseId: number, form: URLSearchParams): Result {
  const { context, actor, here } = request;
  const [names, note] = [accountsIn(form), form.get('note')?.trim()];
  if (names.length === 0) throw new Refused('invalid', 'Select one account or more first.');
  const action = [...ACTIONS, 'tell'].find((name) => name === form.get('mark'));
  if (action) {
    if (note) amend(context, actor, [{ caseId }], { note });
    const preview = casePath(caseId, listOf(request), `/${action}`);
    return { leadsTo: withParameters(preview, accountFields(names)), done: [] };
  }
  const status = markIn(form);
  const { accounts, triaged } = markAccounts(context, actor, { names, caseId, status, note });
  return { ...describeMarked(accounts, status), leadsTo: here, done: triaged };
}

export function caseAt({ c, context, actor }: PageRequest): CasePage {
  const one = casePageData(context, actor, caseIdOf(c.req.param('id') ?? '') ?? 0, c.req.query('before'));
  if (one) return one;
  throw new NotFound('No such case', 'It may have been erased, or have passed the retention period.');
}

export function casePageOf(request: PageRequest, retry?: Retry): View {
  const { site, actor, outcome, now } = request;
  const one = caseAt(request);
  const colleagues = site.users.filter(
    (user) => user.role === 'responder' && mayKnow(user, one.organisation),
  );
  const isUndoable =
    outcome?.isShown &&
    outcome.result?.done.some(
      (done) => canUndo(done) && done.after.id === one.id && done.after.version === one.version,
    );
  return caseView(one, {
    actor,
    list: listOf(request),
    before: request.c.req.query('before'),
    owners: colleagues.map(({ name }) => name),
    actions: actionsOffered(request.context, actor, one.id),
    accountActions: actionsOffered(
      request.context,
      actor,
      one.id,
      one.accounts.items.map(({ name }) => name),
    ),
    selectsAll: request.selectsAll,
    undoable: isUndoable ? outcome : undefined,
    retry,
    now,
  });
}

/** The list that the case was reached from. */
export function listOf({ listFrom }: PageRequest): ListQuery | undefined {
  return listFrom('cases');
}

/** The case that follows in a list, or at its end, the list. A list whose filter a reload has made invalid leads to the queue. */
async function pathAfter(request: PageRequest, one: CasePage, list: ListQuery): Promise<string> {
  const { context, actor } = request;
  try {
    const { view, filter } = await selectionOfQuery(request, list);
    const [next] = queuePage(context, actor, inView(context, actor, view, filter), 1, one).items;
    return next ? casePath(next.id, list) : listPath('cases', firstPage(list));
  } catch (error) {
    if (error instanceof FilterRefused) return listPath('cases');
    throw error;
  }
}
