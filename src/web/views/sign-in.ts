import { html } from 'hono/html';
import { BRAND, type View } from './layout.ts';
import { refusal } from './parts.ts';

/** The hidden username is for password managers, which file the token under it. */
export function signInView(next: string, error?: string): View {
  const body = html`<form class="panel padded sign-in" method="post" action="sign-in">
    <h1 class="brand">${BRAND}</h1>
    ${refusal(error)}
    <input name="username" value="leakbell" autocomplete="username" hidden>
    <label>Token
      <input name="token" type="password" autocomplete="current-password" aria-describedby="hint" required autofocus>
    </label>
    <input name="next" type="hidden" value="${next}">
    <button class="primary">Sign in</button>
    <p id="hint" class="soft">It is <code>http.token</code> in the worker's config.</p>
  </form>`;
  return { title: 'Sign in', section: 'sign-in', body };
}
