import { html } from 'hono/html';
import type { Tone } from '../../alerts/cards/model.ts';
import { STEPS_LABEL } from '../../alerts/cards/phrases.ts';
import { inert } from '../../base/text/inert-text.ts';
import type { Fact } from '../../base/text/phrases.ts';
import { ago } from '../../base/text/wording.ts';
import { isoSeconds, MINUTE } from '../../base/time.ts';
import { LONGEST_NOTE } from '../../cases/refusal.ts';
import type { Status } from '../../findings/finding.ts';
import { isClosed } from '../../findings/finding.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { Markup } from './layout.ts';

export function badge(tone: Tone, text: string = tone): Markup {
  return html`<span class="badge ${tone}">${text}</span>`;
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

export function noteField(note = '', label = 'Note'): Markup {
  return html`<label class="note">${label}<textarea name="note" rows="2" maxlength="${LONGEST_NOTE}">${note}</textarea></label>`;
}

const VERBS: Record<Status, string> = {
  acknowledged: 'Acknowledge',
  resolved: 'Resolve',
  dismissed: 'Dismiss',
  open: 'Reopen',
};

export function statusButtons(name: string, statuses: Status[], object = ''): Markup[] {
  return statuses.map(
    (status) => html`<button name="${name}" value="${status}">${VERBS[status]}${object}</button>`,
  );
}

/** Where a case or a finding can go from a status. */
export function movesFrom(status: Status): Status[] {
  if (isClosed(status)) return ['open'];
  return status === 'open' ? ['acknowledged', 'resolved', 'dismissed'] : ['resolved', 'dismissed', 'open'];
}

export function stepList(finding: StoredFinding): Markup {
  const steps = traitsOf(finding.kind).steps(finding);
  return html`<section class="steps"><h2>${STEPS_LABEL}</h2><ol>${steps.map((step) => html`<li>${step}</li>`)}</ol></section>`;
}
