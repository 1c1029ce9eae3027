import { html } from 'hono/html';
import { count } from '../../base/text/wording.ts';
import type { Page } from '../../db/slices.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { WatchedDomain } from '../../targets/domain.ts';
import type { ListQuery } from '../pages/list-query.ts';
import { filters, pager } from './filters.ts';
import type { View } from './layout.ts';
import { nothing, panel } from './parts.ts';
import { findingRows } from './rows.ts';

export function findingsView(
  { items, next }: Page<StoredFinding>,
  total: number | null,
  query: ListQuery,
  domains: WatchedDomain[],
  now: number,
): View {
  const content = html`${items.length > 0 ? findingRows(items, now, { list: query }) : nothing('No finding matches.')}
    ${pager('findings', query, next?.toString() ?? null, total)}`;
  const body = html`<h1 class="list">Findings</h1>
    ${filters('findings', query, domains)}
    ${panel(total === null ? 'Matching findings' : count(total, 'finding'), content, 'Latest first')}`;
  return { title: 'Findings', section: 'findings', body };
}
