import { html } from 'hono/html';
import { checkedPhrase, loginPhrase, namePhrase, statePhrase } from '../../accounts/wording.ts';
import { inert } from '../../base/text/inert-text.ts';
import { facts, shown, shownList } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { isoOrNull, utcDay } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { AccountDetails } from '../../directories/containment/of-account.ts';
import type { Actor } from '../../targets/actor.ts';
import { type Retry, versionOfAccount } from '../pages/form.ts';
import { accountPath, casePath, listPath } from '../pages/list-query.ts';
import { footnotes } from './accounts.ts';
import type { Markup, View } from './layout.ts';
import { backLink, badge, factList, noteField, panel, refusal, since, statusButtons } from './parts.ts';

const caseLink = (id: number) => html`<a href="${casePath(id)}">${caseName(id)}</a> `;

export function accountView(account: AccountDetails, actor: Actor, now: number, retry?: Retry): View {
  const { name, organisation, state, severity } = account;
  const known = facts({
    Aliases: shownList(account.aliases, 20),
    'Password changed': isoOrNull(account.passwordChangedAt),
    Checked: checkedPhrase(account, now),
    Actions: account.containment,
  });
  const findings = html`<a href="${listPath('findings', { account: name, org: organisation })}">See the findings</a>`;
  const body = html`<p>${backLink(listPath('accounts'), 'the accounts')}</p>
    <div class="title">
      <p class="inline">${badge(state === 'exposed' ? severity : 'neutral', severity)}${badge('neutral', state)}
        <span class="soft">${shown(organisation, 80)}</span></p>
      <h1>${namePhrase(account)}</h1>
    </div>
    ${refusal(retry?.reason)}
    <div class="columns file">
      ${actor.role === 'responder' && panel('In every case', markForm(account, retry))}
      <div class="stack known">
        ${panel(count(account.logins.length, 'login'), loginTable(account), findings)}
        ${panel('What is known', html`${factList(known)}${footnotes([account])}`)}
      </div>
      ${panel('Timeline', timeline(account, now), 'Latest first')}
    </div>`;
  // The title ends up in the browser's history, so it names nobody.
  return { title: 'Account', section: 'accounts', body };
}

function markForm(account: AccountDetails, retry?: Retry): Markup {
  return html`<form class="padded triage" method="post" action="${accountPath(account)}">
    <input type="hidden" name="version" value="${versionOfAccount(account)}">
    ${noteField(retry?.note)}
    <div class="buttons">${statusButtons('mark', ['resolved', 'dismissed', 'open'])}</div>
  </form>`;
}

function loginTable({ logins }: AccountDetails): Markup {
  const rows = logins.map(
    (login) => html`<tr>
      <td>${loginPhrase(login)}<p class="soft">${login.class} · leaked ${utcDay(login.leakedAt)}</p></td>
      <td class="${login.state === 'exposed' ? `${login.severity} late` : 'soft'}">${statePhrase(login)}</td>
      <td>${login.cases.map(caseLink)}</td>
    </tr>`,
  );
  return html`<table class="logins"><thead><tr><th>Login</th><th>State</th><th>Cases</th></tr></thead><tbody>${rows}</tbody></table>`;
}

function timeline({ timeline: entries }: AccountDetails, now: number): Markup {
  const items = entries.toReversed().map(
    ({ at, type, caseId, text, actor }) => html`<li>
      <p>${type === 'leaked' ? shown(text, 1000) : inert(text)}</p>
      <p class="soft">${caseId !== null && caseLink(caseId)}${actor !== null && actor !== LEAKBELL && `by ${inert(actor)} `}${since(at, now)}</p>
    </li>`,
  );
  return html`<ol class="padded history">${items}</ol>`;
}
