import { closingWarnings, followDecisions } from '../../accounts/marking.ts';
import { recordsOfPerson } from '../../accounts/search.ts';
import type { Context } from '../../app/context.ts';
import { countFindings, findingsPage } from '../../cases/findings.ts';
import { Refused } from '../../cases/refusal.ts';
import { triage } from '../../cases/triage.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import { domainsKnownTo, FilterRefused } from '../../findings/filter-words.ts';
import type { Actor } from '../../targets/actor.ts';
import { type FindingPage, findingPageData } from '../page-data/finding.ts';
import { findingView } from '../views/finding.ts';
import { findingsView } from '../views/findings.ts';
import { type Retry, statusIn } from './form.ts';
import { filterOfQuery, findingPath, listPath, parseListQuery, personSearchedFor } from './list-query.ts';
import { type Result, withWarnings } from './outcome.ts';
import { NotFound, type PageRequest } from './page-request.ts';
import { PAGE_SIZE, previousPage } from './paging.ts';

export async function showFindings({ c, context, actor, now, show, goTo }: PageRequest) {
  const query = parseListQuery('findings', new URL(c.req.url).search);
  if (!/^[1-9]\d{0,14}$/.test(query.before ?? '1'))
    throw new FilterRefused('before must be a whole number, 1 or more.');
  const filter = withPersonFound(context, actor, filterOfQuery(context, actor, query));
  const page = await findingsPage(context, actor, filter, PAGE_SIZE, Number(query.before ?? Infinity));
  if (page.items.length === 0 && query.before) return goTo(listPath('findings', previousPage(query)));
  return show(
    findingsView(
      page,
      countFindings(context, actor, filter),
      query,
      domainsKnownTo(context.settings, actor),
      now,
    ),
  );
}

function withPersonFound(context: Context, actor: Actor, filter: FindingFilter): FindingFilter {
  const { account, text } = filter;
  const person = account ? recordsOfPerson(context, actor, account) : personSearchedFor(context, actor, text);
  // A person who is only among the rest of a machine's logins has no finding of their own.
  if (!person?.seqs.length) return filter;
  return { ...filter, [account ? 'account' : 'text']: undefined, seqs: person.seqs };
}

export function showFinding(request: PageRequest) {
  return request.show(pageOf(request, request.retry));
}

export function changeFinding(request: PageRequest) {
  return request.act(
    (form) => changeStatus(request, form),
    (retry) => pageOf(request, retry),
  );
}

async function changeStatus(request: PageRequest, form: URLSearchParams): Promise<Result> {
  const { finding } = dossierAt(request);
  const status = statusIn(form, 'finding');
  if (!status) throw new Refused('invalid', 'Choose a status.');
  const version = form.has('version') ? Number(form.get('version')) : undefined;
  const decision = { targets: [{ finding, version }], status, note: form.get('note') ?? undefined };
  const done = triage(request.context, request.actor, decision);
  followDecisions(request.context);
  const warnings = status === 'resolved' ? closingWarnings(request.context, request.actor, done) : [];
  return {
    ...withWarnings(`The finding is now ${status}.`, warnings),
    leadsTo: findingPath(finding.id, request.listFrom('findings')),
    done,
  };
}

function pageOf(request: PageRequest, retry?: Retry) {
  return findingView(dossierAt(request), request.actor, request.listFrom('findings'), request.now, retry);
}

function dossierAt({ c, context, actor }: PageRequest): FindingPage {
  const page = findingPageData(context, actor, c.req.param('id') ?? '');
  if (page) return page;
  throw new NotFound(
    'No such finding',
    'It may have been erased, or have passed the retention period. A shortened id may also fit several findings.',
  );
}
