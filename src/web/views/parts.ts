import { html } from 'hono/html';
import type { Tone } from '../../alerts/cards/model.ts';
import { STEPS_LABEL } from '../../alerts/cards/phrases.ts';
import { inert } from '../../base/text/inert-text.ts';
import { type Fact, shown } from '../../base/text/phrases.ts';
import { ago, count } from '../../base/text/wording.ts';
import { isoSeconds, MINUTE } from '../../base/time.ts';
import { LONGEST_NOTE } from '../../cases/refusal.ts';
import { isClosed, type Status } from '../../findings/finding.ts';
import { type Kind, traitsOf } from '../../findings/kinds/kinds.ts';
import type { Markup } from './layout.ts';

const REASONS_SHOWN = 4;

export function badge(tone: Tone, text: string = tone): Markup {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** A ring that fills as the work gets done, so that the status does not rest on colour. */
export function statusMark(status: Status, text: string = status): Markup {
  return html`<span class="status ${status}">${text}</span>`;
}

export function ownerMark(owner: string | null): Markup {
  return html`<span class="owner ${owner === null && 'nobody'}">${owner === null ? 'no owner' : inert(owner)}</span>`;
}

export function backLink(path: string, text: string): Markup {
  return html`<a href="${path}">← Back to ${text}</a>`;
}

/** `5m ago`, in whole units, with the exact time on hover. */
export function since(time: number, now: number): Markup {
  const age = now - time < MINUTE ? 'just now' : ago(time, now).replace(/\.\d/, '');
  return html`<time datetime="${isoSeconds(time)}" title="${isoSeconds(time)}">${age}</time>`;
}

export function panel(title: string, content: Markup, aside?: Markup | string | false): Markup {
  return html`<section class="panel">
    <div class="head"><h2>${title}</h2>${aside && html`<span class="soft">${aside}</span>`}</div>
    ${content}
  </section>`;
}

export function factList(facts: Fact[]): Markup {
  return html`<dl class="padded">${facts.map(({ label, value }) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

export function nothing(text: string): Markup {
  return html`<p class="padded soft">${text}</p>`;
}

export function refusal(reason: string | undefined): Markup {
  return html`${reason && html`<p class="notice critical" role="alert">${reason}</p>`}`;
}

/** Its line breaks are kept. A note is a colleague's own words, so it is not defanged. */
export function noteText(note: string | null): Markup {
  return html`${note?.split('\n').map((line) => html`<p>${inert(line)}</p>`)}`;
}

export function noteField(note = '', label = 'Note', hint = 'Optional'): Markup {
  return html`<label class="note"><span>${label}</span><textarea name="note" rows="2" placeholder="${hint}" maxlength="${LONGEST_NOTE}">${note}</textarea></label>`;
}

const VERBS: Record<Status, string> = {
  acknowledged: 'Acknowledge',
  resolved: 'Resolve',
  dismissed: 'Dismiss',
  open: 'Reopen',
};

export function statusButtons(name: string, statuses: Status[]): Markup[] {
  return statuses.map((status) => html`<button name="${name}" value="${status}">${VERBS[status]}</button>`);
}

/**
 * Each button keeps its place in every status, so that a second click never meets another one. The next step is the primary.
 * @param form the id of their form, if they stand outside it
 */
export function moveButtons(name: string, from: Status, form?: string): Markup[] {
  const next = isClosed(from) ? 'open' : from === 'open' ? 'acknowledged' : 'resolved';
  const isPossible = (to: Status) => (isClosed(from) ? to === 'open' : to !== from);
  return (['acknowledged', 'resolved', 'dismissed', 'open'] as const).map(
    (to) => html`<button name="${name}" value="${to}" ${form && html`form="${form}"`}
      ${to === next && html`class="primary"`} ${!isPossible(to) && 'disabled'}>${VERBS[to]}</button>`,
  );
}

export function reasonList(reasons: string[]): Markup {
  const list = (some: string[]) =>
    html`<ul>${some.map((reason) => html`<li>${shown(reason, 300)}</li>`)}</ul>`;
  const rest = reasons.slice(REASONS_SHOWN);
  const folded = html`<details><summary class="soft">${count(rest.length, 'more reason')}</summary>${list(rest)}</details>`;
  return html`<div class="padded reasons">${list(reasons.slice(0, REASONS_SHOWN))}${rest.length > 0 && folded}</div>`;
}

export function stepList(steps: string[]): Markup | false {
  return (
    steps.length > 0 &&
    html`<section class="steps"><h2>${STEPS_LABEL}</h2><ol>${steps.map((step) => html`<li>${step}</li>`)}</ol></section>`
  );
}

/** Outlines in a square of 16: a laptop, a list, a database, two overlapping names, a speech bubble and a newspaper. */
const OUTLINES: Record<Kind, string> = {
  stealer: 'M3 3.5h10v7H3zM1 13h14',
  combolist: 'M2 4h1M6 4h8M2 8h1M6 8h8M2 12h1M6 12h8',
  breach: 'M3 4a5 2 0 0 0 10 0a5 2 0 0 0-10 0v8a5 2 0 0 0 10 0V4M3 8a5 2 0 0 0 10 0',
  lookalike: 'M6 6h8v8H6zM3.5 10H2V2h8v1.5',
  post: 'M2 2.5h12v9H7l-3 2.5v-2.5H2zM8 5v2M8 9v.1',
  news: 'M2 3h12v10H2zM5 6h6M5 9.5h3',
};

export function kindMark(kind: Kind): Markup {
  return html`<svg class="kind" viewBox="0 0 16 16" role="img" aria-label="${traitsOf(kind).label}"><path d="${OUTLINES[kind]}"/></svg>`;
}
