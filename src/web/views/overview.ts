import { html } from 'hono/html';
import type { Tone } from '../../alerts/cards/model.ts';
import { moment } from '../../base/text/dates.ts';
import { shown, shownList } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { coverageVerdict, isCovered, recentGapPhrase } from '../../health/coverage/wording.ts';
import type { CurrentProblem } from '../../health/problem.ts';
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

export function overviewView(overview: Overview, now: number): View {
  const { status, coverage, recentGaps, trend } = overview;
  const gap = recentGapPhrase(recentGaps, 'UTC');
  const problems = status.problems.toSorted((a, b) => weightOf(b) - weightOf(a));
  const [worst] = problems;
  const body = html`
    <div class="title inline">
      ${worst?.blocking ? alarm(worst, overview) : html`<h1>${verdictOf(overview)}</h1>`}
      ${!worst && isCaughtUp(overview) && !anyIs(overview, 'Not watched') && badge(isCovered(coverage) ? 'good' : 'medium', coverageVerdict(coverage))}
    </div>
    ${problems.map((problem) => problemNotice(problem, now))}
    ${gap && html`<p class="notice ${isCaughtUp(overview) ? 'low' : 'medium'}">Recent gap: ${gap}.</p>`}
    ${status.baseline && html`<p class="notice low">${describeProgress(status.baseline)}</p>`}
    ${tiles(overview)}
    <div class="columns">
      <div class="stack">${needsActionPanel(overview, now)}${inProgressPanel(overview, now)}${organisationsPanel(overview, now)}</div>
      <div class="stack">${trendPanel(trend, now)}${operationsPanel(overview, now)}</div>
    </div>`;
  return {
    title: worst?.blocking ? `Overview: ${troubleWith(worst).toLowerCase()}` : 'Overview',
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

function alarm(problem: CurrentProblem, { organisations }: Overview): Markup {
  const affected = organisations.filter((one) => one.verdict === 'Blind').length;
  const part =
    !problem.channel && affected < organisations.length && ` for ${count(affected, 'organisation')}`;
  return html`<h1 class="critical late">${troubleWith(problem)}${part} since ${moment(problem.since, 'UTC')} UTC</h1>`;
}

function anyIs({ organisations }: Overview, verdict: OrganisationState['verdict']): boolean {
  return organisations.some((one) => one.verdict === verdict);
}

function isCaughtUp({ recentGaps }: Overview): boolean {
  return recentGaps.every((gap) => gap.isCaughtUp);
}

/** "Nothing needs action" is said only while everything is being watched. */
function verdictOf(overview: Overview): string {
  const {
    status: { cases, hasPolled, problems },
    coverage,
    active,
  } = overview;
  if (cases.needingAction > 0) return count(cases.needingAction, 'case needs action', 'cases need action');
  if (cases.overdue > 0) return count(cases.overdue, 'case is overdue', 'cases are overdue');
  if (!hasPolled) return 'No check has finished yet';
  if (problems.length > 0 || !isCovered(coverage) || anyIs(overview, 'Not watched'))
    return 'Not everything is being watched';
  if (!isCaughtUp(overview)) return 'Catching up after a gap';
  if (cases.inProgress > 0) return `${count(cases.inProgress, 'case')} in progress`;
  return active > 0 ? 'Nothing urgent' : 'Nothing needs action';
}

function problemNotice(problem: CurrentProblem, now: number): Markup {
  const { title, detail, advice, since: began, domains, blocking } = problem;
  return html`<div class="notice ${blocking ? 'critical' : 'medium'}">
    <p><strong>${title}</strong>${began < now && html` · began ${since(began, now)}`}</p>
    <p>${advice}</p>
    ${domains.length > 0 && html`<p>${shownList(domains, 5)}</p>`}
    ${detail && html`<p><code>${shown(detail, 400)}</code></p>`}
  </div>`;
}

function tiles({ status: { cases }, unassigned }: Overview): Markup {
  const tile = (view: ViewName, amount: number, tone: Tone) =>
    html`<a class="panel ${amount > 0 ? tone : 'neutral'}" href="${listPath('cases', { view })}">
      <strong>${number(amount)}</strong> <span class="soft">${VIEWS[view].label}</span></a>`;
  return html`<div class="tiles">
    ${tile('action', cases.needingAction, 'critical')}${tile('overdue', cases.overdue, 'high')}
    ${tile('progress', cases.inProgress, 'low')}${tile('unassigned', unassigned, 'medium')}
  </div>`;
}

function seeAll(view: ViewName, total: number): Markup | false {
  return total > 0 && html`<a href="${listPath('cases', { view })}">See all ${number(total)}</a>`;
}

function needsActionPanel({ toDo, status, openHistory }: Overview, now: number): Markup {
  const path = listPath('cases', { view: 'history', status: 'open', severity: 'urgent' });
  const history = html`<a href="${path}">${count(openHistory, 'critical or high case')}</a>`;
  const content = html`
    ${toDo.length > 0 ? caseRows(toDo, { view: 'action' }, now) : nothing('No new critical or high case is open.')}
    ${openHistory > 0 && html`<p class="foot soft">Also open: ${history} from history.</p>`}`;
  return panel(VIEWS.action.label, content, seeAll('action', status.cases.needingAction));
}

function inProgressPanel({ inProgress, status }: Overview, now: number): Markup | false {
  const all = seeAll('progress', status.cases.inProgress);
  return all && panel(VIEWS.progress.label, caseRows(inProgress, { view: 'progress' }, now), all);
}
