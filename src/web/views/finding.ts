import { html } from 'hono/html';
import { dated } from '../../base/text/dates.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { caseName } from '../../cases/case.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { Actor } from '../../targets/actor.ts';
import type { FindingPage } from '../page-data/finding.ts';
import type { Retry } from '../pages/form.ts';
import { casePath, findingPath, type ListQuery, listPath } from '../pages/list-query.ts';
import { historyEntry } from './history.ts';
import type { Markup, View } from './layout.ts';
import {
  backLink,
  badge,
  factList,
  moveButtons,
  noteField,
  nothing,
  panel,
  reasonList,
  refusal,
  statusMark,
  stepList,
} from './parts.ts';
import { caseRows, findingRows } from './rows.ts';

export function findingView(
  page: FindingPage,
  actor: Actor,
  list: ListQuery | undefined,
  now: number,
  retry?: Retry,
): View {
  const { finding, case: whole } = page;
  const { id, kind, domain, severity, status, reasons, subject, firstSeenAt, baseline } = finding;
  const known = [
    ...facts({ Subject: shown(subject, 400) }),
    ...traitsOf(kind).facts(finding, now),
    ...facts({ 'First seen': dotted(dated(firstSeenAt, now), baseline && 'in the baseline, with no alert') }),
  ];
  const body = html`
    <p>${list ? backLink(`${listPath('findings', list)}#${id}`, 'the list') : backLink(casePath(whole.id), caseName(whole.id))}</p>
    <div class="title">
      <p class="inline">${badge(severity)}${statusMark(status)}
        <span class="soft">${shown(domain, 80)} · finding <code>${id}</code></span></p>
      <h1>${traitsOf(kind).headline({ lead: finding, count: 1, subjects: 1 })}</h1>
    </div>
    ${refusal(retry?.reason)}
    ${stepList(page.steps)}
    <div class="columns file">
      ${actor.role === 'responder' && panel('This finding alone', triageForm(page, list, retry))}
      <div class="stack known">
        ${panel('Its case', caseRows([whole], undefined, now))}
        ${reasons.length > 0 && panel('Why', reasonList(reasons))}
        ${panel('What is known', factList(known))}
        ${personPanel(page, now)}
      </div>
      ${historyPanel(page, now)}
    </div>`;
  // The title ends up in the browser's history, so it names nobody.
  return { title: `Finding ${id.slice(0, 8)}`, section: 'findings', body };
}

function triageForm({ finding, case: { version } }: FindingPage, list?: ListQuery, retry?: Retry): Markup {
  return html`<form class="padded triage" method="post" action="${findingPath(finding.id, list)}">
    <input type="hidden" name="version" value="${version}">
    ${noteField(retry?.note)}
    <div class="buttons moves">${moveButtons('finding', finding.status)}</div>
  </form>`;
}

function personPanel({ finding, elsewhere }: FindingPage, now: number): Markup | null {
  if (!elsewhere) return null;
  const all = html`<a href="${listPath('findings', { account: finding.subject })}">See all</a>`;
  const content =
    elsewhere.length > 0
      ? findingRows(elsewhere, now, { knownSubject: finding.subject })
      : nothing('None outside this case.');
  return panel('Other findings for this person', content, all);
}

function historyPanel({ finding, history }: FindingPage, now: number): Markup {
  const entries = history
    .toReversed()
    .map(({ at, actor, status, note }) => historyEntry(status, actor, at, note, now));
  const found = historyEntry('found', null, finding.firstSeenAt, null, now);
  return panel('History', html`<ol class="padded history">${entries}${found}</ol>`);
}
