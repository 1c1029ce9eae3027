import { html } from 'hono/html';
import { fullMoment } from '../../../../base/text/dates.ts';
import { inert } from '../../../../base/text/inert-text.ts';
import { capitalised, count, listSome, number } from '../../../../base/text/wording.ts';
import { lengthOf, type Span } from '../../../../health/coverage/spans.ts';
import { GAP_REASONS } from '../../../../health/coverage/state.ts';
import { sourcesPhrase } from '../../../../health/coverage/wording.ts';
import { sourceOf } from '../../../../vendor/sources/registry.ts';
import type { Report, WatchedTarget } from '../../report.ts';
import { notCovered } from '../definitions.ts';
import { lengthPhrase } from '../phrases.ts';
import { coverageStrip, key } from './charts.ts';
import { type Cell, type Markup, section, table } from './parts.ts';

const TARGET_WORDS: Record<WatchedTarget['type'], string> = {
  domain: 'domain',
  host: 'staff host',
  address: 'private address',
  supplier: 'supplier',
  keyword: 'keyword',
  everything: 'everything',
};

export function coverageSection(report: Report): Markup {
  const { coverage, period } = report;
  const sources = coverage.sources.map((one): Cell[] => [
    capitalised(sourceOf(one.source).label),
    coverageStrip(one, period),
    one.promisedMs === null ? '–' : lengthPhrase(one.promisedMs),
    `${one.percent}%`,
  ]);
  return section(
    'Coverage',
    sources.length > 0 &&
      html`<figure class="sources">${table(['Source', 'Through the period', 'Promised delay', 'Covered'], sources, 2)}
<figcaption>${key('good', 'watched')}${key('critical', 'gap')}${key('neutral', 'not recorded')}</figcaption></figure>`,
    gapTable(report),
    watchedTable(report),
    alertsPart(report),
    html`<h3>What no source covers</h3><ul>${notCovered(report).map((line) => html`<li>${line}</li>`)}</ul>`,
  );
}

function gapTable({ coverage, domains: all, timezone }: Report): Markup | false {
  const row = (span: Span, reason: string, affected: string) => ({
    from: span.from,
    cells: [
      ...[span.from, span.to].map((time) => html`<time>${fullMoment(time, timezone)}</time>`),
      html`<span class="whole">${lengthPhrase(lengthOf([span]))}</span>`,
      reason,
      affected,
    ],
  });
  const rows = [
    ...coverage.notRecorded.map((span) => row(span, 'Not recorded', 'Everything')),
    ...coverage.gaps.map(({ cause, sources, domains, isOngoing, ...span }) => {
      const what = sources.length === coverage.sources.length ? 'every source' : sourcesPhrase(sources);
      const where = all.every((name) => domains.includes(name)) ? '' : `, for ${inert(listSome(domains, 3))}`;
      return row(
        span,
        `${capitalised(GAP_REASONS[cause])}${isOngoing ? ' (not over)' : ''}`,
        capitalised(what) + where,
      );
    }),
  ];
  const cells = rows.sort((a, b) => a.from - b.from).map((one) => one.cells);
  return (
    rows.length > 0 && html`<h3>Gaps</h3>${table(['From', 'To', 'Length', 'Reason', 'Affected'], cells)}`
  );
}

function watchedTable({ coverage: { watched, sources: inUse } }: Report): Markup | false {
  const rows = watched.map(({ type, name, sources, percent }) => [
    html`${inert(name ?? 'No longer watched', 100)} <span class="soft whole">${TARGET_WORDS[type]}</span>`,
    sources.length === inUse.length ? 'All of the above' : capitalised(sourcesPhrase(sources)),
    `${percent}%`,
  ]);
  return (
    rows.length > 0 && html`<h3>What was watched</h3>${table(['Target', 'Sources', 'Covered'], rows, 2)}`
  );
}

function alertsPart({ alerts: { queued, undelivered, late } }: Report): Markup | false {
  const outcome =
    undelivered + late === 0
      ? 'None was late or undelivered.'
      : `Undelivered at the end: ${number(undelivered)}. Delivered late: ${number(late)}.`;
  return (
    queued > 0 && html`<h3>Alerts</h3><p>${count(queued, 'alert was', 'alerts were')} queued. ${outcome}</p>`
  );
}
