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
  backLink,
  badge,
  factList,
  kindMark,
  moveButtons,
  noteField,
  ownerMark,
  panel,
  reasonList,
  refusal,
  since,
  statusMark,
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
  selectsAll: boolean;
  /** The actor's last change, while it is also this case's. */
  undoable?: Outcome;
  retry?: Retry;
  now: number;
}

/** The buttons stand under the title and among the accounts, and each saves the note and the owner of this form. */
const FORM = 'triage';

export function caseView(one: CasePage, setting: Setting): View {
  const { actor, list, before, actions, accountActions, selectsAll, undoable, retry, now } = setting;
  const { id, kind, lead, severity, status, reasons } = one;
  const traits = traitsOf(kind);
  const facts = (traits.caseFacts ?? traits.facts)(lead, now);
  const mayChange = actor.role === 'responder';
  // What was typed goes back into the form that it came from.
  const [ofAccounts, ofCase] = retry?.accounts ? [retry] : [undefined, retry];
  const containing = actions.map(
    (action) =>
      html`<button form="${FORM}" name="contain" value="${action}">${ACTION_LABELS[action]}…</button>`,
  );
  const ticks = {
    path: casePath(id, list),
    before,
    mayChange,
    forAll: html`${containing}${mayChange && html`<a class="button" href="${casePath(id, list, '/tell')}">Tell the people…</a>`}`,
    actions: accountActions,
    selectsAll,
    retry: ofAccounts,
    now,
  };
  const body = html`
    ${list && neighbours(id, list)}
    <div class="title">
      <p class="inline">${badge(severity)}
        <span class="soft">${kindMark(kind)}${dotted(caseName(id), shown(one.organisation, 80), one.history && 'history, stored without an alert')}
          · opened ${since(one.openedAt, now)}</span></p>
      <h1>${caseHeadline(one)}</h1>
      <p class="inline standing">${statusMark(status)}${ownerMark(one.owner)}${deadline(one, now)}</p>
      ${one.sameMachineAs && html`<p>This machine is also in <a href="${casePath(one.sameMachineAs)}">${caseName(one.sameMachineAs)}</a>.</p>`}
    </div>
    ${mayChange && moves(one)}
    ${refusal(retry?.reason)}
    ${stepList(one.steps)}
    <div class="columns">
      <div class="stack">
        ${(one.machine !== null || one.accountCount > 0) && accountsPanel(one, ticks)}
        ${facts.length > 0 && panel(one.machine ? 'Machine' : 'What is known', factList(facts))}
        ${one.lookalike && lookalikePanel(one.lookalike)}
        ${findingsPanel(one, now)}
      </div>
      <div class="stack">
        ${reasons.length > 0 && panel(`Why it is ${severity}`, reasonList(reasons))}
        ${mayChange && panel('Note and owner', triageForm(one, { ...setting, retry: ofCase }))}
        ${historyPanel(one.events, now, undoable && undoButton(undoable, casePath(id, list), id))}
      </div>
    </div>`;
  // The title ends up in the browser's history, so it names nobody.
  return { title: caseName(id), section: 'cases', body };
}

function neighbours(id: number, list: ListQuery): Markup {
  return html`<nav class="pager" aria-label="List">
    ${backLink(`${listPath('cases', list)}#${caseName(id)}`, 'the list')}
    <a rel="next" href="${casePath(id, list, '/next')}">Next case →</a>
  </nav>`;
}

function deadline(one: CasePage, now: number): Markup | false {
  const { dueAt, acknowledgedAt, closedAt } = one;
  if (dueAt === null) return false;
  const actedAt = acknowledgedAt ?? closedAt;
  const verdict = duePhrase(one, now) || (actedAt !== null && (actedAt <= dueAt ? 'met' : 'missed'));
  return html`<span class="${isOverdue(one, now) ? 'critical late' : 'soft'}">Deadline: ${dotted(verdict, `${moment(dueAt, 'UTC')} UTC`)}</span>`;
}

/** Enter in the owner's field presses the form's first button, so that is one which only saves. */
function moves({ status }: CasePage): Markup {
  return html`<div class="buttons moves whole" role="group" aria-label="This case">
    <button hidden form="${FORM}" aria-label="Save"></button>${moveButtons('status', status, FORM)}</div>`;
}

function triageForm({ id, version, owner }: CasePage, { actor, list, owners, retry }: Setting): Markup {
  const take = owner === null ? 'Assign to me' : `Take over from ${inert(owner, 20)}`;
  return html`<form id="${FORM}" class="padded triage" method="post" action="${casePath(id, list)}">
    <input type="hidden" name="version" value="${version}"><input type="hidden" name="shown" value="${owner}">
    ${noteField(retry?.note, 'Note', 'Acknowledge, Resolve and Dismiss save it too')}
    <label>Owner<input name="owner" value="${retry?.owner ?? owner}" list="owners" maxlength="${LONGEST_NAME}" autocomplete="off"></label>
    <datalist id="owners">${owners.map((name) => html`<option value="${name}"></option>`)}</datalist>
    <div class="buttons"><button>Save</button>${owner !== actor.name && html`<button name="take">${take}</button>`}</div>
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
  const rows = findingRows(findings, now, { knownSubject: subjects === 1 ? lead.subject : undefined });
  return panel(
    total > findings.length ? `The worst ${findings.length} findings` : count(total, 'finding'),
    rows,
    total > findings.length && all,
  );
}
