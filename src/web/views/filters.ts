import { html } from 'hono/html';
import { normalise } from '../../base/text/match.ts';
import { shown } from '../../base/text/phrases.ts';
import { SEVERITIES, STATUSES } from '../../findings/finding.ts';
import { KINDS, traitsOf } from '../../findings/kinds/kinds.ts';
import { LONGEST_SEARCH } from '../../findings/typed-filter.ts';
import { organisationKeyOf, type WatchedDomain } from '../../targets/domain.ts';
import { type ListName, type ListQuery, listPath, PARAMETERS } from '../pages/list-query.ts';
import type { Markup } from './layout.ts';

type FilterName = Exclude<keyof ListQuery, 'view' | 'format' | 'before'>;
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

/** The form, and under it every filter in force, each as a link that removes it. */
export function filters(list: ListName, { before, ...query }: ListQuery, domains: WatchedDomain[]): Markup {
  const choices = choicesFor(domains);
  const names = FILTER_NAMES.filter((name) => PARAMETERS[list].some((one) => one === name));
  const chosen = (name: FilterName) =>
    choices[name]?.find(([value]) => normalise(value) === normalise(query[name] ?? ''));

  function field(name: FilterName): Markup | undefined {
    const typed = query[name];
    if (name === 'q')
      return html`<label class="wide">Search<input type="search" name="q" value="${typed}" maxlength="${LONGEST_SEARCH}"></label>`;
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
  return html`<form class="filters" action="${list}" role="search" aria-label="This list">
      ${query.view && html`<input type="hidden" name="view" value="${query.view}">`}
      ${names.map(field)}
      <button>Filter</button>
    </form>
    ${chips.length > 0 && html`<div class="inline">${chips}<a href="${listPath(list, { view: query.view })}">Clear all</a></div>`}`;
}

export function pager(list: ListName, query: ListQuery, next: string | null): Markup | false {
  const first =
    query.before && html`<a href="${listPath(list, { ...query, before: undefined })}">← First page</a>`;
  const more =
    next && html`<a rel="next" href="${listPath(list, { ...query, before: next })}">Next page →</a>`;
  return Boolean(first || more) && html`<nav class="foot pager" aria-label="Pages">${first}${more}</nav>`;
}
