import { html } from 'hono/html';
import { leftPhrase } from '../../accounts/wording.ts';
import { number } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import type { ActionName } from '../../directories/containment/action.ts';
import { ACTION_LABELS } from '../../directories/containment/wording.ts';
import { NOT_READ } from '../../findings/machine.ts';
import type { CasePage } from '../page-data/case.ts';
import { accountFields, type Retry } from '../pages/form.ts';
import { withParameters } from '../pages/list-query.ts';
import { csvLink, footnotes } from './accounts.ts';
import type { Markup } from './layout.ts';
import { noteField, panel, statusButtons } from './parts.ts';
import { accountRows } from './rows.ts';

interface Setting {
  /** The case's, at the first page of its accounts. */
  path: string;
  tellPath: string;
  /** Where in its accounts this page starts. */
  before?: string;
  mayChange: boolean;
  /** The containment to offer for the ticked accounts. */
  actions: readonly ActionName[];
  retry?: Retry;
  now: number;
}

export function accountsPanel(one: CasePage, setting: Setting): Markup {
  const { id, accounts, machine, exposed } = one;
  const { path, tellPath, before, mayChange, now } = setting;
  const list =
    mayChange && accounts.items.length > 0 ? tickForm(one, setting) : accountRows(accounts.items, now);
  const first = before && html`<a href="${path}">← First accounts</a>`;
  const more =
    accounts.next &&
    html`<a rel="next" href="${withParameters(path, { before: accounts.next })}">More accounts →</a>`;
  const others =
    machine?.state === 'read'
      ? html`<p class="foot soft">Private logins on this machine: ${number(machine.privateLogins)}</p>`
      : machine &&
        html`<p class="foot medium late">Other logins on this machine: ${NOT_READ[machine.state]}</p>`;
  const tell = mayChange && html` · <a href="${tellPath}">Tell the people…</a>`;
  const download =
    exposed > 0 &&
    html`<p class="foot">${csvLink({ case: caseName(id) }, 'Download those that are left, as CSV')}${tell}</p>`;
  const content = html`${list}
    ${(first || more) && html`<nav class="foot pager" aria-label="Accounts">${first}${more}</nav>`}
    ${download}${footnotes(accounts.items)}${others}`;
  return panel('Accounts to reset', content, leftPhrase(one));
}

/** The version refuses nothing, so two people can tick at once. It tells a later tick from a double click. */
function tickForm({ version, accounts: { items } }: CasePage, setting: Setting): Markup {
  const { path, before, actions, retry, now } = setting;
  const containing = actions.map(
    (action) => html`<button name="mark" value="${action}">${ACTION_LABELS[action]} for selected…</button>`,
  );
  return html`<form class="selection ticks" method="post" action="${withParameters(path, { before })}">
    <input type="hidden" name="seen" value="${version}">
    ${
      items.length > 1 &&
      html`<label class="lead all"><input type="checkbox" name="accounts" value="${accountFields(items.map(({ name }) => name))}">
        Select all ${number(items.length)} on this page</label>`
    }
    ${accountRows(items, now, retry?.accounts ?? [])}
    <div class="foot together" role="group" aria-label="With the selected accounts">
      ${noteField(retry?.note, 'Note on the selected accounts')}
      <div class="buttons">${statusButtons('mark', ['resolved', 'dismissed', 'open'], ' selected')}${containing}<button name="mark" value="tell">Tell selected…</button></div>
    </div>
  </form>`;
}
