import { html } from 'hono/html';
import type { View } from './layout.ts';

export function messageView(title: string, text: string): View {
  const body = html`<div class="title"><h1>${title}</h1><p class="soft">${text}</p></div>
    <p><a href="findings">All findings</a></p>`;
  return { title, section: null, body };
}
