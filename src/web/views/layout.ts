import { hash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { refangOwn } from '../../base/text/inert-text.ts';
import { dotted } from '../../base/text/phrases.ts';
import { caseName } from '../../cases/case.ts';
import { canUndo } from '../../cases/undo.ts';
import { LONGEST_SEARCH } from '../../findings/typed-filter.ts';
import { REPORT_STYLE } from '../../reports/report/formats/html/style.ts';
import type { Actor } from '../../targets/actor.ts';
import type { Outcome } from '../pages/outcome.ts';
import { STYLE_SHEET } from './style.ts';

/** Made by `html`, which escapes every value that is put into it. */
export type Markup = ReturnType<typeof html>;

export interface View {
  title: string;
  section: 'overview' | 'cases' | 'accounts' | 'findings' | 'reports' | null;
  body: Markup;
}

/** What stands around a view. Before sign-in there is only `base`. */
interface Frame {
  /** The path that the pages are reached under. Every link in a view is relative to it. */
  base: string;
  user?: Actor;
  here?: string;
  /** `here`, with all that the browser has in its address. */
  asked?: string;
  outcome?: Outcome;
  /** The watched domains that the user may know of. */
  domains?: string[];
}

/** Lets the content security policy allow these style sheets, and no other. */
export const STYLE_HASHES = [STYLE_SHEET, REPORT_STYLE].map(
  (sheet) => `'sha256-${hash('sha256', sheet, 'base64')}'`,
);

const BELL = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path fill="#4d8be0"
  d="M12 2a7 7 0 0 0-7 7v5l-2 3v1h18v-1l-2-3V9a7 7 0 0 0-7-7zM9 19.5a3.05 3.05 0 0 0 6 0z"/></svg>`;
const ICON = `data:image/svg+xml,${encodeURIComponent(BELL)}`;

export const BRAND = html`<img src="${ICON}" alt="" width="20" height="20">leakbell`;

export function renderPage(
  { base, user, here = '', asked, outcome, domains = [] }: Frame,
  { title, section, body }: View,
): Markup {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<base href="${base}/">
<title>${title} · leakbell</title>
<link rel="icon" href="${ICON}">
<style>${raw(STYLE_SHEET)}</style>
</head>
<body>
${user && section && html`<a class="skip" href="./${asked}#content">Skip to the content</a>`}
${user && navigation(section, user)}
<main id="content" tabindex="-1">${outcome && outcomeNotice(outcome, here)}${withOwnHosts(body, domains)}</main>
</body>
</html>`;
}

/** Text between tags. What a person typed into a field stays as it is. */
const TEXT = /(?<=>)[^<>]+(?=<(?!\/textarea))/g;

/** Views defang every host. Our own are written out again here, so that they can be pasted. */
function withOwnHosts(body: Markup, domains: string[]): Markup {
  if (body instanceof Promise) return body.then((ready) => withOwnHosts(ready, domains));
  return raw(String(body).replace(TEXT, (text) => (text.includes('[.]') ? refangOwn(text, domains) : text)));
}

function navigation(section: View['section'], { name, role }: Actor): Markup {
  const current = (one: View['section']) => (one === section ? 'page' : 'false');
  return html`<header><div class="bar">
    <span class="brand">${BRAND}</span>
    <nav aria-label="Main">
      <a href="./" aria-current="${current('overview')}">Overview</a>
      <a href="cases" aria-current="${current('cases')}">Cases</a>
      <a href="accounts" aria-current="${current('accounts')}">Accounts</a>
      <a href="findings" aria-current="${current('findings')}">Findings</a>
      <a href="reports" aria-current="${current('reports')}">Reports</a>
    </nav>
    <form class="find" action="cases" role="search" aria-label="All cases">
      <input type="search" name="q" maxlength="${LONGEST_SEARCH}" aria-label="Search all cases" placeholder="C-12, account, host or ID">
    </form>
    <form class="who" method="post" action="sign-out">
      <span class="soft">${dotted(name, role === 'viewer' && 'viewer')}</span><button>Sign out</button>
    </form>
  </div></header>`;
}

function outcomeNotice(outcome: Outcome, here: string): Markup {
  const { tone = 'good', message, later } = outcome.result ?? {};
  const action = later ? html`<a class="button" href="./${here}">Look again</a>` : undoButton(outcome, here);
  return html`<div class="notice ${tone} outcome" role="status"><p>${message}</p>${action}</div>`;
}

/** @param only the one case to undo it for */
export function undoButton({ id, result }: Outcome, here: string, only?: number): Markup | false {
  const cases = result?.done.filter(canUndo).length ?? 0;
  const extent = cases > 1 && (only ? ` for ${caseName(only)} alone` : ` all ${cases}`);
  return (
    cases > 0 &&
    html`<form method="post" action="undo"><input type="hidden" name="back" value="${result?.back ?? here}">
      ${only && html`<input type="hidden" name="only" value="${caseName(only)}">`}
      <button name="outcome" value="${id}">Undo${extent}</button></form>`
  );
}

export function messageView(title: string, text: string): View {
  const body = html`<div class="title"><h1>${title}</h1><p class="soft">${text}</p></div>
    <p><a href="cases">Go to the cases</a></p>`;
  return { title, section: null, body };
}
