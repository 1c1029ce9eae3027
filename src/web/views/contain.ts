import { html } from 'hono/html';
import { shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import { tagOf } from '../../directories/containment/offer.ts';
import { COMPANY_ONLY, type Containment, offerOf } from '../../directories/containment/preview.ts';
import {
  ACTION_LABELS,
  accountPhrase,
  NOT_ENDED,
  outcomePhrase,
} from '../../directories/containment/wording.ts';
import { directoryPhrase } from '../../findings/directory-facts.ts';
import type { View } from './layout.ts';
import { backLink, panel } from './parts.ts';

/** What would be done, and the button that does it. */
export function containView(preview: Containment, here: string, back: string, now: number): View {
  const { caseId, version, action, product, accounts } = preview;
  const rows = accounts.map(
    (
      account,
    ) => html`<tr><td>${shown(accountPhrase(account), 300)}</td><td>${directoryPhrase(account.directory)}</td>
      <td class="${account.hasFailed && 'critical late'}">${outcomePhrase(account, now)}</td></tr>`,
  );
  const table = html`<table><thead><tr><th>Account</th><th>Directory</th><th>Outcome</th></tr></thead><tbody>${rows}</tbody></table>`;
  const planned = accounts.filter(({ state }) => state === 'planned').length;
  const label = ACTION_LABELS[action];
  const body = html`<div class="title"><h1>${label} in ${product}</h1>
      <p class="soft">For ${caseName(caseId)}. Nothing has been changed yet.</p></div>
    ${panel(count(accounts.length, 'account'), table)}
    ${preview.isCompanyOnly && html`<p class="notice medium">${COMPANY_ONLY}</p>`}
    <p class="notice medium">${NOT_ENDED[action]}</p>
    <form class="inline" method="post" action="${here}">
      <input type="hidden" name="version" value="${tagOf(version, offerOf(preview))}">
      ${planned > 0 && html`<button class="primary">${label} for ${count(planned, 'account')}</button>`}
      <a class="button" href="${back}">Back to the case</a>
    </form>`;
  return { title: `${caseName(caseId)}: ${label.toLowerCase()}`, section: 'cases', body };
}

/** It stands in for a preview that takes long. */
export function waitingView(back: string): View {
  const body = html`<div class="title"><h1>Waiting for the directory</h1>
      <p class="soft" role="status">It is slow to answer. Nothing has been changed, and this page goes on by itself.</p></div>
    <p>${backLink(back, 'the case')}</p>`;
  return { title: 'Waiting for the directory', section: 'cases', body };
}
