import { html } from 'hono/html';
import { number } from '../../base/text/wording.ts';
import { withParameters } from '../pages/list-query.ts';
import type { Markup } from './layout.ts';

interface Selection {
  /** The page's own, with nothing selected. */
  path: string;
  /** The id of the element that its links lead to. */
  anchor?: string;
  rows: Markup;
  size: number;
  /** The note and the buttons. They show only while something is selected, after the style sheet's count of that. */
  controls: Markup;
  label: string;
}

export function tick(field: string, value: string, label: string, isChecked: boolean): Markup {
  return html`<label class="pick"><input type="checkbox" name="${field}" value="${value}" aria-label="Select ${label}" ${isChecked && 'checked'}></label>`;
}

/** Enter on a checkbox presses a form's first button. Outside a dialog, that of this form does nothing. */
export function selectionForm({ path, anchor, rows, size, controls, label }: Selection): Markup {
  const all = withParameters(path, 'select=all') + (anchor ? `#${anchor}` : '');
  return html`<form class="selection" method="post" action="${path}">
    <button hidden formmethod="dialog" aria-label="Do nothing"></button>
    ${size > 1 && html`<p class="lead"><a href="${all}">Select all ${number(size)} on this page</a></p>`}
    ${rows}
    <div class="together" role="group" aria-label="${label}">
      <p class="selected"><strong>selected</strong> <a href="${path}">Clear</a></p>${controls}
    </div>
  </form>`;
}
