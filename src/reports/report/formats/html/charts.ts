import { html } from 'hono/html';
import type { Tone } from '../../../../alerts/cards/model.ts';
import { date } from '../../../../base/text/dates.ts';
import { count, number } from '../../../../base/text/wording.ts';
import { SEVERITIES } from '../../../../findings/finding.ts';
import type { Span } from '../../../../health/coverage/spans.ts';
import type { Report, ReportCoverage } from '../../report.ts';
import type { Markup } from './parts.ts';

const CHART = { width: 744, top: 8, height: 96, left: 40, below: 18 };
const MOST_LABELS = 7;
const STRIP_WIDTH = 1000;
/** So that an hour in a year can still be seen. */
const THINNEST_GAP = 3;

const short = (value: number) => Number(value.toFixed(2));

export function key(tone: Tone, label: string): Markup {
  return html` <span class="key ${tone}">${label}</span>`;
}

export function trendChart(trend: Report['trend']): Markup {
  const { width, top, height, left, below } = CHART;
  const totals = trend.map(({ opened }) => SEVERITIES.reduce((sum, severity) => sum + opened[severity], 0));
  const most = Math.max(1, ...totals);
  const step = (width - left) / trend.length;
  const barWidth = Math.min(0.75 * step, 48);
  const floor = top + height;

  const bars = trend.map(({ label, opened }, index) => {
    const middle = left + (index + 0.5) * step;
    let y = floor;
    const stack = SEVERITIES.toReversed()
      .filter((severity) => opened[severity] > 0)
      .map((severity) => {
        const size = (opened[severity] / most) * height;
        y -= size;
        return html`<rect class="${severity}" x="${short(middle - barWidth / 2)}" y="${short(y)}" width="${short(barWidth)}" height="${short(size)}"><title>${date(label)}: ${count(opened[severity], `${severity} case`)}</title></rect>`;
      });
    const isLabelled = index % Math.ceil(trend.length / MOST_LABELS) === 0 && middle < width - 25;
    const name = label.length > 7 ? date(label).slice(0, -5) : date(label);
    return html`${stack}${isLabelled && html`<text x="${short(middle)}" y="${floor + below - 3}" text-anchor="middle">${name}</text>`}`;
  });
  const rule = (y: number, amount: number) =>
    html`<line x1="${left}" x2="${width}" y1="${y}" y2="${y}"/><text x="${left - 6}" y="${y + 4}" text-anchor="end">${number(amount)}</text>`;
  const caption = `Cases opened each ${trend[0]?.label.length === 7 ? 'month' : 'day'}`;
  return html`<figure>
<svg viewBox="0 0 ${width} ${floor + below}" role="img" aria-label="${caption}">${rule(top, most)}${rule(floor, 0)}${bars}</svg>
<figcaption>${caption}${SEVERITIES.toReversed().map((severity) => key(severity, severity))}</figcaption></figure>`;
}

/** One source through the period: grey where it is not recorded, and red over any gap. */
export function coverageStrip(
  { recorded, blind, percent }: ReportCoverage['sources'][number],
  period: Span,
): Markup {
  const scaled = (ms: number) => (ms / (period.to - period.from)) * STRIP_WIDTH;
  function bar(tone: Tone, { from, to }: Span): Markup {
    const size = Math.max(THINNEST_GAP, scaled(to - from));
    const x = Math.min(scaled(from - period.from), STRIP_WIDTH - size);
    return html`<rect class="${tone}" x="${short(x)}" width="${short(size)}" height="1"/>`;
  }
  const bars = [
    bar('neutral', period),
    ...recorded.map((span) => bar('good', span)),
    ...blind.map((span) => bar('critical', span)),
  ];
  return html`<svg class="strip" viewBox="0 0 ${STRIP_WIDTH} 1" preserveAspectRatio="none" role="img" aria-label="${percent}% covered">${bars}</svg>`;
}
