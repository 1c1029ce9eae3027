import { html } from 'hono/html';
import { day } from '../../base/text/dates.ts';
import { count, number } from '../../base/text/wording.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import type { Overview } from '../page-data/overview.ts';
import { listPath } from '../pages/list-query.ts';
import type { Markup } from './layout.ts';
import { panel } from './parts.ts';

const HEIGHT = 80;
const STEP = 10;
const BAR = 7;
/** So that one critical case shows on a day with a thousand others. */
const LEAST_HEIGHT = 2;

const totalOf = (counts: { count: number }[]) => counts.reduce((sum, one) => sum + one.count, 0);

type Days = Overview['trend'];

const SHADES = { 'not watched': 'blind', 'partly watched': 'blind partly' } as const;

/** New cases by the day that they opened, the worst at the foot of each bar. A day that was not watched is hatched. */
export function trendPanel({ trend: days, trendBefore }: Overview, now: number): Markup {
  const names = days.map((entry) => day(Date.parse(entry.day), now));
  const most = Math.max(1, ...days.map(({ counts }) => totalOf(counts)));
  const scale = (HEIGHT - 1) / most;
  const bars = days.map(({ counts, watched }, index) => {
    const shade =
      watched !== 'watched' &&
      html`<rect class="${SHADES[watched]}" x="${index * STEP - (STEP - BAR) / 2}" width="${STEP}" height="${HEIGHT}">
        <title>${names[index]}: ${watched}</title></rect>`;
    let top = HEIGHT - 1;
    const parts = counts
      .filter((one) => one.count > 0)
      .map(({ severity, count: amount }) => {
        const height = Math.max(LEAST_HEIGHT, Math.round(amount * scale));
        top -= height;
        return html`<rect class="${severity}" x="${index * STEP}" y="${top}" width="${BAR}" height="${height}">
          <title>${names[index]}: ${number(amount)} ${severity}</title></rect>`;
      });
    return html`${shade}<rect x="${index * STEP}" y="${HEIGHT - 1}" width="${BAR}" height="1"></rect>${parts}`;
  });

  const all = days.flatMap(({ counts }) => counts);
  const period = { view: 'all', origin: 'new', since: days[0]?.day };
  const legend = SEVERITIES.toReversed().map((severity) => {
    const amount = totalOf(all.filter((one) => one.severity === severity));
    return html`<a class="dot ${severity}" href="${listPath('cases', { ...period, severity })}">${number(amount)} ${severity}</a>`;
  });
  const unwatched = unwatchedPhrase(days);
  const chart = html`<figure class="padded trend">
    <p class="scale soft"><span>${number(most)}</span><span>0</span></p>
    <svg viewBox="0 0 ${(days.length - 1) * STEP + BAR} ${HEIGHT}" preserveAspectRatio="none" role="img"
      aria-label="New cases by day and severity">
      <pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="1" height="5"></rect></pattern>
      ${bars}</svg>
    <figcaption class="soft"><span>${names[0]}</span><span>${names.at(-1)}</span></figcaption>
  </figure>
  <div class="foot legend">${legend}</div>
  <div class="foot soft">${unwatched && html`<p>Hatched: ${unwatched}.</p>`}<p>${periodBefore(trendBefore)}</p></div>`;
  const total = html`<a href="${listPath('cases', period)}">${count(totalOf(all), 'new case')}</a>`;
  return panel(`Last ${count(days.length, 'day')}`, chart, total);
}

/** `9 days not watched, 2 days partly watched` */
function unwatchedPhrase(days: Days): string {
  const phrases = Object.keys(SHADES).flatMap((state) => {
    const amount = days.filter(({ watched }) => watched === state).length;
    return amount > 0 ? `${count(amount, 'day')} ${state}` : [];
  });
  return phrases.join(', ');
}

function periodBefore(days: Days): string {
  const total = totalOf(days.flatMap(({ counts }) => counts));
  const name = `The ${count(days.length, 'day')} before`;
  if (total === 0 && days.every(({ watched }) => watched === 'not watched'))
    return `${name} were not watched.`;
  const unwatched = unwatchedPhrase(days);
  return `${name}: ${count(total, 'new case')}${unwatched && `, with ${unwatched}`}.`;
}
