import { html } from 'hono/html';
import { normalise } from '../../base/text/match.ts';
import { shown } from '../../base/text/phrases.ts';
import { number } from '../../base/text/wording.ts';
import { SEVERITIES, STATUSES } from '../../findings/finding.ts';
import { KINDS, traitsOf } from '../../findings/kinds/kinds.ts';
import { LONGEST_SEARCH } from '../../findings/typed-filter.ts';
import { organisationKeyOf, type WatchedDomain } from '../../targets/domain.ts';
import { type ListName, type ListQuery, listPath, PARAMETERS } from '../pages/list-query.ts';
import { firstPage, nextPage, PAGE_SIZE, pageNumber, previousPage } from '../pages/paging.ts';
import type { Markup } from './layout.ts';

type FilterName = Exclude<keyof ListQuery, 'view' | 'format' | 'before' | 'page' | 'trail'>;
/** A value, and what it is called. */
type Choice = [string, string];

const LABELS: Record<FilterName, string> = {
  q: 'Search',
  org: 'Organisation',
  domain: 'Domain',
  tag: 'Tag',
  kind: 'Kind',
  severity: 'Severity',
  status: 'Status',
  state: 'State',
  origin: 'Origin',
  since: 'Since',
  until: 'Until',
  case: 'Case',
  account: 'Account',
  owner: 'Owner',
};
const FILTER_NAMES = Object.keys(LABELS) as FilterName[];

const plain = (values: readonly string[]) => [...new Set(values)].map((value): Choice => [value, value]);

function choicesFor(domains: WatchedDomain[]): Partial<Record<FilterName, Choice[]>> {
  const organisations = plain(domains.map(organisationKeyOf).sort());
  const tags = plain(domains.flatMap((domain) => domain.tags).sort());
  return {
    ...(organisations.length > 1 && { org: organisations }),
    ...(tags.length > 0 && { tag: tags }),
    kind: KINDS.map((kind) => [kind, traitsOf(kind).label]),
    severity: [['urgent', 'critical or high'], ...plain(SEVERITIES.toReversed())],
    status: plain(STATUSES),
    origin: [
      ['new', 'new'],
      ['baseline', 'history'],
    ],
  };
}

/** The search, the other filters folded beside it, and under them every filter in force, each as a link that removes it. */
export function filters(list: ListName, whole: ListQuery, domains: WatchedDomain[]): Markup {
  const query = firstPage(whole);
  const choices = choicesFor(domains);
  const names = FILTER_NAMES.filter((name) => PARAMETERS[list].some((one) => one === name));
  const chosen = (name: FilterName) =>
    choices[name]?.find(([value]) => normalise(value) === normalise(query[name] ?? ''));

  function field(name: FilterName): Markup | undefined {
    const typed = query[name];
    if (!choices[name] || (typed && !chosen(name)))
      return typed ? html`<input type="hidden" name="${name}" value="${typed}">` : undefined;
    const options = choices[name].map(
      (choice) =>
        html`<option value="${choice[0]}" ${typed && choice === chosen(name) && 'selected'}>${choice[1]}</option>`,
    );
    return html`<label>${LABELS[name]}<select name="${name}"><option value="">any</option>${options}</select></label>`;
  }

  const chips = names
    .filter((name) => query[name])
    .map((name) => {
      const text = `${LABELS[name]}: ${chosen(name)?.[1] ?? shown(query[name] ?? '', 60)}`;
      return html`<a class="chip" href="${listPath(list, { ...query, [name]: undefined })}" aria-label="Remove ${text}">${text} ×</a>`;
    });
  return html`<form class="search" action="${list}" role="search" aria-label="This list">
      ${query.view && html`<input type="hidden" name="view" value="${query.view}">`}
      <input type="search" name="q" value="${query.q}" maxlength="${LONGEST_SEARCH}" aria-label="Search" placeholder="Search ${list}">
      <button>Search</button>
      <details><summary class="button">Filters</summary>
        <div class="filters">${names.filter((name) => name !== 'q').map(field)}<button>Apply</button></div></details>
    </form>
    ${chips.length > 0 && html`<div class="inline">${chips}<a href="${listPath(list, { view: query.view })}">Clear all</a></div>`}`;
}

/** @param total null if it is not known */
export function pager(
  list: ListName,
  query: ListQuery,
  next: string | null,
  total: number | null,
): Markup | false {
  const page = pageNumber(query);
  // Triage may have thinned the pages before this one.
  const last = next === null ? page : total && Math.max(page + 1, Math.ceil(total / PAGE_SIZE));
  const link = (to: ListQuery, text: string, rel: string) =>
    html`<a rel="${rel}" href="${listPath(list, to)}">${text}</a>`;
  return (
    last !== 1 &&
    html`<nav class="foot pager" aria-label="Pages">
      ${page > 2 && link(firstPage(query), 'First', 'first')}${page > 1 && link(previousPage(query), '← Previous', 'prev')}
      <span class="soft">Page ${number(page)}${last ? ` of ${number(last)}` : ''}</span>
      ${next && link(nextPage(query, next), 'Next →', 'next')}</nav>`
  );
}
