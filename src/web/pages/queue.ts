import { closingWarnings, followDecisions } from '../../accounts/marking.ts';
import { inert } from '../../base/text/inert-text.ts';
import { count, listSome } from '../../base/text/wording.ts';
import { amend } from '../../cases/amend.ts';
import { type Case, caseName } from '../../cases/case.ts';
import { isCounted } from '../../cases/filter.ts';
import { type CaseCursor, countCases } from '../../cases/list.ts';
import { caseOf, withTextFound } from '../../cases/queries.ts';
import { caseToChange, Refused } from '../../cases/refusal.ts';
import { domainsKnownTo, FilterRefused, knownWord } from '../../findings/filter-words.ts';
import { isClosed, SEVERITIES } from '../../findings/finding.ts';
import type { Actor } from '../../targets/actor.ts';
import { inView, queuePage, VIEW_NAMES, type ViewName } from '../page-data/queue.ts';
import { type Queue, queueView } from '../views/queue.ts';
import { type Retry, selectedIn, statusIn } from './form.ts';
import {
  casePath,
  filterOfQuery,
  type ListQuery,
  listPath,
  parseListQuery,
  personSearchedFor,
} from './list-query.ts';
import { describeDone, withWarnings } from './outcome.ts';
import type { PageRequest } from './page-request.ts';
import { firstPage, PAGE_SIZE, previousPage } from './paging.ts';
import { caseIdIn, casesTitled } from './pasted.ts';

const OWNERS_SHOWN = 3;

export async function showQueue(request: PageRequest) {
  const { c, context, actor } = request;
  const pasted = caseOf(context, actor, caseIdIn(c.req.query('q') ?? '') ?? 0);
  if (pasted) return request.goTo(casePath(pasted.id));
  const queue = await queueOf(request, request.retry);
  return queue.cases.length === 0 && queue.query.before && !request.retry
    ? request.goTo(listPath('cases', previousPage(queue.query)))
    : request.show(queueView(queue));
}

export function changeSelected(request: PageRequest) {
  const { context, actor, here } = request;
  return request.act(
    async (form) => {
      const selected = selectedIn(form).map((ref) => caseToChange(context, actor, ref));
      if (selected.length === 0) throw new Refused('invalid', 'Select one case or more first.');
      const status = statusIn(form, 'status');
      // Reopen is for finished work alone, and every other button leaves that alone.
      const isReopening = status === 'open';
      const wanted = selected.filter((one) => isClosed(one.status) === isReopening);
      if (form.get('take') === '') refuseToTakeOver(wanted, actor);
      const refs = wanted.map(({ id, version }) => ({ caseId: id, version }));
      const owner = form.has('take') ? actor.name : undefined;
      const done = amend(context, actor, refs, { status, owner, note: form.get('note') ?? undefined });
      followDecisions(context);

      const [skipped, kind] = [selected.length - wanted.length, isReopening ? 'active' : 'closed'];
      const rest =
        skipped > 0 ? ` ${count(skipped, `${kind} case was`, `${kind} cases were`)} left alone.` : '';
      const warnings = status === 'resolved' ? closingWarnings(context, actor, done) : [];
      return { ...withWarnings(describeDone(done) + rest, warnings), leadsTo: here, done };
    },
    async (retry) => queueView(await queueOf(request, retry)),
  );
}

/** @throws Refused */
function refuseToTakeOver(cases: Case[], { name }: Actor): void {
  const theirs = cases.flatMap(({ id, owner }) =>
    owner === null || owner === name ? [] : `${caseName(id)} from ${inert(owner)}`,
  );
  if (theirs.length > 0)
    throw new Refused(
      'conflict',
      `That would take ${listSome(theirs, OWNERS_SHOWN)}, so nothing has changed yet. Untick what is theirs, or press Take over.`,
    );
}

/** A query that names no view and no filter is for the active cases. With a filter, it is for all that pass. */
export async function selectionOfQuery({ context, actor }: PageRequest, whole: ListQuery) {
  const { view: typed, ...query } = firstPage(whole);
  const view: ViewName = knownWord(
    'view',
    VIEW_NAMES,
    typed ?? (Object.keys(query).length > 0 ? 'all' : 'active'),
  );
  const asked = { ...filterOfQuery(context, actor, query), owner: query.owner };
  const person = personSearchedFor(context, actor, asked.text);
  const own = person ? { ...asked, text: undefined, caseIds: person.caseIds } : asked;
  const filter = await withTextFound(context, actor, own);
  if (filter.caseIds?.length === 0 && asked.text?.includes(' '))
    filter.caseIds = await casesTitled(context, actor, asked, asked.text);
  return { view, filter, isFiltered: Object.keys(query).length > 0, isPerson: person !== undefined };
}

async function queueOf(request: PageRequest, retry?: Retry): Promise<Queue> {
  const { c, context, actor, selectsAll, now } = request;
  const query = parseListQuery('cases', new URL(c.req.url).search);
  const after = query.before === undefined ? undefined : parseCursor(query.before);
  const { view, filter, isFiltered, isPerson } = await selectionOfQuery(request, query);
  const countOf = (name: ViewName) => countCases(context.db, inView(context, actor, name, filter));
  const total = countOf(view);
  // An empty view is not queried, since that would scan every other case.
  const { items, next } =
    total > 0
      ? queuePage(context, actor, inView(context, actor, view, filter), PAGE_SIZE, after)
      : { items: [], next: null };
  return {
    query: { ...query, view },
    tabs: VIEW_NAMES.map((name) => ({
      name,
      count: name === view ? total : isCounted(filter) ? countOf(name) : null,
    })),
    total,
    elsewhere: isFiltered && view !== 'all' ? countOf('all') - total : 0,
    isPerson,
    cases: items,
    selected: selectsAll ? items.map(({ id }) => id) : (retry?.selected ?? []),
    next: next && `${next.severity}-${next.id}`,
    domains: domainsKnownTo(context.settings, actor),
    actor,
    retry,
    now,
  };
}

/** @throws FilterRefused */
function parseCursor(typed: string): CaseCursor {
  const [, word, id] = /^(\w+)-(\d{1,15})$/.exec(typed) ?? [];
  const severity = SEVERITIES.find((one) => one === word);
  if (severity) return { severity, id: Number(id) };
  throw new FilterRefused('before must be a place in the list, such as high-12.');
}
