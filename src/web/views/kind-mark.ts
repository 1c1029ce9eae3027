import { html } from 'hono/html';
import { type Kind, traitsOf } from '../../findings/kinds/kinds.ts';
import type { Markup } from './layout.ts';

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
