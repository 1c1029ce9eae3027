import { html } from 'hono/html';
import type { STATE_WORDS } from '../../accounts/search.ts';
import { capitalised, count, number } from '../../base/text/wording.ts';
import type { Page } from '../../db/slices.ts';
import { caveatsOf, type ShownAccount } from '../../directories/containment/of-account.ts';
import type { WatchedDomain } from '../../targets/domain.ts';
import { type ListQuery, listPath } from '../pages/list-query.ts';
import { firstPage } from '../pages/paging.ts';
import { filters, pager } from './filters.ts';
import type { Markup, View } from './layout.ts';
import { nothing, panel } from './parts.ts';
import { accountRows } from './rows.ts';

interface AccountList extends Page<ShownAccount, string> {
  query: ListQuery;
  tabs: { state: (typeof STATE_WORDS)[number]; total: number; isCurrent: boolean }[];
  domains: WatchedDomain[];
  now: number;
}

export function accountsView({ items, next, query, tabs, domains, now }: AccountList): View {
  const links = tabs.map(
    ({ state, total, isCurrent }) => html`<a href="${listPath('accounts', { ...firstPage(query), state })}"
      aria-current="${isCurrent ? 'page' : 'false'}">${capitalised(state)} <span>${number(total)}</span></a>`,
  );
  const total = tabs.find(({ isCurrent }) => isCurrent)?.total ?? 0;
  const none =
    query.q === undefined
      ? nothing('No account matches.')
      : html`<p class="padded soft">No account with that whole name matches.
          <a href="${listPath('cases', { q: query.q })}">Search the cases for a part of a name</a></p>`;
  const content = html`${items.length > 0 ? accountRows(items, now) : none}
    ${footnotes(items)}${pager('accounts', query, next, total)}`;
  const body = html`<h1 class="list">Accounts</h1>
    <nav class="tabs" aria-label="States">${links}</nav>
    ${filters('accounts', query, domains)}
    ${panel(count(total, 'account'), content, total > 0 && csvLink(query))}`;
  return { title: 'Accounts', section: 'accounts', body };
}

export function csvLink(query: ListQuery, text = 'Download CSV'): Markup {
  return html`<a href="${listPath('accounts', { ...firstPage(query), format: 'csv' })}">${text}</a>`;
}

export function footnotes(accounts: ShownAccount[]): Markup {
  return html`${caveatsOf(accounts).map((text) => html`<p class="foot soft">${text}</p>`)}`;
}
