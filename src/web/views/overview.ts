import { html } from 'hono/html';
import { exposedPhrase, NO_WORK, verdictOn } from '../../accounts/verdict.ts';
import type { Tone } from '../../alerts/cards/model.ts';
import { moment } from '../../base/text/dates.ts';
import { inert } from '../../base/text/inert-text.ts';
import { shown, shownList } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { coverageVerdict, isCovered, recentGapPhrase } from '../../health/coverage/wording.ts';
import { blindSince, type CurrentProblem } from '../../health/problem.ts';
import { describeProgress } from '../../polling/baseline/progress.ts';
import type { OrganisationState } from '../page-data/organisations.ts';
import type { Overview } from '../page-data/overview.ts';
import { VIEWS, type ViewName } from '../page-data/queue.ts';
import { listPath } from '../pages/list-query.ts';
import type { Markup, View } from './layout.ts';
import { operationsPanel } from './operations.ts';
import { organisationsPanel } from './organisations.ts';
import { badge, nothing, panel, since } from './parts.ts';
import { caseRows } from './rows.ts';
import { trendPanel } from './trend.ts';

const VERDICTS_SHOWN = 8;

export function overviewView(overview: Overview, now: number): View {
  const { status, coverage, recentGaps } = overview;
  const problems = status.problems.toSorted((a, b) => weightOf(b) - weightOf(a));
  const worst = problems.find(({ blocking, channel }) => blocking && (channel || anyIs(overview, 'Blind')));
  // An outage that goes on has its problem's notice, and no second one with another start.
  const gaps = recentGaps.filter(({ isOngoing }) => !isOngoing || blindSince(problems) === null);
  const gap = recentGapPhrase(gaps, 'UTC');
  const body = html`
    <div class="title inline">
      ${worst ? alarm(worst, overview) : html`<h1>${verdictOf(overview)}</h1>`}
      ${problems.length === 0 && isCaughtUp(overview) && !anyIs(overview, 'Not watched') && badge(isCovered(coverage) ? 'good' : 'medium', coverageVerdict(coverage))}
    </div>
    ${problems.map((problem) => problemNotice(problem, now))}
    ${gap && html`<p class="notice ${isCaughtUp(overview) ? 'low' : 'medium'}">Recent gap: ${gap}.</p>`}
    ${status.baseline && html`<p class="notice low">${describeProgress(status.baseline)}</p>`}
    ${tiles(overview)}${verdicts(overview)}${exposureNotice(overview)}
    <div class="columns">
      <div class="stack">${needsActionPanel(overview, now)}${backlogPanel(overview, now)}${inProgressPanel(overview, now)}<div id="organisations">${organisationsPanel(overview, now)}</div></div>
      <div class="stack">${trendPanel(overview, now)}${operationsPanel(overview, now)}</div>
    </div>`;
  return {
    title: worst ? `Overview: ${troubleWith(worst).toLowerCase()}` : 'Overview',
    section: 'overview',
    body,
  };
}

/** A problem with polls outranks one with delivery, since the page still shows what was found. */
function weightOf({ blocking, channel }: CurrentProblem): number {
  return blocking ? (channel ? 1 : 2) : 0;
}

function troubleWith({ channel }: CurrentProblem): string {
  return channel ? 'Alerts are stuck' : 'Blind';
}

function alarm(problem: CurrentProblem, { organisations, status }: Overview): Markup {
  const affected = organisations.filter((one) => one.verdict === 'Blind').length;
  const part =
    !problem.channel && affected < organisations.length && ` for ${count(affected, 'organisation')}`;
  const began = problem.channel ? problem.since : (blindSince(status.problems) ?? problem.since);
  return html`<h1 class="critical late">${troubleWith(problem)}${part} since ${moment(began, 'UTC')} UTC</h1>`;
}

function anyIs({ organisations }: Overview, verdict: OrganisationState['verdict']): boolean {
  return organisations.some((one) => one.verdict === verdict);
}

function isCaughtUp({ recentGaps }: Overview): boolean {
  return recentGaps.every((gap) => gap.isCaughtUp);
}

