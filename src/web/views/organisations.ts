import { html } from 'hono/html';
import { inert } from '../../base/text/inert-text.ts';
import { count, number } from '../../base/text/wording.ts';
import { gapPhrase } from '../../polling/gaps.ts';
import type { OrganisationState } from '../page-data/organisations.ts';
import type { Overview } from '../page-data/overview.ts';
import { VIEWS } from '../page-data/queue.ts';
import { listPath } from '../pages/list-query.ts';
import type { Markup } from './layout.ts';
import { sourceLabels } from './operations.ts';
import { panel, since } from './parts.ts';

const SHOWN_AT_FIRST = 15;
const GAPS_SHOWN = 2;
const COLUMNS = [
  ['action', 'toDo'],
  ['progress', 'inProgress'],
  ['overdue', 'overdue'],
] as const;

/** With hundreds, the worst are shown, and the rest are counted by their verdicts until they are unfolded. */
export function organisationsPanel({ organisations, switchedOff }: Overview, now: number): Markup {
  const table = (states: OrganisationState[]) => html`<table class="organisations">
    <thead><tr><th>Organisation</th><th>Verdict</th><th class="number">Accounts exposed</th>${COLUMNS.map(([view]) => html`<th class="number">${VIEWS[view].label}</th>`)}</tr></thead>
    <tbody>${states.map((state) => row(state, switchedOff, now))}</tbody>
  </table>`;
  const rest = organisations.slice(SHOWN_AT_FIRST);
  const verdicts = rest.map(({ verdict }) => verdict);
  const tally = [...new Set(verdicts)].map(
    (verdict) => `${verdict}: ${number(verdicts.filter((one) => one === verdict).length)}`,
  );
  const folded = html`<details><summary class="foot">${number(rest.length)} more. ${tally.join(' · ')}</summary>${table(rest)}</details>`;
  const content = html`${table(organisations.slice(0, SHOWN_AT_FIRST))}${rest.length > 0 && folded}`;
  return panel('Organisations', content, organisations.length > 1 && 'Worst first');
}

function row(state: OrganisationState, offForAll: string[], now: number): Markup {
  const { key, name, gaps, checkedAt, work, verdict, tone } = state;
  const home = listPath('cases', { view: 'active', org: key });
  const off = state.off.filter((source) => !offForAll.includes(source));
  const notes = [
    ...gaps.slice(0, GAPS_SHOWN).map((gap) => gapPhrase({ ...gap, domains: [] })),
    ...(gaps.length > GAPS_SHOWN ? [`and ${count(gaps.length - GAPS_SHOWN, 'more gap')}`] : []),
  ];
  const numbers = COLUMNS.map(([view, name]) => figure(work[name], listPath('cases', { view, org: key })));
  return html`<tr>
    <td><a href="${home}">${inert(name)}</a>
      ${notes.map((note) => html`<p class="gap medium">${note}</p>`)}
      ${off.length > 0 && html`<p class="gap neutral">Switched off: ${sourceLabels(off)}</p>`}</td>
    <td><span class="dot ${tone}">${verdict}</span>
      ${checkedAt !== null && html`<p class="gap neutral">checked ${since(checkedAt, now)}</p>`}</td>
    ${figure(work.exposed.total, `accounts?${new URLSearchParams({ org: key })}`)}${numbers}
  </tr>`;
}

function figure(amount: number, path: string): Markup {
  const link = html`<a href="${path}">${number(amount)}</a>`;
  return html`<td class="number">${amount > 0 ? link : html`<span class="soft">–</span>`}</td>`;
}
