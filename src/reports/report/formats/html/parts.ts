import { html } from 'hono/html';

/** The `html` tag escapes every value in it that is not markup itself. */
export type Markup = ReturnType<typeof html>;
export type Cell = Markup | string;

/** On a phone, each row of a wider table becomes a list of labelled values. */
const MOST_COLUMNS_ON_A_PHONE = 4;

export function section(title: string, ...parts: (Markup | false)[]): Markup {
  return html`<section><h2>${title}</h2>${parts}</section>\n`;
}

/** @param numeric the columns from this one on hold figures */
export function table(headers: string[], rows: Cell[][], numeric = Infinity): Markup {
  const kind = (column: number) => (column >= numeric ? 'figure' : 'text');
  const isWide = headers.length > MOST_COLUMNS_ON_A_PHONE;
  const labelOf = (column: number) => isWide && html` data-label="${headers[column]}"`;
  const head = headers.map((header, column) => html`<th scope="col" class="${kind(column)}">${header}</th>`);
  const body = rows.map(
    (cells) =>
      html`<tr>${cells.map((cell, column) => html`<td class="${kind(column)}"${labelOf(column)}>${cell}</td>`)}</tr>\n`,
  );
  return html`<table${isWide && html` class="wide"`}><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`;
}

export function note(text: string | false): Markup | false {
  return text !== false && html`<p class="soft">${text}</p>`;
}

/** A figure, and beside it that of the period before. */
export function beside(now: string, before: string | null): Markup {
  return html`${now}${before !== null && html` <span class="before">(${before})</span>`}`;
}
