import { html } from 'hono/html';
import { count, number } from '../../base/text/wording.ts';
import type { Status } from '../../findings/finding.ts';
import { isClosed } from '../../findings/finding.ts';
import type { WatchedDomain } from '../../targets/domain.ts';
import type { CaseLine } from '../page-data/case-line.ts';
import { VIEWS, type ViewName } from '../page-data/queue.ts';
import { type Retry, selectionOf } from '../pages/form.ts';
import { type ListQuery, listPath } from '../pages/list-query.ts';
import { filters, pager } from './filters.ts';
import type { Markup, View } from './layout.ts';
import { noteField, nothing, panel, refusal, statusButtons } from './parts.ts';
import { caseRows } from './rows.ts';

interface Queue {
  query: ListQuery & { view: ViewName };
  /** A count is null where it would take long. */
  tabs: { name: ViewName; count: number | null }[];
  total: number;
  /** The search is for a person who has an account. */
  isPerson: boolean;
  cases: CaseLine[];
  next: string | null;
  domains: WatchedDomain[];
  mayChange: boolean;
  retry?: Retry;
  now: number;
}

export function queueView(queue: Queue): View {
  const { query, total, cases, next, domains, mayChange, retry, now } = queue;
  // A note is offered again even if the cases that it was for have left the list.
  const hasForm = mayChange && (cases.length > 0 || Boolean(retry?.note));
  const rows =
    cases.length > 0
      ? caseRows(cases, query, now, hasForm ? (retry?.selected ?? []) : undefined)
      : none(query);
  const content = html`${hasForm ? selectionForm(queue, rows) : rows}${pager('cases', query, next)}`;
  const body = html`<div class="title"><h1>Cases</h1></div>
    ${tabs(queue)}
    ${filters('cases', query, domains)}
    ${queue.isPerson && html`<p>These are one person's cases, under all of their names. <a href="${listPath('accounts', { q: query.q })}">See their account</a></p>`}
    ${refusal(retry?.reason)}
    ${panel(count(total, 'case'), content, 'Worst first, then newest')}`;
  return { title: `Cases: ${VIEWS[query.view].label.toLowerCase()}`, section: 'cases', body };
}

function none(query: Queue['query']): Markup {
  if (query.view === 'all') return nothing('No case matches.');
  const all = listPath('cases', { ...query, view: 'all', before: undefined });
  return html`<p class="padded soft">No case in this view matches. <a href="${all}">Look among all cases</a></p>`;
}

function tabs({ query, tabs: all }: Queue): Markup {
  const links = all.map(
    ({
      name,
      count: amount,
    }) => html`<a href="${listPath('cases', { ...query, view: name, before: undefined })}"
      aria-current="${name === query.view ? 'page' : 'false'}">${VIEWS[name].label}${amount !== null && html` <span>${number(amount)}</span>`}</a>`,
  );
  return html`<nav class="tabs" aria-label="Views">${links}</nav>`;
}

function selectionForm({ query, cases, retry }: Queue, rows: Markup): Markup {
  const closed = cases.filter(({ status }) => isClosed(status)).length;
  const moves: Status[] = closed < cases.length ? ['acknowledged', 'resolved', 'dismissed'] : [];
  return html`<form class="selection" method="post" action="${listPath('cases', query)}">
    <label class="lead all"><input type="checkbox" name="all" value="${cases.map(selectionOf).join(' ')}">
      Select all ${number(cases.length)} on this page</label>
    ${rows}
    <div class="foot together" role="group" aria-label="With the selected cases">
      ${noteField(retry?.note)}
      <div class="buttons">
        ${statusButtons('status', closed > 0 ? [...moves, 'open'] : moves)}<button name="take">Assign to me</button>
      </div>
    </div>
  </form>`;
}
