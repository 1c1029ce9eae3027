import { html } from 'hono/html';
import { shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import type { CaseNotices, PersonOutcome } from '../../tell/tell.ts';
import type { View } from './layout.ts';
import { panel } from './parts.ts';

/** Each person's notice, and the button that sends them. */
export function tellView(
  { caseId, canSend, caution, people }: CaseNotices,
  here: string,
  back: string,
): View {
  const offered = canSend ? people.flatMap(({ digest }) => digest ?? []) : [];
  const entry = ({ account, state, remark, notice }: PersonOutcome) => {
    const line = html`<strong>${shown(account)}</strong>
      <span class="${state === 'failed' ? 'critical late' : 'soft'}">${state !== 'planned' && 'no mail: '}${remark}</span>`;
    return notice
      ? html`<li><details ${people.length === 1 && 'open'}><summary>${line}</summary>
          <pre class="letter">Subject: ${notice.subject}\n\n${notice.text}</pre></details></li>`
      : html`<li>${line}</li>`;
  };
  const list =
    people.length > 0
      ? html`<ol class="padded history">${people.map(entry)}</ol>`
      : html`<p class="padded soft">No account is exposed in this case.</p>`;
  const body = html`<div class="title"><h1>Tell the people</h1>
      <p class="soft">For ${caseName(caseId)}. Nothing has been sent yet.
        ${!canSend && "leakbell is not set up to mail them: give each person their own text, and nobody else's."}</p></div>
    ${panel(count(people.length, 'person', 'people'), list)}
    ${caution && html`<p class="notice medium">${caution}</p>`}
    <form class="inline" method="post" action="${here}">
      <input type="hidden" name="offered" value="${offered.join('.')}">
      ${offered.length > 0 && html`<button class="primary">Mail ${count(offered.length, 'person', 'people')}</button>`}
      <a class="button" href="${back}">Back to the case</a>
    </form>`;
  return { title: `${caseName(caseId)}: tell the people`, section: 'cases', body };
}