/** What is urgent comes first. Anything calmer is said only while everything is being watched. */
function verdictOf(overview: Overview): string {
  const { work, hasPolled, problems } = overview.status;
  const { tone, headline } = verdictOn(work);
  if (tone === 'critical' || tone === 'high') return headline;
  if (!hasPolled) return 'No check has finished yet';
  if (problems.length > 0 || !isCovered(overview.coverage) || anyIs(overview, 'Not watched'))
    return 'Not everything is being watched';
  return isCaughtUp(overview) ? headline : 'Catching up after a gap';
}

function problemNotice(problem: CurrentProblem, now: number): Markup {
  const { title, detail, advice, since: began, domains, blocking } = problem;
  return html`<div class="notice ${blocking ? 'critical' : 'medium'}">
    <p><strong>${title}</strong>${began < now && html` · began ${moment(began, 'UTC')} UTC, ${since(began, now)}`}</p>
    <p>${advice}</p>
    ${domains.length > 0 && html`<p>${shownList(domains, 5)}</p>`}
    ${detail && html`<p><code>${shown(detail, 400)}</code></p>`}
  </div>`;
}

function tiles({ status: { work }, unassigned }: Overview): Markup {
  const tile = (view: ViewName, amount: number, tone: Tone) =>
    html`<a class="panel ${amount > 0 ? tone : 'neutral'}" href="${listPath('cases', { view })}">
      <strong>${number(amount)}</strong> <span class="soft">${VIEWS[view].label}</span></a>`;
  return html`<div class="tiles">
    ${tile('action', work.toDo, 'critical')}${tile('overdue', work.overdue, 'high')}
    ${tile('progress', work.inProgress, 'low')}${tile('unassigned', unassigned, 'medium')}
  </div>`;
}

/** With several clients, the worst of their verdicts. The table further down has the rest. */
function verdicts({ organisations }: Overview): Markup | false {
  const chips = organisations.slice(0, VERDICTS_SHOWN).map(
    ({
      key,
      name,
      verdict,
      tone,
    }) => html`<a class="chip" href="${listPath('cases', { view: 'active', org: key })}">
      <span class="dot ${tone}">${inert(name, 40)}:</span> <strong>${verdict}</strong></a>`,
  );
  const rest = organisations.length - VERDICTS_SHOWN;
  const more = rest > 0 && html`<a href="./#organisations">and ${number(rest)} more, none worse</a>`;
  return organisations.length > 1 && html`<nav class="inline" aria-label="Verdicts">${chips}${more}</nav>`;
}

function exposureNotice({ status: { work } }: Overview): Markup {
  const { exposed } = work;
  if (exposed.total === 0) return html`<p class="soft">${exposedPhrase(exposed)}.</p>`;
  const { tone } = verdictOn({ ...NO_WORK, exposed });
  return html`<p class="notice ${tone}"><a href="accounts">${exposedPhrase(exposed)}</a></p>`;
}

function seeAll(view: ViewName, total: number): Markup | false {
  return total > 0 && html`<a href="${listPath('cases', { view })}">See all ${number(total)}</a>`;
}

function needsActionPanel({ toDo, status: { work } }: Overview, now: number): Markup {
  const path = listPath('cases', { view: 'progress', severity: 'critical' });
  const stalled = html`<a href="${path}">${count(work.stalled, 'critical case')}</a>`;
  const content = html`
    ${toDo.length > 0 ? caseRows(toDo, { view: 'action' }, now) : nothing('No new critical or high case is open.')}
    ${work.stalled > 0 && html`<p class="foot">To do again: ${stalled} in progress, untouched for three days.</p>`}`;
  return panel(VIEWS.action.label, content, seeAll('action', work.toDo));
}

function backlogPanel({ backlog, status: { work } }: Overview, now: number): Markup | false {
  const list = { view: 'history', status: 'open', severity: 'urgent' } as const;
  const all = html`<a href="${listPath('cases', list)}">${count(work.backlog, 'critical or high case')}</a>`;
  return work.backlog > 0 && panel('To do from history', caseRows(backlog, list, now), all);
}

function inProgressPanel({ inProgress, status }: Overview, now: number): Markup | false {
  const all = seeAll('progress', status.work.inProgress);
  return all && panel(VIEWS.progress.label, caseRows(inProgress, { view: 'progress' }, now), all);
}
