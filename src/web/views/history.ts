import { html } from 'hono/html';
import { eventWord } from '../../alerts/cards/cases.ts';
import { inert } from '../../base/text/inert-text.ts';
import { count } from '../../base/text/wording.ts';
import { type CaseEvent, LEAKBELL } from '../../cases/event.ts';
import type { Markup } from './layout.ts';
import { noteText, panel, since } from './parts.ts';

/** A dump adds an update for each page that is read, and those would bury what people wrote. */
const MOST_UPDATES_IN_A_ROW = 3;

export function historyEntry(
  what: string,
  actor: string | null,
  at: number,
  note: string | null,
  now: number,
): Markup {
  const by = actor && actor !== LEAKBELL && `by ${inert(actor)}`;
  return html`<li><strong>${what}</strong> <span class="soft">${by} ${since(at, now)}</span>${noteText(note)}</li>`;
}

/** Newest first. */
export function historyPanel(events: CaseEvent[], now: number, undo?: Markup | false): Markup {
  const entry = ({ type, owner, account, actor, at, note }: CaseEvent) =>
    historyEntry(
      owner === null
        ? [account && inert(account), eventWord(type)].filter(Boolean).join(' ')
        : `assigned to ${inert(owner)}`,
      actor,
      at,
      note,
      now,
    );
  const entries = runsOf(events.toReversed()).map((run) => {
    const earlier = run.slice(MOST_UPDATES_IN_A_ROW);
    const folded = html`<li><details><summary class="soft">${count(earlier.length, 'earlier update')}</summary>
      <ol class="history">${earlier.map(entry)}</ol></details></li>`;
    return html`${run.slice(0, MOST_UPDATES_IN_A_ROW).map(entry)}${earlier.length > 0 && folded}`;
  });
  return panel(
    'History',
    html`<ol class="padded history">${entries}</ol>${undo && html`<div class="foot">${undo}</div>`}`,
  );
}

/** The worker's updates that follow one another are one run. Any other event is one by itself. */
function runsOf(events: CaseEvent[]): CaseEvent[][] {
  const isUpdate = (event?: CaseEvent) => event?.type === 'updated' && event.actor === LEAKBELL;
  const runs: CaseEvent[][] = [];
  for (const event of events) {
    const last = runs.at(-1);
    if (last && isUpdate(event) && isUpdate(last[0])) last.push(event);
    else runs.push([event]);
  }
  return runs;
}
