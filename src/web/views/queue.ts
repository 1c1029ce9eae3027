import { html } from 'hono/html';
import { count, number } from '../../base/text/wording.ts';
import { isClosed, type Status } from '../../findings/finding.ts';
import type { Actor } from '../../targets/actor.ts';
import type { WatchedDomain } from '../../targets/domain.ts';
import type { CaseLine } from '../page-data/case-line.ts';
import { VIEWS, type ViewName } from '../page-data/queue.ts';
import type { Retry } from '../pages/form.ts';
import { type ListQuery, listPath } from '../pages/list-query.ts';
import { firstPage } from '../pages/paging.ts';
import { filters, pager } from './filters.ts';
import type { Markup, View } from './layout.ts';
import { noteField, nothing, panel, refusal, statusButtons } from './parts.ts';
import { caseRows } from './rows.ts';
import { selectionForm } from './selection.ts';

export interface Queue {
  query: ListQuery & { view: ViewName };
  /** A count is null where it would take long. */
  tabs: { name: ViewName; count: number | null }[];
  total: number;
  /** How many pass the filters, but are outside the view. */
  elsewhere: number;
  /** The search is for a person who has an account. */
  isPerson: boolean;
  cases: CaseLine[];
  selected: number[];
  next: string | null;
  domains: WatchedDomain[];
  actor: Actor;
  retry?: Retry;
  now: number;
}

export function queueView(queue: Queue): View {
  const { query, total, cases, selected, next, domains, actor, retry, now } = queue;
  // A note is offered again even if the cases that it was for have left the list.
  const hasForm = actor.role === 'responder' && (cases.length > 0 || Boolean(retry?.note));
  const rows =
    cases.length > 0
      ? caseRows(cases, query, now, hasForm ? selected : undefined)
      : nothing(query.view === 'all' ? 'No case matches.' : 'No case in this view matches.');
  const form = { path: listPath('cases', query), rows, size: cases.length, label: 'With the selected cases' };
  const content = html`${hasForm ? selectionForm({ ...form, controls: controls(queue) }) : rows}
    ${pager('cases', query, next, total)}`;
  const body = html`<h1 class="list">Cases</h1>
    ${tabs(queue)}
    ${filters('cases', query, domains)}
    ${queue.isPerson && html`<p>These are one person's cases, under all of their names. <a href="${listPath('accounts', { q: query.q })}">See their account</a></p>`}
    ${elsewhereNotice(queue)}${refusal(retry?.reason)}
    ${panel(count(total, 'case'), content, 'Worst first, then newest')}`;
  return { title: `Cases: ${VIEWS[query.view].label.toLowerCase()}`, section: 'cases', body };
}

function elsewhereNotice({ query, total, elsewhere }: Queue): Markup | false {
  const matches = count(
    elsewhere,
    `${total > 0 ? 'more ' : ''}case matches`,
    `${total > 0 ? 'more ' : ''}cases match`,
  );
  return (
    elsewhere > 0 &&
    html`<div class="notice low"><p>${matches} outside ${VIEWS[query.view].label}.
      <a href="${listPath('cases', { ...firstPage(query), view: 'all' })}">See ${total + elsewhere > 1 ? `all ${number(total + elsewhere)}` : 'it'}</a></p></div>`
  );
}

function tabs({ query, tabs: all }: Queue): Markup {
  const links = all.map(
    ({ name, count: amount }) => html`<a href="${listPath('cases', { ...firstPage(query), view: name })}"
      aria-current="${name === query.view ? 'page' : 'false'}">${VIEWS[name].label}${amount !== null && html` <span>${number(amount)}</span>`}</a>`,
  );
  return html`<nav class="tabs" aria-label="Views">${links}</nav>`;
}

/** Taking a colleague's case is refused at first, and the form then comes back with the button that does it. */
function controls({ cases, selected, actor, retry }: Queue): Markup {
  const closed = cases.filter(({ status }) => isClosed(status)).length;
  const moves: Status[] = closed < cases.length ? ['acknowledged', 'resolved', 'dismissed'] : [];
  const isContested =
    retry?.isTaking &&
    cases.some(({ id, owner }) => selected.includes(id) && (owner ?? actor.name) !== actor.name);
  return html`${noteField(retry?.note, 'Note', 'Note, optional')}
    <div class="buttons">
      ${statusButtons('status', closed > 0 ? [...moves, 'open'] : moves)}
      ${moves.length > 0 && html`<button name="take">Assign to me</button>`}
      ${isContested && html`<button name="take" value="over" class="primary">Take over</button>`}
    </div>`;
}
