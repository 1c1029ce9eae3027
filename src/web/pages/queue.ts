import { closingWarnings, followDecisions } from '../../accounts/marking.ts';
import { withoutSurroundings } from '../../base/text/typed.ts';
import { count } from '../../base/text/wording.ts';
import { amend } from '../../cases/amend.ts';
import { caseIdOf, caseName } from '../../cases/case.ts';
import { isCounted } from '../../cases/filter.ts';
import type { CaseCursor } from '../../cases/list.ts';
import { countCases } from '../../cases/list.ts';
import { caseOf, withTextFound } from '../../cases/queries.ts';
import { Refused } from '../../cases/refusal.ts';
import { domainsKnownTo, FilterRefused, knownWord } from '../../findings/filter-words.ts';
import { isClosed, SEVERITIES } from '../../findings/finding.ts';
import { inView, queuePage, VIEW_NAMES, type ViewName } from '../page-data/queue.ts';
import type { View } from '../views/layout.ts';
import { queueView } from '../views/queue.ts';
import { type Retry, selectedIn, statusIn } from './form.ts';
import { filterOfQuery, type ListQuery, parseListQuery, personSearchedFor } from './list-query.ts';
import { describeDone, withWarnings } from './outcome.ts';
import type { PageRequest } from './page-request.ts';

const PAGE_SIZE = 25;
/** As it stands alone, in an alert's footnote, or at the start of a ticket's subject. */
const PASTED_CASE = /^(?:(?:re|fwd?):\s*)*(?:\[(C-\d+)\]|(?:(?:case|open)\s+)?#?(C-\d+)$)/i;

export async function showQueue(request: PageRequest) {
  const { c, context, actor } = request;
  const [, inBrackets, alone] = PASTED_CASE.exec(withoutSurroundings(c.req.query('q') ?? '')) ?? [];
  const pasted = caseOf(context, actor, caseIdOf(inBrackets ?? alone ?? '') ?? 0);
  return pasted
    ? request.goTo(`cases/${caseName(pasted.id)}`)
    : request.show(await queueOf(request, request.retry));
}

export function changeSelected(request: PageRequest) {
  const { context, actor, here } = request;
  return request.act(
    async (form) => {
      const selected = selectedIn(form);
      if (selected.length === 0) throw new Refused('invalid', 'Select one case or more first.');
      const status = statusIn(form, 'status');
      // Finished work stays finished. A case that was closed after it was shown is refused as stale.
      const isFinished = ({ caseId, version }: (typeof selected)[number]) => {
        const one = caseOf(context, actor, caseId);
        return status !== 'open' && one?.version === version && isClosed(one.status);
      };
      const wanted = selected.filter((ref) => !isFinished(ref));
      const owner = form.has('take') ? actor.name : undefined;
      const done = amend(context, actor, wanted, {
        status,
        owner,
        note: form.get('note') ?? undefined,
      });
      followDecisions(context);
      const skipped = selected.length - wanted.length;
      const rest =
        skipped > 0 ? ` ${count(skipped, 'closed case was', 'closed cases were')} left alone.` : '';
      const warnings = status === 'resolved' ? closingWarnings(context, actor, done) : [];
      return { ...withWarnings(describeDone(done) + rest, warnings), leadsTo: here, done };
    },
    (retry) => queueOf(request, retry),
  );
}

/** A query that names no view and no filter is for the active cases. With a filter, it is for all that pass. */
export async function selectionOfQuery(
  { context, actor }: PageRequest,
  { before, view: typed, ...query }: ListQuery,
) {
  const view: ViewName = knownWord(
    'view',
    VIEW_NAMES,
    typed ?? (Object.keys(query).length > 0 ? 'all' : 'active'),
  );
  const asked = { ...filterOfQuery(context, actor, query), owner: query.owner };
  const person = personSearchedFor(context, actor, asked.text);
  const own = person ? { ...asked, text: undefined, caseIds: person.caseIds } : asked;
  return { view, filter: await withTextFound(context, actor, own), isPerson: person !== undefined };
}

async function queueOf(request: PageRequest, retry?: Retry): Promise<View> {
  const { c, context, actor, now } = request;
  const query = parseListQuery('cases', new URL(c.req.url).search);
  const after = query.before === undefined ? undefined : parseCursor(query.before);
  const { view, filter, isPerson } = await selectionOfQuery(request, query);
  const countOf = (name: ViewName) => countCases(context.db, inView(context, actor, name, filter));
  const total = countOf(view);
  // An empty view is not queried, since that would scan every other case.
  const { items, next } =
    total > 0
      ? queuePage(context, actor, inView(context, actor, view, filter), PAGE_SIZE, after)
      : { items: [], next: null };
  return queueView({
    query: { ...query, view },
    tabs: VIEW_NAMES.map((name) => ({
      name,
      count: name === view ? total : isCounted(filter) ? countOf(name) : null,
    })),
    total,
    isPerson,
    cases: items,
    next: next && `${next.severity}-${next.id}`,
    domains: domainsKnownTo(context.settings, actor),
    mayChange: actor.role === 'responder',
    retry,
    now,
  });
}

/** @throws FilterRefused */
function parseCursor(typed: string): CaseCursor {
  const [, word, id] = /^(\w+)-(\d{1,15})$/.exec(typed) ?? [];
  const severity = SEVERITIES.find((one) => one === word);
  if (severity) return { severity, id: Number(id) };
  throw new FilterRefused('before must be a place in the list, such as high-12.');
}
