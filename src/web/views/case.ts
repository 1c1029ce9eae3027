import { html } from 'hono/html';
import { duePhrase } from '../../alerts/cards/cases.ts';
import { moment } from '../../base/text/dates.ts';
import { inert } from '../../base/text/inert-text.ts';
import { dotted, shown } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { caseName, isOverdue } from '../../cases/case.ts';
import { LONGEST_NAME } from '../../cases/refusal.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { ACTION_LABELS } from '../../directories/containment/wording.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { Actor } from '../../targets/actor.ts';
import type { CasePage } from '../page-data/case.ts';
import type { Retry } from '../pages/form.ts';
import { casePath, type ListQuery, listPath } from '../pages/list-query.ts';
import type { Outcome } from '../pages/outcome.ts';
import { accountsPanel } from './case-accounts.ts';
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
  /** Where in its accounts the page starts. */
  before?: string;
  owners: string[];
  /** The containment to offer for the whole case, and for the ticked accounts. */
  actions: readonly ActionName[];
  accountActions: readonly ActionName[];
  /** The actor's last change, while it is also this case's. */
  undoable?: Outcome;
  retry?: Retry;
  now: number;
}

export function caseView(one: CasePage, setting: Setting): View {
  const { actor, list, before, accountActions, undoable, retry, now } = setting;
  const { id, kind, lead, severity, status } = one;
  const traits = traitsOf(kind);
  const facts = (traits.caseFacts ?? traits.facts)(lead, now);
  const mayChange = actor.role === 'responder';
  // What was typed goes back into the form that it came from.
  const [ofAccounts, ofCase] = retry?.accounts ? [retry] : [undefined, retry];
  const ticks = {
    path: casePath(id, list),
    tellPath: casePath(id, list, '/tell'),
    before,
    mayChange,
    actions: accountActions,
    retry: ofAccounts,
    now,
  };
  const body = html`
    ${list && neighbours(id, list)}
    <div class="title">
      <p class="inline">${badge(severity)}${badge(status === 'resolved' ? 'good' : 'neutral', status)}
        <span class="soft">${dotted(caseName(id), shown(one.organisation, 80), one.history && 'history, stored without an alert')}
          · opened ${since(one.openedAt, now)}</span></p>
      <h1>${caseHeadline(one)}</h1>
      <p class="inline standing">${standing(one, now)}</p>
      <p class="soft">${shown(one.reasons.join(' · '), 600)}</p>
      ${one.sameMachineAs && html`<p>This machine is also in <a href="${casePath(one.sameMachineAs)}">${caseName(one.sameMachineAs)}</a>.</p>`}
    </div>
    ${refusal(retry?.reason)}
    ${stepList(lead)}
    <div class="columns file">
      ${mayChange && panel('Triage', triageForm(one, { ...setting, retry: ofCase }))}
      <div class="stack known">
        ${(one.machine !== null || one.accountCount > 0) && accountsPanel(one, ticks)}
        ${facts.length > 0 && panel(one.machine ? 'Machine' : 'What is known', factList(facts))}
        ${one.lookalike && lookalikePanel(one.lookalike)}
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

function lookalikePanel({ blocking, recipient, report }: NonNullable<CasePage['lookalike']>): Markup {
  return panel(
    'Block and report',
    html`<div class="padded stack">
      <p>${blocking}</p>
      <p>${recipient}</p>
      <label>Abuse report, to complete and copy<textarea rows="12">${report}</textarea></label>
    </div>`,
  );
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
