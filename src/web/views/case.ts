import { html } from 'hono/html';
import { duePhrase } from '../../alerts/cards/cases.ts';
import { moment } from '../../base/text/dates.ts';
import { inert } from '../../base/text/inert-text.ts';
import { dotted, shown } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { caseName, isOverdue } from '../../cases/case.ts';
import { LONGEST_NAME } from '../../cases/refusal.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { ACTION_LABELS, NOT_ENDED, standingPhrase } from '../../directories/containment/wording.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import { NOT_READ } from '../../findings/machine.ts';
import { LONGEST_SEARCH } from '../../findings/typed-filter.ts';
import type { Actor } from '../../targets/actor.ts';
import type { CasePage } from '../page-data/case.ts';
import type { Retry } from '../pages/form.ts';
import { casePath, type ListQuery, listPath } from '../pages/list-query.ts';
import type { Outcome } from '../pages/outcome.ts';
import { historyPanel } from './history.ts';
import { type Markup, undoButton, type View } from './layout.ts';
import {
  badge,
  factList,
  movesFrom,
  noteField,
  panel,
  refusal,
  since,
  statusButtons,
  stepList,
} from './parts.ts';
import { caseHeadline, findingRows } from './rows.ts';

interface Setting {
  actor: Actor;
  /** The one that the case was reached from. */
  list?: ListQuery;
  owners: string[];
  /** The containment to offer. */
  actions: readonly ActionName[];
  /** The actor's last change, while it is also this case's. */
  undoable?: Outcome;
  retry?: Retry;
  now: number;
}

export function caseView(one: CasePage, setting: Setting): View {
  const { actor, list, undoable, retry, now } = setting;
  const { id, kind, lead, severity, status } = one;
  const traits = traitsOf(kind);
  const facts = (traits.caseFacts ?? traits.facts)(lead, now);
  const body = html`
    ${list && neighbours(id, list)}
    <div class="title">
      <p class="inline">${badge(severity)}${badge(status === 'resolved' ? 'good' : 'neutral', status)}
        <span class="soft">${dotted(caseName(id), shown(one.organisation, 80), one.history && 'history, stored without an alert')}
          · opened ${since(one.openedAt, now)}</span></p>
      <h1>${caseHeadline(one)}</h1>
      <p class="inline standing">${standing(one, now)}</p>
      <p class="soft">${shown(one.reasons.join(' · '), 600)}</p>
    </div>
    ${refusal(retry?.reason)}
    ${stepList(lead)}
    <div class="columns file">
      ${actor.role === 'responder' && panel('Triage', triageForm(one, setting))}
      <div class="stack known">
        ${one.machine && accountsPanel(one.machine)}
        ${facts.length > 0 && panel(one.machine ? 'Machine' : 'What is known', factList(facts))}
        ${findingsPanel(one, now)}
      </div>
      ${historyPanel(one.events, now, undoable && undoButton(undoable, casePath(id, list)))}
    </div>`;
  // The title ends up in the browser's history, so it names nobody.
  return { title: caseName(id), section: 'cases', body };
}

function neighbours(id: number, list: ListQuery): Markup {
  return html`<nav class="pager" aria-label="List">
    <a href="${listPath('cases', list)}#${caseName(id)}">← Back to the list</a>
    <a rel="next" href="${casePath(id, list, '/next')}">Next case →</a>
  </nav>`;
}

function standing(one: CasePage, now: number): Markup {
  const { owner, dueAt, acknowledgedAt, closedAt } = one;
  const actedAt = acknowledgedAt ?? closedAt;
  const verdict =
    duePhrase(one, now) || (actedAt !== null && dueAt !== null && (actedAt <= dueAt ? 'met' : 'missed'));
  const deadline = dueAt === null ? 'none' : dotted(verdict, `${moment(dueAt, 'UTC')} UTC`);
  return html`<span>Owner: <strong>${owner === null ? 'nobody' : inert(owner)}</strong></span>
    <span>Deadline: <strong class="${isOverdue(one, now) && 'critical late'}">${deadline}</strong></span>`;
}

/** Assign comes first, since Enter in its field presses the form's first button. */
function triageForm({ id, version, status, owner }: CasePage, setting: Setting): Markup {
  const { actor, list, owners, actions, retry } = setting;
  const containing = actions.map(
    (action) => html`<button name="contain" value="${action}">${ACTION_LABELS[action]}…</button>`,
  );
  return html`<form class="padded triage" method="post" action="${casePath(id, list)}">
    <input type="hidden" name="version" value="${version}"><input type="hidden" name="shown" value="${owner}">
    <div class="owner">
      <label>Owner<input name="owner" value="${retry?.owner ?? owner}" list="owners" maxlength="${LONGEST_NAME}" autocomplete="off"></label>
      <button>Assign</button>${owner !== actor.name && html`<button name="take">Take</button>`}
      <datalist id="owners">${owners.map((name) => html`<option value="${name}"></option>`)}</datalist>
    </div>
    ${noteField(retry?.note)}
    <div class="buttons">${statusButtons('status', movesFrom(status))}<button>Add note</button></div>
    ${actions.length > 0 && html`<div class="buttons">${containing}</div>`}
  </form>`;
}

function accountsPanel({ accounts, privateLogins, state }: NonNullable<CasePage['machine']>): Markup {
  const hasDirectory = accounts.some(standingPhrase);
  const rows = accounts.map(
    ({ username, label, hosts, ...known }) => html`<tr>
      <td><a href="${listPath('cases', { q: username.slice(0, LONGEST_SEARCH) })}">${shown(username, 200)}</a>${label && ` (${shown(label)})`}</td>
      <td>${hosts.map((host) => shown(host, 260)).join(', ') || html`<span class="soft">none known</span>`}</td>
      ${hasDirectory && html`<td>${standingPhrase(known) || 'not checked'}</td>`}
    </tr>`,
  );
  const others =
    state === 'read'
      ? html`<p class="foot soft">Private logins on this machine: ${number(privateLogins)}</p>`
      : html`<p class="foot medium late">Other logins on this machine: ${NOT_READ[state]}</p>`;
  const table = html`<table class="accounts"><thead><tr><th>Username</th><th>Company hosts</th>${hasDirectory && html`<th>Directory</th>`}</tr></thead><tbody>${rows}</tbody></table>`;
  const limits =
    accounts.some(({ sessions }) => sessions) &&
    html`<p class="foot soft">${NOT_ENDED['revoke-sessions']}</p>`;
  return panel('Accounts to reset', html`${table}${limits}${others}`, count(accounts.length, 'account'));
}

function findingsPanel({ id, findings, count: total, subjects, lead }: CasePage, now: number): Markup {
  const all = html`<a href="${listPath('findings', { case: caseName(id) })}">See all ${number(total)}</a>`;
  const rows = findingRows(findings, now, subjects === 1 ? lead.subject : undefined);
  return panel(
    total > findings.length ? `The worst ${findings.length} findings` : count(total, 'finding'),
    rows,
    total > findings.length && all,
  );
}
