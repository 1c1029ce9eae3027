import { html } from 'hono/html';
import { leftPhrase } from '../../accounts/wording.ts';
import { number } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { ACTION_LABELS } from '../../directories/containment/wording.ts';
import { NOT_READ } from '../../findings/machine.ts';
import type { CasePage } from '../page-data/case.ts';
import type { Retry } from '../pages/form.ts';
import { withParameters } from '../pages/list-query.ts';
import { csvLink, footnotes } from './accounts.ts';
import type { Markup } from './layout.ts';
import { noteField, panel, statusButtons } from './parts.ts';
import { accountRows } from './rows.ts';
import { selectionForm } from './selection.ts';

interface Setting {
  /** The case's, at the first page of its accounts. */
  path: string;
  /** Where in its accounts this page starts. */
  before?: string;
  mayChange: boolean;
  /** The buttons that are for all of the case's accounts. */
  forAll: Markup;
  /** The containment to offer for the ticked accounts. */
  actions: readonly ActionName[];
  selectsAll: boolean;
  retry?: Retry;
  now: number;
}

const ANCHOR = 'accounts';

export function accountsPanel(one: CasePage, setting: Setting): Markup {
  const { id, accounts, machine, exposed } = one;
  const { path, before, mayChange, forAll, now } = setting;
  const list =
    mayChange && accounts.items.length > 0 ? tickForm(one, setting) : accountRows(accounts.items, now);
  const first = before && html`<a href="${path}#${ANCHOR}">← First accounts</a>`;
  const more =
    accounts.next &&
    html`<a rel="next" href="${withParameters(path, { before: accounts.next })}">More accounts →</a>`;
  const others =
    machine?.state === 'read'
      ? html`<p class="foot soft">Private logins on this machine: ${number(machine.privateLogins)}</p>`
      : machine &&
        html`<p class="foot medium late">Other logins on this machine: ${NOT_READ[machine.state]}</p>`;
  const download = exposed > 0 && csvLink({ case: caseName(id) }, 'Download those left, as CSV');
  const content = html`${(mayChange || download) && html`<div class="lead buttons whole">${forAll}${download}</div>`}
    ${list}
    ${(first || more) && html`<nav class="foot pager" aria-label="Accounts">${first}${more}</nav>`}
    ${footnotes(accounts.items)}${others}`;
  return html`<div id="${ANCHOR}">${panel('Accounts to reset', content, leftPhrase(one))}</div>`;
}

/** The version refuses nothing, so two people can tick at once. It tells a later tick from a double click. */
function tickForm({ version, accounts: { items } }: CasePage, setting: Setting): Markup {
  const { path, before, actions, selectsAll, retry, now } = setting;
  const containing = actions.map(
    (action) => html`<button name="mark" value="${action}">${ACTION_LABELS[action]}…</button>`,
  );
  return selectionForm({
    path: withParameters(path, { before }),
    anchor: ANCHOR,
    rows: accountRows(items, now, selectsAll ? items.map(({ name }) => name) : (retry?.accounts ?? [])),
    size: items.length,
    label: 'With the selected accounts',
    controls: html`<input type="hidden" name="seen" value="${version}">
      ${noteField(retry?.note, 'Note on the selected accounts', 'Note, optional')}
      <div class="buttons">${statusButtons('mark', ['resolved', 'dismissed', 'open'])}${containing}<button name="mark" value="tell">Tell…</button></div>`,
  });
}
