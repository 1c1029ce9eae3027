import { html, raw } from 'hono/html';
import { dotted } from '../../../../base/text/phrases.ts';
import { number } from '../../../../base/text/wording.ts';
import type { Figures, Report } from '../../report.ts';
import { DEFINITIONS } from '../definitions.ts';
import { minutesPhrase, periodName, spanPhrase, subjectOf } from '../phrases.ts';
import { exposedNowSentence, hasCases, hasPrevious, verdictOf } from '../verdict.ts';
import {
  caseSection,
  countsSection,
  historySection,
  organisationsSection,
  repeatsSection,
  responseSection,
} from './cases.ts';
import { coverageSection } from './coverage.ts';
import { exposedNowSection, exposureSection } from './exposure.ts';
import { type Markup, section } from './parts.ts';
import { REPORT_STYLE } from './style.ts';

const LINKS = html`<nav aria-label="leakbell"><a href="./">Overview</a><a href="cases">Cases</a><a href="reports">Another report</a></nav>`;

/** One file with no script, which fetches nothing. */
export function* renderHtml(report: Report, isServed = false): Generator<string> {
  yield String(
    html`${top(report, isServed)}${tiles(report)}${exposureSection(report)}${countsSection(report)}${responseSection(report)}`,
  );
  yield String(html`${organisationsSection(report)}`);
  for (const piece of caseSection(report, isServed)) yield String(piece);
  yield String(
    html`${exposedNowSection(report)}${repeatsSection(report)}${historySection(report)}${coverageSection(report)}`,
  );
  yield String(html`${definitions(report)}</main></body></html>\n`);
}

function top(report: Report, isServed: boolean): Markup {
  const { period, timezone } = report;
  const { tone, headline, ...verdict } = verdictOf(report);
  const sentences = [exposedNowSentence(report), ...verdict.sentences].filter(Boolean);
  const [subject, name, span] = [
    subjectOf(report),
    periodName(period, timezone),
    spanPhrase(period, timezone),
  ];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${dotted('Exposure report', subject, name)}</title>
<style>${raw(REPORT_STYLE)}</style></head>
<body>${isServed && LINKS}<main>
<header><p class="soft">Exposure report from leakbell</p><h1>${dotted(subject, period.month && name)}</h1>
<p class="soft">${span}. All times are in ${timezone}.</p></header>
<div class="verdict ${tone}"><strong>${headline}</strong>${sentences.length > 0 && html`<ul>${sentences.map((sentence) => html`<li>${sentence}</li>`)}</ul>`}</div>\n`;
}

function tiles(report: Report): Markup | false {
  if (!hasCases(report)) return false;
  const { previous, coverage } = report;
  function tile(label: string, now: string, before: string): Markup {
    return html`<div><dt>${label}</dt><dd class="amount">${now}</dd>${hasPrevious(report) && html`<dd class="before">before: ${before}</dd>`}</div>`;
  }
  const figure = (label: string, of: (figures: Figures) => string) => tile(label, of(report), of(previous));
  const percent = (amount: number | null) => (amount === null ? 'not recorded' : `${amount}%`);
  return html`<dl class="tiles">${[
    figure('Opened', ({ cases }) => number(cases.opened)),
    figure('Closed', ({ cases }) => number(cases.closed)),
    figure('Still open', ({ cases }) => number(cases.open)),
    figure('To acknowledge', ({ minutesToAcknowledge: { median } }) =>
      median === null ? '–' : minutesPhrase(median),
    ),
    tile(
      'Coverage',
      percent(coverage.percentOfRecorded === null ? null : coverage.percent),
      percent(previous.coveragePercent),
    ),
  ]}</dl>\n`;
}

/** Only of the figures that are shown. */
function definitions(report: Report): Markup {
  const { cases, exposure, history, coverage, gaps } = DEFINITIONS;
  const shown = hasCases(report)
    ? Object.values(DEFINITIONS)
    : [
        cases,
        ...(exposedNowSentence(report) ? [exposure] : []),
        ...(hasCases({ cases: report.history }) ? [history] : []),
        coverage,
        gaps,
      ];
  const lines = shown.map(({ label, text }) => html`<dt>${label}</dt><dd>${text}</dd>`);
  return section('How the figures are defined', html`<dl class="definitions">${lines}</dl>`);
}
